"""Random lists of people whose make-up is known, and how intervals on them are judged."""

from typing import NamedTuple

import numpy as np

SIZES, COUNTRY_COUNTS = (5, 30, 200, 2000), (1, 3, 8)
LEVELS = ("country", "group", "continent")
NOTICEABLE = 0.01  # widths are judged where the true or the estimated share is over this


class Kind(NamedTuple):
    """Lists of so many people from so many random countries, in random shares."""

    people: int
    countries: int
    majority: float = 0.0  # if given, the first country has this share
    family: int = 1  # the mean number of people who are drawn together under one surname


GRID = [Kind(people, countries) for countries in COUNTRY_COUNTS for people in SIZES]
STANDARD = Kind(2000, 8)
FAMILIES = Kind(200, 3, family=10)


def drawn_rows(table, kind, count):
    """The row numbers of `count` lists. Lists of one country take the countries in turn."""
    rng = np.random.default_rng(0 if kind == STANDARD else [kind.people, kind.countries])
    by_country = table.groupby("nationality").indices
    codes = sorted(by_country)
    turns = np.resize(np.random.default_rng(kind.people).permutation(codes), count)
    for turn in turns:
        chosen = [turn] if kind.countries == 1 else rng.choice(codes, kind.countries, replace=False)
        shares = rng.dirichlet(np.ones(kind.countries))
        if kind.majority:
            shares = np.append(kind.majority, (1 - kind.majority) * shares[1:] / shares[1:].sum())
        sizes = zip(chosen, rng.multinomial(kind.people // kind.family, shares), strict=True)
        rows = np.concatenate([rng.choice(by_country[code], size) for code, size in sizes])
        yield rows if kind.family == 1 else rows.repeat(rng.geometric(1 / kind.family, len(rows)))


def answer_numbers(table, labels, level, answers):
    """The position in `answers` of each row's true answer."""
    number = {
        code: answers.index(at) for code, at in zip(labels.codes, labels.at(level), strict=True)
    }
    return table["nationality"].map(number).to_numpy()


def true_shares(numbers, answers):
    return np.bincount(numbers, minlength=len(answers)) / len(numbers)


def holds(truth, low, high):
    return (low <= truth) & (truth <= high)


def is_noticeable(truth, share):
    return (truth > NOTICEABLE) | (share > NOTICEABLE)


def error(truth, share):
    """Total variation: the part of the people put under a wrong answer."""
    return np.abs(share - truth).sum(axis=-1) / 2
