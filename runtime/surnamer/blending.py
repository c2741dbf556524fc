"""Answers that draw on more than one run of a graph: given names, double surnames, and readings.

Each source of evidence gives *scores*: log-probabilities under the uniform prior, up to a
constant. A reading's answer is the softmax of their weighted sum plus the log of the prior, and a
person's answer is the weighted mean over their readings. docs/names.md gives the formula.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from surnamer.model.bundle import Bundle
from surnamer.model.metadata import GIVEN
from surnamer.model.session import Graph, open_graph
from surnamer.names.columns import factorize
from surnamer.names.parts import PartFinder
from surnamer.names.people import People
from surnamer.names.statuses import Status, has_answer
from surnamer.names.vectorizer import Encoded, has_several_words
from surnamer.reading.readings import Alternatives, Readings

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from surnamer.names.statuses import Statuses

    Singles = NDArray[np.float32]

_BATCH = 256  # people blended at once: their rows then stay in a core's cache


class Scores(NamedTuple):
    """Scores of some texts, each distinct text scored once."""

    table: Singles  # (distinct texts, labels); zeros for a text that cannot be scored
    positions: NDArray[np.intp]  # each text's row of `table`
    statuses: Statuses  # of each text


class Source:
    """One graph as a source of evidence."""

    def __init__(self, bundle: Bundle, graph: Graph) -> None:
        self._vectorizer, self._graph = bundle.vectorizer, graph
        self._weights = bundle.metadata.evidence
        self._log_prior = np.log(np.array(bundle.labels.prior, np.float32))
        self._parts = PartFinder(self._vectorizer)

    def surnames(self, texts: list[str]) -> Scores:
        """A double surname's scores are a weighted sum of its own and those of its two ends."""
        distinct, positions = factorize(texts)
        encoded = self._vectorizer.encode(distinct)
        table = self._run(encoded.ids, encoded.lengths)
        if self._weights.part:
            self._add_parts(table, distinct, encoded)
        return Scores(table, positions, encoded.statuses[positions])

    def given_names(self, texts: list[str]) -> Scores:
        """The scores of several given names are the mean of the first's and the last's."""
        distinct, positions = factorize(texts)
        several = [row for row, text in enumerate(distinct) if " " in text]
        lasts = [distinct[row].rpartition(" ")[2] for row in several]
        for row in several:
            distinct[row] = distinct[row].partition(" ")[0]
        encoded = self._vectorizer.encode(distinct + lasts)
        table = self._run(encoded.ids, encoded.lengths)
        if several:
            table[several] = (table[several] + table[len(distinct) :]) / 2
        return Scores(table, positions, encoded.statuses[positions])

    def _add_parts(self, table: Singles, texts: list[str], encoded: Encoded) -> None:
        vectorizer, rows = self._vectorizer, has_several_words(encoded.ids).nonzero()[0]
        spellings = vectorizer.spellings(encoded.ids[rows])
        for at in (encoded.statuses[rows] == Status.TRUNCATED).nonzero()[0].tolist():
            spellings[at] = vectorizer.spell_in_full(texts[rows[at]])[0]
        parts = list(map(self._parts.parts, spellings))
        rows = rows[np.array([len(own) > 1 for own in parts], bool)]
        if len(rows):
            ends = ((own[0], own[-1]) for own in parts if len(own) > 1)
            distinct, positions = factorize(list(chain.from_iterable(ends)))
            ids = vectorizer.pad(list(map(vectorizer.shortened, distinct)))
            scores = self._run(ids, np.count_nonzero(ids, axis=1))
            both = scores[positions[::2]] + scores[positions[1::2]]
            table[rows] = self._weights.whole * table[rows] + self._weights.part * both

    def _run(self, ids: NDArray[np.int32], lengths: NDArray[np.intp]) -> Singles:
        table = np.empty((len(ids), len(self._log_prior)), np.float32)
        table[lengths == 0] = 0
        for rows in self._graph.batches(lengths):
            logits = self._graph.logits(ids.take(rows, 0))
            logits -= self._log_prior
            table[rows] = logits
        return table


