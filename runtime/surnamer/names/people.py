"""People as users hold them."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class People:
    """A value for each person: a surname or a whole name. Given names may stand beside them."""

    names: list[str]
    given: list[str] | None = None

    def __len__(self) -> int:
        return len(self.names)

    def part(self, rows: slice) -> People:
        return People(self.names[rows], None if self.given is None else self.given[rows])

    def take(self, rows: list[int]) -> People:
        def picked(texts: list[str]) -> list[str]:
            return list(map(texts.__getitem__, rows))

        return People(picked(self.names), None if self.given is None else picked(self.given))
