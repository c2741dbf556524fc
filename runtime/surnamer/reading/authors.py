"""Splits a cell of several people, as Scopus, Web of Science, PubMed, Zotero or BibTeX write it."""

from __future__ import annotations

import re
from functools import lru_cache
from itertools import chain, pairwise
from typing import TYPE_CHECKING

import numpy as np

from surnamer.names.columns import as_text, factorize
from surnamer.names.layouts import Order, is_organisation
from surnamer.names.nonnames import STAND_INS
from surnamer.names.plain import Effort, efforts
from surnamer.names.tidying import tidy
from surnamer.names.words import Kind, shape_of, spaced
from surnamer.reading.weighing import Values

if TYPE_CHECKING:
    from numpy.typing import NDArray

# A separator means nothing inside brackets, a character reference, an address or "a/l".
_SHIELDED = (
    r"\([^()]*\)|\[[^\[\]]*\]|\{[^{}]*\}|<[^<>]*>|&#?\w{2,8};|://\S*|\b[aAsSdDwWnN]/[lLpPoOaA]\b"
    r"|\+[\w.]*@"
)
_SURE = re.compile(f"{_SHIELDED}|(?P<separator>[;；|、/+])")
_AND = re.compile(rf"{_SHIELDED}|(?P<separator>&|(?<=\s)(?:and|AND|And|und|и)(?=\s))")
_COMMA = re.compile(f"{_SHIELDED}|(?P<separator>[,，،])")
_LIST_QUOTES = re.compile(r"""^['"]|['"], ?['"]|['"]$""")
_LINE_END = re.compile(r"[\r\n]+")
_HAS_SEPARATOR = re.compile(r"[,;；，،|、/+&\r\n]|\s(?:and|AND|And|und|и)\s")
_IS_SIMPLE = re.compile(r"(?:[^\W\d_]|[ .,;'-])*")  # nothing to shield, and no other separator
_THE_REST = re.compile(r"\[?(?:et\.? al|others|u\. ?a|и др)\.?\]?", re.IGNORECASE)

_ADDITIONS = Kind.HONOUR + Kind.TITLE + Kind.SMALL_PARTICLE + Kind.LINK
_NO_NAME_KINDS = Kind.INITIALS + _ADDITIONS
_SHORT = Kind.SHORT_CAPITALS + Kind.CAPITAL_PARTICLE
_ONE_SURNAME = re.compile(
    f"[{Kind.SMALL_PARTICLE}{Kind.PARTICLE}{Kind.CAPITAL_PARTICLE}{Kind.HONOUR}]*.{Kind.HONOUR}*"
)
_ANOTHER_PERSON = 0.3  # odds that a doubtful comma parts two people, before their words are seen

Span = tuple[int, int]  # a run of the stretches between commas: its first, and one past its last


def split_people(cell: object) -> list[str]:
    """The people in a cell, each as written. A cell with one person, or none, gives itself."""
    return split_cells([as_text(cell)])[0]


def each_person(cells: list[str]) -> tuple[list[str], NDArray[np.intp] | None]:
    """The people in all cells, and the cell that each came from; None if no cell has several."""
    rows = (efforts(cells) > Effort.NONE).nonzero()[0].tolist()
    rows = [row for row in rows if _HAS_SEPARATOR.search(cells[row])]
    distinct, positions = factorize([cells[row] for row in rows])
    lists = split_cells(distinct)
    if all(len(people) == 1 for people in lists):
        return cells, None
    by_cell = [[cell] for cell in cells]
    for row, position in zip(rows, positions.tolist(), strict=True):
        by_cell[row] = lists[position]
    sizes = np.fromiter(map(len, by_cell), np.intp, len(cells))
    return list(chain.from_iterable(by_cell)), np.arange(len(cells)).repeat(sizes)


def may_be_several(shape: str) -> bool:
    """Whether a value of this shape is worth splitting."""
    return Kind.JOINER in shape or len(_people_by_shape(shape).spans) > 1


def split_cells(cells: list[str]) -> list[list[str]]:
    """`split_people` for each cell. The `words` model settles all doubtful commas in one call."""
    doubts: list[_Doubt] = []
    found = [[_at_commas(piece, doubts) for piece in _pieces(cell)] for cell in cells]
    if doubts:
        _settle(doubts)
    lists = [
        [person for people in pieces for person in people if not _THE_REST.fullmatch(person)]
        for pieces in found
    ]
    return [
        people if len(people) > 1 else [cell] for cell, people in zip(cells, lists, strict=True)
    ]


def _pieces(cell: str) -> list[str]:
    """The cell cut at every separator but the comma."""
    text = cell.strip()
    if text in STAND_INS:
        return [text]
    if text.startswith("[") and text.endswith("]") and text.count("[") == 1:
        text = _LIST_QUOTES.sub(";", text[1:-1])  # a list as Python or JSON writes it
    lines = _LINE_END.split(text)
    if not all(" " in line.strip() for line in lines):  # one name, wrapped over lines
        lines = [text]
    pieces = []
    for piece in chain.from_iterable(_cut(line, _SURE) for line in lines):
        parts = _cut(piece, _AND)
        pieces += [piece] if len(parts) > 1 and _is_one_organisation(parts) else parts
    return [
        piece for piece in map(str.strip, pieces) if _shape(piece).strip(_ADDITIONS + Kind.COMMA)
    ]


