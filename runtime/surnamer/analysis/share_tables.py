"""A summary as data: a tidy table, or JSON."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from surnamer.analysis.summary import Summary

_SHARE_HEADINGS = ("nationality", "name", "share", "low", "high", "alike")
_LIST_HEADINGS = ("scored", "truncated", "unscored")
_DIFFERENCE_HEADINGS = ("compared_with", "difference", "difference_low", "difference_high")
_DECIMALS = 4


def tidy_header(summary: Summary) -> list[str]:
    header = [*_SHARE_HEADINGS, *_LIST_HEADINGS]
    if summary.comparison:
        header += _DIFFERENCE_HEADINGS
    if summary.heading is None:
        return header
    heading = summary.heading
    return [f"by_{heading}" if heading.casefold() in header else heading, *header]


def tidy_rows(summary: Summary, names: Mapping[str, str]) -> Iterator[list[object]]:
    """A row for each list and label. A list with nobody scored keeps one row, without shares."""
    comparison = summary.comparison
    for value, shares in summary.lists.items():
        start = [] if summary.heading is None else [value.text or None]
        totals = [shares.scored, shares.truncated, sum(shares.unscorable.values())]
        changes: dict[str, list[object]] = {}
        if comparison and value == comparison.other:
            changes = {
                label: [comparison.base.shown, *_rounded(*figures)]
                for label, *figures in comparison.differences
            }
        no_change = [None] * len(_DIFFERENCE_HEADINGS) if comparison else []
        for label, share, low, high in shares:
            alike = "; ".join(shares.alike.get(label, ())) or None
            own = [label, names[label], *_rounded(share, low, high), alike]
            yield [*start, *own, *totals, *changes.get(label, no_change)]
        if not shares:
            yield [*start, *[None] * len(_SHARE_HEADINGS), *totals, *no_change]


def json_entries(summary: Summary) -> Iterator[dict[str, Any]]:
    comparison = summary.comparison
    for value, shares in summary.lists.items():
        entry: dict[str, Any] = {
            "by": None if summary.heading is None else value.text,
            "scored": shares.scored,
            "truncated": shares.truncated,
            "unscorable": shares.unscorable,
            "shares": [share._asdict() for share in shares],
            "alike": shares.alike,
        }
        if comparison and value == comparison.other:
            entry["compared_with"] = comparison.base.text
            entry["differences"] = [one._asdict() for one in comparison.differences]
        yield entry


def _rounded(*figures: float) -> list[float]:
    return [round(figure, _DECIMALS) + 0.0 for figure in figures]  # adding 0.0 turns -0.0 into 0.0
