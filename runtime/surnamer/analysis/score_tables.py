"""An evaluation's scores as text, for the terminal and the report alike."""

from typing import Any

from surnamer.analysis.evaluation import CONFIDENCE
from surnamer.errors import listed
from surnamer.model.labels import title_of


def metric_table(scores: dict[str, Any]) -> tuple[list[str], list[list[str]]]:
    """Headings and rows of text, with a column each for all, seen and unseen surnames."""
    parts = {"all": scores} | {key: scores[key] for key in ("seen", "unseen") if scores.get(key)}
    rows = [["rows", *(f"{part['rows']:,.0f}" for part in parts.values())]]
    for metric in scores["metrics"]:
        title = metric.replace("top_k", f"top-{scores['k']}").replace("top_1", "top-1")
        form = ".1%" if "top" in metric else ".3f"
        cells = [
            "{value:{0}} ({low:{0}} to {high:{0}})".format(form, **part["metrics"][metric])
            for part in parts.values()
        ]
        rows.append([title.replace("_", " ").replace("f1", "F1"), *cells])
    return [f"metric ({CONFIDENCE:.0%} interval)", *parts], rows


def class_table(scores: dict[str, Any]) -> tuple[list[str], list[list[str]]]:
    """Headings and rows of text, the worst class first."""
    rows = [
        [
            title_of(one["name"], one["label"]),
            f"{one['rows']:,.0f}",
            *(f"{one[key]:.1%}" for key in ("top_1", "top_k", "precision")),
            f"{one['f1']:.3f}",
        ]
        for one in sorted(scores["classes"], key=lambda one: one["f1"])
    ]
    return ["class", "rows", "top-1", f"top-{scores['k']}", "precision", "F1"], rows


def remarks(scores: dict[str, Any]) -> list[str]:
    """What a reader must know about the rows behind the scores."""
    lines = []
    if "overlap" in scores:
        lines.append(
            f"{scores['overlap']:.1%} of the rows have a surname that is in the training file."
        )
    for key, why in (
        ("unknown_labels", "the model lacks their label"),
        ("unscorable", "they cannot be scored"),
    ):
        if counts := scores[key]:
            each = listed((f"{name} ({count:,.0f})" for name, count in counts.items()), 40)
            lines.append(f"Left out {sum(counts.values()):,.0f} rows because {why}: {each}.")
    if scores["unlabelled"]:
        lines.append(f"Left out {scores['unlabelled']:,} rows because they have no label.")
    return lines
