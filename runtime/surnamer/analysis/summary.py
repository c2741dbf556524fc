"""The make-up of a table, whole or for each value of a column."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, NamedTuple

from surnamer.analysis.by_values import Value, Values, value_of
from surnamer.analysis.composition import Estimator
from surnamer.analysis.sampling import Sampler
from surnamer.errors import SurnamerError, listed
from surnamer.tables.headings import Role

if TYPE_CHECKING:
    from surnamer.analysis.mixture import Floats
    from surnamer.names.people import People
    from surnamer.scorer import Scorer
    from surnamer.shares import Composition
    from surnamer.tables.reader import Table

WHOLE = Value("", None)  # the one list of a table that is not split

_COUNT = Role(
    "count",
    "count,counts,frequency,freq,occurrences,bearers,number of people,headcount,anzahl,häufigkeit,"
    "effectif,fréquence,frecuencia,frequenza,aantal,antal,liczba,počet,количество,人数",
    "--count-column",
)


class Rows(NamedTuple):
    """A block of a table, as a summary needs it."""

    people: People
    counts: Floats | None = None
    by: list[str] | None = None


class Split(NamedTuple):
    """How a table is split into lists."""

    heading: str
    bin_width: int | None = None
    compare: tuple[str, str] | None = None  # two values; by default the two, if there are no more


class Difference(NamedTuple):
    """How much larger a label's share is in one list than in another, with a 90% interval."""

    nationality: str
    difference: float
    low: float
    high: float


class Comparison(NamedTuple):
    base: Value
    other: Value
    differences: list[Difference]  # other less base; the largest first, up or down


class Summary(NamedTuple):
    lists: dict[Value, Composition]
    heading: str | None = None  # of the column that split the table
    comparison: Comparison | None = None


def count_column_of(table: Table, chosen: str | None, by_column: int | None) -> int | None:
    """The column that says how many people each row stands for, if there is one."""
    if chosen is not None:
        return table.require(_COUNT, chosen)
    # R heads its counts "n"; an "N" or "N°" more often numbers the rows.
    found = _COUNT.columns(table.header) or [i for i, h in enumerate(table.header) if h == "n"]
    taken = (table.column, table.given_column, by_column)
    return _COUNT.only([index for index in found if index not in taken], table.header, table.name)


def rows_of(
    table: Table,
    *,
    count_column: int | None,
    by_column: int | None,
    progress: Callable[[int, float | None], None],
) -> Iterable[Rows]:
    numbers = None if count_column is None else table.numbers(count_column)
    rows = 0
    for block in table.data_blocks():
        yield Rows(
            block.people(),
            counts=None if numbers is None else numbers.read(block),
            by=None if by_column is None else block.column(by_column),
        )
        rows += len(block)
        progress(rows, table.fraction_read())
    if not rows:
        raise SurnamerError(f"{table.name} has no rows below its header. Add some names.")


def summarise(scorer: Scorer, blocks: Iterable[Rows], split: Split | None = None) -> Summary:
    sampler = Sampler(scorer)
    values = None if split is None else Values(split.heading, split.bin_width)
    for people, counts, by in blocks:
        sampler.add(people, counts, None if values is None else values.numbers(by or []))

    numbers = {WHOLE: 0} if values is None else values.found
    in_order = sorted(numbers, key=Value.order)
    if split is not None and split.bin_width and all(one.position is None for one in in_order):
        raise SurnamerError(
            f"The column {split.heading} has no years, dates or numbers to gather "
            f"(found: {listed([one.shown for one in in_order], 5)}). Leave out --bin."
        )
    pair = None if split is None else _compared(in_order, split)
    estimator = Estimator(scorer)
    lists = {
        value: estimator.composition(sampler.samples[numbers[value]], sampler.most_kept)
        for value in in_order
    }
    if split is None:
        return Summary(lists)
    if pair and (empty := [value.shown for value in pair if not lists[value]]):
        if split.compare:
            raise SurnamerError(
                f"No name under {split.heading} {empty[0]} could be scored. Compare other values."
            )
        pair = None
    comparison = pair and Comparison(*pair, differences(lists[pair[0]], lists[pair[1]]))
    return Summary(lists, split.heading, comparison)


def differences(base: Composition, other: Composition) -> list[Difference]:
    """Newcombe's interval, which takes the errors of the two lists for independent."""
    before = {share.nationality: share for share in base}
    found = []
    for new in other:
        old = before[new.nationality]
        change = new.share - old.share
        down = math.hypot(new.share - new.low, old.high - old.share)
        up = math.hypot(new.high - new.share, old.share - old.low)
        found.append(Difference(new.nationality, change, change - down, change + up))
    return sorted(found, key=lambda one: -abs(one.difference))


def _compared(values: list[Value], split: Split) -> tuple[Value, Value] | None:
    if split.compare is None:
        filled = [value for value in values if value.text]
        return (filled[0], filled[1]) if len(filled) == 2 else None
    by_text = {value.text: value for value in values}

    def named(text: str) -> Value:
        """A bin goes by its own name, or by any year in it."""
        value = by_text.get(text.strip()) or by_text.get(value_of(text, split.bin_width).text)
        if value is None:
            raise SurnamerError(
                f"The column {split.heading} has no value {text!r} "
                f"(found: {listed([one.shown for one in values])}). Give --compare two of those."
            )
        return value

    base, other = map(named, split.compare)
    if base == other:
        raise SurnamerError(f"--compare names {base.shown} twice. Give it two different values.")
    return base, other
