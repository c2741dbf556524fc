"""Finds the header among the first rows of a file, below any titles and comments."""

import re
from collections.abc import Sequence
from functools import cached_property
from statistics import median_low
from typing import NamedTuple

from surnamer.errors import SurnamerError
from surnamer.tables.grid import MAX_COLUMNS, MAX_TITLE_ROWS, SAMPLE_ROWS, past_limit
from surnamer.tables.headings import (
    PERSON,
    PLAIN_NAME,
    SURNAME,
    WHOLE_NAME,
    Role,
    chosen_columns,
    headed,
    heading_key,
    keys_of,
)
from surnamer.tables.name_columns import usual_columns
from surnamer.tables.source import Source

Row = Sequence[str]

_VALUE = re.compile(r"[-+]?\d[\d .,:/-]*|\S+@\S+")  # a number, a date or an e-mail address
_YEAR = re.compile(r"(19|20)\d\d")  # the one number that often heads a column
_ALSO_SURNAMES = keys_of("nom,autor,author,apellido,cognome") | PLAIN_NAME.keys | PERSON.keys
_NEAR = 5  # rows below a candidate that it is compared with


class Header(NamedTuple):
    split: int  # which way to split the file shows it
    row: int


def find_header(splits: Sequence[Sequence[Row]], source: Source, role: Role) -> Header:
    """The header, given the first rows of a file under each way to split them into cells."""
    rows = [
        _Candidate(splits, Header(number, row), source, role)
        for number, split in enumerate(splits)
        for row in range(min(len(split), MAX_TITLE_ROWS + 1))
        if _filled(split[row])
    ]
    if not rows:
        raise SurnamerError(f"{source.name} is empty. Give a file with a header and rows.")
    # The separator is the one that gives a row the most cells; under it, titles have few.
    rows.sort(key=lambda found: (found.at.row, -len(found.cells)))
    # The search is lazy, because most files have their header first.
    is_chosen = source.column is not None
    for acceptable in (_Candidate.is_clear_header, _Candidate.is_possible_header):
        for found in rows:
            if acceptable(found) and (is_chosen or not found.lies_in_data):
                return found.at
    for found in rows if is_chosen else ():  # however odd it looks
        if found.column is not None and not is_comment(found.cells):
            return found.at
    for found in rows:  # "# of papers,surname" only looks like a comment
        fits = 1 < len(found.cells) == len(found.below[0]) if found.below else False
        if fits and found.column is not None and is_comment(found.cells) and not found.is_sentence:
            return found.at
    likeliest = _likeliest_header(rows)
    if len(likeliest.cells) > MAX_COLUMNS:
        raise past_limit(source.name, f"a row of over {MAX_COLUMNS:,} columns")
    if source.column is not None and chosen_columns(likeliest.cells, source.column):
        return likeliest.at  # by number
    raise SurnamerError(_absence(likeliest, rows, source, role))


def made_up_header(rows: Sequence[Row], source: Source) -> list[str]:
    """Headings for a table that has none: column_1, column_2 and so on."""
    widths = [len(row) for row in rows if _filled(row) and not is_comment(row)]
    width = max(set(widths), key=lambda size: (widths.count(size), size), default=1)
    if width > MAX_COLUMNS:
        raise past_limit(source.name, f"a row of over {MAX_COLUMNS:,} columns")
    if source.column is None and width > 1:
        raise SurnamerError(
            f"{source.name} has {width} columns and no header. Give the number of the column "
            "with the names, such as --column 1."
        )
    return [f"column_{number + 1}" for number in range(width)] if source.column else ["surname"]


def is_comment(row: Row) -> bool:
    """Whether a row opens as a comment does. "#" alone heads row numbers, and "#7" is one."""
    first = row[0].strip() if row else ""
    return first.startswith("#") and (" " in first.lstrip("# ") or ":" in first)


def looks_tabular(rows: Sequence[Row]) -> bool:
    """Whether rows have real columns, unlike a list in which names hold commas: "Rossi, Anna"."""
    rows = [row for row in rows if _filled(row)]
    split = [row for row in rows if _filled(row) > 1 and (_has_values(row) or not _is_prose(row))]
    return 2 * len(split) > len(rows)


