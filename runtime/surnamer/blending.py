"""Answers that draw on more than one run of a graph: given names, double surnames, and readings.

A reading's answer is the softmax of the weighted scores of its names plus the log of the prior. A
person's answer is the weighted mean over their readings.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np

from surnamer.evidence import Scores, Witness
from surnamer.model.bundle import Bundle
from surnamer.model.metadata import GIVEN
from surnamer.model.session import Graph, open_graph
from surnamer.names.people import People
from surnamer.names.statuses import has_answer
from surnamer.reading.readings import Alternatives, Reading, Readings

if TYPE_CHECKING:
    from numpy.typing import NDArray

    Singles = NDArray[np.float32]

_BATCH = 512  # people blended at once: their rows then stay in a core's cache


class Blender:
    """What all blocks share. The model of given names is opened when it is first needed."""

    def __init__(self, bundle: Bundle, graph: Graph, bias: Singles) -> None:
        self.surnames, self.weights = Witness(bundle, graph), bundle.metadata.evidence
        self.log_prior: Singles = bias + self.surnames.log_prior
        self._bundle, self._device = bundle, graph.device
        self._given: Witness | None = None

    def given_names(self) -> Witness | None:
        if self._given is None and GIVEN in self._bundle.metadata.parts:
            part = self._bundle.part(GIVEN)
            self._given = Witness(part, open_graph(part, self._device))
        return self._given

    def block(self, readings: Readings, rows: NDArray[np.intp]) -> Blend:
        """The answers of the people in `rows`, which include all who have several readings."""
        if len(rows) == len(readings.likeliest):
            return Blend(self, readings.likeliest, readings.others)
        others = [one._replace(rows=rows.searchsorted(one.rows)) for one in readings.others]
        return Blend(self, readings.likeliest.take(rows.tolist()), others)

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
        scores = self.surnames.one_surname(reading.surname)
        if scores is None:
            return None
        witness = self.given_names() if reading.given else None
        if witness and (given := witness.one_given_name(reading.given)) is not None:
            scores = self.weights.surname * scores + self.weights.given * given
        scores += self.log_prior
        scores = np.exp(scores - scores.max())
        scores /= scores.sum()
        return scores


class Blend:
    """The answers of a block of people. `others` holds rows of `likeliest`."""

    def __init__(self, blender: Blender, likeliest: People, others: list[Alternatives]) -> None:
        self._log_prior, self._others = blender.log_prior, others
        # All readings stand in one list, the likeliest first, so that each name is scored once.
        layers = [likeliest, *(one.people for one in others)]
        self._offsets: list[int] = np.cumsum(list(map(len, layers))).tolist()  # of `others`
        surnames = list(chain.from_iterable(one.names for one in layers))
        given = list(chain.from_iterable(one.given or [""] * len(one) for one in layers))
        self._surnames = blender.surnames.surnames(surnames)
        self.statuses = self._surnames.statuses[: len(likeliest)]
        self._given: Scores | None = None
        if any(given) and (witness := blender.given_names()):
            # Given names are fewer than people, so their table takes the weight and the prior.
            self._given = witness.given_names(given)
            table = self._given.table
            table *= blender.weights.given
            table += self._log_prior
            is_usable = has_answer(self._given.statuses)
            self._surname_weights = np.where(is_usable, np.float32(blender.weights.surname), 1)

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
        scores = self._surnames.table.take(self._surnames.positions[readings], 0)
        if self._given is None:
            scores += self._log_prior
        else:
            scores *= self._surname_weights[readings, None]
            scores += self._given.table.take(self._given.positions[readings], 0)
        scores -= scores.max(axis=1, keepdims=True)
        np.exp(scores, out=scores)
        scores *= (weights[readings] / np.einsum("ij->i", scores))[:, None]
        return scores
