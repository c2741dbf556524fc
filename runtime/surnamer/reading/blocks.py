"""Reads the values of a block that are more than one plain word."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from surnamer.names.layouts import Order, is_organisation
from surnamer.names.people import People
from surnamer.names.plain import Effort, FullNames, are_stand_ins
from surnamer.names.statuses import Status
from surnamer.names.tidying import tidy
from surnamer.names.words import Kind
from surnamer.reading.authors import may_be_several, split_cells
from surnamer.reading.plans import plan_for
from surnamer.reading.readings import MOST_READINGS, Alternatives, Ranked, Readings
from surnamer.reading.weighing import Values

if TYPE_CHECKING:
    from numpy.typing import NDArray


class BlockReader:
    """One block of people. Values that need no effort pass through as surnames."""

    def __init__(self, people: People, needed: NDArray[np.uint8]) -> None:
        """`people.given` holds usable given names, and `needed` each value's Effort."""
        self._needed = needed
        count = len(people)
        self._values = np.array(people.names, object)
        self._statuses = np.zeros(count, np.uint8)
        # A row for each rank of reading, the likeliest first.
        self._weights = np.zeros((MOST_READINGS, count), np.float32)
        self._surnames, self._given = np.full((2, MOST_READINGS, count), "", object)
        self._weights[0], self._surnames[0] = 1, self._values
        if people.given is not None:
            self._given[0] = people.given

    def read(self, full_names: FullNames | None) -> Readings:
        rows = self._needed.nonzero()[0]
        has_given = self._given[0, rows] != ""
        self._read(rows[~has_given], Order(full_names or Order.ANY))
        self._read(rows[has_given], Order.NO_GIVEN)
        self._surnames[0, self._statuses != Status.OK] = ""
        weights = self._weights / self._weights.sum(axis=0)
        others = [
            Alternatives(
                rows,
                weights[rank, rows],
                People(self._surnames[rank, rows].tolist(), self._given[rank, rows].tolist()),
            )
            for rank in range(1, MOST_READINGS)
            if len(rows := ((weights[rank] > 0) & (self._statuses == Status.OK)).nonzero()[0])
        ]
        given = self._given[0].tolist()
        likeliest = People(self._surnames[0].tolist(), given if any(given) else None)
        return Readings(likeliest, self._statuses, others)

    def _read(self, rows: NDArray[np.intp], order: Order) -> None:
        if not len(rows):
            return
        rows, texts, refused = self._tidied(rows)
        if order == Order.NO_GIVEN:
            texts = list(map(_without_given, texts, self._given[0, rows]))
        values = Values(texts)
        suspects = [refused, *(rows[g.rows] for g in values.groups if may_be_several(g.shape))]
        for ranked in values.readings(order):
            self._keep(ranked._replace(rows=rows[ranked.rows]), with_given=order != Order.NO_GIVEN)
        for group in values.groups:
            if not plan_for(group.shape, order):
                nameless = [at for at in group.rows if not _stands_as_it_is(texts[at], group.shape)]
                self._statuses[rows[nameless]] = Status.NOT_A_NAME
        self._mark_several(np.concatenate(suspects))

    def _tidied(
        self, rows: NDArray[np.intp]
    ) -> tuple[NDArray[np.intp], list[str], NDArray[np.intp]]:
        """The rows that have words to read, their tidy texts, and the rows that were refused."""
        texts = list(map(str.strip, self._values[rows].tolist()))
        is_untidy = (self._needed[rows] == Effort.TIDYING) | are_stand_ins(texts)
        has_words = np.ones(len(rows), bool)
        for at in is_untidy.nonzero()[0].tolist():
            if isinstance(tidied := tidy(texts[at]), str):
                texts[at] = self._surnames[0, rows[at]] = tidied
            else:
                has_words[at], self._statuses[rows[at]] = False, tidied
        if has_words.all():
            return rows, texts, rows[:0]
        refused = rows[self._statuses[rows] > Status.EMPTY]
        return rows[has_words], [texts[at] for at in has_words.nonzero()[0].tolist()], refused

    def _keep(self, ranked: Ranked, with_given: bool) -> None:
        if with_given or not ranked.rank:
            self._surnames[ranked.rank, ranked.rows] = ranked.surnames
        if with_given:
            self._given[ranked.rank, ranked.rows] = ranked.given
            self._weights[ranked.rank, ranked.rows] = ranked.weights

    def _mark_several(self, rows: NDArray[np.intp]) -> None:
        sizes = np.fromiter(map(len, split_cells(self._values[rows].tolist())), np.intp, len(rows))
        self._statuses[rows[sizes > 1]] = Status.SEVERAL_PEOPLE


def _without_given(text: str, given: str) -> str:
    """A column of whole names may stand beside one of given names."""
    return text.removeprefix(given + " ").removesuffix(" " + given)


def _stands_as_it_is(text: str, shape: str) -> bool:
    """Whether a value without a layout is left to the vectorizer: one word, or no letters.

    Standing alone, "Ii" or "X" is more likely a surname than a suffix or an initial.
    """
    is_one_word = len(shape.strip(Kind.COMMA)) == 1 and "." not in text.rstrip(".")
    return (is_one_word and not is_organisation(shape)) or not any(map(str.isalpha, text))
