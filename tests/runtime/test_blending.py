"""Given names, double surnames and doubtful readings, against the formula in docs/names.md."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import softmax

from support import ROOT
from surnamer import Predictor, SurnamerError
from surnamer.model.bundle import load_bundle
from surnamer.model.devices import open_session
from surnamer.names.people import People
from surnamer.reading.reader import readings_of


@pytest.fixture(scope="module")
def mlp():
    return load_bundle("mlp")


def scores(bundle, name):
    """Log-probabilities under the uniform prior, straight from the graph."""
    ids = bundle.vectorizer.encode([name]).ids
    found = open_session(bundle.files["model.onnx"], "cpu").run(["probabilities"], {"ids": ids})
    return np.log(found[0][0].astype(float) + 1e-40) - np.log(bundle.labels.prior)


def answer(bundle, total):
    odds = np.exp(total - total.max()) * bundle.labels.prior
    return odds / odds.sum()


def test_given_names_add_their_weighted_scores(predictor, mlp):
    weights, part = mlp.metadata.evidence, mlp.part("given")
    first_and_last = (scores(part, "Anna") + scores(part, "Sofia")) / 2
    expected = answer(mlp, weights.surname * scores(mlp, "Berg") + weights.given * first_and_last)
    found = predictor.predict_proba(["Berg"], given=["Anna Lena Sofia"])[0]
    np.testing.assert_allclose(found, expected, atol=1e-5)


@pytest.mark.parametrize(
    ("surname", "first", "last"),
    [
        ("Nowak-Sato", "Nowak", "Sato"),
        ("Ruiz y de la Cruz", "Ruiz", "de la Cruz"),
        ("Papadopoulos-Konstantinopoulou", "Papadopoulos", "Konstantinopoulou"),
        ("Rakotomalala-Papadopoulou-Virtanen", "Rakotomalala", "Virtanen"),
    ],
)
def test_a_double_surname_is_scored_whole_and_by_its_ends(mlp, surname, first, last):
    weights = mlp.metadata.evidence
    ends = scores(mlp, first) + scores(mlp, last)
    together = softmax(weights.whole * scores(mlp, surname) + weights.part * ends)
    apart = softmax(scores(mlp, first)) + softmax(scores(mlp, last))
    expected = answer(mlp, np.log(0.8 * together + 0.1 * apart))
    found = Predictor(full_names="never").predict_proba([surname])[0]
    assert weights.part > 0
    np.testing.assert_allclose(found, expected, atol=1e-5)


def test_a_particle_makes_no_double_surname(predictor, mlp):
    expected = answer(mlp, scores(mlp, "van der Berg"))
    found = predictor.predict_proba(["van der Berg", "VAN DER BERG", "van der Berg J."])
    np.testing.assert_allclose(found, [expected] * 3, atol=1e-5)


def test_a_doubtful_order_gives_the_mean_of_its_readings(predictor):
    values = ["Martin Thomas", "Simon Arnold", "Ali Hassan", "Yang Lin"]
    readings = readings_of(People(values), None)
    assert len(readings.others[0].rows) >= 2
    exact = Predictor(full_names="never")
    first = exact.predict_proba(readings.likeliest.names, given=readings.likeliest.given)
    expected = first.copy()
    for other in readings.others:
        own = exact.predict_proba(other.people.names, given=other.people.given)
        expected[other.rows] += other.weights[:, None] * (own - first[other.rows])
    assert abs(expected - first).max() > 0.01
    np.testing.assert_allclose(predictor.predict_proba(values), expected, atol=1e-5)


@pytest.mark.parametrize("model", ["mlp", "cnn"])
def test_a_given_name_settles_a_shared_surname(model):
    answers = Predictor(model).predict_batch(["Lee", "Lee"], 1, given=["Ji-hoon", "Brandon"])
    assert answers.nationalities[:, 0].tolist() == ["KR", "US"]


def test_an_unusable_given_name_leaves_the_surnames_answer(predictor):
    unusable = [None, np.nan, "", "R.", "RJ", "NA", "Unknown", "12", "ᏣᎳᎩ Ann", "Jos\ufffd"]
    found = predictor.predict_proba(["Lee"] * len(unusable), given=unusable)
    np.testing.assert_allclose(found, predictor.predict_proba(["Lee"] * len(unusable)), atol=1e-6)


@pytest.mark.parametrize(
    "options", [{"model": "tiny"}, {"model": ROOT / "tests/format-1/bundle"}, {"level": "origin"}]
)
def test_a_model_without_given_names_scores_the_surname_that_was_read(options):
    plain = Predictor(**options)
    expected = plain.predict_proba(["Kowalski"] * 2)
    found = plain.predict_proba(["Giuseppe Kowalski", "Kowalski"], given=[None, "Giuseppe"])
    np.testing.assert_allclose(found, expected, atol=1e-6)


def test_given_names_must_line_up_with_the_names(predictor):
    with pytest.raises(SurnamerError, match="2 names but 1 given"):
        predictor.predict_batch(["Lee", "Kim"], given=["Ann"])
    names = pd.Series(["Lee", "Kim"])
    with pytest.raises(SurnamerError, match="different indexes"):
        predictor.predict_batch(names, given=names[::-1])


WORDS = ["Martin", "Thomas", "Sato", "Ruiz-Díaz", "van", "J.", "LI", ",", "王伟", "ᏣᎳᎩ", "x" * 30]
VALUES = st.lists(st.sampled_from(WORDS), max_size=3).map(" ".join)


@pytest.fixture(scope="module")
def predictors(predictor):
    return [
        predictor,
        Predictor(level="group", prior={"FR": 1, "JP": 2}),
        Predictor(full_names="never"),
    ]


@settings(max_examples=150)
@given(st.lists(st.tuples(VALUES, VALUES), min_size=1, max_size=5), st.integers(0, 2))
def test_one_person_gets_the_answer_that_they_get_in_any_list(predictors, people, which):
    names, given_names = zip(*people, strict=True)
    together = predictors[which].predict_proba(names, given=given_names)
    labels = predictors[which].labels
    for (name, given_name), row in zip(people, together, strict=True):
        alone = predictors[which].predict(name, 2, given=given_name)
        assert bool(alone) == np.isfinite(row).all()
        for label, probability in alone:
            assert probability == pytest.approx(row[labels.index(label)], abs=1e-4)


def test_long_lists_of_people_keep_their_rows(predictor):
    values = ["Martin Thomas", "Sato", None, "Ruiz-Díaz", "Rossi; Sato", "Lee", "Ali Hassan Omar"]
    given_names = ["", "Ken", "Ann", "", "", "J.", ""]
    rows = np.random.default_rng(0).integers(len(values), size=40_000)
    once = predictor.predict_proba(values, given=given_names)
    many = Predictor(threads=2).predict_proba(
        np.array(values)[rows], given=np.array(given_names)[rows]
    )
    np.testing.assert_allclose(many, once[rows], atol=1e-5)


def test_a_prior_over_countries_becomes_their_mix_of_origins(mlp):
    part = mlp.part("origin")
    mix = {code: np.array(row) / sum(row) for code, row in part.metadata.origin_mix.items()}
    expected = np.exp(scores(part, "Costa")) * (mix["AR"] + 3 * mix["CH"])
    found = Predictor(level="origin", prior={"AR": 1, "CH": 3}).predict_proba(["Costa"])[0]
    np.testing.assert_allclose(found, expected / expected.sum(), atol=1e-5)
    people = dict(zip(mlp.labels.codes, mlp.labels.population, strict=True))
    expected = np.exp(scores(part, "Costa")) * sum(people[code] * mix[code] for code in people)
    found = Predictor(level="origin", prior="population").predict_proba(["Costa"])[0]
    np.testing.assert_allclose(found, expected / expected.sum(), atol=1e-5)
    restricted = Predictor(level="origin", prior={"Italian": 1, "Dutch": 1})
    assert [label for label, _ in restricted.predict("Costa")] == ["Italian", "Dutch"]


def test_a_model_without_origins_says_so():
    with pytest.raises(SurnamerError, match="Use mlp or cnn"):
        Predictor("tiny", level="origin")
