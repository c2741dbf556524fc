import hashlib
import json
import shutil

import pytest

from support import ROOT
from surnamer import Predictor, SurnamerError
from surnamer.model.bundle import load_bundle
from surnamer.model.labels import Labels
from surnamer.model.metadata import added_since_format_1


def edited(tmp_path, change, version=2, **style):
    folder = shutil.copytree(ROOT / f"tests/format-{version}/bundle", tmp_path / "bundle")
    metadata = json.loads((folder / "metadata.json").read_bytes())
    change(metadata)
    (folder / "metadata.json").write_text(json.dumps(metadata, **style))
    return folder


def test_checksums_are_those_of_the_files_bytes():
    folder = ROOT / "tests/format-2/bundle"
    metadata = json.loads((folder / "metadata.json").read_bytes())
    stated = metadata["checksums"] | {f"{p}/model.onnx": v for p, v in metadata["parts"].items()}
    assert len(stated) == 4
    for name, checksum in stated.items():
        assert hashlib.sha256((folder / name).read_bytes()).hexdigest() == checksum


def test_another_layout_and_unknown_fields_change_nothing(tmp_path):
    def extend(metadata):
        for place in (*map(metadata.get, ("labels", "evidence", "parts", "checksums")), metadata):
            place["from_the_future"] = "x"
        metadata["references"][0]["note"] = "x"

    folder = edited(tmp_path, extend, indent=4, sort_keys=True)
    expected = Predictor(ROOT / "tests/format-2/bundle").predict("Bakini", given="Marco")
    assert Predictor(folder).predict("Bakini", given="Marco") == expected


@pytest.mark.parametrize(
    "change",
    [
        lambda m: m["labels"]["codes"].reverse(),
        lambda m: m["labels"]["names"].reverse(),
        lambda m: m["labels"].update(prior=[0.1, 0.1, 0.8]),
        lambda m: m["labels"]["levels"].update(sea=["Baltic"] * 3),
        lambda m: m["evidence"].update(given=7),
        lambda m: m["parts"].pop("given"),
    ],
)
def test_an_edit_that_would_change_answers_is_refused(tmp_path, change):
    with pytest.raises(SurnamerError, match=r"metadata.json is damaged .* altered"):
        Predictor(edited(tmp_path, change))


def test_format_1_keeps_its_own_checksum(tmp_path):
    folder = edited(tmp_path, lambda metadata: metadata["labels"]["names"].reverse(), version=1)
    with pytest.raises(SurnamerError, match=r"metadata.json is damaged \(its checksum differs"):
        load_bundle(folder)


def test_format_1_gets_weights_that_keep_its_answers():
    metadata = load_bundle(ROOT / "tests/format-1/bundle").metadata
    assert metadata.evidence._asdict() == {"surname": 1, "given": 0, "whole": 1, "part": 0}
    assert (metadata.parts, metadata.licence) == ({}, "")


def test_a_format_1_model_fine_tuned_from_a_shipped_one_carries_its_licence():
    assert added_since_format_1({"init": "cnn"})["licence"] == "CC-BY-SA-4.0"


@pytest.mark.parametrize("order", [["sea", "zone", "all"], ["all", "zone", "sea"]])
def test_levels_go_from_fine_to_coarse_whatever_their_order_in_the_file(order):
    levels = {"all": list("xxx"), "sea": list("aab"), "zone": list("pqr")}
    fields = {"codes": list("ABC"), "names": list("ABC"), "prior": [1, 1, 1], "population": None}
    labels = Labels.from_dict(fields | {"levels": {level: levels[level] for level in order}})
    assert list(labels.levels) == ["zone", "sea", "all"]
