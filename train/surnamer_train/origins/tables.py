"""The files that a derivation reads and writes."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from surnamer.errors import SurnamerError, listed
from surnamer_train.folders import atomic_folder
from surnamer_train.origins.derivation import Origins, derive
from surnamer_train.origins.recipe import read_recipe

_WRITTEN = SURNAMES, MIXES, COUNTRIES = "surnames.csv.gz", "mix.csv", "countries.csv"


def write_tables(
    data: Path, countries: Path, recipe_file: Path, out: Path, *, overwrite: bool = False
) -> Origins:
    """Write surnames by origin, each country's mix, and `countries` with its groups' names."""
    if not overwrite and (held := [name for name in _WRITTEN if (out / name).exists()]):
        raise SurnamerError(
            f"{out} already has {held[0]}. Add --overwrite, or choose another --out."
        )
    results = [(out / name).resolve() for name in _WRITTEN]
    if data.resolve() in results or countries.resolve() in results:
        raise SurnamerError(f"The tables in {out} would replace an input. Choose another --out.")
    recipe = read_recipe(recipe_file)
    labels = _read_countries(countries)
    groups = dict(zip(labels["code"], labels["group"], strict=True))
    origins = derive(_read_surnames(data), groups, recipe)
    labels["group_name"] = [recipe.group_names.get(group, group) for group in labels["group"]]
    with atomic_folder(out) as draft:
        packing = {"method": "gzip", "compresslevel": 1, "mtime": 0}  # the same bytes each time
        origins.surnames.to_csv(
            draft / SURNAMES, index=False, float_format="%.4g", compression=packing
        )
        origins.mixes.to_csv(draft / MIXES, float_format="%.3g")
        labels.to_csv(draft / COUNTRIES, index=False)
    return origins


def _read_countries(path: Path) -> pd.DataFrame:
    table = _read(path, ["code", "group"])
    if (is_odd := table["code"].duplicated() | (table["group"] == "")).any():
        raise SurnamerError(
            f"In {path}, give each of these one row, with a group: {listed(table['code'][is_odd])}."
        )
    return table


def _read_surnames(path: Path) -> pd.DataFrame:
    table = _read(path, ["surname", "nationality", "count"])
    counts = pd.to_numeric(table["count"], errors="coerce")
    if not (is_sound := np.isfinite(counts) & (counts >= 0)).all():
        raise SurnamerError(
            f"{path} has counts such as {table['count'][~is_sound].iloc[0]!r:.40}. "
            "Use numbers, 0 or more."
        )
    table = table.assign(count=counts)[(counts > 0) & (table["surname"] != "")]
    if table.empty:
        raise SurnamerError(f"{path} has no surname with a count above 0. Check the file.")
    return table


def _read(path: Path, columns: Sequence[str]) -> pd.DataFrame:
    try:
        table = pd.read_csv(path, dtype=object, keep_default_na=False, index_col=False)
    except (OSError, ValueError, EOFError) as error:
        raise SurnamerError(f"Cannot read {path}: {error}. Give a CSV file in UTF-8.") from None
    if absent := [column for column in columns if column not in table]:
        raise SurnamerError(f"{path} lacks these columns: {listed(absent)}. Add them.")
    return table
