import json

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from support import ROOT, labelled_rows
from surnamer import Predictor, SurnamerError
from surnamer.model.ranking import Ranker
from surnamer.predictor import scorer_of

NAMES = [name for name, _ in labelled_rows(300)] + ["O", "Иванов", "van der Berg", "x" * 40]


@pytest.mark.parametrize("model", ["mlp", "cnn"])
def test_common_names_get_the_answer_a_person_expects(model):
    expected = {
        **{"Müller": "DE", "Muller": "DE", "Rossi": "IT", "Nowak": "PL", "Tran": "VN"},
        **{"Смирнов": "RU", "Γεωργίου": "GR CY", "Սարգսյան": "AM", "კაპანაძე": "GE", "לוי": "IL"},
        **{"ศรีสุข": "TH", "शर्मा": "IN NP", "鈴木": "JP", "张": "CN", "スズキ": "JP", "박": "KR"},
        **{"Smith": "US GB", "القحطاني": "SA KW QA AE"},
    }
    answers = Predictor(model).predict_batch(list(expected), 1).nationalities[:, 0]
    assert {n: a for n, a in zip(expected, answers, strict=True) if a not in expected[n]} == {}


@pytest.mark.parametrize("model", ["mlp", "cnn"])
def test_an_answer_does_not_depend_on_its_batch(model):
    predictor = Predictor(model)
    together = predictor.predict_proba(NAMES)
    alone = np.concatenate([predictor.predict_proba([name]) for name in NAMES[::9]])
    assert abs(together[::9] - alone).max() < 1e-5
    assert abs(together[::-1] - predictor.predict_proba(NAMES[::-1])).max() < 1e-5


def test_the_three_calls_agree(predictor):
    full, top = predictor.predict_proba(NAMES), predictor.predict_batch(NAMES, 5)
    assert full.dtype == np.float32
    np.testing.assert_allclose(full.sum(axis=1), 1, atol=1e-5)
    np.testing.assert_array_equal(top.probabilities, -np.sort(-full)[:, :5])
    np.testing.assert_array_equal(
        top.nationalities[:, 0], np.array(predictor.labels)[full.argmax(1)]
    )
    labels, probabilities = zip(*predictor.predict(NAMES[0], 5), strict=True)
    assert labels == tuple(top.nationalities[0])
    np.testing.assert_allclose(probabilities, top.probabilities[0], atol=1e-5)


def test_repeats_and_threads_change_nothing(predictor):
    rows = np.random.default_rng(0).integers(len(NAMES) + 1, size=40_000)
    once = predictor.predict_batch([*NAMES, None])
    many = predictor.predict_batch(np.array([*NAMES, None], object)[rows])
    np.testing.assert_array_equal(many.nationalities, once.nationalities[rows])
    np.testing.assert_array_equal(many.status, once.status[rows])
    distinct = [a + b for a in NAMES[:200] for b in NAMES[400:600]]
    np.testing.assert_array_equal(
        Predictor(threads=2).predict_proba(distinct), predictor.predict_proba(distinct)
    )


def test_bad_values_get_a_status_and_leave_the_batch_alone(predictor):
    values = [None, np.nan, pd.NA, pd.NaT, 12, 1e20, True, b"\xff", ["Rossi"], "Rossi", b"Rossi"]
    result = predictor.predict_batch(values, 2)
    assert result.status.tolist() == ["empty"] * 4 + ["no_letters"] * 5 + ["ok"] * 2
    assert result.nationalities[:, 0].tolist() == [""] * 9 + ["IT"] * 2
    assert np.isnan(result.probabilities[:9]).all()
    assert (
        np.isnan(predictor.predict_proba(values)).all(axis=1).tolist() == [True] * 9 + [False] * 2
    )
    assert predictor.predict(None) == predictor.predict("12") == []


@given(st.lists(st.text(st.characters())))
def test_any_text_gets_a_status_that_fits_its_answer(predictor, names):
    result = predictor.predict_batch(names, 2)
    scored = np.isin(result.status, ("ok", "truncated"))
    assert result.probabilities.shape == (len(names), 2)
    assert (np.isfinite(result.probabilities).all(axis=1) == scored).all()


@pytest.mark.parametrize("times", [1, 3000, 40_000])
@pytest.mark.parametrize(
    "column",
    [
        tuple,
        iter,
        pd.Series,
        pd.Index,
        pd.Categorical,
        pl.Series,
        pa.array,
        lambda v: np.array(v, object),
        lambda v: np.array([name or "" for name in v]),
        lambda v: np.ma.array([name or "x" for name in v], mask=[name is None for name in v]),
        lambda v: pd.Series(v, dtype=object),
        lambda v: pd.Series([b"Rossi", *v[1:-2], pd.NaT, v[-1]]),
        lambda v: pd.Series(v, dtype="string"),
        lambda v: pd.Series(v, dtype="category"),
        lambda v: pl.Series(v, dtype=pl.Categorical),
        lambda v: pl.Series(v, dtype=pl.Object),
        lambda v: pa.array(v).dictionary_encode(),
        lambda v: pa.array(v, pa.string_view()),
        lambda v: pa.chunked_array([v[:1], v[1:]], pa.string()),
    ],
)
def test_columns_go_in_directly(predictor, column, times):
    result = predictor.predict_batch(column(["Rossi", None, "Müller"] * times), 1)
    assert result.nationalities[:, 0].tolist() == ["IT", "", "DE"] * times
    assert result.status.tolist() == ["ok", "empty", "ok"] * times


