"""Scores a model on labelled names, with bootstrap intervals."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.stats import bootstrap
from sklearn.metrics import confusion_matrix, precision_recall_fscore_support

from surnamer.errors import SurnamerError, listed
from surnamer.model.bundle import METADATA, Bundle
from surnamer.names.columns import factorize
from surnamer.names.people import People
from surnamer.names.statuses import has_answer, unscorable_totals
from surnamer.names.vectorizer import row_keys
from surnamer.scorer import Scorer
from surnamer.tables.labelled import TEST, TRAIN, Examples

BINS = 15
CONFIDENCE = 0.95
_RESAMPLES = 500
_BLOCKS = 1000  # the bootstrap draws blocks of surnames, so its cost does not grow with the file
_EXAMPLE_ERRORS = 25
_FLOOR = 1e-12  # the loss counts a smaller probability as this

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Outcomes:
    """For each scored row. Classes are positions in the scorer's labels."""

    name: NDArray[np.intp]  # position among the distinct surnames
    weight: Floats
    truth: NDArray[np.intp]
    answer: NDArray[np.intp]
    confidence: Floats
    rank: NDArray[np.intp]  # of the true class, from 0
    loss: Floats

    def where(self, keep: NDArray[np.bool_]) -> Outcomes:
        return Outcomes(*(column[keep] for column in vars(self).values()))


@dataclass(frozen=True)
class Evaluation:
    scores: dict[str, Any]  # what sn-eval --json prints
    confusion: Floats  # (true, answered), over `confused`
    confused: list[str]


def evaluate(
    scorer: Scorer, examples: Examples, k: int = 5, training: Examples | None = None
) -> Evaluation:
    """Score `examples`; with `training`, score the surnames that it lacks apart."""
    k = scorer.answer_count(k)
    classes = _classes(scorer, examples.labels)
    truth = classes[examples.label_ids]
    totals = np.bincount(examples.label_ids, examples.counts, len(examples.labels))
    unknown = {
        examples.labels[i]: _plain(totals[i]) for i in np.flatnonzero((classes < 0) & (totals > 0))
    }
    known = (truth >= 0) & (examples.counts > 0)
    if not known.any():
        raise SurnamerError(
            f"The model has none of the labels in {examples.file} ({listed(unknown, 5)}). Its own "
            f"are {listed(scorer.answers, 5)}; choose another --model, --level or --label-column."
        )
    examples = examples.where(known)
    names, positions = factorize(examples.names)
    outcomes, status = _outcomes(scorer, names, positions, truth[known], examples.counts)
    unscorable = unscorable_totals(status, examples.counts)
    if not has_answer(status).any():
        raise SurnamerError(f"No name in {examples.file} can be scored. Check --column.")
    outcomes = outcomes.where(has_answer(status))

    scores = {
        "model": scorer.bundle.name,
        "level": scorer.options.level,
        "prior": scorer.options.prior if isinstance(scorer.options.prior, str) else "own weights",
        "k": k,
        "unscorable": {name: _plain(total) for name, total in unscorable.items()},
        "unknown_labels": unknown,
        "unlabelled": examples.unlabelled,
        **_scores(outcomes, k),
    }
    if training is not None:
        seen = _seen(scorer.bundle, names, training)[outcomes.name]
        scores["overlap"] = float(np.average(seen, weights=outcomes.weight))
        for key, keep in (("seen", seen), ("unseen", ~seen)):
            scores[key] = _scores(outcomes.where(keep), k) if keep.any() else None

    present, confusion, scores["classes"] = _by_class(outcomes, scorer, k)
    scores["reliability"] = _reliability(outcomes)
    scores["errors"] = _errors(outcomes, names, scorer.answers)
    return Evaluation(scores, confusion, [scorer.answers[index] for index in present])


def _plain(count: float) -> float:
    return int(count) if count == int(count) else float(count)


def _classes(scorer: Scorer, labels: list[str]) -> NDArray[np.intp]:
    """Each label's class, or -1. A file may hold the model's own labels or those of the level."""
    finder = {label.casefold(): index for index, label in enumerate(scorer.answers)}
    for text, index in scorer.labels.finder().items():
        finder[text] = int(scorer.parents[index])
    return np.array([finder.get(label.casefold(), -1) for label in labels])


def _outcomes(
    scorer: Scorer,
    names: list[str],
    positions: NDArray[np.intp],
    truth: NDArray[np.intp],
    weights: Floats,
) -> tuple[Outcomes, NDArray[np.uint8]]:
    width = len(scorer.answers)
    pairs, pair_of_row = np.unique(positions * width + truth, return_inverse=True)
    pair_names, pair_truth = np.divmod(pairs, width)
    answer, rank = np.zeros((2, len(pairs)), np.intp)
    confidence, probability = np.zeros((2, len(pairs)))

    def record(rows: NDArray[np.intp], scores: NDArray[np.float32]) -> None:
        each = np.arange(len(rows))
        best, true = scores.argmax(axis=1), scores[each, pair_truth[rows]]
        answer[rows], confidence[rows], probability[rows] = best, scores[each, best], true
        as_good = (scores >= true[:, None]).sum(axis=1, dtype=np.int16) - 1
        rank[rows] = np.where(best == pair_truth[rows], 0, np.where(true > 0, as_good, width))

    status = scorer.scan(People(names).take(pair_names.tolist()), record)
    loss = -np.log(np.maximum(probability, _FLOOR))
    columns: Any = (column[pair_of_row] for column in (answer, confidence, rank, loss))
    return Outcomes(positions, weights, truth, *columns), status[pair_of_row]


