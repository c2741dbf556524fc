"""Counts the people of one or more lists as they stream past, in memory that does not grow.

Everyone is counted by status. Of those who can be scored, a list keeps each distinct person with a
count, until it has too many; from then on it keeps a fair sample.
"""

from __future__ import annotations

import itertools
import marshal
from collections.abc import Hashable, Iterable
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from surnamer.names.people import People
from surnamer.names.statuses import Status, has_answer
from surnamer.reading.authors import each_person

if TYPE_CHECKING:
    from surnamer.analysis.mixture import Floats
    from surnamer.names.statuses import Statuses
    from surnamer.scorer import Scorer

# How many distinct people are kept.
_MOST_A_LIST = 2**15
_MOST_CELLS = 2**23  # people times labels in one list
_MOST_IN_ALL = 2**17  # shared between the lists,
_LEAST_A_LIST = 500  # unless that leaves each fewer than this
_SLACK = 2  # a list may overshoot by this factor, so that it is not thinned after every block


class Counted(NamedTuple):
    people: People
    counts: Floats

    def take(self, rows: NDArray[np.intp]) -> Counted:
        return Counted(self.people.take(rows.tolist()), self.counts[rows])


class Sample:
    """What is kept of one list."""

    def __init__(self) -> None:
        self.by_status = np.zeros(len(Status))  # everyone, exactly
        self.unit = 1.0  # how many people one sampled person stands for
        self.rows = 0
        self._packed: list[bytes] = []  # a sixth of the memory of as many separate strings

    def append(self, batch: Counted) -> None:
        fields = (batch.people.names, batch.people.given, batch.counts.tobytes())
        self._packed.append(marshal.dumps(fields))
        self.rows += len(batch.counts)

    def shrink(self, most: int) -> None:
        kept = self._thinned(self._merged(), most)
        self._packed, self.rows = [], 0
        self.append(kept)

    def final(self, most: int) -> Counted:
        """At most about `most` people, in an order that does not depend on how they came."""
        merged = self._merged()
        keys: list[Any] = list(_keys(merged.people))
        order = np.array(sorted(range(len(keys)), key=keys.__getitem__), np.intp)
        return self._thinned(merged.take(order), most)

    def _merged(self) -> Counted:
        names, given, counts = zip(*map(marshal.loads, self._packed), strict=True)
        joined = itertools.chain.from_iterable
        people = People(list(joined(names)), None if given[0] is None else list(joined(given)))
        firsts, totals = _distinct(_keys(people), np.frombuffer(b"".join(counts)))
        return Counted(people.take(firsts.tolist()), totals)

    def _thinned(self, whole: Counted, most: int) -> Counted:
        """Common people keep their exact count. Of the rest, one in every `step` stands for all."""
        if len(whole.counts) <= most:
            return whole
        step = whole.counts.sum() / most
        self.unit = max(self.unit, step)
        # Shuffled, or a file whose rows repeat a pattern could fall in with the step.
        rare = np.flatnonzero(whole.counts < step)
        np.random.default_rng(len(rare)).shuffle(rare)
        steps_passed = (whole.counts[rare].cumsum() / step + 0.5) // 1
        counts = whole.counts.copy()
        counts[rare] = np.diff(steps_passed, prepend=0) * step
        return Counted(whole.people, counts).take(np.flatnonzero(counts))


class Sampler:
    """A `Sample` for each list, by its number."""

    def __init__(self, scorer: Scorer) -> None:
        self._scorer = scorer
        self.samples: list[Sample] = [Sample()]

    @property
    def most_kept(self) -> int:
        """How many distinct people each list may keep."""
        shared = max(_LEAST_A_LIST, _MOST_IN_ALL // len(self.samples))
        return min(shared, _MOST_A_LIST, _MOST_CELLS // len(self._scorer.labels.codes))

    def add(
        self, people: People, counts: Floats | None = None, lists: NDArray[np.intp] | None = None
    ) -> None:
        """Count each row `counts` times, or once, toward its list, or toward list 0."""
        if lists is not None:
            self.samples += [Sample() for _ in range(len(self.samples), lists.max(initial=0) + 1)]
        most = self.most_kept
        for sample in self.samples:
            if sample.rows > _SLACK * most:
                sample.shrink(most)

        keys = _keys(people) if lists is None else zip(_keys(people), lists.tolist(), strict=True)
        firsts, totals = _distinct(keys, np.ones(len(people)) if counts is None else counts)
        batch = Counted(people.take(firsts.tolist()), totals)
        owners = np.zeros(len(firsts), np.intp) if lists is None else lists[firsts]
        statuses = self._scorer.statuses(batch.people)
        is_several = statuses == Status.SEVERAL_PEOPLE
        self._keep(Counted(batch.people, totals * ~is_several), statuses, owners)

        if is_several.any():
            cells = np.flatnonzero(is_several)
            names, rows = each_person(batch.people.take(cells.tolist()).names)
            cells = cells if rows is None else cells[rows]
            # One given name cannot be that of several people.
            authors = People(names, None if people.given is None else [""] * len(names))
            self._keep(
                Counted(authors, totals[cells]), self._scorer.statuses(authors), owners[cells]
            )

    def _keep(self, batch: Counted, statuses: Statuses, owners: NDArray[np.intp]) -> None:
        order = owners.argsort(kind="stable")
        for rows in np.split(order, np.flatnonzero(np.diff(owners[order])) + 1):
            if len(rows):
                sample = self.samples[owners[rows[0]]]
                sample.by_status += np.bincount(statuses[rows], batch.counts[rows], len(Status))
                sample.append(batch.take(rows[has_answer(statuses[rows])]))


def _keys(people: People) -> Iterable[str] | Iterable[tuple[str, str]]:
    return people.names if people.given is None else zip(people.names, people.given, strict=True)


def first_rows(keys: Iterable[Hashable]) -> NDArray[np.intp]:
    """For each key, the row where it first occurs: a, b, a, c gives 0, 1, 0, 3."""
    seen: dict[Hashable, int] = {}
    return np.fromiter(map(seen.setdefault, keys, itertools.count()), np.intp)


def _distinct(keys: Iterable[Hashable], counts: Floats) -> tuple[NDArray[np.intp], Floats]:
    """The first row of each key that has a count, and its total count."""
    totals = np.bincount(first_rows(keys), counts).astype(np.float64)
    firsts = np.flatnonzero(totals)
    return firsts, totals[firsts]
