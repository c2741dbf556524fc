"""Weighs the layouts of many values at once, and keeps the likeliest as readings."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from surnamer.names.columns import factorize
from surnamer.names.layouts import Order
from surnamer.names.words import Kind, kind_of, spaced
from surnamer.reading.plans import Plan, plan_for
from surnamer.reading.readings import Ranked, likeliest_columns
from surnamer.reading.roles import ROLES, role_model
from surnamer.reading.unspaced import unspaced_readings

if TYPE_CHECKING:
    from numpy.typing import NDArray

_END = "\1"  # the word after each value, and its own kind


class Group(NamedTuple):
    """The values that have one shape."""

    shape: str
    rows: NDArray[np.intp]
    words: NDArray[np.intp]  # (rows, words of the shape): positions among the distinct words


class Values:
    """Tidy values, split into words and grouped by shape. Each distinct word is looked at once."""

    def __init__(self, texts: list[str]) -> None:
        # All values are split as one text, which takes a third of the time of splitting each.
        words = spaced("\n".join(["", *texts, ""])).replace("\n", f" {_END} ").split()
        distinct, positions = factorize(words)  # _END comes first, and so has position 0
        kinds = np.frombuffer((_END + "".join(map(kind_of, distinct[1:]))).encode(), np.uint8)
        shapes, shape_of_row = factorize(kinds.take(positions).tobytes().decode().split(_END)[1:-1])
        starts = (positions == 0).nonzero()[0] + 1
        by_shape = np.split(shape_of_row.argsort(kind="stable"), np.bincount(shape_of_row).cumsum())
        self._words = np.array(distinct, object)
        self.groups = [
            Group(shape, rows, positions[starts[rows, None] + np.arange(len(shape))])
            for shape, rows in zip(shapes, by_shape, strict=False)
        ]

    def readings(self, order: Order) -> Iterator[Ranked]:
        """The readings of all values. A value that is no name has none."""
        plans = [(group, plan) for group in self.groups if (plan := plan_for(group.shape, order))]
        evidence = self._evidence([group for group, plan in plans if len(plan.cuts) > 1])
        for group, plan in plans:
            if len(plan.cuts) > 1:
                yield from self._weighed(group, plan, evidence)
                continue
            surnames, given = (self._joined(group.words, places) for places in plan.cuts[0])
            is_unspaced = group.shape.strip(Kind.HONOUR + Kind.TITLE) == Kind.UNSPACED
            if is_unspaced and order != Order.NO_GIVEN:
                yield from unspaced_readings(group.rows, surnames)
            else:
                yield Ranked(0, group.rows, np.ones(len(group.rows), np.float32), surnames, given)

    def likelihoods(self, order: Order) -> NDArray[np.float64]:
        """How well each value passes for one person's name; 0 if it cannot be one."""
        found = np.zeros(sum(len(group.rows) for group in self.groups))
        evidence = self._evidence(self.groups)
        for group in self.groups:
            if plan := plan_for(group.shape, order):
                found[group.rows] = _weights(group, plan, evidence).sum(axis=1)
        return found

    def _evidence(self, groups: list[Group]) -> NDArray[np.float32]:
        """Log-likelihoods (distinct words, ROLES). Only the words of `groups` are looked up."""
        evidence = np.zeros((len(self._words), len(ROLES)), np.float32)
        if groups:
            is_needed = np.zeros(len(self._words), bool)
            for group in groups:
                is_needed[group.words] = True
            evidence[is_needed] = np.log(role_model().likelihoods(self._words[is_needed].tolist()))
        return evidence

    def _weighed(self, group: Group, plan: Plan, evidence: NDArray[np.float32]) -> Iterator[Ranked]:
        for choice in likeliest_columns(_weights(group, plan, evidence)):
            words = group.words[choice.rows]
            surnames, given = np.empty((2, len(words)), object)
            for column in np.bincount(choice.columns).nonzero()[0].tolist():
                these, cut = choice.columns == column, plan.cuts[column]
                surnames[these] = self._joined(words[these], cut.surname)
                given[these] = self._joined(words[these], cut.given)
            yield Ranked(choice.rank, group.rows[choice.rows], choice.shares, surnames, given)

    def _joined(self, words: NDArray[np.intp], places: tuple[int, ...]) -> NDArray[np.object_]:
        """Each value's words at those places, with spaces between."""
        texts = self._words[words[:, places[0]]] if places else np.full(len(words), "", object)
        for place in places[1:]:
            texts = texts + " " + self._words[words[:, place]]
        return texts


def _weights(group: Group, plan: Plan, evidence: NDArray[np.float32]) -> NDArray[np.float64]:
    return plan.weights(evidence.take(group.words, axis=0).reshape(len(group.rows), -1))
