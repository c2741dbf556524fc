"""Splits a cell of several people, as Scopus, Web of Science, PubMed, Zotero or BibTeX write it.

A cell is cut into *stretches* at every separator. A semicolon always parts two people, and "and"
does unless it is inside an organisation's name. What a comma does is worked out in `commas`.
"""

from __future__ import annotations

import re
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np

from surnamer.names.columns import as_text, factorize
from surnamer.names.layouts import is_organisation
from surnamer.names.nonnames import STAND_INS
from surnamer.names.plain import Effort, efforts
from surnamer.names.tidying import tidy
from surnamer.names.words import Kind, shape_of, spaced
from surnamer.reading.commas import Doubt, grouping_of, settle

if TYPE_CHECKING:
    from numpy.typing import NDArray

_SURE = ";"
_SEPARATOR_KINDS = {
    **dict.fromkeys(",，،", Kind.COMMA),
    **dict.fromkeys(";；|、/+", _SURE),
    **dict.fromkeys(("&", " and ", " AND ", " And ", " und ", " и "), Kind.JOINER),
}
_SEPARATOR = re.compile(f"({'|'.join(map(re.escape, _SEPARATOR_KINDS))})")
# A separator means nothing inside brackets, a character reference, an address or "a/l".
_SHIELDED_OR_SEPARATOR = re.compile(
    r"\([^()]*\)|\[[^\[\]]*\]|\{[^{}]*\}|<[^<>]*>|&#?\w{2,8};|://\S*|\+[\w.]{,64}@"
    rf"|\b[aAsSdDwWnN]/[lLpPoOaA]\b|{_SEPARATOR.pattern}"
)
_LIST_QUOTES = re.compile(r"""^['"]|['"], ?['"]|['"]$""")
_THE_REST = re.compile(r"(?:^|(?<=[ ,;]))\[?(?:et\.? al|others|u\. ?a|и др)\.?\]?$", re.IGNORECASE)
_REST_ENDINGS, _LONGEST_REST = ("al", "others", "u.a", "u. a", "др"), 12
_WITHIN_SIMPLE_CELLS = " .,;'-"


def split_people(cell: object) -> list[str]:
    """The people in a cell, each as written. A cell with one person, or none, gives itself."""
    return split_cells([as_text(cell)])[0]


def each_person(cells: list[str]) -> tuple[list[str], NDArray[np.intp] | None]:
    """The people in all cells, and the cell that each came from; None if no cell has several."""
    rows = (efforts(cells) > Effort.NONE).nonzero()[0].tolist()
    rows = [row for row in rows if "\n" in cells[row] or _SEPARATOR.search(cells[row])]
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
    return Kind.JOINER in shape or len(grouping_of(shape).spans) > 1


def split_cells(cells: list[str]) -> list[list[str]]:
    """`split_people` for each cell. The `words` model settles all doubtful commas in one call."""
    doubts: list[Doubt] = []
    found = [_split(cell, doubts) for cell in cells]
    settle(doubts)
    lists = (list(chain.from_iterable(groups)) for groups in found)
    return [own if len(own) > 1 else [cell] for cell, own in zip(cells, lists, strict=True)]


def _split(cell: str, doubts: list[Doubt]) -> list[list[str]]:
    """The people between each two separators other than commas."""
    text = _as_one_line(cell)
    # Stretches stand at the even places of `pieces`, and separators at the odd ones.
    if not _is_simple(text):
        pieces = _cut_outside_shields(text)
        shapes = list(map(_tidy_shape, pieces[::2]))
    else:  # nothing to shield or tidy: a third of the time
        pieces = _SEPARATOR.split(text)
        shapes = [shape_of(stretch.split()) for stretch in pieces[::2]]
    kinds = pieces.copy()
    kinds[::2] = [shape.replace(Kind.COMMA, "").replace(Kind.JOINER, "") for shape in shapes]
    kinds[1::2] = map(_SEPARATOR_KINDS.__getitem__, pieces[1::2])

    groups, at = [], 0
    for between in "".join(kinds).split(_SURE):
        is_whole = Kind.JOINER not in between or _is_one_organisation(between)
        for shape in [between] if is_whole else between.split(Kind.JOINER):
            grouping = grouping_of(shape)
            people = [
                "".join(pieces[2 * (at + start) : 2 * (at + end) - 1]).strip(" ,")
                for start, end in grouping.spans
            ]
            at += grouping.stretches
            groups.append(people)
            if grouping.is_doubtful:
                doubts.append(Doubt(people, grouping))
    return groups


def _is_simple(text: str) -> bool:
    for char in _WITHIN_SIMPLE_CELLS:  # several times as fast as str.translate
        text = text.replace(char, "")
    return text.isalpha()


def _as_one_line(cell: str) -> str:
    """The cell without "et al.", and with a semicolon between its lines if each is a person."""
    text = cell.strip()
    if text in STAND_INS:
        return ""
    if text.startswith("[") and text.endswith("]") and text.count("[") == 1:
        text = _LIST_QUOTES.sub(_SURE, text[1:-1])  # a list as Python or JSON writes it
    if not text.isprintable():
        lines = [words for line in text.splitlines() if (words := line.split())]
        # BibTeX wraps its lines anywhere, and one name can be wrapped too.
        is_list = all(len(words) > 1 for words in lines) and not _SEPARATOR.search(
            " ".join(text.replace(",", "").split())
        )
        text = (_SURE if is_list else " ").join(map(" ".join, lines))
    if text.rstrip(".]").lower().endswith(_REST_ENDINGS):  # which spares most cells the search
        return text[:-_LONGEST_REST] + _THE_REST.sub("", text[-_LONGEST_REST:])
    return text


def _cut_outside_shields(text: str) -> list[str]:
    pieces, start = [], 0
    for found in _SHIELDED_OR_SEPARATOR.finditer(text):
        if found[1]:
            pieces += [text[start : found.start()], found[1]]
            start = found.end()
    return [*pieces, text[start:]]


def _tidy_shape(stretch: str) -> str:
    tidied = tidy(stretch)
    if isinstance(tidied, str):
        return shape_of(spaced(tidied).split())
    # It is no name, but it takes a whole person's place in the list.
    return Kind.NAME + Kind.INITIALS if any(map(str.isalpha, stretch)) else ""


def _is_one_organisation(shape: str) -> bool:
    """True of "Food and Agriculture Organization", but not of "Rossi M and the Trial Group"."""
    sides = shape.split(Kind.JOINER)
    return is_organisation(shape) and all(len(one) < 2 or is_organisation(one) for one in sides)
