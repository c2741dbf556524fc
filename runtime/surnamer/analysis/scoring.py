"""Scores a table: each row as it was, with its answers after it."""

from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from surnamer.analysis.repeats import RepeatScorer
from surnamer.names.people import People
from surnamer.names.statuses import STATUS_WORDS, Status
from surnamer.reading.authors import each_person
from surnamer.scorer import Scorer
from surnamer.tables.answers import Answers, NewColumns, Piece, Writer
from surnamer.tables.reader import Block, Table
from surnamer.tables.row_kinds import Kind

Item = TypeVar("Item")
Result = TypeVar("Result")

_MAX_ANSWERS = 2**19  # in a block, however large k is


@dataclass
class Tally:
    """What was written."""

    statuses: Counter[str] = field(default_factory=Counter)  # of the rows of data
    not_data: Counter[str] = field(default_factory=Counter)  # comments, headers and totals
    shifted: int = 0  # rows with more cells than the header
    first_shifted: str = ""  # where the first one is

    def add(self, answers: Answers) -> None:
        block = answers.block
        statuses = answers.predictions.status_indices[answers.kinds <= Kind.SHIFTED]
        totals = np.bincount(statuses, minlength=len(Status)).tolist()
        self.statuses += dict(zip(STATUS_WORDS, totals, strict=True))
        self.not_data += block.not_data()
        shifted = np.flatnonzero(block.kinds == Kind.SHIFTED)
        if len(shifted) and not self.shifted:
            self.first_shifted = block.place(int(shifted[0]))
        self.shifted += len(shifted)


def score_table(
    scorer: Scorer,
    table: Table,
    writer: Writer[Piece],
    new: NewColumns,
    *,
    min_probability: float = 0.0,
    workers: int = 0,
    progress: Callable[[int, float | None], None] | None = None,
) -> Tally:
    """Write every row of `table` with its answers.

    `workers` threads score a block each while this one reads and writes. With none, it does all.
    """

    repeats = RepeatScorer(partial(scorer.top, k=new.k, min_probability=min_probability))

    def work(answer: Callable[[], Answers]) -> tuple[Answers, Piece]:
        answers = answer()
        return answers, writer.prepare(answers)

    tally = Tally()
    blocks = table.blocks(most_rows=max(1, _MAX_ANSWERS // new.k))
    plans = (_plan(block, table, repeats, new.each_person) for block in blocks)
    for answers, piece in _in_order(work, plans, workers):
        writer.write(piece)
        tally.add(answers)
        if progress:
            progress(tally.statuses.total(), table.fraction_read())
    return tally


def _plan(block: Block, table: Table, repeats: RepeatScorer, apart: bool) -> Callable[[], Answers]:
    """Settle whom a block holds, each person `apart` or not, and return the work that is left."""
    # No shift can reach the first column; any other may hold a neighbour's cell.
    is_in_doubt = (block.kinds == Kind.SHIFTED) & bool(table.column or table.given_column)
    is_no_person = block.kinds > Kind.SHIFTED
    people = _without(block.people(), np.flatnonzero(is_in_doubt | is_no_person).tolist())
    rows = None
    if apart:
        people, rows = _separated(people)
        if rows is not None:
            is_in_doubt, is_no_person = is_in_doubt[rows], is_no_person[rows]
    score = repeats.plan(people)

    def answer() -> Answers:
        found = score()
        found.status_indices[is_in_doubt] = Status.DAMAGED
        found.status_indices[is_no_person] = Status.NOT_A_NAME
        return Answers(block, found, people.names if apart else None, rows)

    return answer


def _without(people: People, rows: list[int]) -> People:
    """`people`, with nobody in these rows."""
    if not rows:
        return people
    names, given = people.names.copy(), people.given and people.given.copy()
    for row in rows:
        names[row] = ""
        if given:
            given[row] = ""
    return People(names, given)


def _separated(people: People) -> tuple[People, NDArray[np.intp] | None]:
    """Each person apart, and the row of each if any cell held several."""
    names, rows = each_person(people.names)
    if rows is None or people.given is None:
        return People(names, people.given), rows
    # Nothing says which of several people a given name belongs to.
    is_alone = (np.bincount(rows) == 1).tolist()
    return People(names, [people.given[row] * is_alone[row] for row in rows.tolist()]), rows


def _in_order(
    work: Callable[[Item], Result], items: Iterable[Item], workers: int
) -> Iterator[Result]:
    """`map` on several threads, with only a few items in memory at a time."""
    if not workers:
        yield from map(work, items)
        return
    waiting: deque[Future[Result]] = deque()
    with ThreadPoolExecutor(workers) as pool:
        for item in items:
            waiting.append(pool.submit(work, item))
            if len(waiting) > workers:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
