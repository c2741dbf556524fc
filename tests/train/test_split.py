import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from surnamer_train.split import Bearers, random_folds


def bearers(surnames, seed=0):
    rng = np.random.default_rng(seed)
    rows = np.concatenate([np.arange(surnames), rng.integers(surnames, size=surnames // 2)])
    return Bearers(rows, labels=rows % 3, counts=rng.choice([0.5, 1, 1, 7], len(rows)))


@settings(max_examples=40)
@given(st.integers(9, 3000), st.integers(0, 99), st.booleans())
def test_everyone_is_on_one_side_and_every_label_is_trained(surnames, seed, several):
    rows = bearers(surnames, seed)
    folds = random_folds(rows, np.random.default_rng(seed), several)
    for fold in folds:
        np.testing.assert_allclose(fold.train + fold.calibration, rows.counts)
        held = set(rows.surnames[fold.validation > 0])
        assert held and not held & set(rows.surnames[fold.train > 0])
        assert set(rows.labels[fold.validation == 0]) == {0, 1, 2}
    assert sum(fold.validation > 0 for fold in folds).max() == 1


def test_smaller_data_gets_more_folds():
    rng = np.random.default_rng(0)
    folds = {n: random_folds(bearers(n), rng, several=True) for n in (20, 700, 1500, 3000)}
    assert [len(some) for some in folds.values()] == [5, 2, 1, 1]
    assert len(set(bearers(3000).surnames[folds[3000][0].validation > 0])) == 300


def test_small_folds_have_each_label_alike():
    rows = Bearers(np.arange(20), np.arange(20) // 5, np.ones(20))
    for fold in random_folds(rows, np.random.default_rng(0), several=True):
        assert sorted(rows.labels[fold.validation > 0]) == [0, 1, 2, 3]


def test_the_commonest_surname_and_a_label_s_only_one_stay_in_training():
    rows = Bearers(np.arange(20), np.array([0] * 19 + [1]), np.array([500.0] + [1.0] * 19))
    folds = random_folds(rows, np.random.default_rng(0), several=True)
    assert np.flatnonzero(sum(fold.validation for fold in folds) == 0).tolist() == [0, 19]
