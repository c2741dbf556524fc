"""How likely each origin is to spell a name that way: one letter n-gram model an origin."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csr_array

Matrix = NDArray[np.float32]

_FOLDS = 4
_EDGE = "\0"  # stands before a name's first letter and after its last


@dataclass(frozen=True)
class _Grams:
    """The distinct n-grams of one length. A context is an n-gram without its last letter."""

    contexts: NDArray[np.intp]  # (n-grams,) the context of each
    suffixes: NDArray[np.intp]  # (n-grams,) each without its first letter, among the shorter ones


class SpellingModels:
    """Scores a fixed list of names, each with models that did not learn from it.

    The names are dealt into folds, and each fold is scored by models of the other folds.
    Otherwise a foreign name in a small origin's list would vouch for itself.
    """

    def __init__(self, names: Sequence[str], order: int, back_off: float) -> None:
        """For each distinct letter met after a context, the shorter context weighs `back_off`."""
        self._back_off = back_off
        lead = _EDGE * (order - 1)
        text = "".join(f"{lead}{name}{_EDGE}" for name in names)
        letters, alphabet = pd.factorize(np.frombuffer(text.encode("utf-32-le"), "<u4"))
        self._alphabet_size = len(alphabet)
        sizes = np.array([len(name) + 1 for name in names])
        owners = np.repeat(np.arange(len(names)), sizes)
        places = np.arange(len(owners)) + (owners + 1) * len(lead)  # of the letters to predict

        self._lengths: list[_Grams] = []
        grams = contexts = np.zeros(len(places), np.intp)
        for back in range(order):
            earlier, shorter = letters[places - back], grams
            grams = pd.factorize(shorter * len(alphabet) + earlier)[0]
            if back:
                contexts = pd.factorize(contexts * len(alphabet) + earlier)[0]
            example = np.zeros(grams.max() + 1, np.intp)
            example[grams] = np.arange(len(grams))
            self._lengths.append(_Grams(contexts[example], shorter[example]))

        starts = np.append(0, sizes.cumsum())
        occurrences = csr_array((np.ones(len(grams), np.float32), grams, starts))
        self._folds = [occurrences[fold::_FOLDS] for fold in range(_FOLDS)]

    def log_likelihoods(self, weights: Matrix) -> Matrix:
        """log P(name | origin), given how far each name is each origin's: both (names, origins)."""
        counts = [fold.T @ weights[number::_FOLDS] for number, fold in enumerate(self._folds)]
        logs = np.empty_like(weights)
        for number, fold in enumerate(self._folds):
            others = np.add.reduce(counts[:number] + counts[number + 1 :])
            logs[number::_FOLDS] = fold @ np.log(self._next_letter(others))
        return logs

    def _next_letter(self, longest: Matrix) -> Matrix:
        """P(last letter | context) of the longest n-grams, with Witten-Bell smoothing."""
        counts = [longest]
        for grams in self._lengths[:0:-1]:
            counts.append(_sums(counts[-1], grams.suffixes))
        chances: Matrix = np.full((1, longest.shape[1]), 1 / self._alphabet_size, np.float32)
        for grams, seen in zip(self._lengths, reversed(counts), strict=True):
            unseen = self._back_off * (_sums(np.minimum(seen, 1), grams.contexts) + 1)
            totals = _sums(seen, grams.contexts) + unseen
            from_shorter = unseen[grams.contexts] * chances[grams.suffixes]
            chances = np.divide(seen + from_shorter, totals[grams.contexts])
        return chances


def _sums(rows: Matrix, targets: NDArray[np.intp]) -> Matrix:
    """Row `t` of the result is the sum of the rows whose target is `t`."""
    ones, positions = np.ones(len(targets), np.float32), np.arange(len(targets) + 1)
    sums: Matrix = csr_array((ones, targets, positions)).T @ rows
    return sums
