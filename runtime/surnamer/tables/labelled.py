"""Reads files with labels: examples to train on or to score, and tables of labels."""

from __future__ import annotations

import os
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import compress, count

import numpy as np
from numpy.typing import NDArray

from surnamer.errors import SurnamerError, listed
from surnamer.names.fullnames import surname_of
from surnamer.tables.cells import MISSING, parse_weights
from surnamer.tables.headings import CODE, COUNT, LABEL, SPLIT, heading_key
from surnamer.tables.reader import Source, Table

SPLITS = ("train", "val", "test")
TRAIN, VAL, TEST = range(3)
_SPLIT_WORDS = {
    **dict.fromkeys(("train", "training"), TRAIN),
    **dict.fromkeys(("val", "valid", "validation", "dev"), VAL),
    **dict.fromkeys(("test", "testing"), TEST),
}


@dataclass(frozen=True)
class Examples:
    """Rows of a labelled file. `label_ids` point into `labels`, and `splits` into SPLITS."""

    file: str
    names: list[str]
    labels: list[str]
    label_ids: NDArray[np.intp]
    counts: NDArray[np.float64]
    splits: NDArray[np.intp] | None
    unlabelled: int

    def where(self, keep: NDArray[np.bool_]) -> Examples:
        return Examples(
            self.file,
            list(compress(self.names, keep.tolist())),
            self.labels,
            self.label_ids[keep],
            self.counts[keep],
            None if self.splits is None else self.splits[keep],
            self.unlabelled,
        )

    def in_split(self, split: str) -> Examples:
        if self.splits is None:
            raise SurnamerError(f"{self.file} has no split column. Leave out --split.")
        keep = self.splits == split_number(split, "--split")
        if not keep.any():
            raise SurnamerError(f"{self.file} has no rows in the split {split!r}. Choose another.")
        return self.where(keep)


def split_number(word: str, where: str) -> int:
    try:
        return _SPLIT_WORDS[heading_key(word)]
    except KeyError:
        raise SurnamerError(f"{where} holds {word[:40]!r}. Use {listed(SPLITS)}.") from None


class _Column:
    """A column with few distinct cells, kept as a number for each row."""

    def __init__(self, index: int) -> None:
        self.index = index
        self.cells: defaultdict[str, int] = defaultdict(count().__next__)
        self._parts = [np.empty(0, np.intp)]

    def add(self, cells: list[str]) -> None:
        self._parts.append(np.fromiter(map(self.cells.__getitem__, cells), np.intp, len(cells)))

    def codes(self) -> NDArray[np.intp]:
        return np.concatenate(self._parts)

    def kept(self, keep: NDArray[np.bool_]) -> tuple[list[str], NDArray[np.intp]]:
        """The distinct cells of the kept rows, and each such row's position among them."""
        codes = self.codes()[keep]
        used = np.bincount(codes, minlength=len(self.cells)) > 0
        return list(compress(self.cells, used.tolist())), (used.cumsum() - 1)[codes]


def read_examples(source: Source, label_column: str | None = None) -> Examples:
    """Every row that has a label. Labels that differ only in letter case or spacing are one."""
    with Table(source) as table:
        file, header = table.name, table.header
        label = _Column(LABEL.require(header, file, label_column))
        if label.index == table.column:
            raise SurnamerError(f"Names and labels are the same column of {file}. Choose another.")
        counts, splits = (
            None if (index := role.find(header, file)) is None else _Column(index)
            for role in (COUNT, SPLIT)
        )
        names: list[str] = []
        for block in table.blocks():
            table.refuse_long_rows(block)
            names += table.names(block)
            for column in filter(None, (label, counts, splits)):
                column.add(block.column(column.index))

    texts = [_tidy(cell) for cell in label.cells]
    codes = label.codes()
    is_blank = np.array([not text or text.lower() in MISSING for text in texts], bool)[codes]
    keep = ~is_blank
    is_heading = np.array([cell == header[label.index] for cell in label.cells], bool)
    for row in is_heading[codes].nonzero()[0]:
        keep[row] &= names[row] != header[table.column]  # the header again, in joined files
    if not keep.any():
        raise SurnamerError(f"{file} has no labelled rows below its header. Add some.")

    spelling: dict[str, str] = {}  # the commonest way to write each label
    uses = np.bincount(codes[keep], minlength=len(texts))
    for index in np.argsort(-uses, kind="stable")[: np.count_nonzero(uses)]:
        spelling.setdefault(texts[index].casefold(), texts[index])
    labels = sorted(spelling.values())
    position = {text.casefold(): index for index, text in enumerate(labels)}
    label_ids = np.array([position.get(text.casefold(), -1) for text in texts])[codes[keep]]

    weights, parts = np.ones(len(label_ids)), None
    if counts:
        cells, rows = counts.kept(keep)
        weights = parse_weights(cells, table.delimiter, f"The count column of {file}")[rows]
    if splits:
        cells, rows = splits.kept(keep)
        numbers = [split_number(cell, f"The split column of {file}") for cell in cells]
        parts = np.array(numbers)[rows]
    unlabelled = sum(1 for row in is_blank.nonzero()[0] if names[row].strip())
    names = list(compress(names, keep.tolist()))
    if source.full_names:
        names = [surname_of(name, source.full_names) for name in names]
    return Examples(file, names, labels, label_ids, weights, parts, unlabelled)


def _tidy(cell: str) -> str:
    words = "".join(char for char in cell if char.isprintable() or char.isspace()).split()
    return unicodedata.normalize("NFC", " ".join(words))


@dataclass(frozen=True)
class LabelTable:
    """A row for each label: its code, and the other columns by heading."""

    file: str
    codes: list[str]
    columns: dict[str, list[str]]
    delimiter: str

    def weights(self, heading: str) -> list[float]:
        where = f"The {heading} column of {self.file}"
        return list(parse_weights(self.columns[heading], self.delimiter, where).tolist())


def read_label_table(path: str | os.PathLike[str], encoding: str = "utf-8") -> LabelTable:
    with Table(Source(path, encoding=encoding), CODE) as table:
        rows = [row for row in _padded_rows(table) if row[table.column]]
    columns = {
        heading_key(heading): [row[index] for row in rows]
        for index, heading in enumerate(table.header)
        if heading.strip() and index != table.column
    }
    codes = [row[table.column] for row in rows]
    seen = set()
    for code in map(str.casefold, codes):
        if code in seen:
            raise SurnamerError(f"{table.name} lists {code!r} twice. Keep one of the rows.")
        seen.add(code)
    return LabelTable(table.name, codes, columns, table.delimiter)


def _padded_rows(table: Table) -> Iterator[list[str]]:
    for block in table.blocks():
        table.refuse_long_rows(block)
        for row in block.rows:
            if row != table.header:
                cells = [_tidy(cell) for cell in row]
                yield cells + [""] * (len(table.header) - len(row))


def read_prior(path: str | os.PathLike[str]) -> dict[str, float]:
    """Weights by label, from a file with a column of labels and one of numbers."""
    table = read_label_table(path)
    named = [key for key in table.columns if key in ("weight", "share", "count", "population")]
    headings = named or list(table.columns)
    if len(headings) != 1:
        raise SurnamerError(
            f"{table.file} needs one column of weights (found: {listed(table.columns)}). "
            "Head the two columns code and weight."
        )
    return dict(zip(table.codes, table.weights(headings[0]), strict=True))
