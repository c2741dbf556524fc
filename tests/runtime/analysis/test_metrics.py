import numpy as np
import pytest
from scipy.stats import binomtest

from surnamer.analysis.metrics import Sums, estimates
from surnamer.analysis.outcomes import Outcomes


def sums_of(right, surnames=None, seed=0):
    """People of class 0, each with a surname of their own unless `surnames` numbers them."""
    wrong = 1 - np.asarray(right, np.intp)
    surnames = np.arange(len(wrong)) if surnames is None else surnames
    keys = np.random.default_rng(seed).integers(2**64, size=len(wrong), dtype=np.uint64)
    ones = np.ones(len(wrong))
    sums = Sums.empty(2)
    outcomes = Outcomes(
        surname=surnames,
        key=keys[surnames],
        weight=ones,
        truth=0 * wrong,
        answer=wrong,
        confidence=0.8 * ones,
        rank=wrong,
        loss=np.where(wrong, -np.log(0.2), -np.log(0.8)),
    )
    sums.add(outcomes, k=1)
    return sums


@pytest.mark.parametrize(
    ("right", "people"),
    [(1, 1), (0, 1), (5, 5), (0, 12), (4, 5), (30, 30), (70, 100), (4000, 9000)],
)
def test_the_interval_of_a_share_is_near_the_exact_one(right, people):
    found = estimates(sums_of(np.arange(people) < right))["top_1"]
    exact = binomtest(right, people).proportion_ci()
    assert found.value == pytest.approx(right / people)
    assert (found.low, found.high) == pytest.approx(exact, abs=0.15 * (exact.high - exact.low))


def test_no_score_of_one_person_is_certain():
    for name, (value, low, high) in estimates(sums_of([True])).items():
        assert low <= value <= high and high - low > 0.5, name


def test_people_who_share_a_surname_are_not_independent_evidence():
    surnames = np.arange(4000) % 40
    found = estimates(sums_of(surnames < 20, surnames))["top_1"]
    assert (found.low, found.high) == pytest.approx(binomtest(20, 40).proportion_ci(), abs=0.04)


@pytest.mark.parametrize("count", [1, 20, 500, 50_000])
def test_the_number_of_surnames_is_estimated_without_keeping_them(count):
    surnames = np.arange(3 * count) % count
    assert sums_of(surnames >= 0, surnames).surname_count() == pytest.approx(count, rel=0.15)


def test_intervals_hold_the_truth_as_often_as_they_claim():
    rng = np.random.default_rng(1)
    found = [estimates(sums_of(rng.random(15) < 0.9, seed=n))["top_1"] for n in range(100)]
    assert sum(one.low <= 0.9 <= one.high for one in found) >= 93
