"""The estimate on made-up likelihoods, where the right answer can be worked out by hand."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from surnamer.analysis.doubts import measure_doubts
from surnamer.analysis.intervals import (
    IntervalConstants,
    Margins,
    alike_answers,
    bounds_of,
    margins_of,
    wilson,
)
from surnamer.analysis.mixture import Families, MixtureConstants, fit_mixture

CONSTANTS = IntervalConstants()


def estimate(likelihoods, counts=None, *, prior=None, lost=0.0, **constants):
    """Shares, lows, highs and alike labels, with each row a surname of its own."""
    likelihoods = np.array(likelihoods, np.float32)
    rows, labels = likelihoods.shape
    families = Families.of(np.ones(rows) if counts is None else np.array(counts), np.arange(rows))
    prior = np.full(labels, 1 / labels) if prior is None else np.array(prior)
    mixture = fit_mixture(
        likelihoods, families, prior=prior, usual=prior, constants=MixtureConstants(**constants)
    )
    doubts = measure_doubts(mixture, families, np.arange(labels))
    people = families.independent
    margins = margins_of(doubts, people, np.full(labels, lost), CONSTANTS.alike)
    return doubts.shares, *bounds_of(margins, CONSTANTS), alike_answers(doubts, people, CONSTANTS)


def bounds(**doubts):
    """Of a 40% share in an endless list, with no doubt but those named."""
    fields = dict.fromkeys(Margins._fields, 0.0) | {"share": 0.4, "people": 1e12}
    fields |= {"misfit": 9.0, "rival_misfit": 9.0} | doubts
    low, high = bounds_of(Margins(**{key: np.array([x]) for key, x in fields.items()}), CONSTANTS)
    return low.item(), high.item()


def test_wilsons_interval():
    from scipy.stats import binomtest

    expected = binomtest(3, 20).proportion_ci(0.9, "wilson")
    assert wilson(np.array(0.15), np.array(20.0)) == pytest.approx(expected, abs=1e-4)


def test_the_list_corrects_what_counting_gets_wrong():
    # One name in five looks like the other label, so an 80% share shows as 68%.
    names = [[0.8, 0.2]] * 680 + [[0.2, 0.8]] * 320
    assert estimate(names, trust=1, strangers=0, noise=0)[0][0] == pytest.approx(0.8, abs=0.01)
    shares, low, high, _ = estimate(names)
    assert 0.78 < shares[0] < 0.85 and low[0] < 0.8 < high[0]


def test_twins_get_wide_intervals_and_are_named():
    _, low, high, alike = estimate([[1, 1, 0]] * 600 + [[0, 0, 1]] * 400, prior=[0.6, 0.1, 0.3])
    assert low[0] == low[1] == 0 and min(high[:2]) >= 0.6
    assert 0.35 < low[2] < 0.4 < high[2] < 0.55
    assert alike[0] == [1] and 2 not in alike
    assert estimate([[1, 1, 0]] * 20 + [[0, 0, 1]] * 980)[3] == {}  # too small to be worth naming


def test_five_hundred_equal_labels_keep_equal_shares():
    clear = np.eye(500)[np.arange(2000) % 500] + 0.001
    assert estimate(clear)[0] == pytest.approx(0.002, rel=0.05)
    vague = np.random.default_rng(0).uniform(0.9, 1.1, (2000, 500))
    shares, low, high, _ = estimate(vague)
    assert shares.max() < 0.004 and low.max() == 0 and high.min() == 1


def test_small_labels_are_not_taken_for_noise_where_all_are_small():
    truth = np.repeat(np.arange(200), [4, 16] * 100)
    shares = estimate(np.eye(200)[truth] + 0.00001)[0]
    assert shares[::2].sum() == pytest.approx(0.2, abs=0.04)


def test_a_small_clear_minority_is_kept():
    shares, low, *_ = estimate([[1, 0, 0]] * 1600 + [[0, 1, 0]] * 360 + [[0, 0, 1]] * 40)
    assert shares == pytest.approx([0.8, 0.18, 0.02], abs=0.004) and low[2] > 0.005


def test_a_lone_foreign_name_in_a_long_list_is_taken_for_a_stranger():
    home, abroad = np.eye(100)[:2]
    shares, *_ = estimate([home] * 999 + [abroad])
    assert shares[1] < 0.0005  # by its name alone, it would be 0.001


def test_a_label_that_only_catches_strays_is_damped():
    # Eight names in a thousand lean the other way. Undamped, their share would be the s at which
    # 992 log(1 - s + s / 200) + 8 log(1 - s + 200 s) peaks, which is 0.3%.
    shares = estimate([[200, 1]] * 992 + [[1, 200]] * 8, trust=1, strangers=0)[0]
    assert shares[1] < 0.0025


def test_a_label_that_got_nothing_keeps_room_for_the_names_that_could_be_its_own():
    # The second label is a poor fit for everyone, but not an impossible one.
    _, _, high, _ = estimate([[1, 0.05, 0, 0]] * 1000 + [[0, 0, 1, 0]] * 1000)
    assert high[1] > high[3] + 0.02


def test_what_the_model_loses_of_one_label_may_be_all_of_another():
    names = [[1, 0]] * 1600 + [[0, 1]] * 400
    assert estimate(names)[1][1] > 0.15
    assert estimate(names, lost=0.2)[1][1] == 0  # 20% of a list of the first label alone


def test_relatives_do_not_vouch_for_each_other():
    # The name is five times as common in the small country, which has a fiftieth of the people.
    prior = [50 / 51, 1 / 51]
    assert estimate([[1, 5]], [30.0], prior=prior)[0][1] < 0.1
    assert estimate([[1, 5]] * 30, prior=prior)[0][1] > 0.8


def test_relatives_narrow_an_interval_less_than_others_do():
    names = [[1, 0.02]] * 5 + [[0.02, 1]] * 5
    lows = [estimate(*args)[1][0] for args in ([names], [names, [20.0] * 10], [names * 20])]
    assert lows[0] <= lows[1] < lows[2] - 0.08


def test_a_large_family_comes_whole_from_its_likeliest_label():
    assert estimate([[3, 1]], [1.0])[0][0] == pytest.approx(0.73, abs=0.02)
    assert estimate([[3, 1]], [1000.0])[0][0] > 0.98


def test_each_doubt_widens_the_interval():
    low, high = bounds()
    assert low == pytest.approx(0.4, abs=1e-4) and high > 0.41  # unusual names
    for doubt, value in (("confusion", 0.1), ("family_variance", 0.001)):
        assert bounds(**{doubt: value})[0] < low - 0.01
        assert bounds(**{doubt: value})[1] > high + 0.01
    assert bounds(could_lose=0.1)[0] == bounds(model_gains=0.1)[0] == pytest.approx(0.3, abs=1e-4)
    assert bounds(could_gain=0.1)[1] == pytest.approx(high + 0.1, abs=1e-4)
    assert bounds(model_loses=0.3)[1] > 0.7


def test_a_label_that_nearly_explains_the_list_could_be_all_of_it():
    assert bounds(misfit=0.15)[1] == 1 and bounds(rival_misfit=0.15)[0] == 0
    longest = CONSTANTS.whole_misfit + CONSTANTS.fading_misfit
    assert bounds(misfit=longest + 0.05)[1] < 0.6
    assert bounds(misfit=longest + 0.05, people=9)[1] > bounds(people=9)[1] + 0.05
    assert bounds()[1] + 0.1 < bounds(misfit=longest - CONSTANTS.fading_misfit / 2)[1] < 1


@given(st.integers(0, 2**32), st.integers(1, 40), st.integers(2, 12), st.floats(0, 0.9))
def test_any_list_gets_shares_that_sum_to_one_inside_their_intervals(seed, rows, labels, lost):
    rng = np.random.default_rng(seed)
    likelihoods = rng.dirichlet(np.full(labels, 0.02), rows)
    counts = 10 ** rng.uniform(-3, 12, rows)
    prior = rng.dirichlet(np.full(labels, 0.3))
    shares, low, high, _ = estimate(likelihoods, counts, prior=prior, lost=lost)
    assert shares.sum() == pytest.approx(1)
    assert ((low >= 0) & (low <= shares) & (shares <= high) & (high <= 1)).all()
