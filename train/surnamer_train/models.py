"""Whole models: ids (batch, length) in, logits (batch, classes) out."""

from collections.abc import Iterable
from itertools import pairwise

import torch
from torch import Tensor, nn

from surnamer.errors import SurnamerError
from surnamer.vectorizer import Vectorizer
from surnamer_train.config import Network
from surnamer_train.convolutions import ACTIVATIONS, ConvEncoder
from surnamer_train.memory import Memory
from surnamer_train.ngrams import LetterSetEncoder, NgramEncoder


class Classifier(nn.Module):
    """An encoder, any hidden layers, and a linear layer to the classes."""

    def __init__(self, network: Network, vectorizer: Vectorizer, classes: int) -> None:
        super().__init__()
        self.encoder: NgramEncoder | LetterSetEncoder | ConvEncoder
        if network.model == "mlp":
            if not network.embedding:
                raise SurnamerError("mlp needs an embedding of 1 or more. For one-hot, use book-mlp.")
            self.encoder = NgramEncoder(network, vectorizer.max_length)
        elif network.model == "book-mlp":
            self.encoder = LetterSetEncoder(vectorizer.size)
        else:
            self.encoder = ConvEncoder(network, vectorizer.size, vectorizer.max_length, classes)
        widths = (self.encoder.width, *network.hidden)
        self.hidden = nn.ModuleList(nn.Linear(*sizes) for sizes in pairwise(widths))
        self.activation = ACTIVATIONS[network.activation]()
        self.dropout = nn.Dropout(network.dropout)
        has_maps = isinstance(self.encoder, ConvEncoder) and self.encoder.maps is not None
        self.output = None if has_maps else nn.Linear(widths[-1], classes)

    @property
    def last_layer(self) -> nn.Linear:
        """The layer with one row of weights a class."""
        layer = self.output or self.encoder.maps
        assert isinstance(layer, nn.Linear)
        return layer

    def forward(self, ids: Tensor) -> Tensor:
        x: Tensor = self.encoder(ids)  # (batch, features)
        for layer in self.hidden:
            x = self.activation(layer(x))
        return x if self.output is None else self.output(self.dropout(x))

    @torch.no_grad()
    def scale_logits(self, factor: float) -> None:
        for parameter in self.last_layer.parameters():
            parameter *= factor


class Model(nn.Module):
    """The sum of its members' logits, raised where the memory knows the name."""

    def __init__(self, members: Iterable[Classifier], memory: Memory | None = None) -> None:
        super().__init__()
        self.classifiers = list(members)
        self.members = nn.ModuleList(self.classifiers)
        self.memory = memory

    def forward(self, ids: Tensor) -> Tensor:
        logits = torch.stack([member(ids) for member in self.members]).sum(0)
        return logits if self.memory is None else self.memory(ids, logits)


@torch.no_grad()
def logits_of(model: nn.Module, ids: Tensor) -> Tensor:
    """Logits with dropout off, in batches that keep memory small."""
    model.eval()
    device = next(model.parameters()).device
    return torch.cat([model(batch.to(device)).cpu() for batch in ids.split(2048)])
