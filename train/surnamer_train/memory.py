"""A hash table of corrections for the names seen in training.

A network that generalises well is too smooth to recall that the only two known bearers of a name
are Kenyan. The memory recalls it in four bytes: it holds the logit boosts that turn the network's
answer into a mix of that answer and the name's own counts.
"""

from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from surnamer_train.corpus import Corpus

SLOTS = 8  # corrections in a bucket
MODULUS = 2_146_435_069  # a prime that leaves room for a code above any hash
DISCOUNT = 8.0  # counts below about this many people are trusted less than in proportion
LEVELS, STEP = 96, 0.125  # a boost is a whole number of steps, up to 12


@dataclass(frozen=True)
class Calibration:
    sharpness: float = 1.0  # multiplies the networks' logits
    memory_share: float = 0.5  # of a known name's answer, the part that its counts give
    confidence: float = 1.0  # multiplies the logits of that mix


class Memory(nn.Module):
    """A slot holds a name's hash plus a code, `level * classes + label`.

    Subtracting the hash of the name asked about leaves a valid code only in that name's own slots.
    """

    multipliers: Tensor  # (length, 1)
    slots: Tensor  # (buckets, SLOTS)

    def __init__(self, buckets: int, length: int, classes: int) -> None:
        super().__init__()
        self.classes, self.codes = classes, classes * LEVELS
        # Multipliers below 2^29 keep the sum exact in doubles for any length and alphabet.
        self.register_buffer("multipliers", torch.randint(1, 2**29, (length, 1)).double())
        self.register_buffer("slots", torch.zeros(buckets, SLOTS, dtype=torch.int32))

    def hashes(self, ids: Tensor) -> Tensor:
        return (ids.double() @ self.multipliers).long() % MODULUS  # (batch, 1)

    def forward(self, ids: Tensor, logits: Tensor) -> Tensor:
        hashes = self.hashes(ids)
        slots = self.slots[hashes[:, 0] % len(self.slots)]  # (batch, SLOTS)
        codes = (slots - hashes).clamp(0, self.codes) % self.codes  # 0, no boost, for other names
        return logits.float().scatter_add(1, codes % self.classes, codes * (STEP / self.classes))


def memorise(corpus: Corpus, predicted: Tensor, calibration: Calibration, capacity: int) -> Memory:
    """Keep the corrections that matter most. `predicted` is the network's view of each pair."""
    classes = len(corpus.class_weights)
    buckets = max(1, min(capacity, 4 * len(corpus.labels)) // SLOTS)
    memory = Memory(buckets, corpus.ids.shape[1], classes)
    pairs, owners = corpus.pairs_of(np.arange(len(corpus)))
    share = calibration.memory_share
    before = predicted.double().numpy() + 1e-30
    base = (1 - share) * before  # what a label keeps without a correction
    after = base + share * corpus.shares(pairs, owners, DISCOUNT)

    # A correction is worth the loss that it saves, with classes weighed alike. One for a label
    # that the network is sure of already saves nothing.
    prior = np.bincount(corpus.labels, corpus.counts, classes) * corpus.class_weights
    saving = (after * np.log(after / base) - after + base) * (1 - before) ** 2
    worth = corpus.weights[owners] * saving / prior[corpus.labels]

    hashes = torch.cat([memory.hashes(ids) for ids in torch.split(corpus.ids, 2**16)])[
        :, 0
    ].numpy()[owners]
    order = np.argsort(-worth)[: np.count_nonzero(worth > 0)]
    order = order[np.argsort(hashes[order] % buckets * len(order) + np.arange(len(order)))]
    bucket = hashes[order] % buckets
    slot = np.arange(len(order)) - np.searchsorted(bucket, bucket)
    kept, bucket, slot = order[slot < SLOTS], bucket[slot < SLOTS], slot[slot < SLOTS]

    # The labels without a correction share what is left, in the network's proportions.
    def left(probabilities: NDArray[np.float64]) -> NDArray[np.float64]:
        taken = np.bincount(owners[kept], probabilities[kept])[owners[kept]]
        return np.asarray(np.maximum(1 - taken, 1e-9), np.float64)

    boosts = calibration.confidence * np.log(
        after[kept] / before[kept] * left(before) / left(after)
    )
    levels = np.clip((boosts / STEP - corpus.labels[kept] / classes).round(), 0, LEVELS - 1)
    memory.slots.numpy()[bucket, slot] = hashes[kept] + levels * classes + corpus.labels[kept]
    return memory
