"""The make-up of a list as a figure."""

import io
import warnings
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from surnamer.errors import SurnamerError
from surnamer.shares import Composition
from surnamer.tables.atomic import write_atomically

_STYLE: Any = {
    "text.parse_math": False,  # a label such as $x$ is text
    "axes.spines.top": False,
    "axes.spines.right": False,
    "figure.constrained_layout.use": True,
}
_FORMATS = ("png", "svg", "pdf")
_MOST_BARS, _MOST_LINES, _MOST_TICKS = 20, 8, 25


@contextmanager
def _drawing(into: io.BytesIO, size: tuple[float, float], kind: str = "png") -> Iterator[Figure]:
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure = Figure(figsize=size, dpi=130)
        yield figure
        figure.savefig(into, format=kind)


def _short(labels: Sequence[str]) -> list[str]:
    return [label if len(label) <= 32 else label[:31] + "…" for label in labels]


def plot_format(path: Path) -> str:
    kind = path.suffix.lower().lstrip(".")
    if kind not in _FORMATS:
        raise SurnamerError(f"Cannot draw {path}. End its name in one of: {', '.join(_FORMATS)}.")
    return kind


def plot_composition(
    groups: Mapping[str, Composition], names: Mapping[str, str], path: Path
) -> None:
    """Bars for one list, or a line for each large label across several, with the intervals."""
    groups = {value: shares for value, shares in groups.items() if shares}
    if not groups:
        raise SurnamerError("No name could be scored, so there is nothing to draw. Check --column.")
    image = io.BytesIO()
    with _drawing(image, (9, 5.5), plot_format(path)) as figure:
        axes = figure.subplots()
        if len(groups) == 1:
            shares = next(iter(groups.values()))[:_MOST_BARS][::-1]
            labels, middle, low, high = map(np.array, zip(*shares, strict=True))
            axes.barh(range(len(shares)), middle, xerr=(middle - low, high - middle), capsize=2)
            axes.set_yticks(range(len(shares)), _short([names[label] for label in labels]))
            axes.xaxis.set_major_formatter(PercentFormatter(1))
        else:
            totals: Counter[str] = Counter()
            for composition in groups.values():
                totals.update({share.nationality: share.share for share in composition})
            lines, largest = [], [label for label, _ in totals.most_common(_MOST_LINES)]
            for label in largest:
                points = [s[1:] for shares in groups.values() for s in shares if s[0] == label]
                middle, low, high = np.array(points).T
                lines += axes.plot(middle, "o-")
                axes.fill_between(
                    range(len(groups)), low, high, alpha=0.12, color=lines[-1].get_color()
                )
            step = 1 + len(groups) // _MOST_TICKS
            axes.set_xticks(range(0, len(groups), step), _short(list(groups)[::step]), rotation=45)
            axes.yaxis.set_major_formatter(PercentFormatter(1))
            axes.set_ylim(bottom=0)
            titles = _short([names[label] for label in largest])
            figure.legend(lines, titles, loc="outside right center", frameon=False)
        scored = sum(shares.scored for shares in groups.values())
        axes.set_title(f"Estimated make-up of {scored:,} names, with 90% intervals")
    write_atomically(path, image.getvalue())
