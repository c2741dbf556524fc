"""Weighs the layouts of many values at once, and keeps the likeliest as readings."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from surnamer.names.columns import factorize
from surnamer.names.layouts import Order, layouts_of
from surnamer.names.words import Kind, kind_of, spaced
from surnamer.reading.roles import ROLES, role_model

if TYPE_CHECKING:
    from numpy.typing import NDArray

MOST_READINGS = 3
_LEAST_WEIGHT = 0.08  # a less likely reading would cost a run of the model and change little
_END = "\1"  # the word after each value, and its own kind
_LONGEST_UNSPACED_SURNAME, _LONGEST_UNSPACED_NAME = 4, 9  # characters


class Ranked(NamedTuple):
    """Readings of some values, each with the same rank among those of its own value."""

    rank: int  # 0 is the likeliest
    rows: NDArray[np.intp]
    weights: NDArray[np.float32]
    surnames: NDArray[np.object_]
    given: NDArray[np.object_]


class _Plan(NamedTuple):
    """A shape's layouts as matrices. Layouts that cut a value in the same way are one *cut*."""

    cuts: list[tuple[tuple[int, ...], tuple[int, ...]]]  # the words of surname and given names
    roles: NDArray[np.float32]  # (words * ROLES, layouts): 1 where a word has that role
    log_priors: NDArray[np.float32]  # (layouts,)
    merging: NDArray[np.float64]  # (layouts, cuts)


@lru_cache(maxsize=4096)
def _plan_for(shape: str, order: Order) -> _Plan | None:
    layouts = layouts_of(shape, order)
    if not layouts:
        return None
    cuts = list(dict.fromkeys((layout.surname, layout.given) for layout in layouts))
    roles = np.zeros((len(shape), len(ROLES), len(layouts)), np.float32)
    merging = np.zeros((len(layouts), len(cuts)))
    for number, layout in enumerate(layouts):
        merging[number, cuts.index((layout.surname, layout.given))] = 1
        for word, role in layout.roles.items():
            roles[word, ROLES.index(role), number] = 1
    log_priors = np.log([layout.prior for layout in layouts]).astype(np.float32)
    return _Plan(cuts, roles.reshape(-1, len(layouts)), log_priors, merging)


class Group(NamedTuple):
    """The values that have one shape."""

    shape: str
    rows: NDArray[np.intp]
    words: NDArray[np.intp]  # (rows, words of the shape): positions among the distinct words


class Values:
    """Tidy values, split into words and grouped by shape. Each distinct word is looked at once."""

    def __init__(self, texts: list[str]) -> None:
        all_words = spaced("\n".join([*texts, ""])).replace("\n", f" {_END} ").split()
        distinct, positions = factorize([_END, *all_words])
        positions = positions[1:]
        kinds = (_END + "".join(map(kind_of, distinct[1:]))).encode()
        shapes = np.frombuffer(kinds, np.uint8).take(positions).tobytes().decode().split(_END)
        distinct_shapes, shape_of_row = factorize(shapes[:-1])
        ends = (positions == 0).nonzero()[0]
        by_shape = np.split(shape_of_row.argsort(kind="stable"), np.bincount(shape_of_row).cumsum())
        self._words = np.array(distinct, object)
        self.groups = [
            Group(shape, rows, positions[ends[rows, None] + np.arange(-len(shape), 0)])
            for shape, rows in zip(distinct_shapes, by_shape, strict=False)
        ]

    def readings(self, groups: list[Group], order: Order) -> Iterator[Ranked]:
        """The readings of the values in `groups`. A value that is no name has none."""
        plans = [(group, plan) for group in groups if (plan := _plan_for(group.shape, order))]
        self._look_up([group for group, plan in plans if len(plan.cuts) > 1])
        for group, plan in plans:
            if len(plan.cuts) > 1:
                surnames, given = self._unset(len(group.rows))
                for rank, rows, weights, chosen in _best(self._weights(group, plan)):
                    for number in np.unique(chosen).tolist():
                        these, cut = rows[chosen == number], plan.cuts[number]
                        surnames[these], given[these] = self._texts(group.words[these], cut)
                    yield Ranked(rank, group.rows[rows], weights, surnames[rows], given[rows])
                continue
            surnames, given = self._texts(group.words, plan.cuts[0])
            if (
                group.shape.strip(Kind.HONOUR + Kind.TITLE) == Kind.UNSPACED
                and order != Order.NO_GIVEN
            ):
                yield from _unspaced_readings(group.rows, surnames.tolist())
            else:
                yield Ranked(0, group.rows, np.ones(len(group.rows), np.float32), surnames, given)

    def likelihoods(self, order: Order) -> NDArray[np.float64]:
        """How well each value passes for one person's name; 0 if it cannot be one."""
        found = np.zeros(sum(len(group.rows) for group in self.groups))
        self._look_up(self.groups)
        for group in self.groups:
            if plan := _plan_for(group.shape, order):
                found[group.rows] = self._weights(group, plan).sum(axis=1)
        return found

    @cached_property
    def _log_likelihoods(self) -> NDArray[np.float32]:
        return np.zeros((len(self._words), len(ROLES)), np.float32)

    def _look_up(self, groups: list[Group]) -> None:
        """Ask the model about the words of `groups`, in one call."""
        if groups:
            is_needed = np.zeros(len(self._words), bool)
            for group in groups:
                is_needed[group.words] = True
            likelihoods = role_model().likelihoods(self._words[is_needed].tolist())
            self._log_likelihoods[is_needed] = np.log(likelihoods)

    def _weights(self, group: Group, plan: _Plan) -> NDArray[np.float64]:
        """(rows, cuts). One product sums, for each layout, its words' log-likelihoods."""
        by_word = self._log_likelihoods.take(group.words, axis=0).reshape(len(group.rows), -1)
        return np.exp(by_word @ plan.roles + plan.log_priors, dtype=np.float64) @ plan.merging

    def _texts(
        self, words: NDArray[np.intp], cut: tuple[tuple[int, ...], tuple[int, ...]]
    ) -> list[NDArray[np.object_]]:
        texts = []
        for places in cut:
            text = self._words[words[:, places[0]]] if places else np.full(len(words), "", object)
            for place in places[1:]:
                text = text + " " + self._words[words[:, place]]
            texts.append(text)
        return texts

    @staticmethod
    def _unset(count: int) -> NDArray[np.object_]:
        return np.empty((2, count), object)


