"""The make-up of a list as a figure for print: as wide as a page, and legible in grey."""

from __future__ import annotations

import io
import math
import textwrap
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, MaxNLocator

from surnamer.analysis.plots import drawing, short
from surnamer.errors import SurnamerError
from surnamer.tables.atomic import write_atomically

if TYPE_CHECKING:
    from surnamer.analysis.by_values import Value
    from surnamer.analysis.mixture import Floats
    from surnamer.analysis.summary import Summary
    from surnamer.shares import Composition

    Lists = Mapping[Value, Composition]
    Names = Mapping[str, str]

_FORMATS = ("png", "svg", "pdf")
_INK, _APART = "#1f4e79", "#6b6b6b"
_WIDTH, _ROW_HEIGHT, _PANEL_HEIGHT = 7.2, 0.24, 1.9  # inches
_SMALL = 8  # points
_COLUMNS = 3
_MOST_BARS, _LEAST_BAR = 15, 0.005
_MOST_PANELS, _LEAST_PANEL = 8, 0.02
_MOST_ROWS = 25  # values that are words
_MOST_APART = 2  # words that fit beside a number line, such as "(blank)" and "n.d."
_MOST_WHISKERS = 30  # with more values, intervals are drawn as a band
_MOST_COUNTS = 15  # values whose number of people is written out
_MOST_TICKS = 8


def plot_format(path: Path) -> str:
    kind = path.suffix.lower().lstrip(".")
    if kind not in _FORMATS:
        raise SurnamerError(f"Cannot draw {path}. End its name in one of: {', '.join(_FORMATS)}.")
    return kind


def plot_summary(summary: Summary, names: Names, path: Path) -> None:
    """`names` holds the display name of each label."""
    lists = {value: shares for value, shares in summary.lists.items() if shares}
    if not lists:
        raise SurnamerError("No name could be scored, so there is nothing to draw. Check --column.")
    image = io.BytesIO()
    with drawing(image, (_WIDTH, _WIDTH), plot_format(path)) as figure:
        draw_summary(figure, lists, summary.heading, names)
    write_atomically(path, image.getvalue())


def draw_summary(figure: Figure, lists: Lists, heading: str | None, names: Names) -> None:
    """Bars for one list. For several, a panel for each main label."""
    people = sum(shares.scored for shares in lists.values())
    title = f"Estimated make-up of {people:,.0f} {'person' if people == 1 else 'people'}"
    words = sum(value.position is None for value in lists)
    if heading is None:
        _bars(figure, next(iter(lists.values())), names)
    else:
        (heading,) = short([heading])
        title += f" by {heading}"
        if words <= _MOST_APART and len(lists) - words > 1:
            _number_line_panels(figure, lists, heading, names)
        else:
            _row_panels(figure, lists, names)
            if len(lists) > _MOST_ROWS:
                title += f"\n(the {_MOST_ROWS} largest of {len(lists):,} values)"
    figure.suptitle(f"{title}, with 90% intervals", fontsize=10)


def _bars(figure: Figure, shares: Composition, names: Names) -> None:
    shown = [one for one in shares[:_MOST_BARS] if one.share >= _LEAST_BAR] or shares[:_MOST_BARS]
    figure.set_size_inches(_WIDTH, 1.1 + _ROW_HEIGHT * len(shown))
    axes, rows = figure.subplots(), range(len(shown))
    share, low, high = np.array([one[1:] for one in shown]).T
    axes.barh(rows, share, height=0.65, color=_INK, alpha=0.45)
    axes.errorbar(share, rows, xerr=(share - low, high - share), fmt="none", color=_INK, capsize=2)
    axes.set_yticks(rows, short([names[one.nationality] for one in shown]))
    axes.set(xlim=(0, min(1, 1.05 * high.max())), ylim=(len(shown) - 0.5, -0.5))
    axes.xaxis.set_major_formatter(_percent)
    axes.tick_params(labelsize=_SMALL)
    figures = axes.secondary_yaxis("right")
    figures.set_ticks(rows, [f"{s.share:.1%}  ({s.low:.1%} to {s.high:.1%})" for s in shown])
    figures.tick_params(length=0, labelsize=_SMALL)
    figures.spines["right"].set_visible(False)


def _row_panels(figure: Figure, lists: Lists, names: Names) -> None:
    """A row for each value, headed by its number of people."""
    largest = sorted(lists, key=lambda value: -lists[value].scored)[:_MOST_ROWS]
    lists = {value: shares for value, shares in lists.items() if value in largest}
    labels = _main_labels(lists)[: 2 * _COLUMNS]
    is_blank = np.array([not value.text for value in lists])
    rows = np.arange(len(lists)) + 0.6 * is_blank
    titles = short([value.shown for value in lists])
    titles = [f"{t} (n = {s.scored:,.0f})" for t, s in zip(titles, lists.values(), strict=True)]
    panels = _panels(figure, len(labels), 0.8 + 0.8 * _ROW_HEIGHT * len(lists))
    for number, (axes, label) in enumerate(zip(panels, labels, strict=True)):
        share, low, high = _series(lists, label)
        colours = np.where(is_blank, _APART, _INK).tolist()
        axes.hlines(rows, low, high, colors=colours, linewidth=1)
        axes.scatter(share, rows, s=12, c=colours, clip_on=False)
        axes.set_yticks(rows, [""] * len(rows) if number % _COLUMNS else titles)
        axes.set(xlim=(0, min(1, 1.05 * high.max())), ylim=(rows[-1] + 0.6, -0.6))
        axes.xaxis.set_major_locator(MaxNLocator(3, steps=[1, 2, 5, 10]))
        axes.xaxis.set_major_formatter(_percent)
        axes.grid(axis="x", alpha=0.3)
        _name_panel(axes, names[label])


