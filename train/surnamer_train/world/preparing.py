"""From the sources to the two tables that sn-train reads."""

from collections.abc import Collection
from pathlib import Path
from typing import get_args

import pandas as pd

from surnamer.tables.atomic import write_atomically
from surnamer_train.world.balancing import ByCountry, balanced, spellers_for
from surnamer_train.world.sources import Part, read_sources, read_table, summed, without

FILES: dict[Part, str] = {"surname": "surnames.csv", "given": "given.csv"}


def prepare(world: Path, out: Path, held_out: Collection[str] = ()) -> None:
    """Write the table of surnames and that of given names, from all sources but `held_out`."""
    rows, mix = without(read_sources(world), held_out), read_table(world / "mix.csv")
    tables = {part: summed(rows, part, mix) for part in get_args(Part)}
    spellers = spellers_for(tables.values())
    out.mkdir(parents=True, exist_ok=True)
    for part, table in tables.items():
        write_atomically(out / FILES[part], _as_csv(balanced(table, spellers), part))


def _as_csv(table: ByCountry, part: Part) -> bytes:
    rows = [
        (name, country, count)
        for country, counts in table.items()
        for name, count in counts.items()
    ]
    frame = pd.DataFrame(rows, columns=[part, "nationality", "count"])
    return frame.to_csv(index=False, float_format="%.5g", lineterminator="\n").encode()
