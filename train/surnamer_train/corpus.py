"""Training rows as numbers.

A *spelling* is a name as the model sees it. A *pair* is a spelling with one of its labels.
"""

import re
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import torch
from anyascii import anyascii
from numpy.typing import NDArray
from torch import Tensor

from surnamer.names.vectorizer import Vectorizer, row_keys
from surnamer_train.alphabet import scripts_of_ids

# Latin, Greek, Cyrillic, Armenian and Georgian: the scripts whose letters spell out the vowels.
_ROMANISABLE = re.compile("[\0-\u058f\u10a0-\u10ff\u1e00-\u20ff]*")

Indices = NDArray[np.intp]
Weights = NDArray[np.float64]


@dataclass(frozen=True)
class Corpus:
    """Distinct spellings and their counts by label, as a sparse matrix in order of spelling."""

    ids: Tensor  # (spellings, length)
    starts: Indices  # (spellings + 1,) where each spelling's pairs begin
    labels: Indices  # (pairs,)
    counts: Weights  # (pairs,)
    class_weights: Weights  # (classes,)
    doubts: Weights | None = None  # (pairs,) multiplies the discount of `shares`

    def __len__(self) -> int:
        return len(self.ids)

    @cached_property
    def people(self) -> Weights:
        return np.add.reduceat(self.counts, self.starts[:-1])

    @cached_property
    def weights(self) -> Weights:
        """Each spelling's share of the loss."""
        totals = np.add.reduceat(self.counts * self.class_weights[self.labels], self.starts[:-1])
        return totals / float(totals.sum())

    def flattened(self, power: float) -> "Corpus":
        """As if a spelling with n bearers had n to that power. Each label keeps its weight."""
        if power == 1:
            return self
        factors = np.minimum(1, self.people ** (power - 1))
        counts = self.counts * np.repeat(factors, np.diff(self.starts))
        classes = len(self.class_weights)
        before, after = (np.bincount(self.labels, one, classes) for one in (self.counts, counts))
        restored = self.class_weights * before / np.where(after > 0, after, 1)
        return replace(self, counts=counts, class_weights=restored)

    def pairs_of(self, rows: Indices) -> tuple[Indices, Indices]:
        """The pairs of some spellings, and for each pair its position in `rows`."""
        sizes = self.starts[rows + 1] - self.starts[rows]
        owners = np.repeat(np.arange(len(rows)), sizes)
        return np.arange(len(owners)) + (self.starts[rows] - sizes.cumsum() + sizes)[owners], owners

    def shares(self, pairs: Indices, owners: Indices, discount: float = 0.0) -> Weights:
        """Each pair's weighted share of its spelling. Counts near or below `discount` lose most."""
        counts = self.counts[pairs]
        discounts = discount if self.doubts is None else discount * self.doubts[pairs]
        weights = counts * counts / (counts + discounts) * self.class_weights[self.labels[pairs]]
        shares: Weights = weights / np.bincount(owners, weights)[owners]
        return shares

    def targets(self, rows: Indices, discount: float = 0.0) -> Tensor:
        """The label distribution of some spellings: (rows, classes)."""
        pairs, owners = self.pairs_of(rows)
        targets = np.zeros((len(rows), len(self.class_weights)), np.float32)
        targets[owners, self.labels[pairs]] = self.shares(pairs, owners, discount)
        return torch.from_numpy(targets)


def romanised(name: str) -> str:
    return name if name.isascii() or not _ROMANISABLE.fullmatch(name) else anyascii(name)


class Spellings:
    """Each row's name as written and in ASCII, as numbers that point into one table of ids."""

    def __init__(
        self, names: list[str], vectorizer: Vectorizer, ascii_share: float, doubt: float
    ) -> None:
        """`doubt` multiplies the memory's discount of small counts."""
        self._ascii_share = ascii_share
        accented = np.array([row for row, name in enumerate(names) if not name.isascii()], np.intp)
        ids, lengths, _ = vectorizer.encode(names + [romanised(names[row]) for row in accented])
        _, first, numbers = np.unique(row_keys(ids), return_index=True, return_inverse=True)
        self._ids = ids[first]
        # The discount favours labels with many rows, so it is for Latin letters only. In another
        # script an answer would hang on how much of that script each label happens to have.
        self._doubts = doubt * (np.array(scripts_of_ids(vectorizer)) == "LATIN")[self._ids[:, 0]]
        self.scorable = lengths[: len(names)] > 0
        self._written = numbers[: len(names)]
        self._plain = self._written.copy()
        has_letters = lengths[len(names) :] > 0
        self._plain[accented[has_letters]] = numbers[len(names) :][has_letters]
        # One number for all spellings of a surname, also where the vectorizer keeps case.
        self.surnames: Indices = self._plain
        if vectorizer.keeps_case:
            folded = [vectorizer.spell(romanised(name).lower())[0] for name in names]
            self.surnames = np.unique(folded, return_inverse=True)[1]

    def corpus(self, labels: Indices, counts: Weights, class_weights: Weights) -> Corpus:
        """The corpus in which each row has that label, and counts that much."""
        classes = len(class_weights)
        in_ascii = counts * self._ascii_share * (self._plain != self._written)
        amounts = np.concatenate([counts - in_ascii, in_ascii])
        keys = np.concatenate([self._written, self._plain]) * classes + np.tile(labels, 2)
        pairs, pair_of_row = np.unique(keys[amounts > 0], return_inverse=True)
        spellings, pair_labels = np.divmod(pairs, classes)
        starts = np.flatnonzero(np.diff(spellings, prepend=-1))
        return Corpus(
            ids=torch.from_numpy(self._ids[spellings[starts]]),
            starts=np.append(starts, len(pairs)),
            labels=pair_labels,
            counts=np.bincount(pair_of_row, amounts[amounts > 0]).astype(np.float64),
            class_weights=class_weights,
            doubts=self._doubts[spellings],
        )
