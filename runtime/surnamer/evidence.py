"""What one graph says of surnames or given names, as *scores*.

Scores are log-probabilities under the uniform prior, up to a constant for each name, so the scores
of two names can be added. docs/names.md gives the formula.
"""

from __future__ import annotations

import threading
from typing import TYPE_CHECKING

import numpy as np

from surnamer.model.bundle import Bundle
from surnamer.model.graph import Graph
from surnamer.names.columns import factorize
from surnamer.names.parts import PartFinder
from surnamer.names.statuses import Status, has_answer
from surnamer.names.vectorizer import Encoded

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from surnamer.names.statuses import Statuses

    Singles = NDArray[np.float32]


# Two surnames can come from two countries, as after a marriage. A sum of their scores alone would
# favour the few countries that have both, so each part by itself gets this share of the answer.
ONE_PART_SHARE = 0.1
_ALMOST_ZERO = 1e-37


def softmax_in_place(scores: Singles, totals: Singles | float) -> Singles:
    """Turn one row of scores, or each of many, into probabilities that sum to its total."""
    scores -= scores.max(axis=-1, keepdims=True)
    np.exp(scores, out=scores)
    scores *= (totals / np.einsum("...i->...", scores))[..., None]  # thrice as fast as sum()
    return scores


class Witness:
    """One graph as a source of evidence."""

    def __init__(self, bundle: Bundle, graph: Graph) -> None:
        self._vectorizer, self._graph = bundle.vectorizer, graph
        self._weights = bundle.metadata.evidence
        self._parts = PartFinder(self._vectorizer)
        self._per_thread = threading.local()
        self.log_prior: Singles = np.log(np.array(bundle.labels.prior, np.float32))

    def fill_surnames(self, texts: list[str], table: Singles) -> Statuses:
        """A double surname's scores come from its own and those of its two ends."""
        encoded = self._vectorizer.encode(texts)
        self._run(encoded.ids, encoded.lengths, table)
        if self._weights.part:
            self._add_parts(table, texts, encoded)
        return encoded.statuses

    def one_surname(self, text: str) -> Singles | None:
        spelling, _ = self._vectorizer.spell_in_full(text)
        if not spelling:
            return None
        scores = self._run_one(spelling)
        if self._weights.part and (ends := self._parts.ends(spelling)):
            return self._double(scores, self._run_one(ends[0]), self._run_one(ends[1]))
        return scores

    def fill_given_names(self, texts: list[str], table: Singles) -> Statuses:
        """The scores of several given names are the mean of the first's and the last's."""
        several = [row for row, text in enumerate(texts) if " " in text]
        firsts = texts.copy()
        for row in several:
            firsts[row] = texts[row].partition(" ")[0]
        encoded = self._vectorizer.encode(firsts)
        self._run(encoded.ids, encoded.lengths, table)
        if several := [row for row in several if encoded.lengths[row]]:  # the first must be usable
            lasts = self._vectorizer.encode([texts[row].rpartition(" ")[2] for row in several])
            table[several] = (table[several] + self._run(lasts.ids, lasts.lengths)) / 2
        return encoded.statuses

    def one_given_name(self, text: str) -> Singles | None:
        if " " in text:
            table = np.empty((1, len(self.log_prior)), np.float32)
            return table[0] if has_answer(self.fill_given_names([text], table))[0] else None
        spelling, _ = self._vectorizer.spell(text)
        return self._run_one(spelling) if spelling else None

    def _add_parts(self, table: Singles, texts: list[str], encoded: Encoded) -> None:
        vectorizer, rows = self._vectorizer, encoded.may_have_parts().nonzero()[0]
        spellings = vectorizer.spellings(encoded.ids[rows])
        for at in (encoded.statuses[rows] == Status.TRUNCATED).nonzero()[0].tolist():
            spellings[at] = vectorizer.spell_in_full(texts[rows[at]])[0]
        ends = list(map(self._parts.ends, spellings))
        rows = rows[np.fromiter(map(bool, ends), bool, len(ends))]
        if len(rows):
            distinct, positions = factorize([part for pair in ends if pair for part in pair])
            ids = vectorizer.pad(list(map(vectorizer.shortened, distinct)))
            scores = self._run(ids, np.count_nonzero(ids, axis=1))
            table[rows] = self._double(table[rows], scores[positions[::2]], scores[positions[1::2]])

    def _double(self, whole: Singles, first: Singles, last: Singles) -> Singles:
        """The arguments are overwritten: new arrays would cost as much again."""
        whole *= self._weights.whole
        whole += self._weights.part * (first + last)
        mix = softmax_in_place(whole, 1 - 2 * ONE_PART_SHARE)
        mix += softmax_in_place(first, ONE_PART_SHARE)
        mix += softmax_in_place(last, ONE_PART_SHARE)
        mix += _ALMOST_ZERO
        np.log(mix, out=mix)
        return mix

    def _run(
        self, ids: NDArray[np.int32], lengths: NDArray[np.intp], table: Singles | None = None
    ) -> Singles:
        """Scores (names, labels), in `table` if there is one; zeros for a name without letters."""
        if table is None:
            table = np.empty((len(ids), len(self.log_prior)), np.float32)
        table[lengths == 0] = 0
        for rows in self._graph.batches(lengths):
            logits = self._graph.logits(ids.take(rows, 0))
            logits -= self.log_prior
            table[rows] = logits
        return table

    def _run_one(self, spelling: str) -> Singles:
        if not hasattr(self._per_thread, "logits"):
            self._per_thread.logits = self._graph.logits_one_at_a_time()
        logits: Singles = self._per_thread.logits(self._vectorizer.shortened(spelling))
        return logits - self.log_prior
