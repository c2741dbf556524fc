"""Brings the weights of a format 1 run or bundle into today's models."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn

from surnamer_train.hashing import weighted_sums
from surnamer_train.ngrams import NgramEncoder

SLOTS = 8
MODULUS = 2_146_435_069  # a prime that leaves room in an int32 for a code above any hash
LEVELS, STEP = 96, 0.125


class Format1Memory(nn.Module):
    """The one piece that cannot be converted: it holds hashes of names, and not the names.

    A name has one hash, which modulo the number of buckets is also its bucket. A slot holds that
    hash plus a code, `level * classes + label`. Subtracting the hash of the name asked about
    leaves a valid code only in that name's own slots. The boost is `code / classes` steps.
    """

    multipliers: Tensor  # (length, 1)
    slots: Tensor  # (buckets, SLOTS)

    def __init__(self, buckets: int, length: int, classes: int) -> None:
        super().__init__()
        self.buckets, self.classes, self.codes = buckets, classes, classes * LEVELS
        self.register_buffer("multipliers", torch.zeros(length, 1, dtype=torch.int32))
        self.register_buffer("slots", torch.zeros(buckets, SLOTS, dtype=torch.int32))

    def forward(self, ids: Tensor, logits: Tensor) -> Tensor:
        hashes = weighted_sums(ids, self.multipliers.T).long() % MODULUS  # (batch, 1)
        slots = self.slots[hashes[:, 0] % self.buckets]  # (batch, SLOTS)
        codes = (slots - hashes).clamp(0, self.codes) % self.codes  # 0, no boost, for other names
        return logits.float().scatter_add(1, codes % self.classes, codes * (STEP / self.classes))


def upgraded_weights(model: nn.Module, weights: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """`weights` under the names that `model` has for them. Today's pass through unchanged."""
    upgraded = dict(weights)
    for name, encoder in model.named_modules():
        if isinstance(encoder, NgramEncoder) and f"{name}.hashes" in weights:
            # Format 1 stored a row for every window. Each set of multipliers is in the first few.
            windows = upgraded.pop(f"{name}.hashes")
            sets = [windows[row, :size] for row, size in enumerate(encoder.window_sizes)]
            sizes = zip(sets, encoder.window_sizes, strict=True)
            padded = [nn.functional.pad(some, (0, size - len(some))) for some, size in sizes]
            upgraded[f"{name}.multipliers"] = torch.cat(padded).int()
    return upgraded
