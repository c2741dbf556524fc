"""An evaluation's scores as text, for the terminal and the report alike."""

from typing import Any, NamedTuple

from surnamer.analysis.findings import amount, people
from surnamer.analysis.metrics import CONFIDENCE
from surnamer.errors import listed
from surnamer.model.labels import BASE_LEVEL, title_of

_MOST_REASONS = 40  # labels or statuses named in a remark

Scores = dict[str, Any]  # Evaluation.scores


class Metric(NamedTuple):
    """How a score is shown. `{k}` stands for the k of top-k."""

    title: str
    form: str
    meaning: str


_METRICS = {
    "top_1": Metric("top-1", ".1%", "The share of people whose top answer was right."),
    "top_k": Metric(
        "top-{k}", ".1%", "The share of people whose label was among the top {k} answers."
    ),
    "class_mean_top_1": Metric(
        "class mean top-1",
        ".1%",
        "Each label's top-1, averaged, so that a rare label counts as much as a common one.",
    ),
    "class_mean_top_k": Metric("class mean top-{k}", ".1%", "Each label's top-{k}, averaged."),
    "macro_f1": Metric(
        "macro F1",
        ".3f",
        "Each label's F1, averaged. F1 runs from 0 to 1, and is high only when the model finds "
        "a label's people and seldom gives that label to others.",
    ),
    "calibration_error": Metric(
        "calibration error",
        ".3f",
        "The average gap between the top answer's probability and how often such answers were "
        "right. 0 is best, and 0.05 is five points.",
    ),
    "loss": Metric(
        "loss",
        ".3f",
        "The average of minus the logarithm of the probability given to the right label. "
        "0 is best; a loss of 0.7 goes with a typical probability of 50%, and 2.3 with 10%.",
    ),
}


class TextTable(NamedTuple):
    header: list[str]
    rows: list[list[str]]


def shown_metrics(scores: Scores) -> dict[str, Metric]:
    """The metrics by key, with k filled in. Where k is 1, top-k would only repeat top-1."""
    k = scores["k"]
    return {
        name: Metric(metric.title.format(k=k), metric.form, metric.meaning.format(k=k))
        for name, metric in _METRICS.items()
        if k > 1 or not name.endswith("top_k")
    }


def scored_parts(scores: Scores) -> dict[str, Scores]:
    """The scores of all surnames, and of the seen and the unseen ones where there are any."""
    return {"all": scores} | {key: scores[key] for key in ("seen", "unseen") if scores.get(key)}


def metric_table(scores: Scores) -> TextTable:
    parts = scored_parts(scores)
    rows = [["people", *(amount(part["rows"]) for part in parts.values())]]
    for name, metric in shown_metrics(scores).items():
        cells = [
            "{value:{0}} ({low:{0}} to {high:{0}})".format(metric.form, **part["metrics"][name])
            for part in parts.values()
        ]
        rows.append([metric.title, *cells])
    return TextTable([f"metric ({CONFIDENCE:.0%} interval)", *parts], rows)


def class_table(scores: Scores) -> TextTable:
    """A row for each label, the lowest top-1 first."""
    metrics = shown_metrics(scores)
    shares: dict[Any, str] = {
        key: metrics[key].title for key in ("top_1", "top_k") if key in metrics
    }
    shares["precision"] = "precision"
    rows = [
        [
            title_of(one["name"], one["label"]) if scores["level"] == BASE_LEVEL else one["name"],
            amount(one["rows"]),
            *(f"{one[key]:.1%}" for key in shares),
            f"{one['f1']:.3f}",
        ]
        for one in sorted(scores["classes"], key=lambda one: (one["top_1"], one["f1"]))
    ]
    return TextTable(["label", "people", *shares.values(), "F1"], rows)


def remarks(scores: Scores) -> list[str]:
    """What a reader must know about the people behind the scores."""
    lines = []
    if scores["split"]:
        lines.append(f"Only the rows of the {scores['split']} split were scored.")
    if "overlap" in scores:
        lines.append(
            f"{scores['overlap']:.1%} of the people have a surname that is in the training file."
        )
    for key, why in (
        ("unknown_labels", "the model lacks their label"),
        ("unscorable", "their name cannot be scored"),
    ):
        if counts := scores[key]:
            each = listed((f"{name} ({amount(n)})" for name, n in counts.items()), _MOST_REASONS)
            lines.append(f"Left out {people(sum(counts.values()))} because {why}: {each}.")
    if rows := scores["unlabelled"]:
        lines.append(f"Left out {rows:,} {'row' if rows == 1 else 'rows'} without a label.")
    return lines
