"""Turns whatever holds the names into a list of strings."""

from __future__ import annotations

import sys
from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from itertools import count, islice
from typing import TYPE_CHECKING, Any

import numpy as np

from surnamer.errors import SurnamerError
from surnamer.names.people import People

if TYPE_CHECKING:
    from numpy.typing import NDArray

_SAMPLE = 2048
_LONG = 100_000


def as_text(value: object) -> str:
    """A missing value becomes an empty name, and any other non-text a name without letters."""
    if isinstance(value, str):
        return value
    if hasattr(value, "as_py"):  # an Arrow scalar
        return as_text(value.as_py())
    if isinstance(value, bytes):
        try:
            return value.decode()
        except UnicodeDecodeError:
            return "?"
    is_nan = isinstance(value, float | np.floating) and value != value
    return "" if value is None or is_nan or type(value).__name__ in ("NAType", "NaTType") else "?"


def as_list(names: Any) -> list[str]:
    if type(names) is not list:
        names = _values(names)
    if not set(map(type, names)) <= {str}:
        names = [name if type(name) is str else as_text(name) for name in names]
    texts: list[str] = names
    return texts


def _values(names: Any) -> list[Any]:
    if isinstance(names, str | bytes):
        raise SurnamerError(
            "Expected a list of names, got one string. Use [name], or predict(name)."
        )
    if len(getattr(names, "shape", [0])) != 1:
        raise SurnamerError('Expected one column of names, got a table. Pass table["surname"].')
    if not isinstance(names, Iterable) or isinstance(names, Mapping):
        raise SurnamerError(f"Expected a list or column of names, got {type(names).__name__}.")
    library = type(names).__module__.partition(".")[0]
    column: Any = names
    if library == "pandas":
        column = np.asarray(column, dtype=object)
    for method in ("to_pylist", "to_list", "tolist"):
        if hasattr(column, method):
            values: list[Any] = getattr(column, method)()
            return values
    return list(column)


def index_of(names: object) -> Any:
    """A pandas Series' index, so that results can be joined back."""
    pandas = sys.modules.get("pandas")
    return names.index if pandas and isinstance(names, pandas.Series) else None


def as_people(names: object, given: object) -> People:
    people = People(as_list(names), None if given is None else as_list(given))
    if people.given is not None:
        _check_length("given names", len(people.given), len(people))
        index, other = index_of(names), index_of(given)
        if index is not None and other is not None and not index.equals(other):
            raise SurnamerError(
                "The names and the given names have different indexes, so rows may not match. "
                "Take both from one table, or pass given.to_numpy() to match them by position."
            )
    return people


def as_counts(counts: object, people: int) -> NDArray[np.float64]:
    try:
        numbers = np.array(_values(counts), np.float64)
    except (SurnamerError, TypeError, ValueError):
        numbers = np.array([np.nan])
    if numbers.ndim != 1 or not (np.isfinite(numbers) & (numbers >= 0)).all():
        raise SurnamerError("counts must be a list of numbers, 0 or more: one for each name.")
    _check_length("counts", len(numbers), people)
    return numbers


def _check_length(what: str, found: int, names: int) -> None:
    if found != names:
        raise SurnamerError(f"There are {names:,} names but {found:,} {what}. Give one for each.")


class Numbering:
    """Gives each distinct text the next number from 0, and remembers it."""

    def __init__(self) -> None:
        self._numbers: defaultdict[str, int] = defaultdict()

    def __len__(self) -> int:
        return len(self._numbers)

    def add(self, texts: list[str]) -> tuple[NDArray[np.intp], list[str]]:
        """Each text's number, and the texts that are new, in the order of their numbers."""
        numbers, known = self._numbers, len(self._numbers)
        numbers.default_factory = count(known).__next__  # so that no Python code runs for a text
        found = np.fromiter(map(numbers.__getitem__, texts), np.intp, len(texts))
        return found, list(islice(numbers, known, None))

    def keep_first(self, kept: int) -> None:
        for _ in range(len(self._numbers) - kept):
            self._numbers.popitem()


def factorize(values: list[str]) -> tuple[list[str], NDArray[np.intp]]:
    """The distinct values in order of appearance, and where each value is among them."""
    positions, distinct = Numbering().add(values)
    return distinct, positions


def distinct_people(names: Any, given: Any) -> tuple[People, NDArray[np.intp] | None]:
    """The people to score, and each input's place among them if repeats were worth removing."""
    if given is None and (found := _distinct_by_arrow(names)):
        return People(found[0]), found[1]
    return without_repeats(as_people(names, given))


def without_repeats(people: People) -> tuple[People, NDArray[np.intp] | None]:
    """Pairs of names seldom repeat, so they stay; the scorer finds the repeats of each column."""
    if people.given is None and _repeats_often(people.names):
        texts, positions = factorize(people.names)
        return People(texts), positions
    return people, None


def _distinct_by_arrow(names: Any) -> tuple[list[str], NDArray[np.intp]] | None:
    """In a long column of text, Arrow finds the repeats before any Python string is made."""
    arrow = sys.modules.get("pyarrow")
    is_column = type(names).__module__.startswith(("pyarrow", "polars", "pandas"))
    if not (arrow and is_column and len(getattr(names, "shape", [0])) == 1 and len(names) > _LONG):
        return None
    with suppress(arrow.ArrowException, TypeError, ValueError):  # it refuses mixed objects
        chunks = arrow.chunked_array([names] if isinstance(names, arrow.Array) else names)
        # Only text will do: Polars hands over the addresses of an Object column's values.
        if "string" in str(chunks.type):
            encoded = chunks.dictionary_encode().combine_chunks()
            texts = [*as_list(encoded.dictionary), ""]
            return texts, encoded.indices.cast("int64").fill_null(len(texts) - 1).to_numpy()
    return None


def _repeats_often(names: list[str]) -> bool:
    if len(names) < 2 * _SAMPLE:
        return False
    step = max(len(names) // _SAMPLE, 8)
    sample = names[::step] + names[1:_SAMPLE:step]  # the second part sees runs in a sorted list
    return len(set(sample)) < 0.97 * len(sample)