def _number_line_panels(figure: Figure, lists: Lists, heading: str, names: Names) -> None:
    """Values at their true distances, with a last panel for the number of people."""
    labels, line = _main_labels(lists), _NumberLine(list(lists))
    *panels, last = _panels(figure, len(labels) + 1, _PANEL_HEIGHT)
    for axes, label in zip(panels, labels, strict=True):
        share, low, high = _series(lists, label)
        for run in line.runs:
            x, colour = line.places[run], line.colours[run[0]]
            if len(lists) > _MOST_WHISKERS and len(run) > 1:
                axes.fill_between(x, low[run], high[run], color=colour, alpha=0.2, linewidth=0)
                axes.plot(x, share[run], color=colour, linewidth=1)
            else:
                axes.vlines(x, low[run], high[run], colors=colour, alpha=0.55, linewidth=1)
                axes.plot(x, share[run], "o-", color=colour, linewidth=1, ms=3, clip_on=False)
        axes.set_ylim(0, min(1, 1.05 * high.max()))
        axes.yaxis.set_major_formatter(_percent)
        _name_panel(axes, names[label])

    people = [shares.scored for shares in lists.values()]
    width = max(0.7 * line.step, float(np.ptp(line.places)) / 200)
    bars = last.bar(line.places, people, width=width, color=line.colours, alpha=0.45)
    if len(lists) <= _MOST_COUNTS:
        last.bar_label(bars, [f"{n:,.0f}" for n in people], fontsize=6, rotation=90, padding=2)
        last.margins(y=0.3)
    last.yaxis.set_major_formatter(EngFormatter(sep=""))
    _name_panel(last, "Number of people")
    for axes in (*panels, last):
        axes.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 2.5, 5, 10], integer=axes is last))
        axes.grid(axis="y", alpha=0.3)
        line.mark(axes)
    figure.supxlabel(heading, fontsize=_SMALL + 1)


class _NumberLine:
    """Where each value stands: numbers by size, and then any words, beyond a dotted line."""

    def __init__(self, values: Sequence[Value]) -> None:
        self._values = values
        numbers = np.array([value.position for value in values if value.position is not None])
        self._count = len(numbers)
        gaps = np.diff(np.unique(numbers))
        self.step = float(gaps.min()) if len(gaps) else 1.0
        self._leap = max(1.5 * self.step, float(np.ptp(numbers)) / 6)
        words = np.arange(self._count, len(values))
        self.places = np.append(numbers, numbers[-1] + self._leap * (words - self._count + 1))
        self.colours = [_INK] * self._count + [_APART] * len(words)
        # No line crosses a missing year, or reaches a word.
        breaks = np.flatnonzero(np.diff(self.places) > 1.4 * self.step) + 1
        self.runs = np.split(np.arange(len(values)), breaks)

    def mark(self, axes: Axes) -> None:
        first, last = self.places[0], self.places[self._count - 1]
        ticks: dict[float, str] = {}
        named = dict(zip(self.places, short([v.shown for v in self._values]), strict=True))
        for every in (10, 5):  # of many years, the round ones
            rounder = {x: text for x, text in named.items() if x % every == 0 or x > last}
            if len(named) > _MOST_COUNTS and len(rounder) > 3:
                named = rounder
        for place, value in named.items():
            if place > last or not ticks or place - max(ticks) >= (last - first) / _MOST_TICKS:
                ticks[place] = value
        axes.set_xticks(list(ticks), list(ticks.values()), rotation=45, ha="right")
        for text in axes.get_xticklabels():
            text.set_rotation_mode("anchor")
        axes.set_xlim(first - self._leap / 2, self.places[-1] + self._leap / 2)
        if self._count < len(self._values):
            axes.axvline(last + self._leap / 2, color=_APART, linestyle=":", linewidth=0.8)


def _main_labels(lists: Lists) -> list[str]:
    """Those with most people, or that surely have a large share of some list."""
    people = sum(shares.scored for shares in lists.values())
    overall: defaultdict[str, float] = defaultdict(float)
    surely: defaultdict[str, float] = defaultdict(float)
    for shares in lists.values():
        for label, share, low, _ in shares:
            overall[label] += share * shares.scored / people
            surely[label] = max(surely[label], low)
    weight = {label: max(overall[label], surely[label] / 4) for label in overall}
    ranked = sorted(weight, key=lambda label: -weight[label])[:_MOST_PANELS]
    return [label for label in ranked if weight[label] >= _LEAST_PANEL] or ranked


def _series(lists: Lists, label: str) -> Floats:
    """(3, lists) A label's share, low and high in each list."""
    return np.array([one[1:] for shares in lists.values() for one in shares if one[0] == label]).T


def _panels(figure: Figure, count: int, height: float) -> list[Axes]:
    columns = min(count, _COLUMNS)
    rows = math.ceil(count / columns)
    figure.set_size_inches(_WIDTH, 0.7 + height * rows)
    return [figure.add_subplot(rows, columns, number + 1) for number in range(count)]


def _name_panel(axes: Axes, name: str) -> None:
    lines = textwrap.fill(name, 22, max_lines=2, placeholder="…")
    axes.set_title(lines, fontsize=_SMALL + 1, loc="left")
    axes.tick_params(labelsize=_SMALL)


def _percent(share: float, _position: object) -> str:
    return f"{100 * share:.3g}%"
