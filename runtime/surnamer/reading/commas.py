"""Whether a comma parts two people, as in "Rossi M., Sato K.", or one person's two names."""

import math
import re
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from surnamer.names.layouts import Order, is_organisation
from surnamer.names.tidying import tidy
from surnamer.names.words import Kind
from surnamer.reading.weighing import Values

_ADDITIONS = Kind.HONOUR + Kind.CAPITAL_HONOUR + Kind.TITLE + Kind.SMALL_PARTICLE + Kind.LINK
_SHORT = Kind.SHORT_CAPITALS + Kind.CAPITAL_PARTICLE + Kind.CAPITAL_HONOUR
_ONE_SURNAME = re.compile(f"[{Kind.SMALL_PARTICLE}{Kind.HONOUR}]*.{Kind.HONOUR}*")
# Short capitals that are a surname: in "De La O", and in "Chen L, MA Y".
_SHORT_SURNAME = re.compile(
    f"(?<=[{Kind.PARTICLE}{Kind.SMALL_PARTICLE}]){Kind.CAPITAL_PARTICLE}"
    f"|(?<=[{Kind.INITIALS}{_SHORT}],)[{_SHORT}](?={Kind.INITIALS})"
)
_ANOTHER_PERSON = math.log(0.3)  # the odds of one more person, before any word is seen
_IMPOSSIBLE = 1e-60
_LONGEST_KEPT_SHAPE = 200


class Grouping(NamedTuple):
    """How the stretches between commas make up people, as far as their shapes can tell."""

    stretches: int
    spans: list[tuple[int, int]]  # each person's first stretch, and one past the last
    # For a doubtful grouping, the spans that could be the surname of the span after them.
    may_lead: tuple[bool, ...] = ()
    is_unspaced: bool = False

    @property
    def is_doubtful(self) -> bool:
        return any(self.may_lead)


class Doubt(NamedTuple):
    people: list[str]  # one for each span; `settle` joins some of them, in place
    grouping: Grouping


def grouping_of(shape: str) -> Grouping:
    return _kept_grouping(shape) if len(shape) <= _LONGEST_KEPT_SHAPE else _grouping(shape)


def _grouping(shape: str) -> Grouping:
    stretches = _SHORT_SURNAME.sub(Kind.CAPITALS, shape).split(Kind.COMMA)
    count = len(stretches) + shape.count(Kind.JOINER)
    as_one = Grouping(count, [(0, count)])
    if not shape.strip(_ADDITIONS + Kind.COMMA):  # the "Mr" of "Mr and Mrs Smith"
        return Grouping(count, [])
    # Initials and credentials belong to the name before them: "Rossi, M., Jr., Tanaka, K."
    initials = Kind.INITIALS + (_SHORT if Kind.NAME in shape else "")
    starts = [at for at, kinds in enumerate(stretches) if kinds.strip(_ADDITIONS + initials)]
    if len(starts) < 2 or Kind.JOINER in shape:
        return as_one
    spans = list(pairwise([0, *starts[1:], count]))
    shapes = ["".join(stretches[start:end]) for start, end in spans]
    lacks_initials = tuple(not any(map(kinds.__contains__, initials)) for kinds in shapes)
    is_one_word = [_ONE_SURNAME.fullmatch(kinds) is not None for kinds in shapes]
    as_several = Grouping(count, spans)

    if is_organisation(shape):  # "Acme, Inc.", or a list that ends in a study group
        return as_one if all(lacks_initials) and any(is_one_word) else as_several
    if shapes == [Kind.UNSPACED] * 2:
        return as_several._replace(may_lead=(True,), is_unspaced=True)
    if len(shapes) == 2 and any(is_one_word) and lacks_initials[0]:  # "Tanaka, Yuki"
        return as_one
    are_surnames = all(is_one_word) and (len(shapes) % 2 == 1 or Kind.UNSPACED in shape)
    are_whole_names = not any(is_one_word) and len(shapes) not in (2, 4)
    if are_surnames or are_whole_names:
        return as_several
    # "García López, Juan Carlos" is one person, and "Marco Rossi, Yuki Tanaka" two.
    return as_several._replace(may_lead=lacks_initials[:-1])


_kept_grouping = lru_cache(maxsize=4096)(_grouping)


def settle(doubts: list[Doubt]) -> None:
    """Join the neighbours that pass better for "Family, Given" than for two people."""
    if spaced := [doubt for doubt in doubts if not doubt.grouping.is_unspaced]:
        _settle_by_likelihood(spaced)
    if unspaced := [doubt for doubt in doubts if doubt.grouping.is_unspaced]:
        # "王小明, 李华" are two people, because the first already holds a given name.
        for ranked in _values([doubt.people[0] for doubt in unspaced]).readings(Order.ANY):
            for row in ranked.rows[ranked.given == ""] if ranked.rank == 0 else ():
                unspaced[row].people[:] = [", ".join(unspaced[row].people)]


def _values(texts: list[str]) -> Values:
    return Values([tidied if isinstance(tidied := tidy(text), str) else "" for text in texts])


def _settle_by_likelihood(doubts: list[Doubt]) -> None:
    texts = [
        text
        for doubt in doubts
        for text in (*doubt.people, *map(", ".join, pairwise(doubt.people)))
    ]
    scores = np.log(_values(texts).likelihoods(Order.LISTED) + _IMPOSSIBLE) + _ANOTHER_PERSON
    each = iter(scores.tolist())
    for people, grouping in doubts:
        alone = [next(each) for _ in people]
        with_next = [next(each) + (0 if may else -math.inf) for may in grouping.may_lead]
        people[:] = [", ".join(people[start:end]) for start, end in _best_spans(alone, with_next)]


def _best_spans(alone: list[float], with_next: list[float]) -> list[tuple[int, int]]:
    """The split into ones and twos that has the highest total score."""
    best = [0.0] * (len(alone) + 1)  # best[at] is the highest total from `at` to the end
    sizes = [1] * len(alone)
    for at in reversed(range(len(alone))):
        best[at] = alone[at] + best[at + 1]
        if at < len(with_next) and with_next[at] + best[at + 2] > best[at]:
            best[at], sizes[at] = with_next[at] + best[at + 2], 2
    edges = [0]
    while edges[-1] < len(alone):
        edges.append(edges[-1] + sizes[edges[-1]])
    return list(pairwise(edges))
