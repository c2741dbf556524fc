"""What users stored in format 1 must open in every later release. Never regenerate these files."""

import json

import numpy as np

from support import ROOT
from surnamer import Predictor
from surnamer_export.exporting import export
from surnamer_train.training import train

STORED = ROOT / "tests/format-1"
ANSWERS = json.loads((STORED / "answers.json").read_bytes())


def assert_answers_as_stored(folder):
    predictor = Predictor(folder, level="sea", prior="population")
    np.testing.assert_allclose(
        predictor.predict_proba(list(ANSWERS)), list(ANSWERS.values()), atol=1e-5
    )


def test_the_bundle_gives_its_old_answers():
    assert_answers_as_stored(STORED / "bundle")


def test_the_run_exports_to_the_same_answers(tmp_path):
    export(STORED / "run", tmp_path)
    assert_answers_as_stored(tmp_path)


def test_both_can_be_fine_tuned(data, tmp_path):
    for kind in ("run", "bundle"):
        run = train({"data": data, "init": STORED / kind, "epochs": 2}, tmp_path / kind)
        assert run.history["member-1"][-1]["val_accuracy"] > 0.8