class _Candidate:
    """A row that may be the header."""

    def __init__(
        self, splits: Sequence[Sequence[Row]], at: Header, source: Source, role: Role
    ) -> None:
        self._splits, self._rows = splits, splits[at.split]
        self.at, self.cells = at, self._rows[at.row]
        self._chosen, self._role = source.column, role

    @cached_property
    def below(self) -> list[Row]:
        return self._below_in(self._rows)

    def _below_in(self, rows: Sequence[Row]) -> list[Row]:
        following = rows[self.at.row + 1 : self.at.row + 1 + SAMPLE_ROWS]
        return [row for row in following if _filled(row) and not is_comment(row)][:_NEAR]

    @cached_property
    def column(self) -> int | None:
        """Where the row has a heading that we look for."""
        return self._column_in(self.cells)

    def _column_in(self, row: Row) -> int | None:
        if len(row) > MAX_COLUMNS:
            return None
        if self._chosen is None:
            groups = usual_columns(row, self._role)
        else:
            groups = [] if self._chosen.isdecimal() else [headed(row, self._chosen)]
        return groups[0][0] if groups and groups[0] else None

    def is_clear_header(self) -> bool:
        return self.is_possible_header() and not self._may_be_title()

    def is_possible_header(self) -> bool:
        return self.column is not None and not self.is_title

    @cached_property
    def is_title(self) -> bool:
        """Whether the row is a comment, or too narrow to head the rows below it."""
        if is_comment(self.cells):
            return True
        if len(self.cells) == 1:
            return any(map(self._shows_a_table, self._splits))
        if not self.below or not looks_tabular(self.below):
            return False
        usual_width = median_low(map(_filled, self.below))
        if _filled(self.cells) == 1:  # pandas leaves its index without a heading
            return usual_width > 2
        if not self.is_sentence or _has_values(self.below[0]):
            return False
        # A row of words follows, which is likely the header if it is wider or has values below it.
        return len(self.cells) < usual_width or any(map(_has_values, self.below))

    @cached_property
    def is_sentence(self) -> bool:
        is_spaced = _is_prose(self.cells) and not any(map(_is_prose, self.below))
        return is_spaced or self.cells[0].rstrip().endswith(":")

    def _shows_a_table(self, rows: Sequence[Row]) -> bool:
        """Whether some separator shows that this lone cell is not the heading of a plain list."""
        own = rows[self.at.row] if self.at.row < len(rows) else []
        if len(own) > 1:
            is_whole_heading = heading_key(self.cells[0]) in WHOLE_NAME.keys  # "Name, Vorname"
            return not is_whole_heading
        below = self._below_in(rows)
        if not looks_tabular(below):
            return False
        return any(map(_has_values, below)) or self._column_in(below[0]) is not None

    def _may_be_title(self) -> bool:
        """Whether a row below makes a better header, as "id,surname" under "By year, surname"."""
        is_remark = self.is_sentence or self.cells[0].startswith("#")
        for row in self.below:
            column = self._column_in(row)
            if column is None or _has_values(row) or list(row) == list(self.cells):
                continue
            if _filled(row) > _filled(self.cells) or is_remark:
                return True
            if _filled(self.cells) == 1 and heading_key(row[column]) not in _ALSO_SURNAMES:
                return True
        return False

    @cached_property
    def lies_in_data(self) -> bool:
        """Whether the row is data that happens to hold one of our words, like the surname Nom."""
        assert self.column is not None
        width, key = _filled(self.cells), heading_key(self.cells[self.column])
        above = [row for row in self._rows[: self.at.row] if _could_be_data(row, self.cells)]
        if not above:
            return False
        recurs = any(
            list(row) != list(self.cells) and heading_key(row[self.column]) == key
            for row in self.below
            if len(row) > self.column
        )
        if recurs or _has_values(self.cells):
            return True
        # Titles can fill a row or two of a narrow table, but a blank row sets more of them apart.
        as_full = 0
        for row in reversed(self._rows[: self.at.row]):
            if not _filled(row):
                break
            as_full += _filled(row) >= width and _could_be_data(row, self.cells)
        return as_full > (0 if key in _ALSO_SURNAMES and width < 3 else max(3 - width, 0))


def _could_be_data(row: Row, header: Row) -> bool:
    """Whether a row above `header` is shaped like it, and not like a title or a comment."""
    if not _filled(row) or row[0].lstrip().startswith("#") or row[0].rstrip().endswith(":"):
        return False
    if len(header) == 1 or _filled(header) == 1:
        return _filled(row) == 1 and not any(" " in cell.strip() for cell in row)
    return _filled(row) > 1 and len(row) >= _filled(header) and _is_prose(row) <= _is_prose(header)


def _likeliest_header(rows: list[_Candidate]) -> _Candidate:
    """The first row that heads a table, under the separator that most rows agree on."""

    def agreement(split: int) -> int:
        widths = [len(found.cells) for found in rows if found.at.split == split]
        return max((widths.count(width) for width in set(widths) if width > 1), default=0)

    split = max(sorted({found.at.split for found in rows}), key=agreement)
    rows = [found for found in rows if found.at.split == split]
    for found in rows:
        stands_alone = _filled(found.cells) == 1 and looks_tabular(found.below)
        if not (found.is_title or stands_alone or (found.is_sentence and found.below)):
            return found
    return rows[0]


def _absence(likeliest: _Candidate, rows: list[_Candidate], source: Source, role: Role) -> str:
    if any("\0" in cell for cell in likeliest.cells):
        return f"{source.name} is not UTF-8 text. If it is UTF-16, add --encoding utf-16-le."
    message = role.absence(likeliest.cells, source.name, source.column)
    if role is SURNAME and source.column is None and source.no_header is not None:
        message += " If the file has no header, add --no-header."
    if in_data := next((found for found in rows if found.is_possible_header()), None):
        row = in_data.at.row + 1
        message += f" (Row {row} has a usual heading, but the rows above it look like data.)"
    return message


def _filled(row: Row) -> int:
    return sum(1 for cell in row if cell.strip())


def _has_values(row: Row) -> bool:
    cells = [cell.strip()[:100] for cell in row]
    return any(_VALUE.fullmatch(cell) and not _YEAR.fullmatch(cell) for cell in cells)


def _is_prose(row: Row) -> bool:
    """Whether every separator has a space after it, as the commas of a sentence do."""
    rest = [cell for cell in row[1:] if cell]
    return bool(rest) and all(cell.startswith(" ") for cell in rest)
