import re
import shutil

import numpy as np
import pytest

from support import labelled_rows, succeed, write_csv
from surnamer.analysis import findings
from surnamer.analysis.evaluation import Evaluation
from surnamer.analysis.matrix import confusion_matrix
from surnamer.predictor import scorer_of

HEADER = ("surname", "nationality")


def report_on(rows, folder, *options):
    path = write_csv(folder / "a.csv", [HEADER, *rows])
    succeed("sn-eval", "--data", path, "--report", folder / "r.html", *options)
    return (folder / "r.html").read_text()


def test_the_report_stands_alone_and_keeps_text_as_text(bundle, tmp_path):
    rows = [*labelled_rows(2), ("<b>Bakinen", "IT"), ("Rossi", "<i>")]
    page = report_on(rows, tmp_path, "--model", bundle, "--full-names", "never")
    assert page.count('src="data:image/png') == page.count("src=") == 2
    assert "&lt;b&gt;Bakinen" in page and "<b>" not in page and "<i>" not in page


def test_one_row_promises_nothing(bundle, tmp_path):
    page = report_on([("Bakowski", "PL")], tmp_path, "--model", bundle, "-k", 1)
    assert page.count(">class mean top-1<") == 1
    assert "right for 100.0% of 1 person" in page and "too few surnames to tell" in page
    assert "100.0% to 100.0%" not in page and "Confusion matrix" not in page


def test_confusions_are_named_even_where_the_answer_is_nobodys_label(tmp_path):
    rows = [("Kowalczyk", "IT")] * 12 + [("Yamamoto", "JP")] * 12
    page = report_on(rows, tmp_path)
    assert "It is weakest on Italy (IT), right for 0%." in page
    assert "answer Poland (PL) where the label was Italy (IT), for 12 people" in page
    assert "any other answer" in page


def confusions(scorer, **people):
    """confusions(scorer, DE_AT=3) stands for three Germans who were called Austrian."""
    return {tuple(map(scorer.answers.index, cell.split("_"))): n for cell, n in people.items()}


def test_the_matrix_keeps_a_group_together_and_loses_no_answer(predictor):
    scorer = scorer_of(predictor)
    cells = confusions(scorer, AT_DE=1, AT_JP=3, BR_BR=1, DE_DE=1, PT_BR=1)
    matrix = confusion_matrix(scorer, cells)
    assert [row.title[-3:-1] for row in matrix.rows] == ["AT", "DE", "BR", "PT"]
    assert matrix.rows[0].shares == [0, 0.25, 0, 0, 0.75]


def test_a_matrix_too_large_to_read_is_summed_to_a_coarser_level(predictor):
    scorer = scorer_of(predictor)
    everyone_german = {(truth, scorer.answers.index("DE")): 1 for truth in range(84)}
    matrix = confusion_matrix(scorer, everyone_german)
    europe = [row.title for row in matrix.rows].index("Europe")
    assert matrix.level == "continent"
    assert [row.shares[europe] for row in matrix.rows] == [1] * len(matrix.rows)


@pytest.mark.parametrize(
    ("bins", "surnames", "verdict"),
    [
        ([(0.3, 0.31), (0.8, 0.78)], 5000, "Yes"),
        ([(0.3, 0.31), (0.8, 0.78)], 5, "too few"),
        ([(0.3, 0.2), (0.8, 0.7)], 40, "too few"),
        ([(0.3, 0.2), (0.8, 0.7)], 5000, "too high. The top answers claimed 55% on average"),
        ([(0.3, 0.4), (0.8, 0.9)], 5000, "too low"),
        ([(0.3, 0.4), (0.8, 0.7)], 5000, "Only roughly"),
    ],
)
def test_the_verdict_on_probabilities_follows_the_evidence(bins, surnames, verdict):
    claimed, right = np.array(bins).T
    scores = {
        "rows": 10_000,
        "reliability": [{"rows": 5000, "confidence": c, "accuracy": a} for c, a in bins],
        "metrics": {
            "calibration_error": {"value": abs(claimed - right).mean()},
            "top_1": {"value": right.mean()},
        },
    }
    assert verdict in findings.trust(Evaluation(scores, {}, 3, surnames))


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_the_report_fits_a_phone(predictor, tmp_path):
    from playwright.sync_api import sync_playwright

    names = [name for name, _ in labelled_rows(20)] + ["Wolfeschlegelsteinhausenbergerdorffski"]
    rows = [(name, predictor.labels[n % 20]) for n, name in enumerate(names)]
    training = write_csv(tmp_path / "training.csv", [HEADER, *rows[::2]])
    assert (
        len(re.findall('scope="row">[^<]+ \\(', report_on(rows, tmp_path, "--train", training)))
        == 20
    )
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 360, "height": 740})
        page.goto((tmp_path / "r.html").as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        sizes = page.eval_on_selector_all(
            "td, th, small", "cells => cells.map(cell => getComputedStyle(cell).fontSize)"
        )
        assert min(float(size.removesuffix("px")) for size in sizes) >= 12
