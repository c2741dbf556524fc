import itertools
import tracemalloc

import numpy as np
import pytest

from surnamer.analysis import sampling
from surnamer.analysis.composition import Estimator
from surnamer.analysis.sampling import Sampler
from surnamer.names.people import People
from surnamer.names.statuses import Status
from surnamer.predictor import Predictor, scorer_of

STEMS = ["".join(letters) for letters in itertools.product("bdgklmprtv", "aeou", repeat=3)]


@pytest.fixture
def scorer(bundle, monkeypatch):
    monkeypatch.setattr(sampling, "_MOST_A_LIST", 1000)
    monkeypatch.setattr(sampling, "_MOST_IN_ALL", 2000)
    monkeypatch.setattr(sampling, "_LEAST_A_LIST", 100)
    return scorer_of(Predictor(bundle))


def blocks(count):
    """Distinct names, Italian and Polish by turns, with a common Finnish one and a blank."""
    for start in range(0, 1000 * count, 1000):
        endings = itertools.cycle(("ini", "ski"))
        names = [stem + next(endings) for stem in STEMS[start : start + 1000]]
        yield People(names + ["Bakonen"] * 250 + [""])


def test_a_thinned_list_is_a_fair_sample_with_exact_totals(scorer):
    counted = Sampler(scorer)
    for people in blocks(20):
        counted.add(people)
    (sample,) = counted.samples
    assert sample.by_status[[Status.OK, Status.EMPTY]].tolist() == [25_000, 20]
    people, counts = sample.final(counted.most_kept)
    assert len(people) <= 1000 and counts[people.names.index("Bakonen")] == 5000
    italian = np.array([name.endswith("ini") for name in people.names])
    assert counts[italian].sum() == pytest.approx(10_000, rel=0.1)


def test_intervals_allow_for_the_thinning(scorer):
    def low(most_kept):
        counted = Sampler(scorer)
        counted.add(People([stem + end for stem in STEMS[:2000] for end in ("ini", "ski")]))
        best = Estimator(scorer).composition(counted.samples[0], most_kept)[0]
        return best.share - best.low

    assert low(100) > 0.08 and low(100) > low(4000) + 0.02  # 1.645 * sqrt(0.25 / 100) is 0.082


def test_given_names_stay_with_their_surnames(scorer):
    counted = Sampler(scorer)
    people = People(["Lee", "Lee", "Lee", "Li Q, Wang XY"], ["Ann", "Bo", "Ann", "Cy"])
    counted.add(people, np.array([1, 2, 4, 8.0]), lists=np.array([1, 1, 1, 0]))
    authors, lees = (sample.final(10) for sample in counted.samples)
    assert authors.people == People(["Li Q", "Wang XY"], ["", ""])
    assert lees.people == People(["Lee", "Lee"], ["Ann", "Bo"]) and lees.counts.tolist() == [5, 2]


@pytest.mark.parametrize("lists", [1, 10])
def test_memory_does_not_grow_with_the_names(scorer, lists):
    def peak(count):
        counted = Sampler(scorer)
        tracemalloc.start()
        try:
            for people in blocks(count):
                counted.add(people, lists=np.arange(len(people)) % lists)
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    peak(3)  # for what is loaded on first use
    assert peak(40) < 1.25 * peak(6)
