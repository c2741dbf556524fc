"""The sources of the world data, and their weighted sum."""

from collections.abc import Collection
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd

from surnamer.errors import SurnamerError, listed

Part = Literal["surname", "given"]
Counts = dict[str, float]  # how many people bear each name

_SUFFIX = ".csv.gz"
_LEAST_SUM = 0.02  # people


def read_table(path: Path) -> pd.DataFrame:
    """No cell is taken for a missing value: NA is Namibia, and Null is a surname."""
    text = dict.fromkeys(("given", "surname", "nationality"), object)
    return pd.read_csv(path, keep_default_na=False, dtype=text)


def read_sources(world: Path) -> pd.DataFrame:
    """The raw rows of every source in mix.csv: given, surname, nationality, count and source."""
    tables = [
        read_table(world / "sources" / f"{source}{_SUFFIX}").assign(source=source)
        for source in read_table(world / "mix.csv")["source"]
    ]
    rows = pd.concat(tables, ignore_index=True)
    return rows[rows["nationality"].isin(read_table(world / "countries.csv")["code"])]


def without(rows: pd.DataFrame, sources: Collection[str]) -> pd.DataFrame:
    if unknown := sorted(set(sources) - set(rows["source"].unique())):
        raise SurnamerError(f"There is no source called {listed(unknown)}. See mix.csv.")
    return rows[~rows["source"].isin(sources)]


def summed(rows: pd.DataFrame, part: Part, mix: pd.DataFrame) -> dict[str, Counts]:
    """Each country's surnames or given names, over all sources.

    `mix` gives each source a weight for one person, and a cap on what it may add to one country.
    """
    rows, mix = rows[rows[part] != ""], mix.set_index("source")
    in_source = rows.groupby(["source", "nationality"])["count"].transform("sum")
    weight, cap = (rows["source"].map(mix[column]) for column in ("weight", "cap"))
    counts = rows["count"] * np.minimum(weight, cap / in_source)
    sums = counts.groupby([rows["nationality"], rows[part]]).sum()
    return {
        str(country): dict(zip(names.index.get_level_values(part), names.tolist(), strict=True))
        for country, names in sums[sums >= _LEAST_SUM].groupby(level="nationality")
    }
