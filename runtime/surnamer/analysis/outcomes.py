"""How the model fared on each labelled person of a block."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from surnamer.names.columns import factorize
from surnamer.names.people import People
from surnamer.names.statuses import has_answer, unscorable_totals
from surnamer.names.vectorizer import row_keys
from surnamer.scorer import Scorer

_LEAST_PROBABILITY = 1e-12  # the loss counts a smaller probability as this

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
Keys = NDArray[np.uint64]


class Outcomes(NamedTuple):
    """An item for each distinct person and label. A class is a position in `Scorer.answers`."""

    surname: NDArray[np.object_]
    key: Keys  # the same for all surnames that the model reads alike
    weight: Floats  # how many people the item stands for
    truth: Indices  # the class of the label
    answer: Indices  # the most probable class
    confidence: Floats  # the probability of that class
    rank: Indices  # the true class's place among the answers, from 0
    loss: Floats  # minus the logarithm of the true class's probability

    def where(self, keep: NDArray[np.bool_] | Indices) -> Outcomes:
        return Outcomes._make(column[keep] for column in self)


class Judged(NamedTuple):
    outcomes: Outcomes
    unscorable: dict[str, float]  # the weight of the people who got no answer, by status


def judge(scorer: Scorer, people: People, truth: Indices, weights: Floats) -> Judged:
    """Score `people`, and compare the answers with their true classes."""
    classes = len(scorer.answers)
    _, first_rows, item_of_row = np.unique(
        _person_numbers(people) * classes + truth, return_index=True, return_inverse=True
    )
    people, truth = people.take(first_rows.tolist()), truth[first_rows]
    weight = np.bincount(item_of_row, weights).astype(np.float64)

    answer, rank = np.zeros((2, len(people)), np.intp)
    confidence, true_probability = np.zeros((2, len(people)))

    def record(rows: Indices, probabilities: NDArray[np.float32]) -> None:
        each = np.arange(len(rows))
        best, of_truth = probabilities.argmax(axis=1), probabilities[each, truth[rows]]
        answer[rows], confidence[rows] = best, probabilities[each, best]
        true_probability[rows] = of_truth
        # A tie counts against the true class, and a class that the prior rules out comes last.
        ahead = (probabilities >= of_truth[:, None]).sum(axis=1, dtype=np.int16) - 1
        rank[rows] = np.where(best == truth[rows], 0, np.where(of_truth > 0, ahead, classes))

    statuses = scorer.scan(people, record)
    surnames = scorer.surnames(people)
    outcomes = Outcomes(
        surname=np.array(surnames, object),
        key=surname_keys(scorer, surnames),
        weight=weight,
        truth=truth,
        answer=answer,
        confidence=confidence,
        rank=rank,
        loss=-np.log(np.maximum(true_probability, _LEAST_PROBABILITY)),
    )
    return Judged(outcomes.where(has_answer(statuses)), unscorable_totals(statuses, weight))


def surname_keys(scorer: Scorer, surnames: list[str]) -> Keys:
    """A hash of each surname as the model reads it, so that ROSSI and Rossi are one surname."""
    return row_keys(scorer.source.vectorizer.encode(surnames).ids)


def _person_numbers(people: People) -> Indices:
    """A number for each person, shared by those whose names are written alike."""
    _, numbers = factorize(people.names)
    if people.given is None:
        return numbers
    given_names, given_numbers = factorize(people.given)
    return numbers * len(given_names) + given_numbers
