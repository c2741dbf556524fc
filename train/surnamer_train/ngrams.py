"""Encoders that ignore position: hashed n-grams, and the book's collapsed one-hot."""

import math
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from surnamer.names.vectorizer import Vectorizer
from surnamer_train.alphabet import scripts_of_ids
from surnamer_train.config import Network


def prime_below(limit: int) -> int:
    """The largest prime up to `limit`: a linear hash spreads evenly only modulo a prime."""
    return next(n for n in range(limit, 1, -1) if all(n % d for d in range(2, math.isqrt(n) + 1)))


class NgramEncoder(nn.Module):
    """The mean of a table row for each n-gram of a name, its beginnings, and the name whole.

    A hash is a weighted sum of ids, so one matrix product hashes every n-gram. An n-gram that
    runs past the end marks the ending; one that is all padding hashes to row 0, which stays zero.
    A row for the first letter's script is added, or a new Han or Hangul name, whose n-grams are
    all new too, would get the answer of whatever shares their rows.
    """

    hashes: Tensor  # (n-grams, length), in order of first letter
    scripts: Tensor  # (alphabet,)

    def __init__(self, network: Network, vectorizer: Vectorizer) -> None:
        super().__init__()
        length = vectorizer.max_length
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
        scripts = scripts_of_ids(vectorizer)
        numbers = {script: number for number, script in enumerate(dict.fromkeys(scripts))}
        self.register_buffer("scripts", torch.tensor([numbers[script] for script in scripts]).int())
        self.script_rows = nn.Parameter(torch.zeros(len(numbers), self.width))

    def counts(self, lengths: Tensor) -> Tensor:
        return self.per_name + self.per_letter * lengths

    def scales(self, lengths: Tensor) -> Tensor:
        return 5 / self.counts(lengths)  # a mean, enlarged to suit the learning rate

    def forward(self, ids: Tensor) -> Tensor:
        lengths = (ids > 0).sum(1)
        counts, scales = self.counts(lengths), self.scales(lengths)
        hashes = ids.double() @ self.hashes[: int(counts.max())].T  # (batch, n-grams)
        owners = torch.repeat_interleave(counts)  # (n-grams in the batch,) the name of each
        places = torch.arange(len(owners), device=ids.device) - (counts.cumsum(0) - counts)[owners]
        rows = hashes.take(owners * hashes.shape[1] + places).long() % self.rows
        keep = rows > 0
        if self.training:
            keep &= torch.rand(keep.shape, device=ids.device) >= self.dropout
            scales = scales / (1 - self.dropout)
        kept = keep.nonzero()[:, 0]
        sums: Tensor = _RowSums.apply(self.table, rows[kept], owners[kept], len(ids))  # type: ignore[no-untyped-call]
        return sums * scales[:, None] + F.embedding(
            self.scripts[ids[:, 0]], self.script_rows
        )  # (batch, width)


class _RowSums(torch.autograd.Function):
    """EmbeddingBag, with the gradient added straight to the table's: steps take half the time."""

    @staticmethod
    def forward(context: Any, table: Tensor, rows: Tensor, owners: Tensor, names: int) -> Tensor:
        context.used = table, rows, owners
        starts = torch.searchsorted(owners, torch.arange(names, device=owners.device))
        return F.embedding_bag(rows, table.detach(), starts, mode="sum")

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[None, ...]:
        table, rows, owners = context.used
        if table.grad is None:
            table.grad = torch.zeros_like(table)
        if table.is_cuda:  # there, index_add_ sums in an order that varies from run to run
            table.grad.index_put_((rows,), gradient[owners], accumulate=True)
        else:
            table.grad.index_add_(0, rows, gradient.index_select(0, owners))
        return None, None, None, None


class LetterSetEncoder(nn.Module):
    """Which characters occur in a name."""

    def __init__(self, alphabet_size: int) -> None:
        super().__init__()
        self.width = alphabet_size

    def forward(self, ids: Tensor) -> Tensor:
        present = torch.zeros(len(ids), self.width, device=ids.device).scatter(1, ids.long(), 1.0)
        present[:, 0] = 0  # padding is not a character
        return present  # (batch, alphabet)
