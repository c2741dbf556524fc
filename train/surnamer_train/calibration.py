"""Fits the three numbers that make probabilities honest, on people held out from training.

1. The *sharpness* multiplies the networks' logits, and the *memory's share* says how much of a
   known name's answer comes from its own counts. Together they are fitted for the least loss.
2. That loss dwells on rare surprises, and leaves top answers less sure than they deserve. So the
   *confidence*, a last factor on all logits, makes top answers as sure as they are right.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from surnamer.names.vectorizer import row_keys
from surnamer_train.config import Settings
from surnamer_train.corpus import Corpus, Indices, Weights
from surnamer_train.memory import DISCOUNT, Calibration
from surnamer_train.models import Model, logits_of
from surnamer_train.optimisers import minimised
from surnamer_train.options import AUTO

_MOST_NAMES = 20_000
_PULL = 2.0  # towards a sharpness of 1 and a share of a half; it fades as people are added
_WIDEST = 8.0  # of the log of the sharpness, and of the log-odds of the share
_NEVER_ZERO = 1e-20  # a probability, so that its logarithm is finite
_MANY_PEOPLE = 1000  # in the largest label: enough to judge confidence under the uniform prior
_MOST_A_LABEL = 100  # people; larger labels then count as this many
_LEAST_FACTOR, _MOST_FACTOR, _HALVINGS = 0.7, 1.4, 10
_STEADYING = 100  # people's worth of belief that the confidence needs no change


@dataclass(frozen=True)
class Trial:
    """Networks, with the people whom they learned from and those held out from them."""

    model: Model
    train: Corpus
    held_out: Corpus


@dataclass(frozen=True)
class Truth:
    """The right answers for a table of scores. One row of scores may have several pairs."""

    rows: Indices  # (pairs,)
    labels: Indices  # (pairs,)
    counts: Weights  # (pairs,)
    class_weights: Weights  # (classes,)

    def weights(self) -> Tensor:
        """Each pair's share of the loss, as in training."""
        return _shares(self.counts * self.class_weights[self.labels])


@dataclass(frozen=True)
class _Answers:
    """What networks and an unlimited memory say about held-out spellings."""

    logits: Tensor  # (spellings, classes)
    is_known: Tensor  # (spellings, 1) whether the memory has the spelling: 0 or 1
    recalled: Tensor  # (spellings, classes) its labels in training, if so
    truth: Truth

    def mixed(self, sharpness: Tensor, memory_share: Tensor) -> Tensor:
        """Log-probabilities."""
        predicted = (self.logits * sharpness).softmax(1)
        mix = torch.lerp(predicted, self.recalled, self.is_known * memory_share)
        return (mix + _NEVER_ZERO).log()


def calibrate(trials: Sequence[Trial], prior: Tensor, settings: Settings) -> Calibration:
    """`prior` is the training prior. A number that `settings` fixes is not fitted."""

    def mix(free: Tensor) -> tuple[Tensor, Tensor]:
        """`free` is the log of the sharpness, and the log-odds of the memory's share."""
        sharpness = _unless_fixed(free[0].exp(), settings.sharpness)
        return sharpness, _unless_fixed(free[1].sigmoid(), settings.memory_share)

    parts = [_answers(trial, settings) for trial in trials if len(trial.held_out)]
    if not parts:
        sharpness, memory_share = mix(torch.zeros(2))
        return Calibration(float(sharpness), float(memory_share))
    answers = _joined(parts)
    truth, weights = answers.truth, answers.truth.weights()

    def loss(free: Tensor) -> Tensor:
        logs = answers.mixed(*mix(free))
        pull = _PULL * free.square().sum() / len(truth.rows)
        return pull - weights @ logs[truth.rows, truth.labels]

    free = torch.tensor(minimised(loss, start=[0, 0], least=-_WIDEST, most=_WIDEST))
    sharpness, memory_share = mix(free)
    confidence = honest_factor(answers.mixed(sharpness, memory_share), truth, prior)
    return Calibration(float(sharpness), float(memory_share), confidence)


def _unless_fixed(fitted: Tensor, setting: float) -> Tensor:
    return fitted if setting == AUTO else torch.tensor(setting)


def honest_factor(logs: Tensor, truth: Truth, prior: Tensor, offset: Tensor | float = 0.0) -> float:
    """The factor on `logs` that makes top answers as sure as they are right.

    `logs + offset` are logits under the training `prior`. With many people, answers are judged
    under the uniform prior and with no label dominant; with fewer, as they were trained.
    """
    weights = truth.weights()
    label_sizes = np.bincount(truth.labels, truth.counts)
    if label_sizes.max() >= _MANY_PEOPLE:
        weights = _shares(truth.counts * np.minimum(1, _MOST_A_LABEL / label_sizes[truth.labels]))
        offset = offset - prior.log()

    def is_too_sure(factor: float) -> bool:
        sureness, answers = (logs * factor + offset).softmax(1).max(1)
        is_right = answers[truth.rows] == torch.from_numpy(truth.labels)
        return bool(weights @ (sureness[truth.rows] - is_right.float()) > 0)

    low, high = _LEAST_FACTOR, _MOST_FACTOR
    for _ in range(_HALVINGS):
        middle = (low + high) / 2
        low, high = (low, middle) if is_too_sure(middle) else (middle, high)
    pairs = len(truth.rows)
    return 1 + (middle - 1) * pairs / (pairs + _STEADYING)


def _answers(trial: Trial, settings: Settings) -> _Answers:
    held_out = trial.held_out
    spellings = np.sort(np.random.default_rng(0).permutation(len(held_out))[:_MOST_NAMES])
    ids = held_out.ids[spellings]
    logits = logits_of(trial.model, ids)
    is_known, recalled = torch.zeros(len(ids), 1), torch.zeros_like(logits)
    if settings.memory:
        keys, wanted = row_keys(trial.train.ids.numpy()), row_keys(ids.numpy())
        found = np.searchsorted(keys, wanted).clip(max=len(keys) - 1)  # a corpus is in key order
        is_known = torch.from_numpy(keys[found] == wanted).float()[:, None]
        recalled = trial.train.targets(found, DISCOUNT)
    pairs, rows = held_out.pairs_of(spellings)
    truth = Truth(rows, held_out.labels[pairs], held_out.counts[pairs], held_out.class_weights)
    return _Answers(logits, is_known, recalled, truth)


def _joined(parts: list[_Answers]) -> _Answers:
    starts = np.cumsum([0, *(len(part.logits) for part in parts[:-1])])
    truths = [part.truth for part in parts]
    return _Answers(
        logits=torch.cat([part.logits for part in parts]),
        is_known=torch.cat([part.is_known for part in parts]),
        recalled=torch.cat([part.recalled for part in parts]),
        truth=Truth(
            rows=np.concatenate([t.rows + start for t, start in zip(truths, starts, strict=True)]),
            labels=np.concatenate([truth.labels for truth in truths]),
            counts=np.concatenate([truth.counts for truth in truths]),
            class_weights=truths[0].class_weights,
        ),
    )


def _shares(weights: Weights) -> Tensor:
    return torch.from_numpy(weights / weights.sum()).float()
