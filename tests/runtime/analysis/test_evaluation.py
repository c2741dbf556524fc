import json

import numpy as np
import pytest
from sklearn import metrics

from support import labelled_rows, refusal, succeed, write_csv
from surnamer import Predictor

# A fifth of the labels are wrong, so that every metric has something to measure.
ROWS = [
    (name, "PL" if n % 5 == 0 else label) for n, (name, label) in enumerate(labelled_rows(100, 7))
]


def scores_of(path, *options):
    return json.loads(succeed("sn-eval", "--data", path, "--json", *options).stdout)


def test_metrics_match_scikit_learns(bundle, tmp_path):
    counts = np.arange(len(ROWS)) % 3 + 1
    rows = [(*row, count) for row, count in zip(ROWS, counts, strict=True)]
    extra = [("Rossi", "XX", 2), ("42", "IT", 1)]
    path = write_csv(tmp_path / "a.csv", [("surname", "nationality", "count"), *rows, *extra])
    scores = scores_of(path, "--model", bundle, "-k", 2)
    assert (scores["unknown_labels"], scores["unscorable"]) == ({"XX": 2}, {"no_letters": 1})

    predictor = Predictor(bundle)
    names, truth = map(np.array, zip(*ROWS, strict=True))
    p, weighed = predictor.predict_proba(names), {"sample_weight": counts}
    answers = np.array(predictor.labels)[p.argmax(1)]
    gaps = np.bincount(
        (p.max(1) * 15).astype(int).clip(max=14), counts * (p.max(1) - (answers == truth))
    )
    expected = {
        "loss": metrics.log_loss(truth, p, **weighed),
        "top_1": metrics.accuracy_score(truth, answers, **weighed),
        "top_k": metrics.top_k_accuracy_score(truth, p, k=2, **weighed),
        "macro_f1": metrics.f1_score(truth, answers, average="macro", **weighed),
        "class_mean_top_1": metrics.balanced_accuracy_score(truth, answers, **weighed),
        "calibration_error": abs(gaps).sum() / counts.sum(),
    }
    for name, value in expected.items():
        assert scores["metrics"][name]["value"] == pytest.approx(value, abs=1e-3), name
    top = scores["metrics"]["top_1"]
    assert top["high"] - top["low"] == pytest.approx(4 * (0.87 * 0.13 / 260) ** 0.5, rel=0.3)


def test_unseen_surnames_are_scored_apart(tmp_path):
    rows = [
        ("Rossi", "IT", "train"),
        ("ROSSI", "FR", "test"),
        ("Nowak", "PL", "test"),
        ("Sato", "JP", "test"),
    ]
    path = write_csv(tmp_path / "a.csv", [("surname", "nationality", "split"), *rows])
    scores = scores_of(path, "--split", "test", "--train", path)
    assert scores["overlap"] == pytest.approx(1 / 3)
    assert [scores[part]["metrics"]["top_1"]["value"] for part in ("seen", "unseen")] == [0, 1]
    assert scores_of(path)["rows"] == 3  # the test split, unless told otherwise


def test_labels_follow_the_level(tmp_path):
    path = write_csv(
        tmp_path / "a.csv", [("surname", "label"), ("Müller", "AT"), ("García", "Spanish")]
    )
    assert scores_of(path, "--level", "group")["metrics"]["top_1"]["value"] == 1
    assert "the model lacks their label: Spanish (1)" in succeed("sn-eval", "--data", path).stdout


def test_refusals(tmp_path):
    path = write_csv(tmp_path / "a.csv", [("surname", "nationality"), ("Rossi", "Italian")])
    assert "none of the labels" in refusal("sn-eval", "--data", path)
    assert "no split column" in refusal("sn-eval", "--data", path, "--split", "test")
    assert "would be lost" in refusal("sn-eval", "--data", path, "--report", path)


def test_the_report_stands_alone_and_keeps_text_as_text(bundle, tmp_path):
    rows = [
        ("surname", "nationality"),
        *ROWS[1:5],
        ("<b>Bakinen", "IT"),
        ("Rossi", "<i>"),
        ("Boski", "PL"),
    ]
    path = write_csv(tmp_path / "a.csv", rows)
    succeed("sn-eval", "--data", path, "--model", bundle, "--report", tmp_path / "r.html")
    page = (tmp_path / "r.html").read_text()
    assert page.count('src="data:image/png') == page.count("src=") == 3
    assert "&lt;b&gt;Bakinen" in page and "<b>" not in page and "<i>" not in page
