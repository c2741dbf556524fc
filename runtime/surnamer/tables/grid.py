"""What each file format provides: a header, and the rows below it, a block at a time."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Protocol

from surnamer.errors import SurnamerError

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

MAX_COLUMNS = 20_000
MAX_ROW = 8_000_000  # bytes of UTF-8
MAX_TITLE_ROWS = 100
SAMPLE_ROWS = 20  # rows below the header that show what its columns hold
BLOCK_ROWS = 2**16
_BLOCK_CELLS = 2**21


class Rows(Protocol):
    """Consecutive rows of a file. Rows and columns are counted from 0."""

    def __len__(self) -> int: ...

    def column(self, index: int) -> list[str]:
        """A cell of each row as text; "" where the row is too short to have it."""

    def values(self, index: int) -> Sequence[object]:
        """The same cells with their types, in a format that has types."""

    def cells(self, row: int) -> list[str]:
        """One row as text."""

    def openings(self, rows: list[int]) -> list[str]:
        """The first cell that is not empty in each of these rows, or ""."""

    def records(self) -> Iterable[Sequence[object]]:
        """Every row with its types, for a writer of another format."""

    def place(self, row: int) -> str:
        """Where the user finds a row, such as "line 7"."""

    def unusual(self) -> NDArray[np.intp] | None:
        """Rows that may be something other than data, whatever their name cell holds.

        None in a format where every row is data.
        """

    def overlong(self) -> NDArray[np.intp]:
        """Rows in which a separator inside a cell has pushed later cells to the right."""


class Grid(Protocol):
    """An open file whose header has been found."""

    name: str  # for messages
    remark: str  # what the user should know about the part that is read, or ""
    titles: list[list[str]]  # the rows above the header
    header: list[str]
    has_header: bool  # False if the headings are made up
    sample: list[list[str]]  # the first rows below it
    delimiter: str  # "" unless the file is text

    def blocks(self, size: int) -> Iterator[Rows]:
        """The rows below the header, at most `size` at a time."""

    def fraction_read(self) -> float | None:
        """How far reading has come; None where the end is not known."""

    def close(self) -> None: ...


def rows_per_block(width: int) -> int:
    """Fewer for a wide table, because writers fill out every short row to the full width."""
    return max(1, min(BLOCK_ROWS, _BLOCK_CELLS // max(width, 1)))


def past_limit(file: str, what: str) -> SurnamerError:
    return SurnamerError(
        f"{file} has {what}, which is past the limit. "
        "Look for an unclosed quote, or leave that content out."
    )
