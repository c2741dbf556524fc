"""What users stored in any format must open in every later release. Never regenerate the files."""

import json

import numpy as np
import pytest

from support import ROOT
from surnamer import Predictor
from surnamer_export.exporting import export
from surnamer_train.training import train

FIRST, SECOND = ROOT / "tests/format-1", ROOT / "tests/format-2"


def assert_format_1_answers(folder):
    answers = json.loads((FIRST / "answers.json").read_bytes())
    found = Predictor(folder, level="sea", prior="population").predict_proba(list(answers))
    np.testing.assert_allclose(found, list(answers.values()), atol=1e-5)


def assert_format_2_answers(folder, kind):
    """The stored bundle has int4 weights, so it and the run each have their own answers."""
    answers = json.loads((SECOND / f"{kind}-answers.json").read_bytes())
    for key, options, given in [
        ("country", {}, None),
        ("country_with_given", {}, answers["given"]),
        ("sea_by_population", {"level": "sea", "prior": "population"}, None),
        ("origin_by_population", {"level": "origin", "prior": "population"}, None),
    ]:
        predictor = Predictor(folder, full_names="never", **options)
        found = predictor.predict_proba(answers["surnames"], given=given)
        np.testing.assert_allclose(found, answers[key], atol=1e-5)


def test_the_bundles_give_their_old_answers():
    assert_format_1_answers(FIRST / "bundle")
    assert_format_2_answers(SECOND / "bundle", "bundle")


def test_the_format_1_run_exports_to_the_same_answers(tmp_path):
    export(FIRST / "run", tmp_path)
    assert_format_1_answers(tmp_path)


def test_the_format_2_run_exports_to_the_same_answers(tmp_path):
    export(SECOND / "run", tmp_path)
    assert_format_2_answers(tmp_path, "run")


@pytest.mark.parametrize("stored", [FIRST, SECOND], ids=["format-1", "format-2"])
@pytest.mark.parametrize("kind", ["run", "bundle"])
def test_each_can_be_fine_tuned(data, tmp_path, stored, kind):
    run = train({"data": data, "init": stored / kind, "epochs": 2}, tmp_path)
    assert run.history["member-1"][-1]["val_accuracy"] > 0.8
