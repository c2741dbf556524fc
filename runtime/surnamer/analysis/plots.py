"""The figures of the evaluation report, and the set-up that every figure shares."""

import io
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, MaxNLocator, PercentFormatter

_STYLE: Any = {
    "text.parse_math": False,  # a label such as $x$ is text
    "axes.spines.top": False,
    "axes.spines.right": False,
    "figure.constrained_layout.use": True,
}
_DOTS_AN_INCH = 200
_PHONE_INCHES = 3.6  # at this width, a phone shows a figure's text at its own size
_LONGEST_LABEL = 32

Epochs = Sequence[Mapping[str, float]]


@contextmanager
def drawing(into: io.BytesIO, size: tuple[float, float], kind: str = "png") -> Iterator[Figure]:
    """A figure of `size` inches, saved at the end. Matplotlib's settings are left as they were."""
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure = Figure(figsize=size, dpi=_DOTS_AN_INCH)
        yield figure
        figure.savefig(into, format=kind)


def short(labels: Sequence[str]) -> list[str]:
    return [
        label if len(label) <= _LONGEST_LABEL else label[: _LONGEST_LABEL - 1] + "…"
        for label in labels
    ]


def reliability_png(bins: Sequence[Mapping[str, float]]) -> bytes:
    confidence, accuracy, people = (
        [one[key] for one in bins] for key in ("confidence", "accuracy", "rows")
    )
    image = io.BytesIO()
    with drawing(image, (_PHONE_INCHES, 4.2)) as figure:
        curve, counts = figure.subplots(2, sharex=True, height_ratios=(4, 1))
        curve.plot((0, 1), (0, 1), "--", color="grey", label="ideal")
        curve.plot(confidence, accuracy, "o-", label="this model")
        curve.set(ylabel="How often it was right")
        curve.yaxis.set_major_formatter(PercentFormatter(1))
        curve.legend(frameon=False)
        counts.bar(confidence, people, width=0.04)
        counts.set(xlabel="Probability of the top answer", ylabel="People")
        counts.xaxis.set_major_formatter(PercentFormatter(1))
        counts.yaxis.set_major_locator(MaxNLocator(2, integer=True))
        counts.yaxis.set_major_formatter(EngFormatter(sep=""))
    return image.getvalue()


def curves_png(first_fit: Epochs, final_fit: Epochs) -> bytes:
    """One network's training: its loss, and below that its accuracy on held-out names."""
    has_accuracy = "val_accuracy" in first_fit[0]
    image = io.BytesIO()
    with drawing(image, (_PHONE_INCHES, 4.8 if has_accuracy else 3)) as figure:
        panels = figure.subplots(1 + has_accuracy, sharex=True, squeeze=False)[:, 0]
        loss = panels[0]
        _curve(loss, first_fit, "train_loss", label="on the names it learns from", color="C0")
        _curve(loss, first_fit, "val_loss", label="on held-out names", color="C1")
        final = "in the final fit, on all names"  # dotted, as it can lie on the first fit's curve
        _curve(loss, final_fit, "train_loss", label=final, color="C2", linestyle=":", marker="x")
        loss.set(ylabel="Loss (lower is better)")
        if has_accuracy:
            _curve(panels[1], first_fit, "val_accuracy", color="C1")
            panels[1].set(ylabel="Top answers right")
            panels[1].yaxis.set_major_formatter(PercentFormatter(1))
        panels[-1].set(xlabel="Passes over the training names")
        panels[-1].xaxis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))
        figure.legend(loc="outside upper left", frameon=False)
    return image.getvalue()


def _curve(axes: Axes, epochs: Epochs, key: str, **style: Any) -> None:
    if epochs and key in epochs[0]:
        values = [float(epoch[key]) for epoch in epochs]
        style.setdefault("marker", ".")
        axes.plot(range(1, len(values) + 1), values, **style)