def _seen(bundle: Bundle, names: list[str], training: Examples) -> NDArray[np.bool_]:
    """Which names the model reads as it reads a training name."""
    if training.splits is not None:
        with bundle.reading(METADATA):
            refitted = bundle.metadata["training"]["config"]["refit"]
        training = training.where(training.splits != TEST if refitted else training.splits == TRAIN)

    def keys(texts: list[str]) -> NDArray[np.uint64]:
        blocks = (texts[start : start + 2**14] for start in range(0, len(texts) + 1, 2**14))
        return np.concatenate([row_keys(bundle.vectorizer.encode(block)[0]) for block in blocks])

    return np.isin(keys(names), keys(training.names))


def _bins(outcomes: Outcomes) -> NDArray[np.intp]:
    return np.minimum((outcomes.confidence * BINS).astype(np.intp), BINS - 1)


def _scores(outcomes: Outcomes, k: int) -> dict[str, Any]:
    """Every metric is a function of sums over rows, so a resample is one matrix product."""
    o = outcomes
    blocks = np.unique(o.name, return_inverse=True)[1]
    blocks = np.random.default_rng(0).permutation(blocks.max() + 1)[blocks] % _BLOCKS
    count = int(blocks.max()) + 1
    present = np.unique(o.truth)
    width = int(max(o.truth.max(), o.answer.max())) + 1

    def sums(values: Any, columns: NDArray[np.intp], size: int) -> Floats:
        totals = np.bincount(blocks * size + columns, o.weight * values, count * size)
        return totals.reshape(count, size).astype(np.float64)

    right = o.rank == 0
    people, top_1, top_k, losses = (
        sums(values, o.truth, width)[:, present] for values in (1, right, o.rank < k, o.loss)
    )
    answered = sums(1, o.answer, width)[:, present]
    gaps = sums(o.confidence - right, _bins(o), BINS)

    def metrics(draws: NDArray[np.intp], axis: int = -1) -> Floats:
        times = np.stack([np.bincount(row, minlength=count) for row in np.atleast_2d(draws)]) * 1.0
        n, hits, near = times @ people, times @ top_1, times @ top_k
        total, drawn = n.sum(axis=1), np.where(n > 0, n, np.nan)
        values = [
            (times @ losses).sum(axis=1) / total,
            hits.sum(axis=1) / total,
            near.sum(axis=1) / total,
            np.nanmean(2 * hits / (drawn + times @ answered), axis=1),
            np.nanmean(hits / drawn, axis=1),
            np.nanmean(near / drawn, axis=1),
            abs(times @ gaps).sum(axis=1) / total,
        ]
        return np.stack(values).reshape(len(values), *draws.shape[:-1])

    everything = np.arange(count)
    low = high = values = metrics(everything)
    if count > 1:
        low, high = bootstrap(
            (everything,),
            metrics,
            n_resamples=_RESAMPLES,
            confidence_level=CONFIDENCE,
            method="percentile",
            rng=np.random.default_rng(0),
        ).confidence_interval
    names = (
        "loss",
        "top_1",
        "top_k",
        "macro_f1",
        "class_mean_top_1",
        "class_mean_top_k",
        "calibration_error",
    )
    return {
        "rows": _plain(o.weight.sum()),
        "metrics": {
            name: {"value": float(value), "low": float(lower), "high": float(upper)}
            for name, value, lower, upper in zip(names, values, low, high, strict=True)
        },
    }


def _by_class(
    outcomes: Outcomes, scorer: Scorer, k: int
) -> tuple[NDArray[np.intp], Floats, list[dict[str, Any]]]:
    width = len(scorer.answers)
    cells, cell_of_row = np.unique(outcomes.truth * width + outcomes.answer, return_inverse=True)
    truth, answer = np.divmod(cells, width)
    weights, present = np.bincount(cell_of_row, outcomes.weight), np.unique(truth)
    shared: dict[str, Any] = {"labels": present, "sample_weight": weights}
    precision, recall, f1, people = precision_recall_fscore_support(
        truth, answer, zero_division=0, **shared
    )
    near = np.bincount(outcomes.truth, outcomes.weight * (outcomes.rank < k))[present] / people
    classes = [
        {
            "label": scorer.answers[index],
            "name": scorer.answer_names[index],
            "rows": _plain(people[row]),
            "precision": float(precision[row]),
            "top_1": float(recall[row]),
            "top_k": float(near[row]),
            "f1": float(f1[row]),
        }
        for row, index in enumerate(present)
    ]
    confusion = (
        confusion_matrix(truth, answer, **shared) if len(present) > 1 else (recall * people)[None]
    )
    return present, confusion / people[:, None], classes


def _reliability(outcomes: Outcomes) -> list[dict[str, float]]:
    people, confidence, right = (
        np.bincount(_bins(outcomes), outcomes.weight * values, BINS)
        for values in (1, outcomes.confidence, outcomes.rank == 0)
    )
    return [
        {"rows": _plain(n), "confidence": float(sure / n), "accuracy": float(hits / n)}
        for n, sure, hits in zip(people, confidence, right, strict=True)
        if n
    ]


def _errors(outcomes: Outcomes, names: list[str], labels: tuple[str, ...]) -> list[dict[str, Any]]:
    """The wrong answers that the model was surest of, one for each surname."""
    wrong = outcomes.where(outcomes.rank > 0)
    rows = np.unique(wrong.name, return_index=True)[1]
    return [
        {
            "surname": names[wrong.name[row]][:100],
            "label": labels[wrong.truth[row]],
            "answer": labels[wrong.answer[row]],
            "probability": float(wrong.confidence[row]),
        }
        for row in rows[np.argsort(-wrong.confidence[rows], kind="stable")[:_EXAMPLE_ERRORS]]
    ]
