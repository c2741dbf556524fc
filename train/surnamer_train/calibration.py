"""Fits the three numbers that make probabilities honest, on people held out from training."""

import numpy as np
import torch
from torch import Tensor

from surnamer.names.vectorizer import row_keys
from surnamer_train.corpus import Corpus, Weights
from surnamer_train.memory import DISCOUNT, Calibration
from surnamer_train.models import Model, logits_of

_MOST_NAMES = 20_000
_MOST_A_CLASS = 100  # people; larger classes are scaled down to this
_STEADYING = 100  # people's worth of belief that the confidence needs no change


def calibrate(model: Model, train: Corpus | None, held_out: Corpus, prior: Tensor) -> Calibration:
    """`train` is what the memory will hold, if there is one; `prior` is the training prior."""
    rows = np.sort(np.random.default_rng(0).permutation(len(held_out))[:_MOST_NAMES])
    ids = held_out.ids[rows]
    logits = logits_of(model, ids)
    pairs, owners = held_out.pairs_of(rows)
    labels, counts = held_out.labels[pairs], held_out.counts[pairs]

    known, recalled = torch.zeros(len(rows)), torch.zeros_like(logits)
    if train is not None:
        keys, wanted = row_keys(train.ids.numpy()), row_keys(ids.numpy())
        found = np.searchsorted(keys, wanted).clip(max=len(keys) - 1)  # a corpus is in key order
        known, recalled = (
            torch.from_numpy(keys[found] == wanted).float(),
            train.targets(found, DISCOUNT),
        )

    # First the mix of network and memory, for the least loss.
    weights = _normalised(counts * held_out.class_weights[labels])
    free = torch.zeros(2, requires_grad=True)  # log of the sharpness, logit of the memory's share
    optimiser = torch.optim.LBFGS(
        [free], max_iter=12, tolerance_change=1e-6, line_search_fn="strong_wolfe"
    )

    def mixed() -> Tensor:
        predicted = (logits * free[0].exp()).softmax(1)
        return torch.lerp(predicted, recalled, known[:, None] * free[1].sigmoid()) + 1e-20

    def loss() -> Tensor:
        optimiser.zero_grad()
        # The second term holds both near their defaults when there is little to go on.
        value = -weights @ mixed()[owners, labels].log() + 2 * free.square().sum() / len(pairs)
        value.backward()  # type: ignore[no-untyped-call]
        return value.detach()

    optimiser.step(loss)  # type: ignore[no-untyped-call]
    sharpness, share = float(free.detach()[0].exp()), float(free.detach()[1].sigmoid())

    # That loss dwells on rare surprises, and leaves top answers less sure than they deserve. So
    # then make them as sure as they are right: under the uniform prior, with no class dominant.
    logs, totals = mixed().detach().log(), np.bincount(labels, counts)
    shift = torch.zeros_like(prior)
    if totals.max() >= _MOST_A_CLASS * 10:  # with fewer people, the training mix stays
        weights = _normalised(counts * np.minimum(1, _MOST_A_CLASS / totals[labels]))
        shift = -prior.log()
    low, high = 0.7, 1.4
    for _ in range(10):
        middle = (low + high) / 2
        sure, answers = (logs * middle + shift).softmax(1).max(1)
        too_sure = (
            weights @ (sure[owners] - (answers[owners] == torch.from_numpy(labels)).float()) > 0
        )
        low, high = (low, middle) if too_sure else (middle, high)
    return Calibration(sharpness, share, 1 + (middle - 1) * len(pairs) / (len(pairs) + _STEADYING))


def _normalised(weights: Weights) -> Tensor:
    return torch.from_numpy(weights / weights.sum()).float()
