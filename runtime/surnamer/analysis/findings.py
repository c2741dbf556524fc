"""An evaluation in a few plain sentences: how accurate, where weakest, and how far to trust it."""

import math
from collections.abc import Mapping
from typing import Any

from surnamer.analysis.evaluation import Evaluation

_FEW_SURNAMES = 30  # with fewer, a report warns that its figures say little
_FEW_PEOPLE = 10  # a label with fewer is not called weak
_WEAKEST_NAMED = 3
_NOTABLE_GAP = 0.02  # between two shares, before the second is worth a sentence
_TRUSTED_ERROR = 0.05  # the largest calibration error that is called trustworthy


def people(count: float) -> str:
    return "1 person" if count == 1 else f"{amount(count)} people"


def amount(count: float) -> str:
    """A count of people, which is a fraction where the rows have weights."""
    return f"{count:,.0f}" if count >= 100 else f"{count:.3g}"


def accuracy(evaluation: Evaluation) -> str:
    scores = evaluation.scores
    metrics, labels = scores["metrics"], len(scores["classes"])
    top_1, class_mean = metrics["top_1"], metrics["class_mean_top_1"]["value"]
    sentences = [
        f"The top answer was right for {top_1['value']:.1%} of {people(scores['rows'])}. "
        f"On more people like these, expect {top_1['low']:.1%} to {top_1['high']:.1%}."
    ]
    if evaluation.surname_count < _FEW_SURNAMES:
        sentences.append("So few surnames say little about the model.")
    if metrics["top_k"]["value"] > top_1["value"] and scores["k"] < evaluation.class_count:
        sentences.append(
            f"The right label was among the top {scores['k']} for {metrics['top_k']['value']:.1%}."
        )
    if abs(class_mean - top_1["value"]) >= _NOTABLE_GAP:
        sentences.append(
            f"With each of the {labels:,} labels counting equally, the top answer was right "
            f"{class_mean:.1%} of the time."
        )
    if scores.get("seen") and scores.get("unseen"):
        unseen = scores["unseen"]["metrics"]["top_1"]["value"]
        sentences.append(f"On surnames that it was not trained on, it was right for {unseen:.1%}.")
    if labels > 1:
        commonest = max(one["rows"] for one in scores["classes"]) / scores["rows"]
        sentences.append(f"Always answering the commonest label would score {commonest:.1%}.")
    return " ".join(sentences)


def weaknesses(evaluation: Evaluation, titles: Mapping[str, str]) -> str:
    scores = evaluation.scores
    if not scores["confusions"]:
        return "It made no mistake on this file."
    judged = [one for one in scores["classes"] if one["rows"] >= _FEW_PEOPLE]
    judged.sort(key=lambda one: one["top_1"])
    weakest = [one for one in judged[: min(_WEAKEST_NAMED, len(judged) // 2)] if one["top_1"] < 1]
    named = [f"{titles[one['label']]}, right for {one['top_1']:.0%}" for one in weakest]
    first = (
        f"It is weakest on {'; then '.join(named)}."
        if named
        else f"Too few labels have {_FEW_PEOPLE} or more people to name the weakest."
    )
    mistake = scores["confusions"][0]
    return (
        f"{first} Its commonest mistake was to answer {titles[mistake['answer']]} where the label "
        f"was {titles[mistake['label']]}, for {people(mistake['rows'])}."
    )


def trust(evaluation: Evaluation) -> str:
    scores = evaluation.scores
    error, right = (scores["metrics"][name]["value"] for name in ("calibration_error", "top_1"))
    claimed = sum(one["confidence"] * one["rows"] for one in scores["reliability"]) / scores["rows"]
    by_chance = _largest_error_by_chance(scores["reliability"], evaluation.surname_count)
    could_be_chance = _TRUSTED_ERROR < error < by_chance
    if evaluation.surname_count < _FEW_SURNAMES or could_be_chance:
        return "The file has too few surnames to tell."
    gap = f"differs from how often it is right by {100 * error:.1f} points on average"
    if error <= _TRUSTED_ERROR:
        return f"Yes, for people like these. The top answer's probability {gap}."
    if abs(claimed - right) < error / 2:
        return f"Only roughly. The top answer's probability {gap}, in both directions."
    return (
        f"Not as they stand: they are too {'high' if claimed > right else 'low'}. The top answers "
        f"claimed {claimed:.0%} on average, and were right {right:.0%} of the time. If this file's "
        "mix of labels differs from the prior, give --prior the mix that you expect."
    )


def _largest_error_by_chance(bins: list[dict[str, Any]], surname_count: float) -> float:
    """A calibration error that a perfect model would seldom pass on so many surnames."""
    everyone = sum(one["rows"] for one in bins)
    variances = [
        max(one["confidence"] * (1 - one["confidence"]), 0) * one["rows"] / everyone / surname_count
        for one in bins
    ]
    # The error sums the sizes of the bins' gaps. The size of a normal gap of variance v has the
    # mean sqrt(2v / pi), and the variance (1 - 2 / pi) v.
    mean = sum(math.sqrt(2 * variance / math.pi) for variance in variances)
    spread = math.sqrt((1 - 2 / math.pi) * sum(variances))
    return mean + 2 * spread
