"""Scores a model on labelled people, block by block."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from surnamer.analysis.metrics import Sums, estimates, f1, share
from surnamer.analysis.overlap import TrainingSurnames
from surnamer.analysis.tally import Tally
from surnamer.errors import SurnamerError, listed
from surnamer.scorer import Scorer
from surnamer.tables.labelled import SPLITS, TEST, Examples, split_number

_COMMONEST_CONFUSIONS = 100
_LONGEST_SURNAME = 100  # characters shown of an example error

Blocks = Examples | Iterable[Examples]  # a file in memory, or its blocks as they are read


@dataclass(frozen=True)
class Evaluation:
    scores: dict[str, Any]  # what sn-eval --json prints; docs/evaluating.md describes each key
    confusions: Mapping[tuple[int, int], float]  # people by true class and top answer
    class_count: int  # the answers that the prior allows
    surname_count: float  # see Sums.surname_count


def evaluate(
    scorer: Scorer,
    examples: Blocks,
    k: int = 5,
    training: Blocks | None = None,
    *,
    split: str | None = None,
) -> Evaluation:
    """Score `examples`; with `training`, score the surnames that it has and lacks apart.

    Only the rows of `split` are scored. Without it, those are the test rows if there are several
    splits, and otherwise all rows.
    """
    k = scorer.answer_count(k)
    chooser = _SplitChooser(split)
    trained = None if training is None else TrainingSurnames(scorer, _blocks(training))
    tally, file, unlabelled = Tally(scorer, k, trained), "the file", 0
    for block in _blocks(examples):
        if chooser.changes_with(block):
            tally = Tally(scorer, k, trained)
        tally.add(chooser.rows_of(block))
        file, unlabelled = block.file, unlabelled + block.unlabelled
    chooser.refuse_if_empty(file)
    _refuse_if_nothing_scored(scorer, tally, file)

    prior = scorer.options.prior
    scores = {
        "model": scorer.bundle.name,
        "level": scorer.options.level,
        "prior": prior if isinstance(prior, str) else "own weights",
        "k": k,
        "split": chooser.name,
        "unscorable": _largest_first(tally.unscorable),
        "unknown_labels": _largest_first(tally.unknown_labels),
        "unlabelled": unlabelled,
        **_scores(tally.sums),
    }
    if trained:
        scores["overlap"] = float(tally.seen.people.sum() / tally.sums.people.sum())
        for part, sums in (("seen", tally.seen), ("unseen", tally.unseen)):
            scores[part] = _scores(sums) if sums.people.any() else None
    scores["classes"] = _by_class(scorer, tally.sums.total())
    scores["reliability"] = _reliability(tally.sums.total())
    scores["confusions"] = _commonest_confusions(scorer, tally)
    scores["errors"] = _errors(scorer, tally)
    return Evaluation(
        scores,
        confusions=dict(tally.confusions),
        class_count=scorer.ranker.count,
        surname_count=tally.sums.surname_count(),
    )


def _blocks(examples: Blocks) -> Iterator[Examples]:
    return iter([examples] if isinstance(examples, Examples) else examples)


class _SplitChooser:
    """Picks the rows to score. Whether a file has several splits shows only as it is read."""

    def __init__(self, asked: str | None) -> None:
        self._is_asked = bool(asked)
        self._split = split_number(asked, "--split") if asked else None
        self._met: set[int] = set()

    @property
    def name(self) -> str | None:
        return None if self._split is None else SPLITS[self._split]

    def changes_with(self, block: Examples) -> bool:
        """Take note of the block's splits. True if the rows before it were of the wrong one."""
        if block.splits is None:
            if self._is_asked:
                raise SurnamerError(f"{block.file} has no split column. Leave out --split.")
            return False
        self._met.update(np.unique(block.splits).tolist())
        if self._is_asked or not self._met:
            return False
        before, self._split = self._split, TEST if len(self._met) > 1 else min(self._met)
        return before not in (None, self._split)

    def rows_of(self, block: Examples) -> Examples:
        return block if block.splits is None else block.where(block.splits == self._split)

    def refuse_if_empty(self, file: str) -> None:
        if self._met and self._split not in self._met:
            present = listed(SPLITS[split] for split in sorted(self._met))
            raise SurnamerError(
                f"{file} has no rows in the split {self.name!r} (it has: {present}). "
                "Choose one with --split."
            )


def _refuse_if_nothing_scored(scorer: Scorer, tally: Tally, file: str) -> None:
    if tally.sums.people.any():
        return
    if tally.unscorable:
        raise SurnamerError(
            f"No name in {file} can be scored ({listed(tally.unscorable)}). Check --column."
        )
    if not tally.unknown_labels:
        raise SurnamerError(f"{file} has no labelled row with a count above 0. Add some.")
    found, own = listed(_largest_first(tally.unknown_labels), 5), listed(scorer.answers, 5)
    countries = scorer.bundle.labels.finder()
    if any(label.casefold() in countries for label in tally.unknown_labels):
        raise SurnamerError(
            f"The labels in {file} ({found}) are countries, and a person's country does not tell "
            "the origin of their surname: an American called Rossi has an Italian one. Use a file "
            f"labelled with origins ({own}), or score countries with --level country or group."
        )
    raise SurnamerError(
        f"The model has none of the labels in {file} ({found}). Its own are {own}; "
        "choose another --model, --level or --label-column."
    )


def _plain(count: float) -> float:
    return int(count) if count == int(count) else float(count)


def _largest_first(counts: Mapping[str, float]) -> dict[str, float]:
    return {name: _plain(counts[name]) for name in sorted(counts, key=lambda name: -counts[name])}


def _scores(sums: Sums) -> dict[str, Any]:
    return {
        "rows": _plain(sums.people.sum()),
        "metrics": {name: estimate._asdict() for name, estimate in estimates(sums).items()},
    }


def _by_class(scorer: Scorer, total: Sums) -> list[dict[str, Any]]:
    shares = {
        "precision": share(total.top_1, total.answered),
        "top_1": share(total.top_1, total.people),
        "top_k": share(total.top_k, total.people),
        "f1": f1(total),
    }
    return [
        {
            "label": scorer.answers[index],
            "name": scorer.answer_names[index],
            "rows": _plain(total.people[0, index]),
            **{name: float(values[0, index]) for name, values in shares.items()},
        }
        for index in np.flatnonzero(total.people)
    ]


def _reliability(total: Sums) -> list[dict[str, float]]:
    bins = zip(total.bin_people[0], total.bin_confidence[0], total.bin_top_1[0], strict=True)
    return [
        {
            "rows": _plain(people),
            "confidence": float(confidence / people),
            "accuracy": float(right / people),
        }
        for people, confidence, right in bins
        if people
    ]


def _commonest_confusions(scorer: Scorer, tally: Tally) -> list[dict[str, Any]]:
    wrong = [(truth, answer) for truth, answer in tally.confusions if truth != answer]
    wrong.sort(key=lambda cell: (-tally.confusions[cell], cell))
    return [
        {
            "label": scorer.answers[truth],
            "answer": scorer.answers[answer],
            "rows": _plain(tally.confusions[truth, answer]),
        }
        for truth, answer in wrong[:_COMMONEST_CONFUSIONS]
    ]


def _errors(scorer: Scorer, tally: Tally) -> list[dict[str, Any]]:
    return [
        {
            "surname": error.surname[:_LONGEST_SURNAME],
            "label": scorer.answers[error.truth],
            "answer": scorer.answers[error.answer],
            "probability": error.confidence,
        }
        for error in tally.errors
    ]
