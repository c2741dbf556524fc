"""Answers that draw on more than one run of a graph: given names, double surnames, and readings.

A reading's answer is the softmax of the weighted scores of its names plus the log of the prior. A
person's answer is the weighted mean over their readings.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from itertools import accumulate
from typing import TYPE_CHECKING

import numpy as np

from surnamer.evidence import Witness, softmax_in_place
from surnamer.model.bundle import Bundle
from surnamer.model.graph import Graph
from surnamer.model.ledger import Ledgers, Rows
from surnamer.model.metadata import GIVEN
from surnamer.names.statuses import Status, has_answer
from surnamer.reading.readings import Alternatives, Reading, Readings

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from surnamer.names.statuses import Statuses

    Singles = NDArray[np.float32]

_BATCH = 512  # people blended at once: their rows then stay in a core's cache


class Blender:
    """What all blocks share. The model of given names is opened when it is first needed."""

    def __init__(self, bundle: Bundle, graph: Graph, bias: Singles) -> None:
        self._bundle, self._graph = bundle, graph
        self._surnames, self._weights = Witness(bundle, graph), bundle.metadata.evidence
        self._log_prior: Singles = bias + self._surnames.log_prior
        self._knows_given = GIVEN in bundle.metadata.parts
        self._surname_ledgers = Ledgers(len(bias), self._surnames.fill_surnames)
        self._given_ledgers = Ledgers(len(bias), self._fill_given_names)

    @cached_property
    def _given_names(self) -> Witness:
        part = self._bundle.part(GIVEN)
        return Witness(part, self._graph.open_part(part))

    def _fill_given_names(self, texts: list[str], table: Singles) -> Statuses:
        """Given names are fewer than people, so their rows take the weight and the prior."""
        if self._knows_given and any(texts):
            statuses = self._given_names.fill_given_names(texts, table)
            table *= self._weights.given
        else:
            statuses, table[:] = np.full(len(texts), Status.EMPTY, np.uint8), 0
        table += self._log_prior
        return statuses

    @contextmanager
    def block(self, readings: Readings, rows: NDArray[np.intp]) -> Iterator[Blend]:
        """The answers of the people in `rows`, which include all who have several readings."""
        likeliest, others = readings.likeliest, readings.others
        if len(rows) < len(likeliest):
            likeliest = likeliest.take(rows.tolist())
            others = [one._replace(rows=rows.searchsorted(one.rows)) for one in others]
        surnames: list[str] = []
        given: list[str] = []
        for people in (likeliest, *(one.people for one in others)):
            surnames += people.names
            given += people.given if people.given and self._knows_given else [""] * len(people)
        with (
            self._surname_ledgers.rows(surnames) as of_surnames,
            self._given_ledgers.rows(given) as of_given,
        ):
            yield Blend(of_surnames, of_given, self._weights.surname, others)

    def one(self, readings: list[Reading]) -> Singles | None:
        """One person's answer, as `block` gives it but without its set-up."""
        answers = [self._answer(reading) for reading in readings]
        if len(answers) == 1 or answers[0] is None:
            return answers[0]
        total = sum(reading.weight for reading in readings)
        mean = np.zeros_like(answers[0])
        for reading, answer in zip(readings, answers, strict=True):
            mean += np.float32(reading.weight / total) * (answers[0] if answer is None else answer)
        return mean

    def _answer(self, reading: Reading) -> Singles | None:
        scores = self._surnames.one_surname(reading.surname)
        if scores is None:
            return None
        has_given = self._knows_given and reading.given
        if has_given and (given := self._given_names.one_given_name(reading.given)) is not None:
            scores = self._weights.surname * scores + self._weights.given * given
        return softmax_in_place(scores + self._log_prior, 1.0)


class Blend:
    """The answers of a block of people, from the rows of all their readings.

    The likeliest readings come first, one for each person, and then those of each of `others`.
    """

    def __init__(
        self, surnames: Rows, given: Rows, surname_weight: float, others: list[Alternatives]
    ) -> None:
        self._surnames, self._given, self._others = surnames, given, others
        sizes = [len(other.rows) for other in others]
        people = len(surnames.positions) - sum(sizes)
        self._offsets = list(accumulate(sizes, initial=people))  # where each of `others` begins
        self._surname_weights = np.where(has_answer(given.statuses), np.float32(surname_weight), 1)
        self.statuses = surnames.statuses[:people]

    def batches(self) -> Iterator[tuple[NDArray[np.intp], Singles]]:
        """The rows that have an answer, a few at a time, with their probabilities."""
        count, weights = len(self.statuses), self._weights()
        answered = has_answer(self.statuses)
        for start in range(0, count, _BATCH):
            batch = slice(start, min(start + _BATCH, count))
            mean = self._answers(batch, weights)
            for other, offset in zip(self._others, self._offsets, strict=False):
                first, last = other.rows.searchsorted((batch.start, batch.stop)).tolist()
                if last > first:
                    readings = slice(offset + first, offset + last)
                    mean[other.rows[first:last] - start] += self._answers(readings, weights)
            rows = answered[batch].nonzero()[0]
            if len(rows):
                yield rows + start, mean if len(rows) == len(mean) else mean[rows]

    def _weights(self) -> Singles:
        """Of all readings. The likeliest takes over from another that cannot be scored."""
        weights = has_answer(self._surnames.statuses).astype(np.float32)
        for other, offset in zip(self._others, self._offsets, strict=False):
            own = weights[offset : offset + len(other.rows)]
            own *= other.weights
            weights[other.rows] -= own
        return weights

    def _answers(self, readings: slice, weights: Singles) -> Singles:
        """The probabilities of some readings, each row times its weight."""
        scores = self._surnames.of(readings)
        scores *= self._surname_weights[readings, None]
        scores += self._given.of(readings)
        return softmax_in_place(scores, weights[readings])
