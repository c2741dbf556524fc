"""Training rows as numbers, and the rows held out from them."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from anyascii import anyascii
from numpy.typing import NDArray
from torch import Tensor

from surnamer.errors import SurnamerError
from surnamer.names.vectorizer import Vectorizer, row_keys
from surnamer.tables.labelled import Examples

# Latin, Greek, Cyrillic, Armenian and Georgian: the scripts whose letters spell out the vowels.
_ROMANISABLE = re.compile("[\0-\u058f\u10a0-\u10ff\u1e00-\u20ff]*")
_HELD_OUT_SHARE, _MOST_HELD_OUT = 0.1, 25_000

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

    def pairs_of(self, rows: Indices) -> tuple[Indices, Indices]:
        """The pairs of some spellings, and for each pair its position in `rows`."""
        sizes = self.starts[rows + 1] - self.starts[rows]
        owners = np.repeat(np.arange(len(rows)), sizes)
        return np.arange(len(owners)) + (self.starts[rows] - sizes.cumsum() + sizes)[owners], owners

    def shares(self, pairs: Indices, owners: Indices, discount: float = 0.0) -> Weights:
        """Each pair's weighted share of its spelling. Counts near or below `discount` lose most."""
        counts = self.counts[pairs]
        weights = counts * counts / (counts + discount) * self.class_weights[self.labels[pairs]]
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


class Rows:
    """Each row of the data with its spelling as written and in ASCII."""

    def __init__(self, examples: Examples, vectorizer: Vectorizer, ascii_share: float) -> None:
        self.labels, self.classes = examples.label_ids, len(examples.labels)
        self._ascii_share = ascii_share
        names = examples.names
        accented = [row for row, name in enumerate(names) if not name.isascii()]
        ids, lengths, _ = vectorizer.encode(names + [romanised(names[row]) for row in accented])
        _, first, spellings = np.unique(row_keys(ids), return_index=True, return_inverse=True)
        self._ids = ids[first]
        self.scorable = lengths[: len(names)] > 0
        self.written = spellings[: len(names)]
        self.plain = self.written.copy()
        usable = lengths[len(names) :] > 0
        self.plain[np.array(accented, np.intp)[usable]] = spellings[len(names) :][usable]
        # Families join the spellings of one surname, also where the vectorizer keeps case.
        self.families = self.plain
        if vectorizer.keeps_case:
            folded = [vectorizer.spell(romanised(name).lower())[0] for name in names]
            self.families = np.unique(folded, return_inverse=True)[1]

    def corpus(self, counts: Weights, class_weights: Weights) -> Corpus:
        """The corpus in which each row counts as much as `counts` says."""
        in_ascii = counts * self._ascii_share * (self.plain != self.written)
        amounts = np.concatenate([counts - in_ascii, in_ascii])
        keys = np.concatenate([self.written, self.plain]) * self.classes + np.tile(self.labels, 2)
        pairs, inverse = np.unique(keys[amounts > 0], return_inverse=True)
        spellings, labels = np.divmod(pairs, self.classes)
        starts = np.flatnonzero(np.diff(spellings, prepend=-1))
        return Corpus(
            torch.from_numpy(self._ids[spellings[starts]]),
            np.append(starts, len(pairs)),
            labels,
            np.bincount(inverse, amounts[amounts > 0]).astype(np.float64),
            class_weights,
        )

    def held_out_surnames(self, counts: Weights, rng: np.random.Generator) -> NDArray[np.bool_]:
        """The rows of a random set of surnames, leaving every label some rows to train on."""
        totals = np.bincount(self.families, counts)
        present = np.flatnonzero(totals)
        # A name that a model has not met is a rare one, so the commonest stay in training.
        rare = present[totals[present] <= np.quantile(totals[present], 0.9)]
        anchors = np.zeros(self.classes, np.intp)
        shuffled = rng.permutation(np.flatnonzero(counts))
        anchors[self.labels[shuffled]] = self.families[shuffled]
        candidates = np.setdiff1d(rare, anchors, assume_unique=False)
        if not len(candidates):
            raise SurnamerError(
                "There are too few surnames to hold any out. Add some for each label."
            )
        size = min(max(1, round(_HELD_OUT_SHARE * len(present))), _MOST_HELD_OUT)
        return np.isin(self.families, rng.permutation(candidates)[:size])


def held_out_people(counts: Weights, rng: np.random.Generator) -> Weights:
    """The part of each row's count that a random share of the people make up."""
    people = np.maximum(counts.round(), 1).astype(np.int64)
    share = min(_HELD_OUT_SHARE / 2, 2 * _MOST_HELD_OUT / counts.sum())
    held: Weights = counts * (rng.binomial(people, share) / people)
    return held