def test_to_pandas_keeps_the_index(predictor):
    table = predictor.predict_batch(pd.Series(["Rossi", None], index=[9, 4]), 1).to_pandas()
    assert list(table) == ["nationality_1", "probability_1", "surname_status"]
    assert table["nationality_1"].to_dict() == {9: "IT", 4: ""}


@pytest.mark.parametrize(
    "names", ["Rossi", b"Rossi", None, {"Rossi": 2}, pd.DataFrame({"surname": ["Rossi"]})]
)
def test_what_is_not_a_list_of_names_is_refused(predictor, names):
    with pytest.raises(SurnamerError, match="Expected"):
        predictor.predict_batch(names)


def test_only_documented_members_show_and_none_can_be_set(predictor):
    members = {name for name in dir(predictor) if not name.startswith("_")}
    calls = {"predict", "predict_batch", "predict_proba", "composition", "read"}
    assert members == calls | {"labels", "label_names", "device"}
    for name in ("labels", "device", "level", "prior", "full_names", "threads"):
        with pytest.raises(AttributeError):
            setattr(predictor, name, None)


@pytest.mark.parametrize("counts", [[1], [1, -1], [1, None], [1, "many"], 2, [[1], [2]]])
def test_bad_counts_are_refused(predictor, counts):
    with pytest.raises(SurnamerError, match="counts"):
        predictor.composition(["Rossi", "Sato"], counts=counts)


def test_k(predictor):
    assert len(predictor.predict("Rossi", 999)) == 179
    assert predictor.predict_batch(["Rossi"], 999).nationalities.shape == (1, 179)
    predictor.predict("Rossi", 1)
    for k in (0, -1, 1.0, True):
        with pytest.raises(SurnamerError, match="1 or more"):
            predictor.predict("Rossi", k)


def test_a_caller_cannot_spoil_the_cache(predictor):
    predictor.predict("Virtanen").clear()
    assert predictor.predict("Virtanen")[0].nationality == "FI"


def test_weak_answers_are_blanked_on_request(predictor):
    result = predictor.predict_batch(["Virtanen", "Martin", ""], 2, min_probability=0.6)
    assert result.status.tolist() == ["ok", "uncertain", "empty"]
    assert result.nationalities[1].tolist() == ["", ""]


def test_a_level_sums_probabilities(predictor):
    continents = Predictor(level="continent")
    parents = json.loads((ROOT / "artifacts/mlp/metadata.json").read_bytes())["labels"]["levels"]
    sums = pd.DataFrame(predictor.predict_proba(NAMES).T).groupby(parents["continent"]).sum()
    np.testing.assert_allclose(
        continents.predict_proba(NAMES), sums.loc[list(continents.labels)].T, atol=1e-5
    )
    assert Predictor(level="group").predict("García")[0].nationality == "Spanish"


@pytest.mark.parametrize("prior", ["uniform", "population", {"DE": 3, "at": 1, "Switzerland": 2}])
def test_a_prior_follows_bayes_rule(predictor, prior):
    labels = scorer_of(predictor).bundle.labels
    weights = {"uniform": 1, "population": labels.population}.get(str(prior)) or [
        {"DE": 3, "AT": 1, "CH": 2}.get(code, 0) for code in labels.codes
    ]
    expected = predictor.predict_proba(["Müller", "Huber"]) * np.array(weights) / labels.prior
    found = Predictor(prior=prior).predict_proba(["Müller", "Huber"])
    np.testing.assert_allclose(found, expected / expected.sum(axis=1, keepdims=True), atol=1e-5)


def test_a_few_weights_restrict_the_answer():
    restricted = Predictor(prior={"DE": 1, "JP": 1})
    assert [label for label, _ in restricted.predict("佐藤", 5)] == ["JP", "DE"]
    assert restricted.predict_batch(["Müller"], 5).nationalities.tolist() == [["DE", "JP"]]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"prior": {"XX": 1}}, "lacks: XX"),
        ({"prior": {"DE": 0}}, "all zero"),
        ({"prior": {"DE": -1}}, "0 or more"),
        ({"prior": {"DE": float("nan")}}, "0 or more"),
        ({"prior": "flat"}, "Unknown prior"),
        ({"level": "planet"}, "country, group, continent"),
        ({"device": "tpu"}, "Unknown device"),
        ({"threads": 0}, "threads"),
        ({"full_names": "yes"}, "given-family"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(SurnamerError, match=message):
        Predictor(**options)


@given(st.integers(0, 999), st.integers(1, 40))
def test_ranking_is_exact_even_for_nearly_equal_values(seed, k):
    rng = np.random.default_rng(seed)
    values = (rng.integers(3, size=(20, 40)) / 4 + rng.integers(99, size=(20, 40)) * 6e-8).astype(
        "f"
    )
    allowed = rng.random(40) < 0.9
    k = min(k, allowed.sum())
    columns, best = Ranker(allowed).top(values.copy(), k)
    assert allowed[columns].all()
    np.testing.assert_array_equal(best, -np.sort(-values[:, allowed])[:, :k])
