"""A hash table of corrections for the names seen in training.

A network that generalises well is too smooth to recall that the only two known bearers of a name
are Kenyan. The memory recalls it in three bytes. It holds boosts: numbers that, added to logits,
turn the network's answer into a mix of that answer and the name's own counts.

A name has two hashes. One picks its bucket, a row of 8 slots. The other is its fingerprint. A slot
holds a label, and a 16-bit tag: the fingerprint plus the steps by which the boost falls short of
the largest. Say "Otieno" has the fingerprint 40,000, and Kenya needs a boost of 4.5, which is 12
steps of 0.375 and so 20 short of 32. Its tag is 40,020.

    asked about   fingerprint   (tag - fingerprint) mod 65,536   boost for Kenya
    Otieno        40,000        20                               (32 - 20) * 0.375 = 4.5
    Rossi          7,123        32,897                           none: it is over 31
    Meyer         40,021        65,535                           none

A stranger's fingerprint falls within 32 of one of 8 tags at most once in 250 names. It then gets
a boost for an arbitrary label, which is mostly too unlikely for that to matter.
"""

from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from surnamer_train.corpus import Corpus, Indices, Weights
from surnamer_train.hashing import prime_below, weighted_sums

SLOTS = 8  # corrections in a bucket
STEP, MOST_STEPS = 0.375, 32  # a boost is a whole number of steps, up to 12
TAGS = 2**16
FINGERPRINTS = prime_below(TAGS - 2 * MOST_STEPS)  # so that no name matches an empty slot
EMPTY = TAGS - 1
DISCOUNT = 8.0  # counts below about this many people are trusted less than in proportion
_RARE = 2  # people
_SLOTS_A_PAIR = 4  # a table any emptier than this would only be larger
_BLOCK = 2**16  # names hashed together


@dataclass(frozen=True)
class Calibration:
    sharpness: float = 1.0  # multiplies the networks' logits
    memory_share: float = 0.5  # of a known name's answer, the part that its counts give
    confidence: float = 1.0  # multiplies the logits of that mix


class Memory(nn.Module):
    """Adds to a name's logits the boosts that its bucket holds for it."""

    multipliers: Tensor  # (2, length): for the bucket, and for the fingerprint
    tags: Tensor  # (buckets, SLOTS)
    labels: Tensor  # (buckets, SLOTS)

    def __init__(self, buckets: int, length: int) -> None:
        super().__init__()
        self.buckets = buckets
        multipliers = [torch.randint(1, prime, (length,)) for prime in (buckets, FINGERPRINTS)]
        self.register_buffer("multipliers", torch.stack(multipliers).int())
        self.register_buffer("tags", torch.full((buckets, SLOTS), EMPTY, dtype=torch.int32))
        self.register_buffer("labels", torch.zeros(buckets, SLOTS, dtype=torch.int32))

    def hashes(self, ids: Tensor) -> tuple[Tensor, Tensor]:
        """Each name's bucket and fingerprint."""
        sums = weighted_sums(ids, self.multipliers).long()
        return sums[:, 0] % self.buckets, sums[:, 1] % FINGERPRINTS

    def forward(self, ids: Tensor, logits: Tensor) -> Tensor:
        buckets, fingerprints = self.hashes(ids)
        shortfalls = (self.tags[buckets] - fingerprints[:, None]) % TAGS  # (batch, SLOTS)
        boosts = STEP * (MOST_STEPS - shortfalls).clamp(min=0)
        return logits.float().scatter_add(1, self.labels[buckets].long(), boosts)


def memorise(corpus: Corpus, predicted: Tensor, calibration: Calibration, capacity: int) -> Memory:
    """Keep the corrections that matter most, in at most `capacity` slots (and at least 16).

    A pair is a spelling with one of its labels. `predicted` is the network's probability of each.
    """
    slots = min(capacity, _SLOTS_A_PAIR * len(corpus.labels))
    memory = Memory(prime_below(max(2, slots // SLOTS)), corpus.ids.shape[1])
    pairs, owners = corpus.pairs_of(np.arange(len(corpus)))  # owners: the spelling of each pair
    hashed = zip(*map(memory.hashes, torch.split(corpus.ids, _BLOCK)), strict=True)
    buckets, fingerprints = (torch.cat(blocks).numpy()[owners] for blocks in hashed)

    before = predicted.double().numpy() + 1e-30
    uncorrected = (1 - calibration.memory_share) * before
    after = uncorrected + calibration.memory_share * corpus.shares(pairs, owners, DISCOUNT)

    # A correction is worth the loss that it saves, with classes weighed alike. One for a label
    # that the network is sure of already saves nothing.
    saving = (after * np.log(after / uncorrected) - after + uncorrected) * (1 - before) ** 2
    worth = corpus.weights[owners] * saving / _class_sizes(corpus)[corpus.labels]
    # A name met once or twice will be asked about less often than its count suggests.
    worth *= (corpus.people / (corpus.people + _RARE))[owners]
    kept, places = _best_in_each_bucket(worth, buckets)

    boosts = calibration.confidence * _boosts(before[kept], after[kept], owners[kept])
    steps = np.clip((boosts / STEP).round(), 0, MOST_STEPS)
    memory.tags.numpy()[buckets[kept], places] = fingerprints[kept] + MOST_STEPS - steps
    memory.labels.numpy()[buckets[kept], places] = corpus.labels[kept]
    return memory


def _class_sizes(corpus: Corpus) -> Weights:
    people = np.bincount(corpus.labels, corpus.counts, len(corpus.class_weights))
    return people * corpus.class_weights


def _best_in_each_bucket(worth: Weights, buckets: NDArray[np.int64]) -> tuple[Indices, Indices]:
    """The pairs that get a slot, and the place of each in its bucket."""
    useful = np.flatnonzero(worth > 0)
    order = useful[np.lexsort((-worth[useful], buckets[useful]))]  # by bucket, then best first
    bucket_starts = np.searchsorted(buckets[order], buckets[order])
    places = np.arange(len(order)) - bucket_starts
    return order[places < SLOTS], places[places < SLOTS]


def _boosts(before: Weights, after: Weights, owners: Indices) -> Weights:
    """What to add to some logits so that their probabilities go from `before` to `after`.

    A spelling's other labels share what is left, in the network's proportions.
    """

    def left(probabilities: Weights) -> Weights:
        taken = np.bincount(owners, probabilities)[owners]
        return np.asarray(np.maximum(1 - taken, 1e-9), np.float64)

    return np.log(after / left(after)) - np.log(before / left(before))
