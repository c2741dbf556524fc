"""Fits the few numbers that make probabilities honest, on people held out from training."""

import numpy as np
import torch
from torch import Tensor

from surnamer_train.corpus import Corpus, row_keys
from surnamer_train.memory import Calibration
from surnamer_train.models import Model, logits_of

_MOST_NAMES = 30_000
_DISCOUNTS = (2.0, 0.0, 0.5, 8.0)  # the first wins ties


def calibrate(model: Model, train: Corpus | None, held_out: Corpus) -> Calibration:
    """Minimise the loss on `held_out`. `train` is what the memory will hold, if there is one."""
    rows = np.sort(np.random.default_rng(0).permutation(len(held_out))[:_MOST_NAMES])
    ids = held_out.ids[rows]
    logits = logits_of(model, ids)
    pairs, owners = held_out.pairs_of(rows)
    labels = held_out.labels[pairs]
    weights = torch.from_numpy(held_out.counts[pairs] * held_out.class_weights[labels]).float()
    weights /= weights.sum()

    def recalled(discount: float) -> tuple[Tensor, Tensor]:
        """Whether each held-out pair's name is known, and its label's share of the known counts."""
        if train is None:
            return torch.zeros(len(pairs)), torch.zeros(len(pairs))
        keys, wanted = row_keys(train.ids.numpy()), row_keys(ids.numpy())
        found = np.searchsorted(keys, wanted).clip(max=len(keys) - 1)  # a corpus is in key order
        known = torch.from_numpy(keys[found] == wanted).float()
        return known[owners], train.targets(found, discount)[owners, labels]

    def fit(discount: float) -> tuple[float, Calibration]:
        known, shares = recalled(discount)
        free = torch.zeros(2, requires_grad=True)  # log of the sharpness, logit of the memory's share
        optimiser = torch.optim.LBFGS(
            [free], max_iter=12, tolerance_change=1e-6, line_search_fn="strong_wolfe"
        )

        def loss() -> Tensor:
            optimiser.zero_grad()
            predicted = (logits * free[0].exp()).softmax(1)[owners, labels]
            mixed = torch.lerp(predicted, shares, known * free[1].sigmoid())
            # The second term holds both near their defaults when there is little to go on.
            value = -weights @ (mixed + 1e-12).log() + 2 * free.square().sum() / len(pairs)
            value.backward()  # type: ignore[no-untyped-call]
            return value.detach()

        optimiser.step(loss)  # type: ignore[no-untyped-call]
        sharpness, share = free.detach()
        return float(loss()), Calibration(float(sharpness.exp()), float(share.sigmoid()), discount)

    fits = map(fit, _DISCOUNTS[: 1 if train is None else None])
    return min(fits, key=lambda found: round(found[0], 4))[1]
