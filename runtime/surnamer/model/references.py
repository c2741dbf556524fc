"""Checks a vectorizer and a graph against the reference answers that their bundle records."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from surnamer.model.bundle import Bundle
from surnamer.model.metadata import METADATA, VECTORIZER

if TYPE_CHECKING:
    from numpy.typing import NDArray

_TOLERANCE = 1e-3


class References:
    """The reference names that have an answer. Making one checks how all of them are spelled."""

    def __init__(self, bundle: Bundle) -> None:
        self._bundle = bundle
        self._answers: list[dict[str, float]] = []
        spellings = []
        for reference in bundle.metadata.references:
            spelling, status = bundle.vectorizer.spell(reference.surname)
            if list(map(ord, spelling)) != reference.ids or status.word != reference.status:
                raise bundle.damaged(VECTORIZER, "it misspells the reference names")
            if status.has_answer:
                spellings.append(spelling)
                self._answers.append(reference.predictions)
        if not spellings:
            raise bundle.damaged(METADATA, "none of its references has an answer")
        self.ids = bundle.vectorizer.pad(spellings)

    def agree_with(self, found: NDArray[np.float32]) -> bool:
        """Whether `found` is what a graph should give for `ids`."""
        codes = self._bundle.labels.codes
        if np.shape(found) != (len(self.ids), len(codes)) or found.dtype != np.float32:
            return False
        column = {code: index for index, code in enumerate(codes)}
        with self._bundle.reading(METADATA):
            return bool(abs(found.sum(axis=1) - 1).max() < _TOLERANCE) and all(
                abs(found.item(row, column[label]) - expected) < _TOLERANCE
                for row, answers in enumerate(self._answers)
                for label, expected in answers.items()
            )
