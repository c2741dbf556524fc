"""Whole models: ids (batch, length) in, logits (batch, classes) out."""

from collections.abc import Iterable, Mapping
from dataclasses import fields
from itertools import pairwise
from typing import Any

import torch
from torch import Tensor, nn

from surnamer.errors import SurnamerError
from surnamer.names.vectorizer import Vectorizer
from surnamer_train.config import Network, make_network
from surnamer_train.convolutions import ACTIVATIONS, ConvEncoder
from surnamer_train.format_1 import Format1Memory
from surnamer_train.memory import Memory
from surnamer_train.ngrams import LetterSetEncoder, NgramEncoder


class SourceEncoder(nn.Module):
    """A pretrained model as an encoder: its features, and the roots of its probabilities.

    The probabilities bring along what its memory knows, and need few rows to map to new labels.
    """

    GAIN = 4.0  # so that they are learned from faster than the features

    def __init__(self, model: "Model") -> None:
        super().__init__()
        self.model = model
        self.width = model.classes + sum(member.width for member in model.classifiers)

    def forward(self, ids: Tensor) -> Tensor:
        features = [member.features(ids) for member in self.model.classifiers]
        roots = (self.model.logits(ids, features).log_softmax(1) / 2).exp()
        return torch.cat([self.GAIN * roots, *features], dim=1)  # (batch, width)


class Classifier(nn.Module):
    """An encoder, any hidden layers, and a linear layer to the classes."""

    def __init__(
        self, network: Network, vectorizer: Vectorizer, classes: int, source: "Model | None" = None
    ) -> None:
        super().__init__()
        self.network = network
        self.encoder: NgramEncoder | LetterSetEncoder | ConvEncoder | SourceEncoder
        if source is not None:
            self.encoder = SourceEncoder(source)
        elif network.model == "mlp":
            if not network.embedding:
                raise SurnamerError(
                    "mlp needs an embedding of 1 or more. For one-hot, use book-mlp."
                )
            self.encoder = NgramEncoder(network, vectorizer)
        elif network.model == "book-mlp":
            self.encoder = LetterSetEncoder(vectorizer.size)
        else:
            self.encoder = ConvEncoder(network, vectorizer.size, vectorizer.max_length, classes)
        widths = (self.encoder.width, *(network.hidden if source is None else ()))
        self.hidden = nn.ModuleList(nn.Linear(*sizes) for sizes in pairwise(widths))
        self.activation = ACTIVATIONS[network.activation]()
        self.dropout = nn.Dropout(network.dropout)
        has_maps = isinstance(self.encoder, ConvEncoder) and self.encoder.maps is not None
        self.width: int = classes if has_maps else widths[-1]
        self.output = None if has_maps else nn.Linear(widths[-1], classes)

    @property
    def last_layer(self) -> nn.Linear:
        """The layer with one row of weights a class."""
        layer = self.output or self.encoder.maps
        assert isinstance(layer, nn.Linear)
        return layer

    def features(self, ids: Tensor) -> Tensor:
        x: Tensor = self.encoder(ids)
        for layer in self.hidden:
            x = self.activation(layer(x))
        return x  # (batch, width)

    def head(self, features: Tensor) -> Tensor:
        return features if self.output is None else self.output(self.dropout(features))

    def forward(self, ids: Tensor) -> Tensor:
        return self.head(self.features(ids))

    @torch.no_grad()
    def scale_logits(self, factor: float) -> None:
        for parameter in self.last_layer.parameters():
            parameter.mul_(factor)


class Model(nn.Module):
    """The sum of its members' logits, raised where the memory knows the name."""

    def __init__(
        self, members: Iterable[Classifier], memory: Memory | Format1Memory | None = None
    ) -> None:
        super().__init__()
        self.classifiers = list(members)
        self.members = nn.ModuleList(self.classifiers)
        self.memory = memory
        self.classes = self.classifiers[0].last_layer.out_features
        # The kind of weights that it came in, if any did. It is exported in the same by default.
        first = self.classifiers[0].encoder
        self.stored_as: str = (
            first.model.stored_as if isinstance(first, SourceEncoder) else "float32"
        )

    def logits(self, ids: Tensor, features: list[Tensor]) -> Tensor:
        votes = [member.head(x) for member, x in zip(self.classifiers, features, strict=True)]
        logits = torch.stack(votes).sum(0)
        return logits if self.memory is None else self.memory(ids, logits)

    def forward(self, ids: Tensor) -> Tensor:
        return self.logits(ids, [member.features(ids) for member in self.classifiers])

    def shape(self) -> dict[str, Any]:
        """What `build_model` needs, as plain data."""
        members = [
            {spec.name: getattr(member.network, spec.name) for spec in fields(Network)}
            for member in self.classifiers
        ]
        first = self.classifiers[0].encoder
        return {
            "classes": self.classes,
            "members": members,
            "memory_buckets": 0 if self.memory is None else self.memory.buckets,
            "memory_format": 1 if isinstance(self.memory, Format1Memory) else 2,
            "stored_as": self.stored_as,
            "source": first.model.shape() if isinstance(first, SourceEncoder) else None,
        }


def build_model(shape: Mapping[str, Any], vectorizer: Vectorizer, **changes: float) -> Model:
    """An untrained model of that shape, with any `changes` to its networks' options."""
    classes, buckets = shape["classes"], shape["memory_buckets"]
    source = build_model(shape["source"], vectorizer, **changes) if shape["source"] else None
    members = [
        Classifier(make_network(options | changes), vectorizer, classes, None if number else source)
        for number, options in enumerate(shape["members"])
    ]
    model = Model(members)
    model.stored_as = shape.get("stored_as", "float32")
    if buckets and shape.get("memory_format", 1) == 1:
        model.memory = Format1Memory(buckets, vectorizer.max_length, classes)
    elif buckets:
        model.memory = Memory(buckets, vectorizer.max_length)
    return model


@torch.no_grad()
def logits_of(model: nn.Module, ids: Tensor) -> Tensor:
    """Logits with dropout off, in batches that keep memory small."""
    model.eval()
    device = next(model.parameters()).device
    return torch.cat([model(batch.to(device)).cpu() for batch in torch.split(ids, 2048)])