class Blend:
    """The answers of a block of people. `others` holds rows of `likeliest`."""

    def __init__(self, blender: Blender, likeliest: People, others: list[Alternatives]) -> None:
        self._log_prior, self._others = blender.log_prior, others
        # All readings in one list, the likeliest first, so that a name is scored once.
        layers = [likeliest, *(one.people for one in others)]
        self._starts = np.cumsum([0, *map(len, layers)]).tolist()
        self._surnames = blender.surnames.surnames(
            [n for one in layers for n in one.names] if others else likeliest.names
        )
        self.statuses = self._surnames.statuses[: len(likeliest)]
        self._given: Scores | None = None
        if any(one.given is not None and any(one.given) for one in layers) and (
            source := blender.given()
        ):
            texts = chain.from_iterable(one.given or [""] * len(one) for one in layers)
            self._given = source.given_names(list(texts))
            self._given.table[:] *= np.float32(blender.weights.given)
            self._given.table[:] += self._log_prior
            usable = has_answer(self._given.statuses)
            self._surname_weights = np.where(usable, blender.weights.surname, 1).astype(np.float32)

    def batches(self) -> Iterator[tuple[NDArray[np.intp], Singles]]:
        """The rows that have an answer, a few at a time, with their probabilities."""
        count = len(self.statuses)
        weights = [
            one.weights * has_answer(self._surnames.statuses[start : start + len(one.rows)])
            for one, start in zip(self._others, self._starts[1:], strict=False)
        ]
        first_weights = np.ones(count, np.float32)
        for one, own in zip(self._others, weights, strict=True):
            first_weights[one.rows] -= own
        answered = has_answer(self.statuses)
        for start in range(0, count, _BATCH):
            batch = slice(start, min(start + _BATCH, count))
            probabilities = self._weighted(batch, first_weights[batch])
            for one, own, offset in zip(self._others, weights, self._starts[1:], strict=False):
                first, last = one.rows.searchsorted((batch.start, batch.stop)).tolist()
                if last > first:
                    extra = self._weighted(slice(offset + first, offset + last), own[first:last])
                    probabilities[one.rows[first:last] - start] += extra
            rows = answered[batch].nonzero()[0]
            if len(rows):
                yield rows + start, probabilities if answered[batch].all() else probabilities[rows]

    def _weighted(self, readings: slice, weights: Singles) -> Singles:
        """The probabilities of some readings, each row times its weight."""
        scores = self._surnames.table.take(self._surnames.positions[readings], 0)
        if self._given is None:
            scores += self._log_prior
        else:
            scores *= self._surname_weights[readings, None]
            scores += self._given.table.take(self._given.positions[readings], 0)
        scores -= scores.max(axis=1, keepdims=True)
        np.exp(scores, out=scores)
        scores *= (weights / np.einsum("ij->i", scores))[:, None]
        return scores


class Blender:
    """What all blocks share. The model of given names is opened when it is first needed."""

    def __init__(self, bundle: Bundle, graph: Graph, bias: Singles) -> None:
        self.surnames, self.weights = Source(bundle, graph), bundle.metadata.evidence
        self.log_prior: Singles = bias + np.log(np.array(bundle.labels.prior, np.float32))
        self._bundle, self._device = bundle, graph.device
        self._given: Source | None = None

    def blend(self, readings: Readings, rows: NDArray[np.intp]) -> Blend:
        """The answers of the people in `rows`, which include all who have several readings."""
        if len(rows) == len(readings.likeliest):
            return Blend(self, readings.likeliest, readings.others)
        others = [one._replace(rows=rows.searchsorted(one.rows)) for one in readings.others]
        return Blend(self, readings.likeliest.take(rows.tolist()), others)

    def given(self) -> Source | None:
        if self._given is None and GIVEN in self._bundle.metadata.parts and self.weights.given:
            part = self._bundle.part(GIVEN)
            self._given = Source(part, open_graph(part, self._device))
        return self._given
