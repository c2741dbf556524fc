"""Encoders that ignore position: hashed n-grams, and the book's collapsed one-hot."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from surnamer_train.config import Network


def prime_below(limit: int) -> int:
    """The largest prime up to `limit`: a linear hash spreads evenly only modulo a prime."""
    return next(
        n for n in range(limit, 1, -1) if all(n % d for d in range(2, math.isqrt(n) + 1))
    )


class NgramEncoder(nn.Module):
    """The mean of a table row for each n-gram of a name, its beginnings, and the name whole.

    A hash is a weighted sum of ids, so one matrix product hashes every n-gram. An n-gram that
    runs past the end marks the ending; one that is all padding hashes to row 0, which stays zero.
    """

    hashes: Tensor  # (n-grams, length), in order of first letter

    def __init__(self, network: Network, length: int) -> None:
        super().__init__()
        self.rows = prime_below(network.buckets)
        self.width = network.embedding
        self.dropout = network.ngram_dropout
        self.per_letter = len(network.ngrams)
        beginnings = [n - 1 for n in network.ngrams if n > 1] + [length]
        self.per_name = len(beginnings)

        def window(start: int, multipliers: Tensor) -> Tensor:
            return F.pad(multipliers, (start, length))[:length]

        inner = [torch.randint(1, self.rows, (n,)) for n in network.ngrams]
        windows = [window(0, torch.randint(1, self.rows, (n,))) for n in beginnings]
        windows += [window(start, multipliers) for start in range(length) for multipliers in inner]
        # Whole numbers below 2^53, so the products are exact.
        self.register_buffer("hashes", torch.stack(windows).double())
        self.table = nn.Parameter(torch.randn(self.rows, self.width) * 0.01)
        self.table.data[0] = 0

    def counts(self, lengths: Tensor) -> Tensor:
        return self.per_name + self.per_letter * lengths

    def scales(self, lengths: Tensor) -> Tensor:
        return 5 / self.counts(lengths)  # a mean, enlarged to suit the learning rate

    def forward(self, ids: Tensor) -> Tensor:
        lengths = (ids > 0).sum(1)
        hashes = self.hashes[: int(self.counts(lengths.max()))]
        rows = (ids.double() @ hashes.T).long() % self.rows  # (batch, n-grams)
        keep, scales = rows > 0, self.scales(lengths)
        if self.training:
            keep &= torch.rand(keep.shape, device=ids.device) >= self.dropout
            scales = scales / (1 - self.dropout)
        kept = keep.sum(1)
        sums = F.embedding_bag(rows[keep], self.table, kept.cumsum(0) - kept, mode="sum", sparse=True)
        return sums * scales[:, None]  # (batch, width)


class LetterSetEncoder(nn.Module):
    """Which characters occur in a name."""

    def __init__(self, alphabet_size: int) -> None:
        super().__init__()
        self.width = alphabet_size

    def forward(self, ids: Tensor) -> Tensor:
        present = torch.zeros(len(ids), self.width, device=ids.device).scatter(1, ids.long(), 1.0)
        present[:, 0] = 0  # padding is not a character
        return present  # (batch, alphabet)
