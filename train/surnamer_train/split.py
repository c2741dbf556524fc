"""Decides who is held out from training.

Two kinds of people are held out. The bearers of some surnames are, all of them, to show how a
model does on new names: they are the *validation* people. So are a few people drawn from the rest,
whose surnames the model may know from their relatives, as it will know many of its users' names.
Together, or the second kind alone when there are enough, they are the *calibration* people.

A row may stand for many people, so each set is given as the part of every row's count in it.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from surnamer.errors import SurnamerError
from surnamer_train.corpus import Indices, Weights

_SURNAME_SHARE, _MOST_SURNAMES = 0.1, 25_000
_PEOPLE_SHARE, _MOST_PEOPLE = 0.05, 50_000
_ENOUGH_PEOPLE = 5000  # to calibrate on them alone
_RARE_SHARE = 0.9  # a new name is a rare one, so the commonest tenth are never held out
ENOUGH_SURNAMES = 200  # held out, for their score to be more than luck
_MOST_FOLDS = 5

Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Fold:
    """One way to hold people out. Each field has a count for every row."""

    train: Weights
    validation: Weights
    calibration: Weights

    def take(self, rows: Indices) -> "Fold":
        return Fold(self.train[rows], self.validation[rows], self.calibration[rows])

    def scaled(self, factors: Weights | Mask) -> "Fold":
        return Fold(self.train * factors, self.validation * factors, self.calibration * factors)


@dataclass(frozen=True)
class Bearers:
    """What the split knows of each row."""

    surnames: Indices  # a number that all spellings of one surname share
    labels: Indices
    counts: Weights


def own_fold(counts: Weights, is_validation: Mask) -> Fold:
    """The fold that a file's split column asks for."""
    validation = counts * is_validation
    return Fold(train=counts * ~is_validation, validation=validation, calibration=validation)


def random_folds(rows: Bearers, rng: np.random.Generator, several: bool) -> list[Fold]:
    """One fold; or, if that would hold out too few surnames and `several` are allowed, up to 5."""
    surnames = np.count_nonzero(np.bincount(rows.surnames, rows.counts))
    if several and _SURNAME_SHARE * surnames < ENOUGH_SURNAMES:
        held_out = _fifths(rows, rng)
    else:
        size = min(max(1, round(_SURNAME_SHARE * surnames)), _MOST_SURNAMES)
        held_out = [_any_surnames(rows, size, rng)]
    if not held_out or not len(held_out[0]):
        raise SurnamerError("There are too few surnames to hold any out. Add some for each label.")
    return [_fold(rows.counts, np.isin(rows.surnames, chosen), rng) for chosen in held_out]


def _fold(counts: Weights, is_validation: Mask, rng: np.random.Generator) -> Fold:
    validation, others = counts * is_validation, counts * ~is_validation
    people = _some_people(others, rng)
    calibration = people if people.sum() >= _ENOUGH_PEOPLE else people + validation
    return Fold(train=others - people, validation=validation, calibration=calibration)


def _rare_surnames(rows: Bearers) -> Indices:
    bearers = np.bincount(rows.surnames, rows.counts)
    present = np.flatnonzero(bearers)
    return present[bearers[present] <= np.quantile(bearers[present], _RARE_SHARE)]


def _any_surnames(rows: Bearers, size: int, rng: np.random.Generator) -> Indices:
    """Some rare surnames. One surname of each label is spared, so that every label is trained."""
    shuffled = rng.permutation(np.flatnonzero(rows.counts))
    spared = np.zeros(rows.labels.max() + 1, np.intp)
    spared[rows.labels[shuffled]] = rows.surnames[shuffled]  # each label's last row wins
    return rng.permutation(np.setdiff1d(_rare_surnames(rows), spared))[:size]


def _fifths(rows: Bearers, rng: np.random.Generator) -> list[Indices]:
    """The rare surnames, dealt like cards into five hands; as many hands as make enough."""
    counted = np.flatnonzero(rows.counts)
    pairs = np.unique(np.stack([rows.surnames[counted], rows.labels[counted]]), axis=1)
    surnames, labels = pairs
    is_alone = np.bincount(labels)[labels] == 1  # its label has no other surname to train on
    deck = rng.permutation(np.setdiff1d(_rare_surnames(rows), surnames[is_alone]))
    # Dealing label by label gives every hand its share of each.
    first_labels = labels[np.searchsorted(surnames, deck)]
    deck = deck[np.argsort(first_labels, kind="stable")]
    hands = [deck[hand::_MOST_FOLDS] for hand in range(min(_MOST_FOLDS, len(deck)))]
    return hands[: math.ceil(ENOUGH_SURNAMES / len(hands[0]))] if hands else []


def _some_people(counts: Weights, rng: np.random.Generator) -> Weights:
    """The part of each row's count that a random share of the people make up."""
    people = np.maximum(counts.round(), 1).astype(np.int64)
    share = min(_PEOPLE_SHARE, _MOST_PEOPLE / counts.sum())
    held: Weights = counts * (rng.binomial(people, share) / people)
    return held
