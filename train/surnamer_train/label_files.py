"""The files that say more about a model's labels: --labels and --origin-mix."""

from dataclasses import replace

import numpy as np

from surnamer.errors import SurnamerError, listed
from surnamer.model.labels import BASE_LEVEL, Labels
from surnamer.model.metadata import OriginMix
from surnamer.tables.headings import heading_key
from surnamer.tables.labelled import LabelTable, read_label_table
from surnamer_train.config import Settings

_NAME, _POPULATION = "name", "population"


def read_labels(settings: Settings, codes: list[str], prior: list[float]) -> Labels:
    """Each other column of a labels file is a level, or names one: `group_name` names `group`."""
    if not settings.labels:
        return Labels(codes=codes, names=codes, prior=prior, population=None, levels={})
    table = _rows_for(codes, _table(settings.labels, settings))
    columns = table.columns
    shown = columns.get(_NAME) or columns.get(BASE_LEVEL) or codes
    others = [key for key in columns if key not in (_NAME, _POPULATION, BASE_LEVEL)]
    naming = {level: heading_key(f"{level}_{_NAME}") for level in others}
    levels = {level: _parents(table, level) for level in others if level not in naming.values()}
    level_names = {
        level: {
            code: name for code, name in zip(parents, columns[naming[level]], strict=True) if name
        }
        for level, parents in levels.items()
        if naming[level] in columns
    }
    return Labels(
        codes=codes,
        names=[name or code for name, code in zip(shown, codes, strict=True)],
        prior=prior,
        population=table.weights(_POPULATION) if _POPULATION in columns else None,
        levels=levels,
        level_names=level_names or None,
    )


def _table(path: str, settings: Settings) -> LabelTable:
    return read_label_table(path, settings.encoding, settings.decimal or None)


def _rows_for(codes: list[str], table: LabelTable) -> LabelTable:
    row_of = {code.casefold(): row for row, code in enumerate(table.codes)}
    if absent := [code for code in codes if code.casefold() not in row_of]:
        raise SurnamerError(f"{table.file} lacks these labels: {listed(absent)}. Add their rows.")
    rows = [row_of[code.casefold()] for code in codes]
    columns = {key: [cells[row] for row in rows] for key, cells in table.columns.items()}
    values = {key: [cells[row] for row in rows] for key, cells in table.values.items()}
    return replace(table, codes=codes, columns=columns, values=values)


def _parents(table: LabelTable, level: str) -> list[str]:
    """What each label is at `level`. Of spellings that differ only in case, the first stands."""
    cells = table.columns[level]
    if "" in cells:
        raise SurnamerError(
            f"{table.file} gives {table.codes[cells.index('')]} no {level}. "
            "Fill in that column or remove it."
        )
    spelling = {cell.casefold(): cell for cell in reversed(cells)}
    return [spelling[cell.casefold()] for cell in cells]


def read_origin_mix(settings: Settings, origins: list[str]) -> OriginMix | None:
    """From a file with a row for each country, and a column for each of the model's labels."""
    if not settings.origin_mix:
        return None
    table = _table(settings.origin_mix, settings)
    headings = [heading_key(origin) for origin in origins]
    if odd := sorted(set(headings) ^ set(table.columns)):
        raise SurnamerError(
            f"The headings of {table.file} and the labels of the data differ in: {listed(odd)}. "
            "Give it a code column, and one column for each label."
        )
    shares = np.array([table.weights(heading) for heading in headings]).T  # (countries, origins)
    totals = shares.sum(1, keepdims=True)
    if not totals.all():
        raise SurnamerError(
            f"{table.file} gives {table.codes[totals.argmin()]} no share of any label. "
            "Fill in that row or remove it."
        )
    return dict(zip(table.codes, (shares / totals).round(5).tolist(), strict=True))
