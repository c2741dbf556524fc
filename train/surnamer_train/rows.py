"""Reads the labelled files of a run."""

import hashlib
import json
from dataclasses import dataclass, replace

import numpy as np

from surnamer.errors import SurnamerError, listed
from surnamer.names.people import People
from surnamer.reading.reader import read_people
from surnamer.tables.headings import GIVEN
from surnamer.tables.labelled import TEST, VAL, Examples, read_examples
from surnamer.tables.reader import Source
from surnamer_train.config import Settings
from surnamer_train.corpus import Indices, Weights
from surnamer_train.split import Mask

# In a plain list of surnames, a few double ones read as whole names. They are no given-name data.
_WHOLE_NAME_SHARE = 0.25


@dataclass(frozen=True)
class Rows:
    """Labelled names, in parallel lists. A row stands for `counts` people."""

    file: str
    codes: list[str]
    names: list[str]
    given: list[str] | None  # beside surnames; "" for a person without one
    labels: Indices  # positions in `codes`
    counts: Weights
    is_validation: Mask  # as the file's split column says
    left_out: int = 0  # rows of the file that are not here, test rows aside
    made_up: int = 0  # rows that are here and not in the file
    columns: str = ""  # a sentence on which columns were read

    def __len__(self) -> int:
        return len(self.names)

    def take(self, rows: Indices) -> "Rows":
        return replace(
            self,
            names=[self.names[row] for row in rows.tolist()],
            given=None if self.given is None else [self.given[row] for row in rows.tolist()],
            labels=self.labels[rows],
            counts=self.counts[rows],
            is_validation=self.is_validation[rows],
        )

    def labelled_as(self, codes: list[str]) -> "Rows":
        """With `codes` for labels. A row with any other label counts for nobody."""
        positions = {code.casefold(): position for position, code in enumerate(codes)}
        labels = np.array([positions.get(code.casefold(), -1) for code in self.codes])[self.labels]
        counts = self.counts * (labels >= 0)
        return replace(self, codes=codes, labels=np.maximum(labels, 0), counts=counts)

    def checksum(self) -> str:
        texts = json.dumps([self.codes, self.names, self.given]).encode()
        numbers = (self.labels, self.counts, self.is_validation)
        return hashlib.sha256(texts + b"".join(array.tobytes() for array in numbers)).hexdigest()


def read_surnames(settings: Settings) -> Rows:
    """The rows of --data, with their given names unless --given-data brings others."""
    if not settings.data:
        raise SurnamerError("There is nothing to train on. Name a file with --data.")
    ignores_given = settings.no_given or bool(settings.given_data)
    source = replace(
        _source(settings.data, settings),
        column=settings.column or None,
        given_column=None if ignores_given else settings.given_column or None,
        no_given=ignores_given,
        sheet=settings.sheet or None,
    )
    rows = _rows(read_examples(source, settings.label_column or None))
    if rows.is_validation.all():
        raise SurnamerError(f"{rows.file} has no rows to train on. Check its split and count.")
    rows = _as_read(rows, settings)
    return replace(rows, given=None) if ignores_given else rows


def read_given_names(settings: Settings, codes: list[str]) -> Rows:
    """The rows of --given-data, whose `names` are given names."""
    source = replace(_source(settings.given_data, settings), column=settings.given_column or None)
    rows = _rows(read_examples(source, settings.label_column or None, role=GIVEN))
    return _labelled_as(rows, codes)


def read_people_file(settings: Settings, codes: list[str]) -> Rows:
    """The rows of --people-data."""
    source = _source(settings.people_data, settings)
    rows = _rows(read_examples(source, settings.label_column or None))
    return _labelled_as(_as_read(rows, settings), codes)


def _source(path: str, settings: Settings) -> Source:
    return Source(
        path, encoding=settings.encoding, decimal=settings.decimal or None, quotes=settings.quotes
    )


def _as_read(rows: Rows, settings: Settings) -> Rows:
    """Read each value as a prediction would. One that is no one person's name becomes ""."""
    people = read_people(People(rows.names, rows.given), settings.full_names or None)
    named = sum(map(bool, people.given or ()))
    has_given = rows.given is not None or named >= _WHOLE_NAME_SHARE * len(rows)
    return replace(rows, names=people.names, given=people.given if has_given else None)


def _rows(examples: Examples) -> Rows:
    """Rows marked `test` take no part."""
    splits = np.zeros(len(examples.names), np.intp) if examples.splits is None else examples.splits
    examples = replace(examples, splits=splits).where((splits != TEST) & (examples.counts > 0))
    # Counts may be shares of a whole; the typical row is then taken for one person.
    person = min(1.0, float(np.median(examples.counts))) if examples.names else 1.0
    return Rows(
        file=examples.file,
        codes=examples.labels,
        names=examples.names,
        given=examples.given,
        labels=examples.label_ids,
        counts=examples.counts / person,
        is_validation=np.asarray(examples.splits) == VAL,
        left_out=examples.unlabelled,
        columns=examples.columns,
    )


def _labelled_as(rows: Rows, codes: list[str]) -> Rows:
    relabelled = rows.labelled_as(codes)
    if not relabelled.counts.any():
        raise SurnamerError(
            f"{rows.file} has no rows to use with a label of --data ({listed(codes, 5)}). "
            "Write the labels alike in both files, and check any split and count."
        )
    return relabelled
