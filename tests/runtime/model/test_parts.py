import pickle
import shutil

import pytest

from forging import reseal
from support import ROOT
from surnamer import SurnamerError
from surnamer.model.bundle import load_bundle
from surnamer.model.session import open_graph


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(ROOT / "tests/format-2/bundle", tmp_path / "bundle")


def test_a_part_is_read_once_and_only_when_needed(folder):
    shutil.rmtree(folder / "origin")
    bundle = load_bundle(folder)
    assert bundle.part("given") is bundle.part("given")
    with pytest.raises(SurnamerError, match=r"origin.metadata.json is missing"):
        bundle.part("origin")


def test_a_part_is_found_after_the_working_folder_changes(folder, monkeypatch):
    monkeypatch.chdir(folder.parent)
    bundle = load_bundle("bundle")
    monkeypatch.chdir(ROOT)
    assert bundle.part("given").labels.codes == bundle.labels.codes


def test_a_part_that_was_swapped_since_opening_is_refused(folder):
    bundle = load_bundle(folder)
    reseal(folder / "given", lambda metadata: metadata["labels"].update(prior=[0.1, 0.1, 0.8]))
    with pytest.raises(SurnamerError, match="is not the given part"):
        bundle.part("given")


def test_a_damaged_part_is_named(folder):
    model = folder / "given/model.onnx"
    model.write_bytes(model.read_bytes()[:-1])
    with pytest.raises(SurnamerError, match=r"given.model.onnx is damaged"):
        open_graph(load_bundle(folder).part("given"), "cpu")


def test_a_part_cannot_link_outside(folder, tmp_path):
    (folder / "given").rename(tmp_path / "elsewhere")
    (folder / "given").symlink_to(tmp_path / "elsewhere")
    with pytest.raises(SurnamerError, match="links outside"):
        load_bundle(folder).part("given")


@pytest.mark.parametrize(
    ("part", "change", "message"),
    [
        ("given", lambda m: m["labels"]["codes"].reverse(), "not those of the surname model"),
        ("origin", lambda m: m["origin_mix"].pop("IT"), "lacks a label"),
    ],
)
def test_a_part_must_fit_its_parents_labels(folder, part, change, message):
    reseal(folder / part, change)
    checksum = load_bundle(folder / part).metadata.checksums["model.onnx"]
    reseal(folder, lambda metadata: metadata["parts"].update({part: checksum}))
    with pytest.raises(SurnamerError, match=message):
        load_bundle(folder).part(part)


def test_a_pickle_carries_the_parts(folder):
    data = pickle.dumps(load_bundle(folder))
    shutil.rmtree(folder)
    copy = pickle.loads(pickle.dumps(pickle.loads(data)))
    assert open_graph(copy.part("origin"), "cpu").device == "cpu"
    assert set(copy.part("origin").metadata.origin_mix) == {"FI", "IT", "PL"}


def test_a_part_that_a_bundle_never_had():
    with pytest.raises(SurnamerError, match="has no given part"):
        load_bundle(ROOT / "tests/format-1/bundle").part("given")
