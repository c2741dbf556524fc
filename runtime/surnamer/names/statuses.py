"""Why a value did or did not get an answer."""

from __future__ import annotations

from enum import IntEnum
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from numpy.typing import NDArray

    Statuses = NDArray[np.uint8]  # one Status for each value


class Status(IntEnum):
    """The two that get an answer come first, so that `has_answer` is one comparison."""

    OK = 0
    TRUNCATED = 1
    EMPTY = 2
    NO_LETTERS = 3
    UNKNOWN_SCRIPT = 4
    UNCERTAIN = 5
    SEVERAL_PEOPLE = 6
    NOT_A_NAME = 7
    DAMAGED = 8

    @property
    def word(self) -> str:
        """The status as users see it."""
        return self.name.lower()

    @property
    def has_answer(self) -> bool:
        return self <= Status.TRUNCATED


STATUS_WORDS = tuple(status.word for status in Status)


def has_answer(statuses: Statuses) -> NDArray[np.bool_]:
    return statuses <= Status.TRUNCATED.value


def unscorable_totals(statuses: Statuses, weights: NDArray[np.float64]) -> dict[str, float]:
    """The weight under each status that gets no answer, for those that occur."""
    totals = np.bincount(statuses, weights, len(Status)).tolist()
    return {
        status.word: totals[status] for status in Status if totals[status] and not status.has_answer
    }
