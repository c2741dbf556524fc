"""Scores a name once for many blocks of a file.

A million people share about a hundred thousand surnames, but a single block shows few of the
repeats. Remembering answers saves most of the scoring.
"""

from collections.abc import Callable
from functools import partial
from threading import Event

import numpy as np

from surnamer.names.columns import Numbering
from surnamer.names.people import People
from surnamer.results import Predictions

_MOST_NAMES = 2**18
_MOST_ANSWERS = 2**21  # names times k
_MOST_CHARACTERS = 2**23


class _Shelf:
    """Answers in numbered slots. A full shelf is replaced by an empty one."""

    def __init__(self, size: int, blank: Predictions) -> None:
        self.answers = blank.take(np.zeros(size, np.intp))
        self.slots = Numbering()
        self.characters = 0

    def store(self, found: Predictions, first_slot: int) -> None:
        slots = slice(first_slot, first_slot + len(found))
        self.answers.label_indices[slots] = found.label_indices
        self.answers.probabilities[slots] = found.probabilities
        self.answers.status_indices[slots] = found.status_indices


class RepeatScorer:
    """Plans blocks in order, on one thread. The plans can then run on several, started in order.

    Which block scores a name thus never depends on timing, and neither does the output.
    """

    def __init__(self, top: Callable[[People], Predictions]) -> None:
        self._top, self._blank = top, top(People([""]))
        self._shelf = _Shelf(0, self._blank)
        self._last_stored: Event | None = None

    def plan(self, people: People) -> Callable[[], Predictions]:
        if people.given is not None:  # pairs of names seldom repeat
            return partial(self._top, people)
        shelf = self._shelf_for(len(people))
        known = len(shelf.slots)
        slots, new = shelf.slots.add(people.names)
        shelf.characters += sum(map(len, new))
        earlier, stored = self._last_stored, Event()
        self._last_stored = stored

        def run() -> Predictions:
            try:
                shelf.store(self._top(People(new)), known)
                if earlier:  # its names, and those before it, may be among ours
                    earlier.wait()
            finally:
                stored.set()
            return shelf.answers.take(slots)

        return run

    def _shelf_for(self, names: int) -> _Shelf:
        shelf = self._shelf
        if len(shelf.slots) + names > len(shelf.answers) or shelf.characters > _MOST_CHARACTERS:
            size = min(_MOST_NAMES, _MOST_ANSWERS // self._blank.probabilities.shape[1])
            self._shelf = _Shelf(max(size, names), self._blank)
        return self._shelf
