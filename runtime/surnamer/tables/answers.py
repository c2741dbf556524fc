"""What a writer adds to a table."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple, Protocol, TypeVar

import numpy as np

from surnamer.errors import SurnamerError, listed
from surnamer.names.statuses import STATUS_WORDS
from surnamer.results import Predictions, result_headings
from surnamer.tables.reader import Block, Table
from surnamer.tables.row_kinds import Kind

if TYPE_CHECKING:
    from numpy.typing import NDArray

Piece = TypeVar("Piece")
T = TypeVar("T")

DECIMALS = 4  # of a probability in text and in workbooks


@dataclass(frozen=True)
class NewColumns:
    """The columns that follow a table's own."""

    labels: Sequence[str]  # as they are to be written
    k: int
    prefix: str = ""
    each_person: bool = False

    @property
    def headings(self) -> list[str]:
        return [self.prefix + "person"] * self.each_person + result_headings(self.k, self.prefix)

    def refuse_clashes(self, table: Table) -> None:
        ours = {heading.casefold() for heading in self.headings}
        if clashes := [cell for cell in table.header if cell.strip().casefold() in ours]:
            raise SurnamerError(
                f"{table.name} already has columns that would be added: {listed(clashes, 3)}. "
                "Give the new ones a prefix, such as --prefix new_."
            )


class Answers(NamedTuple):
    """The rows to write for a block: one for each of its rows, or for each person in them."""

    block: Block
    predictions: Predictions
    persons: list[str] | None = None
    rows: NDArray[np.intp] | None = None  # each one's row in the block, if some rows repeat

    @property
    def kinds(self) -> NDArray[np.uint8]:
        return self.block.kinds if self.rows is None else self.block.kinds[self.rows]

    @property
    def is_copied(self) -> NDArray[np.bool_]:
        """Blank rows and comments get no new cells, not even a status."""
        return np.isin(self.kinds, (Kind.BLANK, Kind.COMMENT))

    def repeated(self, items: Sequence[T]) -> Sequence[T]:
        """An item for each row to write, from an item for each row of the block."""
        return items if self.rows is None else list(map(items.__getitem__, self.rows.tolist()))

    def records(self, labels: Sequence[str]) -> Iterator[list[object]]:
        """The new cells of each row to write."""
        found, copied = self.predictions, self.is_copied.tolist()
        rounded = found.probabilities.astype(np.float64).round(DECIMALS).tolist()
        ranked = zip(found.label_indices.tolist(), rounded, strict=True)
        for row, (indices, probabilities) in enumerate(ranked):
            cells: list[object] = [] if self.persons is None else [self.persons[row] or None]
            for index, probability in zip(indices, probabilities, strict=True):
                cells += (None, None) if index < 0 else (labels[index], probability)
            yield [] if copied[row] else [*cells, STATUS_WORDS[found.status_indices[row]]]


class Writer(Protocol[Piece]):
    """Writes a table with its new columns."""

    def prepare(self, answers: Answers) -> Piece:
        """The part of writing that several threads can do at once."""

    def write(self, piece: Piece) -> None:
        """Add a piece to the file. Pieces come in order."""

    def finish(self) -> None: ...

    def abandon(self) -> None:
        """Let go of the file after a failure, without completing it."""
