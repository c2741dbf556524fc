"""A model's labels, and the coarser levels that they sum to."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from surnamer.errors import SurnamerError, listed

if TYPE_CHECKING:
    from numpy.typing import NDArray

BASE_LEVEL = "country"  # the labels themselves, whatever they stand for
MAX_LABELS = 10_000


def title_of(name: str, label: str) -> str:
    """A label as people read it, such as "Germany (DE)"."""
    return name if name == label else f"{name} ({label})"


class Labels(NamedTuple):
    """Parallel lists, in the order of the model's outputs."""

    codes: list[str]
    names: list[str]
    prior: list[float]  # the class mix that training drew from
    population: list[float] | None
    levels: dict[str, list[str]]  # what each label sums to; `from_dict` puts the finest first
    level_names: dict[str, dict[str, str]] | None = None  # display names: {level: {answer: name}}

    @classmethod
    def from_dict(cls, fields: dict[str, Any]) -> Labels:
        """Raises ValueError or TypeError unless the lists are sound."""
        labels = cls(**{name: fields[name] for name in cls._fields if name in fields})
        count = len(labels.codes)
        texts = [labels.codes, labels.names, *dict.values(labels.levels)]
        numbers = [labels.prior] + ([] if labels.population is None else [labels.population])
        if any(type(column) is not list or len(column) != count for column in [*texts, *numbers]):
            raise ValueError("the label lists differ in length")
        texts += [[*dict.values(names)] for names in dict.values(labels.level_names or {})]
        if not all(text and str.isprintable(text) for column in texts for text in column):
            raise ValueError("labels must be printable text")
        if not 2 <= len(set(labels.codes)) == count <= MAX_LABELS:
            raise ValueError(f"it must have 2 to {MAX_LABELS:,} distinct labels")
        if not all(math.isfinite(x) and x >= 0 for xs in numbers for x in xs) or 0 in labels.prior:
            raise ValueError("priors and populations must be positive numbers")
        # JSON objects have no order, so the levels get one from their content.
        order = sorted(labels.levels, key=lambda level: (-len(set(labels.levels[level])), level))
        return labels._replace(levels={level: labels.levels[level] for level in order})

    def at(self, level: str) -> list[str]:
        """What each label is called at `level`."""
        if level == BASE_LEVEL:
            return self.codes
        if not isinstance(level, str) or level not in self.levels:
            raise SurnamerError(
                f"This model has no level {level!r} "
                f"(it has: {listed([BASE_LEVEL, *self.levels])}). "
                "Levels come from the file given to sn-train --labels."
            )
        return self.levels[level]

    def membership(self, level: str) -> tuple[tuple[str, ...], NDArray[np.intp]]:
        """The answers at `level`, and which of them each label belongs to."""
        parents = self.at(level)
        answers = tuple(parents if level == BASE_LEVEL else sorted(set(parents)))
        position = {answer: index for index, answer in enumerate(answers)}
        return answers, np.array([position[parent] for parent in parents], np.intp)

    def names_at(self, level: str) -> tuple[str, ...]:
        """The display name of each answer that `membership` gives."""
        if level == BASE_LEVEL:
            return tuple(self.names)
        names = (self.level_names or {}).get(level, {})
        return tuple(names.get(answer, answer) for answer in self.membership(level)[0])

    def finder(self) -> dict[str, int]:
        """Label positions by case-folded code or display name."""
        return {
            text.casefold(): index
            for column in (self.names, self.codes)
            for index, text in enumerate(column)
        }
