import json
import random

import pytest

from support import labelled_rows, refusal, succeed, write_csv
from surnamer import Predictor
from surnamer.analysis import composition
from surnamer.predictor import scorer_of

MADE_UP = labelled_rows(700, seed=5)
LIST = [name for name, _ in MADE_UP[:700] + MADE_UP[700:1000]]  # 70% IT, 30% PL


def test_shares_and_intervals_hold_the_truth(bundle):
    found = Predictor(bundle).composition([*LIST, None, "", "42"])
    assert (found.scored, found.unscorable) == (1000, {"empty": 2, "no_letters": 1})
    assert [share.nationality for share in found] == ["IT", "PL", "FI"]
    for share, truth in zip(found, (0.7, 0.3, 0), strict=True):
        assert share.low <= truth <= share.high
        assert share.share == pytest.approx(truth, abs=0.02)
    assert sum(share.share for share in found) == pytest.approx(1)


def test_the_list_settles_what_a_name_cannot(predictor):
    swiss = ["Müller", "Schmid", "Meier", "Keller", "Huber", "Brunner", "Zbinden", "Aebi", "Wyss"]
    assert predictor.predict("Müller")[0].nationality == "DE"
    assert predictor.composition(swiss * 20)[0].share > 0.9
    assert predictor.composition(swiss * 20)[0].nationality == "CH"


def test_ten_names_are_not_conclusive():
    groups = Predictor(level="group")
    few, many = (groups.composition(["Tanaka", "Suzuki"] * n)[0] for n in (5, 500))
    assert few.nationality == "Japanese" and few.low < 0.7 < 0.9 < many.low


def test_levels_add_up(predictor):
    in_europe = dict(
        zip(predictor.labels, scorer_of(predictor).bundle.labels.at("continent"), strict=True)
    )
    total = sum(
        s.share for s in predictor.composition(LIST) if in_europe[s.nationality] == "Europe"
    )
    assert Predictor(level="continent").composition(LIST)[0][:2] == ("Europe", pytest.approx(total))


def test_a_thinned_list_gives_nearly_the_same_in_any_order(bundle, monkeypatch):
    predictor = Predictor(bundle)
    whole = predictor.composition(LIST)
    monkeypatch.setattr(composition, "_MOST_CELLS", 900)
    thinned = predictor.composition(LIST)
    assert thinned != whole and thinned[0].share == pytest.approx(whole[0].share, abs=0.05)
    assert predictor.composition(random.Random(0).sample(LIST, len(LIST))) == thinned


def test_a_restricting_prior_and_an_empty_list(predictor):
    assert {s.nationality for s in Predictor(prior={"IT": 1, "PL": 1}).composition(LIST)} == {
        "IT",
        "PL",
    }
    assert predictor.composition([]) == predictor.composition([None]) == []


def test_sn_summary_by_a_column(bundle, tmp_path):
    rows = [(name, {"IT": 10, "PL": 9, "FI": " 9"}[label]) for name, label in MADE_UP]
    path = write_csv(tmp_path / "a.csv", [("Surname", "Year"), *rows, ("", ""), ("?", 10)])
    options = ("--csv", path, "--model", bundle, "--by", "year")
    nine, ten = json.loads(succeed("sn-summary", *options, "--json").stdout)
    assert (nine["by"], nine["scored"], ten["unscorable"]) == ("9", 1400, {"no_letters": 1})
    assert ten["shares"][0]["nationality"] == "IT"
    text = succeed("sn-summary", *options, "--plot", tmp_path / "p.png").stdout
    assert "year 10: 700 names scored; left out 1 no_letters" in text
    assert (tmp_path / "p.png").read_bytes().startswith(b"\x89PNG")
    shifted = "surname,note,year\nSmith,a, b,2001\n"
    assert "line 2" in refusal("sn-summary", "--csv", "-", "--by", "year", stdin=shifted)
    assert "found: Surname, Year" in refusal("sn-summary", "--csv", path, "--by", "month")
