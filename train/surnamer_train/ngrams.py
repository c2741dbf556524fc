"""Encoders that ignore position: hashed n-grams, and the book's collapsed one-hot."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from surnamer.names.vectorizer import Vectorizer
from surnamer_train.alphabet import scripts_of_ids
from surnamer_train.config import Network
from surnamer_train.hashing import prime_below, weighted_sums

_GAIN = 5  # enlarges the mean of the rows, to suit the learning rate


class NgramEncoder(nn.Module):
    """The mean of a table row for each window on a name: its beginnings, itself, and its n-grams.

    With n-grams of 2 and 3 letters, "rey" has the windows r, re, rey (whole), and then re, rey,
    ey, ey_, y_, y__. So an n-gram that runs past the end marks the ending. A window's row is a
    hash of its ids. One that is all padding hashes to row 0, which stays zero.

    A row for the first letter's script is added, or a new Han or Hangul name, whose n-grams are
    all new too, would get the answer of whatever shares their rows.
    """

    multipliers: Tensor  # one set after another, of the lengths in `window_sizes`
    sources: Tensor  # (windows, length): which multiplier each id gets, or -1 outside the window
    scripts: Tensor  # (alphabet,)

    def __init__(self, network: Network, vectorizer: Vectorizer) -> None:
        super().__init__()
        length = vectorizer.max_length
        self.rows = prime_below(network.buckets)
        self.width = network.embedding
        self.dropout, self.ngrams = network.ngram_dropout, network.ngrams
        beginnings = [n - 1 for n in network.ngrams if n > 1]
        self.window_sizes = [*beginnings, length, *network.ngrams]
        self.per_name, self.per_letter = len(beginnings) + 1, len(network.ngrams)
        self.register_buffer("sources", self._sources(length), persistent=False)
        multipliers = torch.randint(1, self.rows, (sum(self.window_sizes),), dtype=torch.int32)
        self.register_buffer("multipliers", multipliers)
        self.table = nn.Parameter(torch.randn(self.rows, self.width) * 0.01)
        self.table.data[0] = 0
        scripts = scripts_of_ids(vectorizer)
        numbers = {script: number for number, script in enumerate(dict.fromkeys(scripts))}
        self.register_buffer("scripts", torch.tensor([numbers[script] for script in scripts]).int())
        self.script_rows = nn.Parameter(torch.zeros(len(numbers), self.width))

    def _sources(self, length: int) -> Tensor:
        """The windows that a name has once, then each letter's: so a short name needs the first."""
        sets = torch.split(torch.arange(sum(self.window_sizes)), self.window_sizes)
        windows = [(0, one) for one in sets[: self.per_name]]
        windows += [(start, one) for start in range(length) for one in sets[self.per_name :]]
        return torch.stack([F.pad(one, (at, length), value=-1)[:length] for at, one in windows])

    def windows(self) -> Tensor:
        """The multiplier of each id in each window: (windows, length)."""
        return F.pad(self.multipliers, (0, 1))[self.sources]  # -1 picks the zero put at the end

    def counts(self, lengths: Tensor) -> Tensor:
        """How many windows names of these lengths have."""
        return self.per_name + self.per_letter * lengths

    def scales(self, lengths: Tensor) -> Tensor:
        return _GAIN / self.counts(lengths)

    def forward(self, ids: Tensor) -> Tensor:
        lengths = (ids > 0).sum(1)
        counts, scales = self.counts(lengths), self.scales(lengths)
        sums = weighted_sums(ids, self.windows()[: int(counts.max())])  # (batch, windows)
        # From here on, the windows of the whole batch are one flat list, without the padding.
        owners = torch.repeat_interleave(counts)  # the name of each
        places = torch.arange(len(owners), device=ids.device) - (counts.cumsum(0) - counts)[owners]
        rows = sums.take(owners * sums.shape[1] + places).long() % self.rows
        keep = rows > 0
        if self.training:
            keep &= torch.rand(keep.shape, device=ids.device) >= self.dropout
            scales = scales / (1 - self.dropout)
        kept = keep.nonzero()[:, 0]
        totals: Tensor = _RowSums.apply(self.table, rows[kept], owners[kept], len(ids))  # type: ignore[no-untyped-call]
        script_rows = F.embedding(self.scripts[ids[:, 0]], self.script_rows)
        return totals * scales[:, None] + script_rows  # (batch, width)


class _RowSums(torch.autograd.Function):
    """For each name, the sum of its rows of the table: EmbeddingBag with a quicker backward pass.

    With rows [7, 2, 7] and owners [0, 0, 1], name 0 gets table[7] + table[2] and name 1 table[7].

    EmbeddingBag's backward pass makes a new gradient as large as the table, which autograd then
    adds to `table.grad`. This one adds straight to the few rows that were used, and gives
    autograd nothing. A training step takes half the time.
    """

    @staticmethod
    def forward(context: Any, table: Tensor, rows: Tensor, owners: Tensor, names: int) -> Tensor:
        context.table, context.rows, context.owners = table, rows, owners
        first_of_each = torch.searchsorted(owners, torch.arange(names, device=owners.device))
        return F.embedding_bag(rows, table.detach(), first_of_each, mode="sum")

    @staticmethod
    def backward(context: Any, by_name: Tensor) -> tuple[None, ...]:
        table, rows = context.table, context.rows
        by_row = by_name.index_select(0, context.owners)
        if table.grad is None:
            table.grad = torch.zeros_like(table)
        if table.is_cuda:  # there, index_add_ sums in an order that varies from run to run
            table.grad.index_put_((rows,), by_row, accumulate=True)
        else:
            table.grad.index_add_(0, rows, by_row)
        return None, None, None, None  # one for each argument of `forward`


class LetterSetEncoder(nn.Module):
    """Which characters occur in a name."""

    def __init__(self, alphabet_size: int) -> None:
        super().__init__()
        self.width = alphabet_size

    def forward(self, ids: Tensor) -> Tensor:
        present = torch.zeros(len(ids), self.width, device=ids.device).scatter(1, ids.long(), 1.0)
        present[:, 0] = 0  # padding is not a character
        return present  # (batch, alphabet)
