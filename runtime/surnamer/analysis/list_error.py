"""A model's own error in make-up estimates, which training measures and the bundle stores.

For each answer of each level, the `list_error` of a bundle holds two whole numbers:

    {"country": {"people": [40, 38, 12], "lost": [5, 0, 130]}, "continent": {...}}

`people` is how many held-out people the answer had. `lost` is the share of them, in thousandths,
that a list of their label alone credits to other answers.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from surnamer.analysis.intervals import wilson
from surnamer.model.labels import BASE_LEVEL

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from surnamer.model.labels import Labels

    Floats = NDArray[np.float64]

_THOUSAND = 1000
_ROUNDS = 30
_BORROWED_PEOPLE = 10  # an answer's own held-out people are joined by this many of the average
_MOST_LOST = 0.9
_UNMEASURED_LOST = 0.25  # for a bundle without the figures: that of a poor model


def measure_list_error(
    probabilities: NDArray[np.floating[Any]],
    truth: NDArray[np.integer[Any]],
    weights: NDArray[np.floating[Any]],
    labels: Labels,
) -> dict[str, dict[str, list[int]]]:
    """The `list_error` of a model, from people that it was not trained on.

    Args:
        probabilities: (rows, labels), calibrated, under the training prior `labels.prior`.
        truth: (rows,) the position of each row's label in `labels.codes`.
        weights: (rows,) how many people each row stands for, on any scale.
    """
    levels = {level: labels.membership(level)[1] for level in (BASE_LEVEL, *labels.levels)}
    people = np.zeros(len(labels.codes))
    lost = {level: np.zeros(len(labels.codes)) for level in levels}
    for label in np.unique(truth[weights > 0]):
        rows = np.flatnonzero(truth == label)
        own = weights[rows] / weights[rows].sum(dtype=np.float64)
        people[label] = 1 / (own @ own)  # Kish's count: one heavy row is one person, not many
        found = _likeliest_shares(probabilities[rows] / np.array(labels.prior), own)
        for level, parents in levels.items():
            lost[level][label] = found[parents != parents[label]].sum()

    def by_answer(level: str) -> dict[str, list[int]]:
        totals = np.bincount(levels[level], people)
        shares = np.bincount(levels[level], people * lost[level]) / np.maximum(totals, 1)
        return {"people": _whole(totals), "lost": _whole(_THOUSAND * shares)}

    return {level: by_answer(level) for level in levels}


def most_lost(list_error: Any, level: str, answers: int) -> Floats:
    """For each answer, the most of its people that the model can be expected to credit elsewhere.

    It is the upper end of Wilson's interval, so a model that was tried on few people gets more.
    """
    try:
        people, lost = np.array([list_error[level][key] for key in ("people", "lost")], np.float64)
        is_sound = people.shape == (answers,) and people.sum() > 0 and (people >= 0).all()
        is_sound = is_sound and np.isfinite(people @ lost)
    except (LookupError, TypeError, ValueError):
        is_sound = False
    if not is_sound:
        return np.full(answers, _UNMEASURED_LOST)
    lost = (lost / _THOUSAND).clip(0, 1)
    average = people @ lost / people.sum()
    borrowed = np.minimum(_BORROWED_PEOPLE, people.sum() - people)
    pooled = (people * lost + borrowed * average) / (people + borrowed)
    return wilson(pooled, people + borrowed).high.clip(max=_MOST_LOST)


def _likeliest_shares(likelihoods: Floats, weights: Floats) -> Floats:
    """Plain expectation-maximisation, so that the stored figures rest on no tuned constant."""
    shares = np.full(likelihoods.shape[1], 1 / likelihoods.shape[1])
    for _ in range(_ROUNDS):
        shares = shares * ((weights / (likelihoods @ shares)) @ likelihoods) + 1e-12
    return shares


def _whole(values: NDArray[Any]) -> list[int]:
    return [round(value) for value in values.tolist()]
