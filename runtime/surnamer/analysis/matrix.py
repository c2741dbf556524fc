"""The confusion matrix, in a size that can be read."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from surnamer.scorer import Scorer

MOST_ROWS = 25


class Row(NamedTuple):
    title: str
    group: str  # "" if the labels have no groups
    shares: list[float]  # of this row's people: for each row in turn, then for all other answers


class Matrix(NamedTuple):
    level: str  # "" if the rows are the labels, else the coarser level that they were summed to
    rows: list[Row]


def confusion_matrix(scorer: Scorer, confusions: Mapping[tuple[int, int], float]) -> Matrix | None:
    """At the finest level that has few enough rows; None if none has, or if one row is all."""
    present = {truth for truth, _ in confusions}
    levels = {"": list(scorer.titles), **_coarser_levels(scorer)}
    no_groups = [""] * len(scorer.answers)
    for level, titles in levels.items():
        groups = no_groups if level or len(levels) == 1 else list(levels.values())[1]
        headings = sorted({(groups[index], titles[index]) for index in present})
        if 2 <= len(headings) <= MOST_ROWS:
            position = {title: row for row, (_, title) in enumerate(headings)}
            people = np.zeros((len(headings), len(headings) + 1))
            for (truth, answer), count in confusions.items():
                people[position[titles[truth]], position.get(titles[answer], -1)] += count
            shares = (people / people.sum(axis=1, keepdims=True)).tolist()
            rows = [Row(title, group, shares[position[title]]) for group, title in headings]
            return Matrix(level, rows)
    return None


def _coarser_levels(scorer: Scorer) -> dict[str, list[str]]:
    """Each answer's name at the model's levels that sum whole answers, the finest level first."""
    found = {}
    for level, codes in scorer.labels.levels.items():
        pairs = sorted(set(zip(scorer.parents.tolist(), codes, strict=True)))
        if len(pairs) == len(scorer.answers) > len(set(codes)):
            names = (scorer.labels.level_names or {}).get(level, {})
            found[level] = [names.get(code, code) for _, code in pairs]
    return dict(sorted(found.items(), key=lambda item: -len(set(item[1]))))
