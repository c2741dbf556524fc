"""The make-up of a CSV file, whole or for each value of a column."""

from collections import Counter, defaultdict
from collections.abc import Callable

from surnamer.analysis.composition import estimate_composition
from surnamer.errors import SurnamerError
from surnamer.scorer import Scorer
from surnamer.shares import Composition
from surnamer.tables.headings import Role
from surnamer.tables.reader import Source, open_table

MAX_GROUPS = 1000


def summarise_csv(
    scorer: Scorer,
    source: Source,
    by: str | None = None,
    progress: Callable[[int, float | None], None] | None = None,
) -> dict[str, Composition]:
    """The make-up of a file for each value of the column `by`; without one, under the key ""."""
    tallies: defaultdict[str, Counter[str]] = defaultdict(Counter)
    with open_table(source) as table:
        column = None if by is None else table.require(Role(by, "", "--by"), by)
        rows = 0
        for block in table.data_blocks():
            if column is None:
                tallies[""].update(block.names)
            else:
                for value, name in zip(block.column(column), block.names, strict=True):
                    tallies[value.strip()][name] += 1
            if len(tallies) > MAX_GROUPS:
                raise SurnamerError(
                    f"The column {by} has over {MAX_GROUPS:,} values. Give --by a coarser one."
                )
            rows += len(block)
            if progress:
                progress(rows, table.fraction_read())
    if not rows:
        raise SurnamerError(f"{table.name} has no rows below its header. Add some names.")
    in_order = sorted(tallies, key=lambda value: value.zfill(20) if value.isdecimal() else value)
    return {value: estimate_composition(scorer, tallies.pop(value)) for value in in_order}
