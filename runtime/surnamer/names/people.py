"""People as users hold them."""

from __future__ import annotations

from typing import NamedTuple


class Name(NamedTuple):
    """One person's name in its two parts. Titles and initials are in neither."""

    given: str
    surname: str


class People:
    """A value for each person: a surname or a whole name. Given names may stand beside them."""

    def __init__(self, names: list[str], given: list[str] | None = None) -> None:
        self.names, self.given = names, given

    def __repr__(self) -> str:
        return f"People({self.names!r}, {self.given!r})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, People) and vars(self) == vars(other)

    def __len__(self) -> int:
        return len(self.names)

    def part(self, rows: slice) -> People:
        return People(self.names[rows], None if self.given is None else self.given[rows])

    def take(self, rows: list[int]) -> People:
        def picked(texts: list[str]) -> list[str]:
            return list(map(texts.__getitem__, rows))

        return People(picked(self.names), None if self.given is None else picked(self.given))