def _cut(text: str, separators: re.Pattern[str]) -> list[str]:
    edges = [found.span() for found in separators.finditer(text) if found.lastgroup]
    return [
        text[before[1] : after[0]] for before, after in pairwise([(0, 0), *edges, (len(text), 0)])
    ]


@lru_cache(maxsize=256)
def _shape(text: str) -> str:
    if not _IS_SIMPLE.fullmatch(text):
        tidied = tidy(text)
        if not isinstance(tidied, str):  # it is no name, but it takes a name's place in the list
            return Kind.NAME + Kind.INITIALS if any(map(str.isalpha, text)) else ""
        text = tidied
    return shape_of(spaced(text).split())


def _is_one_organisation(parts: list[str]) -> bool:
    """ "Food and Agriculture Organization", but not "Rossi M and the Trial Group"."""
    shapes = list(map(_shape, parts))
    has_person = any(len(shape) > 1 and not is_organisation(shape) for shape in shapes)
    return is_organisation(Kind.JOINER.join(shapes)) and not has_person


class _Grouping:
    """How the stretches between commas make up people, as far as their shapes can tell."""

    def __init__(self, shape: str) -> None:
        stretches = shape.split(Kind.COMMA)
        initials = Kind.INITIALS + (_SHORT if Kind.NAME in shape else "")
        # Initials and credentials belong to the name before them: "Rossi, M., Jr., Tanaka, K."
        starts = [
            at for at, kinds in enumerate(stretches) if kinds.strip(_NO_NAME_KINDS + initials)
        ]
        self.spans: list[Span] = list(pairwise([0, *starts[1:], len(stretches)]))
        shapes = ["".join(stretches[start:end]) for start, end in self.spans]
        self.has_initials = [any(kind in initials for kind in kinds) for kinds in shapes]
        is_one_word = [_ONE_SURNAME.fullmatch(kinds) is not None for kinds in shapes]
        self.is_unspaced = set(shapes) == {Kind.UNSPACED}
        self.is_doubtful = False
        if len(shapes) == 1 or all(self.has_initials):
            return
        if is_organisation(shape):
            if not any(self.has_initials) and any(is_one_word):
                self.spans = [(0, len(stretches))]  # Acme, Inc.
        elif len(shapes) == 2 and any(is_one_word) and not self.has_initials[0]:
            self.is_doubtful = self.is_unspaced
            if not self.is_unspaced:
                self.spans = [(0, len(stretches))]  # Tanaka, Yuki
        else:  # "García López, Juan Carlos" is one person, and "Marco Rossi, Yuki Tanaka" two
            are_surnames = all(is_one_word) and len(shapes) % 2 == 1
            self.is_doubtful = (any(is_one_word) or len(shapes) in (2, 4)) and not are_surnames


_people_by_shape = lru_cache(maxsize=4096)(_Grouping)


class _Doubt:
    """Runs of words between commas. Each is a person, or the surname of the one after it."""

    def __init__(self, runs: list[str], grouping: _Grouping) -> None:
        self.people = runs  # `_settle` joins some of them, in place
        self.grouping = grouping


def _at_commas(piece: str, doubts: list[_Doubt]) -> list[str]:
    stretches = _cut(piece, _COMMA)
    if len(stretches) == 1:
        return [piece]
    grouping = _people_by_shape(Kind.COMMA.join(map(_shape, stretches)))
    runs = [",".join(stretches[start:end]).strip(" ,\t") for start, end in grouping.spans]
    if grouping.is_doubtful:
        doubts.append(_Doubt(runs, grouping))
    return runs


def _settle(doubts: list[_Doubt]) -> None:
    """Join the neighbours that pass better for "Family, Given" than for two people."""
    texts = [
        tidied if isinstance(tidied := tidy(text), str) else ""
        for doubt in doubts
        for text in (*doubt.people, *map(", ".join, pairwise(doubt.people)))
    ]
    likelihoods = iter(np.log(Values(texts).likelihoods(Order.LISTED) + 1e-60).tolist())
    for doubt in doubts:
        runs = doubt.people
        alone = [next(likelihoods) + np.log(_ANOTHER_PERSON) for _ in runs]
        with_next = [next(likelihoods) + np.log(_ANOTHER_PERSON) for _ in runs[1:]]
        if doubt.grouping.is_unspaced:  # "王小明, 李华" are two, as the first holds a given name
            is_one = len(runs) == 2 and not _holds_given_name(runs[0])
            runs[:] = [", ".join(runs)] if is_one else runs
            continue
        # From the end: the best score of runs[at:], and whether runs[at] then joins the next.
        best, joins = [0.0] * (len(runs) + 2), [False] * len(runs)
        for at in reversed(range(len(runs))):
            best[at] = alone[at] + best[at + 1]
            if at < len(with_next) and not doubt.grouping.has_initials[at]:
                joins[at] = with_next[at] + best[at + 2] > best[at]
                best[at] = max(best[at], with_next[at] + best[at + 2])
        people, at = [], 0
        while at < len(runs):
            people.append(", ".join(runs[at : at + 1 + joins[at]]))
            at += 1 + joins[at]
        runs[:] = people


def _holds_given_name(name: str) -> bool:
    values = Values([tidied if isinstance(tidied := tidy(name), str) else ""])
    return any(ranked.given[0] for ranked in values.readings(Order.ANY) if not ranked.rank)
