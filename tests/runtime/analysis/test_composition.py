"""The estimate as users meet it, with real models."""

import json
import random
import shutil

import pytest

from forging import reseal
from support import labelled_rows
from surnamer import Predictor
from surnamer.predictor import scorer_of

MADE_UP = labelled_rows(700, seed=5)
LIST = [name for name, _ in MADE_UP[:700] + MADE_UP[700:1000]]  # 70% IT, 30% PL
JAPANESE = ["Tanaka", "Suzuki", "Watanabe", "Yamamoto", "Kobayashi"]


def test_shares_and_intervals_hold_the_truth(bundle):
    found = Predictor(bundle).composition([*LIST, None, "", "42"])
    assert (found.scored, found.unscorable) == (1000, {"empty": 2, "no_letters": 1})
    assert [share.nationality for share in found] == ["IT", "PL", "FI"]
    for (_, share, low, high), truth in zip(found, (0.7, 0.3, 0), strict=True):
        assert low <= truth <= high
        assert share == pytest.approx(truth, abs=0.02)
    assert sum(share.share for share in found) == pytest.approx(1)
    assert found.alike == {}


def test_the_list_settles_what_a_name_cannot(predictor):
    swiss = ["Müller", "Schmid", "Meier", "Keller", "Huber", "Brunner", "Zbinden", "Aebi", "Wyss"]
    assert predictor.predict("Müller")[0].nationality == "DE"
    best = predictor.composition(swiss)[0]
    assert best.nationality == "CH" and best.share > 0.8


@pytest.mark.parametrize("level", ["group", "origin"])
def test_five_plain_names_are_clear_but_not_conclusive(level):
    if level == "origin" and "origin" not in scorer_of(Predictor()).bundle.metadata.parts:
        pytest.skip("the shipped model has no origin part")
    best = Predictor(level=level).composition(JAPANESE)[0]
    assert best.nationality == "Japanese" and best.share > 0.9 and best.low < 0.7


def test_a_small_origin_is_kept_in_a_long_list():
    if "origin" not in scorer_of(Predictor()).bundle.metadata.parts:
        pytest.skip("the shipped model has no origin part")
    names = ["Smith", "Taylor", "Wright", "Robinson", "Thompson", "Tanaka", "Suzuki"]
    found = Predictor(level="origin").composition(names, counts=[998] * 5 + [5, 5])
    assert {s[0]: s.share for s in found}["Japanese"] == pytest.approx(0.002, abs=0.0005)


def test_thirty_smiths_leave_the_country_open(predictor):
    found = predictor.composition(["Smith", "SMITH", "smith "] * 10)
    shares = {share.nationality: share for share in found}
    assert found[0].nationality in ("US", "GB") and found[0].low < 0.05
    assert shares["BM"].share < 0.05 and shares["NZ"].high == 1
    assert {"AU", "NZ"} <= set(found.alike[found[0].nationality])
    assert "JP" not in found.alike[found[0].nationality]


def test_counts_are_the_same_as_repeated_rows(predictor):
    counted = predictor.composition(["Rossi", "Tanaka", "Sato", "", "Li"], counts=[90, 5, 5, 2, 0])
    repeated = predictor.composition(["Sato", "Tanaka"] * 5 + ["Rossi"] * 90 + [""] * 2)
    assert counted == repeated
    assert (counted.scored, counted.unscorable) == (100, {"empty": 2})


def test_each_person_of_an_author_cell_is_counted(predictor):
    cells = predictor.composition(["Rossi M., Tanaka K.", "Sato Y."], counts=[3, 1])
    assert cells == predictor.composition(["Rossi M.", "Tanaka K."] * 3 + ["Sato Y."])
    assert cells.scored == 7


def test_truncated_names_are_scored_and_counted(predictor):
    found = predictor.composition(["Rossi", "Wolfeschlegelsteinhausenbergerdorff" * 2])
    assert (found.scored, found.truncated, found.unscorable) == (2, 1, {})


def test_given_names_are_evidence():
    groups = Predictor(level="group")
    if "given" not in scorer_of(groups).bundle.metadata.parts:
        pytest.skip("the shipped model has no given part")
    surnames = ["Lee", "Park", "Han", "Moon"]
    korean = groups.composition(surnames, given=["Ji-hoon", "Seo-yeon", "Min-jun", "Jae-in"])
    english = groups.composition(surnames, given=["Robert", "Emily", "Kevin", "Ashley"])
    assert (korean[0].nationality, english[0].nationality) == ("Korean", "English")


def test_levels_add_up(predictor):
    continent = dict(
        zip(predictor.labels, scorer_of(predictor).labels.at("continent"), strict=True)
    )
    total = sum(s.share for s in predictor.composition(LIST) if continent[s[0]] == "Europe")
    best = Predictor(level="continent").composition(LIST)[0]
    assert best[:2] == ("Europe", pytest.approx(total, abs=1e-4))


def test_the_order_of_the_list_does_not_matter(predictor):
    shuffled = random.Random(0).sample(LIST, len(LIST))
    assert predictor.composition(shuffled) == predictor.composition(LIST)


def test_the_order_of_keys_in_the_metadata_does_not_matter(bundle, tmp_path):
    levels = {"coast": ["south", "north", "north"], "tongue": ["a", "a", "b"]}
    errors = {"coast": {"people": [9, 90], "lost": [0, 200]}, "tongue": {}}

    def estimate(order):
        def change(metadata):
            metadata["labels"]["levels"] = dict(order(levels.items()))
            metadata["list_error"] = dict(order(errors.items()))

        copy = shutil.copytree(bundle, tmp_path / order.__name__)
        reseal(copy, change)
        return [Predictor(copy, level=level).composition(LIST) for level in ("country", "coast")]

    assert estimate(list) == estimate(reversed)


def test_a_model_brings_its_own_error(bundle, tmp_path):
    def width(lost):
        copy = shutil.copytree(bundle, tmp_path / str(lost))
        errors = {"country": {"people": [5000] * 3, "lost": [lost] * 3}}
        reseal(copy, lambda metadata: metadata.update(list_error=errors))
        _, share, _, high = Predictor(copy).composition(LIST)[1]
        return high - share

    # If 40% of the Poles are lost, then 30% that are seen stand for 50%.
    assert width(0) < 0.15 and 0.2 < width(400) < 0.26
    assert json.loads((bundle / "metadata.json").read_bytes())["list_error"]["country"]["people"]


def test_a_restricting_prior_and_an_empty_list(predictor):
    found = Predictor(prior={"IT": 1, "PL": 1}).composition(LIST)
    assert [share.nationality for share in found] == ["IT", "PL"]
    (only,) = Predictor(prior={"IT": 1, "PL": 1}, level="continent").composition(LIST)
    assert only[:2] == ("Europe", pytest.approx(1))
    assert predictor.composition([]) == predictor.composition([None]) == []
