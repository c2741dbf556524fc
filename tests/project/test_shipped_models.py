"""What the shipped models must know about scripts and spellings, whatever their exact figures."""

import tomllib

import pytest

from support import ROOT
from surnamer import Predictor
from surnamer.model.bundle import SHIPPED, load_bundle

LARGE = ("mlp", "cnn")


@pytest.fixture(scope="module")
def predictors():
    return {model: Predictor(model) for model in SHIPPED}


def answers(predictor, name, k=1):
    return [answer.nationality for answer in predictor.predict(name, k)]


@pytest.mark.parametrize("model", SHIPPED)
@pytest.mark.parametrize(
    ("name", "writers"),
    [
        ("ಕುಲಕರ್ಣಿ", "IN"),  # Kannada
        ("മേനോൻ", "IN"),  # Malayalam
        ("ਗਿੱਲ", "IN"),  # Gurmukhi
        ("પટેલ", "IN"),  # Gujarati
        ("రెడ్డి", "IN"),  # Telugu
        ("முருகன்", "IN LK SG"),  # Tamil
        ("ගුණසේකර", "LK"),  # Sinhala
        ("ገብረመድህን", "ET ER"),  # Ethiopic
        ("ພົມມະຈັນ", "LA"),  # Lao
        ("សុខ", "KH"),  # Khmer
        ("ဝင်း", "MM"),  # Myanmar
        ("ཚེ་རིང", "CN"),  # Tibetan
        ("ⴰⵎⵥⵢⴰⵏ", "MA"),  # Tifinagh
    ],
)
def test_a_script_is_answered_with_a_country_that_writes_it(predictors, model, name, writers):
    assert answers(predictors[model], name)[0] in writers.split()


@pytest.mark.parametrize("model", SHIPPED)
def test_a_script_of_none_of_the_countries_gets_no_answer(predictors, model):
    assert list(predictors[model].predict_batch(["ᎠᏍᎦᏯ", "ᚱᚢᚾᚨ"]).status) == ["unknown_script"] * 2


@pytest.mark.parametrize("model", SHIPPED)
@pytest.mark.parametrize(
    ("name", "country"),
    [
        ("李", "CN"),
        ("陳", "TW"),
        ("鈴木", "JP"),
        ("गुप्ता", "IN"),
        ("श्रेष्ठ", "NP"),
        ("Петровић", "RS"),
    ],
)
def test_a_shared_script_goes_by_the_name_not_by_the_largest_source(
    predictors, model, name, country
):
    assert answers(predictors[model], name) == [country]


@pytest.mark.parametrize("model", LARGE)
@pytest.mark.parametrize(
    "name",
    [
        *("حسن", "صالح", "إسماعيل", "ابراهيم"),
        pytest.param(
            "إبراهيم", marks=pytest.mark.xfail(reason="only Egypt's rows have it with its hamza")
        ),
    ],
)
def test_a_name_of_many_arab_countries_is_not_given_to_one(predictors, model, name):
    assert predictors[model].predict(name, 1)[0].probability < 0.4


@pytest.mark.parametrize("model", LARGE)
@pytest.mark.parametrize(
    ("name", "country"),
    [
        ("Schroeder", "DE"),
        ("Soerensen", "DK"),
        ("Djordjevic", "RS"),
        ("كاظمي", "IR"),
        ("Ọbásanjọ́", "NG"),
        ("Ògúnlẹ́yẹ", "NG"),
        ("張", "CN"),
    ],
)
def test_a_respelled_name_keeps_its_country_among_the_first_two(predictors, model, name, country):
    assert country in answers(predictors[model], name, 2)


@pytest.mark.parametrize("model", LARGE)
def test_a_given_name_in_han_does_not_overrule_a_japanese_surname(predictors, model):
    """The sources have thousands of Taiwanese given names in Han, and hardly a Japanese one."""
    assert predictors[model].predict("山田", 1, given="太郎")[0].nationality == "JP"


@pytest.mark.parametrize(("model", "limit"), [("tiny", 1_000_000), ("mlp", 13_000_000)])
def test_a_bundle_with_its_parts_and_card_is_within_its_size(model, limit):
    files = [path for path in (ROOT / "artifacts" / model).rglob("*") if path.is_file()]
    assert sum(path.stat().st_size for path in files) <= limit


@pytest.mark.parametrize("model", SHIPPED)
def test_a_bundle_was_trained_with_its_recipe(model):
    recipe = tomllib.loads((ROOT / "artifacts" / model / "recipe.toml").read_text("utf-8"))
    metadata = load_bundle(model).metadata

    def agrees(wanted, used):
        if isinstance(wanted, dict):
            return all(agrees(value, used[key]) for key, value in wanted.items())
        if isinstance(wanted, list):
            return len(wanted) == len(used) and all(map(agrees, wanted, used))
        return wanted == used

    assert agrees(recipe, metadata.training["config"])
    assert agrees(recipe["evidence"], metadata.evidence._asdict())
    assert len(metadata.labels.codes) == 179
