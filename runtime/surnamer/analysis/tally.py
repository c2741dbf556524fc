"""What an evaluation keeps while blocks of labelled people pass through."""

from __future__ import annotations

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from surnamer.analysis.metrics import Sums
from surnamer.analysis.outcomes import Indices, Outcomes, judge
from surnamer.analysis.overlap import TrainingSurnames
from surnamer.errors import SurnamerError, listed
from surnamer.model.labels import MAX_LABELS
from surnamer.scorer import Scorer
from surnamer.tables.labelled import Examples

_EXAMPLE_ERRORS = 25
_UNKNOWN = -1


class Error(NamedTuple):
    """A wrong answer. Classes are positions in `Scorer.answers`."""

    confidence: float
    surname: str
    truth: int
    answer: int


class Tally:
    """Running totals, in people. None of them grows with the number of rows."""

    def __init__(self, scorer: Scorer, k: int, training: TrainingSurnames | None) -> None:
        self._scorer, self._k, self._training = scorer, k, training
        self._class_of_label = _class_finder(scorer)
        self._errors: dict[int, Error] = {}  # by the surname's key, the surest first
        self.sums, self.seen, self.unseen = (Sums.empty(len(scorer.answers)) for _ in range(3))
        self.confusions: defaultdict[tuple[int, int], float] = defaultdict(float)  # truth, answer
        self.unscorable: defaultdict[str, float] = defaultdict(float)  # by status
        self.unknown_labels: defaultdict[str, float] = defaultdict(float)

    @property
    def errors(self) -> list[Error]:
        """The wrong answers that the model was surest of, one for each surname."""
        return list(self._errors.values())

    def add(self, block: Examples) -> None:
        truth = self._classes(block)
        usable = (truth != _UNKNOWN) & (block.counts > 0)
        if not usable.any():
            return
        block, truth = block.where(usable), truth[usable]
        judged = judge(self._scorer, block.people(), truth, block.counts)
        for status, people in judged.unscorable.items():
            self.unscorable[status] += people

        outcomes = judged.outcomes
        self.sums.add(outcomes, self._k)
        if self._training:
            is_seen = self._training.has(outcomes.key)
            self.seen.add(outcomes.where(is_seen), self._k)
            self.unseen.add(outcomes.where(~is_seen), self._k)
        self._add_confusions(outcomes)
        self._add_errors(outcomes)

    def _classes(self, block: Examples) -> Indices:
        """Each row's class. The labels that have none are counted."""
        classes = np.full(len(block.labels), _UNKNOWN)
        people = np.bincount(block.label_ids, block.counts, len(block.labels))
        for index in np.flatnonzero(people).tolist():
            label = block.labels[index]
            classes[index] = self._class_of_label.get(label.casefold(), _UNKNOWN)
            if classes[index] == _UNKNOWN:
                self.unknown_labels[label] += people[index]
        if len(self.unknown_labels) > MAX_LABELS:  # such as a column of ids, which has no end
            raise SurnamerError(
                f"{block.file} has more than {MAX_LABELS:,} labels that the model lacks "
                f"({listed(self.unknown_labels, 5)}). Name the right column with --label-column."
            )
        return classes[block.label_ids]

    def _add_confusions(self, outcomes: Outcomes) -> None:
        classes = len(self._scorer.answers)
        cells, cell_of = np.unique(outcomes.truth * classes + outcomes.answer, return_inverse=True)
        people = np.bincount(cell_of, outcomes.weight)
        for cell, count in zip(cells.tolist(), people.tolist(), strict=True):
            self.confusions[divmod(cell, classes)] += count

    def _add_errors(self, outcomes: Outcomes) -> None:
        rows = np.flatnonzero(outcomes.rank > 0)
        rows = rows[np.argsort(-outcomes.confidence[rows], kind="stable")]
        _, first_of_surname = np.unique(outcomes.key[rows], return_index=True)
        surest = outcomes.where(rows[np.sort(first_of_surname)[:_EXAMPLE_ERRORS]])
        columns = surest.confidence, surest.surname, surest.truth, surest.answer
        found = map(Error, *(column.tolist() for column in columns))
        for key, error in zip(surest.key.tolist(), found, strict=True):
            self._errors[key] = max(error, self._errors.get(key, error))
        ranked = sorted(self._errors.items(), key=lambda item: -item[1].confidence)
        self._errors = dict(ranked[:_EXAMPLE_ERRORS])


def _class_finder(scorer: Scorer) -> dict[str, int]:
    """Classes by case-folded text. A file may hold the level's labels or the model's own."""
    finder = {text: int(scorer.parents[label]) for text, label in scorer.labels.finder().items()}
    for texts in (scorer.answer_names, scorer.answers):
        for index, text in enumerate(texts):
            finder.setdefault(text.casefold(), index)
    return finder
