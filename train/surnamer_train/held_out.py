"""Scores people with the trial that never met them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from surnamer.names.parts import PartFinder
from surnamer_train.corpus import Indices, Weights
from surnamer_train.dataset import Dataset
from surnamer_train.models import Model, logits_of
from surnamer_train.rows import Rows
from surnamer_train.stages import Fitted

_MOST_ROWS, _MOST_SCORES = 50_000, 10**7  # a score is one row's figure for one label


@dataclass(frozen=True)
class Judge:
    """A finished model, asked about names as a bundle would be."""

    model: Model
    data: Dataset

    def logs(self, names: list[str]) -> Tensor:
        """Log-probabilities under the uniform prior; zeros for a name with no known letter."""
        return self._logs(self.data.vectorizer.encode(names).ids)

    def logs_of_ends(self, surnames: list[str]) -> Tensor:
        """Those of a double surname's first part plus those of its last; zeros for any other."""
        vectorizer, finder = self.data.vectorizer, PartFinder(self.data.vectorizer)
        parts = [finder.parts(vectorizer.spell_in_full(surname)[0]) for surname in surnames]
        firsts, lasts = (
            vectorizer.pad([vectorizer.shortened(own[end]) if own[1:] else "" for own in parts])
            for end in (0, -1)
        )
        return self._logs(firsts) + self._logs(lasts)

    def _logs(self, ids: NDArray[np.int32]) -> Tensor:
        logs = torch.zeros(len(ids), self.model.classes)
        if len(scorable := np.flatnonzero(ids.any(1))):
            logits = logits_of(self.model, torch.from_numpy(ids[scorable]))
            logs[scorable] = (logits - torch.tensor(self.data.labels.prior).log()).log_softmax(1)
        return logs


@dataclass(frozen=True)
class Trained:
    """A model, its trials, and the data that they came from."""

    fitted: Fitted
    data: Dataset

    @property
    def final(self) -> Judge:
        return Judge(self.fitted.model, self.data)

    @property
    def trials(self) -> list[Judge]:
        return [Judge(model, self.data) for model in self.fitted.trials]

    def held_out(self) -> Iterator[tuple[Judge, Rows]]:
        """Each trial, with its calibration people."""
        for judge, fold in zip(self.trials, self.data.folds, strict=True):
            yield judge, sampled(self.data.rows, fold.calibration)


def sampled(rows: Rows, counts: Weights) -> Rows:
    """The rows that `counts` has people in. Of a label with many, some stand for them all."""
    chosen = sample_of(rows, counts)
    classes = len(rows.codes)
    people = np.bincount(rows.labels, counts, classes)
    kept = np.bincount(rows.labels[chosen], counts[chosen], classes)
    labels = rows.labels[chosen]
    return replace(rows.take(chosen), counts=counts[chosen] * people[labels] / kept[labels])


def sample_of(rows: Rows, counts: Weights) -> Indices:
    """The rows that `counts` has people in, up to a limit for each label."""
    classes = len(rows.codes)
    most_a_label = max(1, min(_MOST_ROWS, _MOST_SCORES // classes) // classes)
    shuffled = np.random.default_rng(0).permutation(np.flatnonzero(counts))
    by_label = shuffled[np.argsort(rows.labels[shuffled], kind="stable")]
    labels = rows.labels[by_label]
    place_in_label = np.arange(len(labels)) - np.searchsorted(labels, labels)
    chosen: Indices = by_label[place_in_label < most_a_label]
    return chosen
