"""Reads files with labels: examples to train on or to score, and tables of labels."""

from __future__ import annotations

import os
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain, compress

import numpy as np
from numpy.typing import NDArray

from surnamer.errors import SurnamerError, listed
from surnamer.names.columns import factorize
from surnamer.names.nonnames import MISSING
from surnamer.names.people import People
from surnamer.tables.headings import CODE, COUNT, LABEL, SPLIT, SURNAME, Role, heading_key
from surnamer.tables.numbers import NumberParser
from surnamer.tables.reader import Block, Source, Table, open_table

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
    unlabelled: int  # names that were left out because they have no label
    given: list[str] | None = None
    columns: str = ""  # a sentence on which columns were read

    def people(self) -> People:
        return People(self.names, self.given)

    def where(self, keep: NDArray[np.bool_]) -> Examples:
        flags = keep.tolist()
        return replace(
            self,
            names=list(compress(self.names, flags)),
            given=None if self.given is None else list(compress(self.given, flags)),
            label_ids=self.label_ids[keep],
            counts=self.counts[keep],
            splits=None if self.splits is None else self.splits[keep],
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


class _ExampleReader:
    """Turns blocks into Examples whose labels are spelled as the file spells them."""

    def __init__(self, table: Table, label_column: str | None) -> None:
        self._table, self._label = table, table.require(LABEL, label_column)
        if self._label in (table.column, table.given_column):
            raise SurnamerError(
                f"Names and labels are the same column of {table.name}. Choose another."
            )
        count, self._split = table.find(COUNT), table.find(SPLIT)
        self._counts = None if count is None else table.numbers(count)
        self._columns = table.describe(labels=self._label, counts=count, splits=self._split)

    def __iter__(self) -> Iterator[Examples]:
        has_labels = False
        for block in self._table.data_blocks():
            examples = self._read(block)
            has_labels |= bool(examples.names)
            yield examples
        if not has_labels:
            raise SurnamerError(
                f"{self._table.name} has no labelled rows below its header. Add some."
            )

    def _read(self, block: Block) -> Examples:
        cells, cell_ids = factorize(block.column(self._label))
        labels = [_tidy(cell) for cell in cells]
        is_label = np.array([bool(text) and text.lower() not in MISSING for text in labels])
        keep = is_label[cell_ids]
        unlabelled = sum(1 for row in np.flatnonzero(~keep).tolist() if block.names[row].strip())
        block = block.where(keep)
        people = block.people()
        return Examples(
            file=self._table.name,
            names=people.names,
            given=people.given,
            labels=list(compress(labels, is_label.tolist())),
            label_ids=(is_label.cumsum() - 1)[cell_ids[keep]],
            counts=np.ones(len(block)) if self._counts is None else self._counts.read(block),
            splits=None if self._split is None else self._splits(block.column(self._split)),
            unlabelled=unlabelled,
            columns=self._columns,
        )

    def _splits(self, cells: list[str]) -> NDArray[np.intp]:
        words, rows = factorize(cells)
        where = f"The split column of {self._table.name}"
        return np.array([split_number(word, where) for word in words], np.intp)[rows]


def example_blocks(table: Table, label_column: str | None = None) -> Iterator[Examples]:
    """The labelled rows, a block at a time. A label keeps the spelling that it first had."""
    spellings: dict[str, str] = {}
    for examples in _ExampleReader(table, label_column):
        yield _respelled(examples, spellings)


def read_examples(
    source: Source, label_column: str | None = None, role: Role = SURNAME
) -> Examples:
    """Every row that has a label. Labels that differ only in letter case or spacing are one."""
    with open_table(source, role) as table:
        blocks = list(_ExampleReader(table, label_column))
    return _respelled(_joined(blocks), {})


def _joined(blocks: list[Examples]) -> Examples:
    first = blocks[0]
    offsets = np.cumsum([0, *(len(block.labels) for block in blocks[:-1])])
    ids = [block.label_ids + offset for block, offset in zip(blocks, offsets, strict=True)]
    given = chain.from_iterable(block.given or () for block in blocks)
    splits = [block.splits for block in blocks if block.splits is not None]
    return replace(
        first,
        names=list(chain.from_iterable(block.names for block in blocks)),
        given=None if first.given is None else list(given),
        labels=[label for block in blocks for label in block.labels],
        label_ids=np.concatenate(ids),
        counts=np.concatenate([block.counts for block in blocks]),
        splits=np.concatenate(splits) if splits else None,
        unlabelled=sum(block.unlabelled for block in blocks),
    )


def _respelled(examples: Examples, spellings: dict[str, str]) -> Examples:
    """Sorted labels, each once. One that `spellings` lacks is added in its commonest spelling."""
    texts, text_ids = factorize(examples.labels)
    uses = np.bincount(text_ids[examples.label_ids], minlength=len(texts))
    for index in np.argsort(-uses, kind="stable").tolist():
        spellings.setdefault(texts[index].casefold(), texts[index])
    spelled = [spellings[text.casefold()] for text in examples.labels]
    labels = sorted(set(spelled))
    position = {label: index for index, label in enumerate(labels)}
    new_ids = np.array([position[label] for label in spelled], np.intp)
    return replace(examples, labels=labels, label_ids=new_ids[examples.label_ids])


def _tidy(cell: str) -> str:
    words = "".join(char for char in cell if char.isprintable() or char.isspace()).split()
    return unicodedata.normalize("NFC", " ".join(words))


@dataclass(frozen=True)
class LabelTable:
    """A row for each label: its code, and the other columns by the keys of their headings."""

    file: str
    codes: list[str]
    columns: dict[str, list[str]]
    values: dict[str, list[object]]  # the same cells with their types
    delimiter: str
    decimal: str | None

    def weights(self, heading: str) -> list[float]:
        where = f"The {heading} column of {self.file}"
        parser = NumberParser(where, self.delimiter, self.decimal, is_relative=True)
        return list(parser.parse(self.values[heading]).tolist())


def read_label_table(
    path: str | os.PathLike[str], encoding: str = "utf-8", decimal: str | None = None
) -> LabelTable:
    with open_table(Source(path, encoding=encoding), CODE) as table:
        blocks = [
            block.where(np.array([bool(_tidy(code)) for code in block.names]))
            for block in table.data_blocks()
        ]
    others = {
        heading_key(heading): index
        for index, heading in enumerate(table.header)
        if heading.strip() and index != table.column
    }
    codes = [_tidy(code) for block in blocks for code in block.names]
    seen = set()
    for code in map(str.casefold, codes):
        if code in seen:
            raise SurnamerError(f"{table.name} lists {code!r} twice. Keep one of the rows.")
        seen.add(code)
    columns = {
        key: [_tidy(cell) for block in blocks for cell in block.column(index)]
        for key, index in others.items()
    }
    values = {
        key: [value for block in blocks for value in block.values(index)]
        for key, index in others.items()
    }
    return LabelTable(table.name, codes, columns, values, table.grid.delimiter, decimal)


def read_prior(path: str | os.PathLike[str], decimal: str | None = None) -> dict[str, float]:
    """Weights by label, from a file with a column of labels and one of numbers."""
    table = read_label_table(path, decimal=decimal)
    named = [key for key in table.columns if key in ("weight", "share", "count", "population")]
    headings = named or list(table.columns)
    if len(headings) != 1:
        raise SurnamerError(
            f"{table.file} needs one column of weights (found: {listed(table.columns)}). "
            "Head the two columns code and weight."
        )
    return dict(zip(table.codes, table.weights(headings[0]), strict=True))