def _best(
    weights: NDArray[np.float64],
) -> Iterator[tuple[int, NDArray[np.intp], NDArray[np.float32], NDArray[np.intp]]]:
    """For each rank: the rows that have such a reading, its share of the weight, and its column."""
    left = weights / weights.sum(axis=1, keepdims=True)
    rows = np.arange(len(left))
    for rank in range(MOST_READINGS):
        columns = left.argmax(axis=1)
        shares = left[np.arange(len(left)), columns]
        if rank:
            kept = shares >= _LEAST_WEIGHT
            rows, left, columns, shares = rows[kept], left[kept], columns[kept], shares[kept]
        if not len(rows):
            return
        yield rank, rows, shares.astype(np.float32), columns
        left[np.arange(len(left)), columns] = 0


def _unspaced_readings(rows: NDArray[np.intp], names: list[str]) -> Iterator[Ranked]:
    """Han and Hangul names have no space, and the surname first: the longest one that fits.

    田中翔 is cut after 田中, which is a surname, unless the longer 田中翔 is one too.
    """
    lengths = range(2, _LONGEST_UNSPACED_SURNAME + 1)
    beginnings, positions = factorize([name[:length] for name in names for length in lengths])
    chances = np.ones((len(names), _LONGEST_UNSPACED_SURNAME))  # by the surname's length
    chances[:, 1:] = role_model().surname_chances(beginnings)[positions].reshape(len(names), -1)
    sizes = np.fromiter(map(len, names), np.intp, len(names))
    chances[sizes[:, None] <= np.arange(_LONGEST_UNSPACED_SURNAME)] = 0
    none_longer = np.ones_like(chances)
    none_longer[:, :-1] = (1 - chances[:, :0:-1]).cumprod(axis=1)[:, ::-1]
    # A word that starts in kana spells out a sound, and a long one is no name: both stay whole.
    is_whole = np.array(["\u3040" <= name < "\u3100" for name in names])
    is_whole |= sizes > _LONGEST_UNSPACED_NAME
    chances[is_whole, 1:], none_longer[is_whole, 0] = 0, 1
    for rank, kept, weights, columns in _best(chances * none_longer):
        ends = np.where(is_whole[kept], sizes[kept], columns + 1).tolist()
        cut = [(names[row][:end], names[row][end:]) for row, end in zip(kept, ends, strict=True)]
        surnames, given = np.array(cut, object).T
        yield Ranked(rank, rows[kept], weights, surnames, given)
