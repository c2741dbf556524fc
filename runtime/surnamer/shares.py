"""What a make-up estimate returns."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple


class Share(NamedTuple):
    """A label's estimated share of a list, with a 90% interval."""

    nationality: str
    share: float
    low: float
    high: float


class Composition(list[Share]):
    """Shares of the `scored` people, largest first.

    Attributes:
        scored: how many people the shares are of.
        unscorable: how many others were left out, by status.
        truncated: how many of the scored had a name longer than the model reads.
        alike: for each main label, the labels that this list's names cannot tell it from.
    """

    def __init__(
        self,
        shares: Iterable[Share],
        scored: float,
        unscorable: dict[str, float],
        *,
        truncated: float = 0,
        alike: dict[str, list[str]] | None = None,
    ) -> None:
        super().__init__(shares)
        self.scored, self.unscorable = scored, unscorable
        self.truncated, self.alike = truncated, alike or {}
