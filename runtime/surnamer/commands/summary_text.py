"""What sn-summary prints for people to read."""

import textwrap
from collections.abc import Mapping

import click

from surnamer.analysis.summary import Comparison, Summary
from surnamer.commands.terminal import counts_line, echo_table, printable
from surnamer.shares import Composition

_LEAST_SHOWN = 0.005
_LEAST_ROWS = 10  # shown in a list with no large label
_MOST_ALIKE = 6
_LINE_WIDTH = 100


def show_summary(summary: Summary, titles: Mapping[str, str], level: str) -> None:
    for value, shares in summary.lists.items():
        start = "" if summary.heading is None else f"{summary.heading} {value.shown}: "
        _say(start + _totals(shares))
        if shares:
            _show_shares(shares, titles, level)
            _show_alike(shares, titles)
        _say("")
    if summary.comparison:
        base, other, _ = summary.comparison
        _say(f"Difference from {summary.heading} {base.shown} to {other.shown}, in points")
        _show_differences(summary.comparison, summary, titles, level)


def _totals(shares: Composition) -> str:
    line = f"{shares.scored:,} {'name' if shares.scored == 1 else 'names'} scored"
    if shares.truncated:
        line += f" ({shares.truncated:,} truncated)"
    if shares.unscorable:
        line += f"; left out {counts_line(shares.unscorable)}"
    return line


def _main_labels(shares: Composition) -> list[str]:
    large = [one for one in shares if one.share >= _LEAST_SHOWN]
    return [one.nationality for one in large or shares[:_LEAST_ROWS]]


def _show_shares(shares: Composition, titles: Mapping[str, str], level: str) -> None:
    count = len(_main_labels(shares))
    rows = [
        (titles[label], f"{share:.1%}", f"{low:.1%} to {high:.1%}")
        for label, share, low, high in shares[:count]
    ]
    if rest := shares[count:]:
        total, highest = sum(one.share for one in rest), max(one.high for one in rest)
        rows.append((f"others ({len(rest)})", f"{total:.1%}", f"none over {highest:.1%}"))
    echo_table((level, "share", "90% interval"), rows, text_columns=1)


def _show_alike(shares: Composition, titles: Mapping[str, str]) -> None:
    if shares.alike:
        _say("These names cannot tell apart:")
    for label, others in shares.alike.items():
        named = ", ".join(titles[other] for other in others[:_MOST_ALIKE])
        if len(others) > _MOST_ALIKE:
            named += f" and {len(others) - _MOST_ALIKE} more"
        text = f"  {titles[label]} from {named}"
        for line in textwrap.wrap(text, _LINE_WIDTH, subsequent_indent="    "):
            _say(line)


def _show_differences(
    comparison: Comparison, summary: Summary, titles: Mapping[str, str], level: str
) -> None:
    shown = {
        *_main_labels(summary.lists[comparison.base]),
        *_main_labels(summary.lists[comparison.other]),
    }
    rows = [
        (titles[label], f"{100 * change:+z.1f}", f"{100 * low:+z.1f} to {100 * high:+z.1f}")
        for label, change, low, high in comparison.differences
        if label in shown
    ]
    echo_table((level, "difference", "90% interval"), rows, text_columns=1)


def _say(line: str) -> None:
    click.echo(printable(line))
