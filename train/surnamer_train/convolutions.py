"""The convolutional encoder. Positions past a name's end are held at zero after every layer."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from surnamer.errors import SurnamerError
from surnamer_train.config import Network

ACTIVATIONS = {"relu": nn.ReLU, "elu": nn.ELU, "gelu": nn.GELU, "tanh": nn.Tanh}
BELOW_ANY_VALUE = -1e9
L2_EPSILON = 1e-6  # keeps the root's gradient finite
_GROUP = 256  # names of like length that are convolved together


@dataclass(frozen=True)
class Window:
    """How a layer slides along a name."""

    span: int
    stride: int
    before: int  # zeros added at each end
    after: int

    def positions(self, length: int) -> int:
        return max(0, (length + self.before + self.after - self.span) // self.stride + 1)


class Convolution(nn.Module):
    def __init__(
        self, network: Network, inputs: int, kernel: int, stride: int = 1, dilation: int = 1
    ) -> None:
        super().__init__()
        span = dilation * (kernel - 1) + 1
        zeros = {"valid": 0, "same": span - 1, "full": 2 * (span - 1)}[network.padding]
        self.window = Window(span, stride, zeros // 2, zeros - zeros // 2)
        sliding: dict[str, Any] = {"stride": (stride, 1), "dilation": (dilation, 1)}
        shape, outputs = (kernel, 1), network.channels  # 2-D weights, as the ONNX graph has them
        if network.separable and kernel > 1:
            depthwise = nn.Conv2d(inputs, inputs, shape, groups=inputs, bias=False, **sliding)
            self.filters = nn.Sequential(depthwise, nn.Conv2d(inputs, outputs, 1))
        else:
            self.filters = nn.Sequential(nn.Conv2d(inputs, outputs, shape, **sliding))
        self.norm = nn.BatchNorm1d(outputs) if network.batch_norm else None
        self.activation: Callable[[Tensor], Tensor] = ACTIVATIONS[network.activation]()
        self.residual = network.residual and inputs == outputs

    def forward(self, x: Tensor, mask: Tensor) -> Tensor:
        x = _padded(x, self.window)  # (batch, length, channels)
        y: Tensor = x
        for filters in self.filters:
            assert isinstance(filters, nn.Conv2d)
            y = _convolved(y, filters)
        if self.norm is not None:  # statistics over letters only
            normalised = self.norm(y[mask].float()).to(y.dtype)
            y = torch.zeros_like(y).index_put((mask,), normalised)
        y = self.activation(y)
        if self.residual:  # each output gets the input at the middle of its window
            y = y + x[:, self.window.span // 2 :: self.window.stride][:, : y.shape[1]]
        return y


class LocalPooling(nn.Module):
    window = Window(span=2, stride=2, before=0, after=1)

    def __init__(self, kind: str) -> None:
        super().__init__()
        self.kind = kind

    def forward(self, x: Tensor, mask: Tensor) -> Tensor:
        pairs = _padded(x, self.window).unfold(1, 2, 2)  # (batch, length, channels, 2)
        return pairs.amax(3) if self.kind == "max" else pairs.mean(3)


class ConvEncoder(nn.Module):
    """Letters, through convolutions, to one vector. With `maps`, that vector is the logits."""

    def __init__(self, network: Network, alphabet_size: int, length: int, classes: int) -> None:
        super().__init__()
        _check(network)
        self.alphabet_size, self.pooling = alphabet_size, network.pooling
        self.letters = None
        if network.embedding:
            self.letters = nn.Embedding(alphabet_size, network.embedding, padding_idx=0)
        self.stack: list[Convolution | LocalPooling] = []
        for depth in range(network.depth):
            if depth and network.local_pooling != "none":
                self.stack.append(LocalPooling(network.local_pooling))
            inputs = network.channels if depth else network.embedding or alphabet_size
            stride, dilation = (v[depth % len(v)] for v in (network.stride, network.dilation))
            self.stack.append(Convolution(network, inputs, network.kernel, stride, dilation))
            self.stack += [
                Convolution(network, network.channels, 1) for _ in range(network.pointwise)
            ]
        self.layers = nn.ModuleList(self.stack)
        self.dropout = nn.Dropout(network.dropout)
        self.maps = nn.Linear(network.channels, classes) if network.head == "maps" else None

        windows = [layer.window for layer in self.stack]
        fitting = [n for n in range(1, length + 1) if all(_positions(windows, n, least=0))]
        if not fitting:
            raise SurnamerError(
                f"These convolutions leave no output positions for {length} letters. Use same "
                "padding, or less depth, kernel, stride or dilation, or more max_surname_length."
            )
        # The book's CNN reads every position; pooled models read as few as the batch needs.
        self.flatten = self.pooling == ("flatten",)
        shortest = length if self.flatten else fitting[0]
        # Both are (name length, layer boundary). A name too short for a layer gets one position.
        self.widths = [_positions(windows, max(n, shortest), least=1) for n in range(length + 1)]
        self.lengths = [_positions(windows, n, least=1) for n in range(length + 1)]
        if self.flatten:
            self.lengths = self.widths
        self.width = network.channels * (self.widths[-1][-1] if self.flatten else len(self.pooling))

    def forward(self, ids: Tensor) -> Tensor:
        normalised = any(isinstance(layer, nn.BatchNorm1d) for layer in self.modules())
        if len(ids) < 2 * _GROUP or ids.is_cuda or (normalised and self.training):
            return self._encode(ids)
        order = (ids > 0).sum(1).argsort(stable=True)  # halves the work, by leaving out padding
        groups = ids[order].chunk(len(ids) // _GROUP)
        return torch.cat([self._encode(group) for group in groups])[order.argsort()]

    def _encode(self, ids: Tensor) -> Tensor:
        name_lengths = (ids > 0).sum(1)
        widths = self.widths[int(name_lengths.max())]
        lengths = torch.tensor(self.lengths, device=ids.device)[name_lengths]  # (batch, boundary)
        ids = ids[:, : widths[0]].long()
        if self.letters is None:
            x = (F.one_hot(ids, self.alphabet_size) * (ids > 0)[..., None]).float()
        else:
            x = self.letters(ids)  # (batch, length, channels)
        for boundary, layer in enumerate(self.stack, 1):
            mask = torch.arange(widths[boundary], device=ids.device) < lengths[:, boundary, None]
            x = layer(x, mask) * mask[..., None]
        if self.maps is not None:
            x = self.maps(self.dropout(x)) * mask[..., None]  # (batch, length, classes)
        return torch.cat([_pooled(kind, x, mask[..., None]) for kind in self.pooling], dim=1)


def _check(network: Network) -> None:
    for name, values in (("stride", network.stride), ("dilation", network.dilation)):
        if len(values) not in (1, network.depth):
            raise SurnamerError(
                f"{name} has {len(values)} values for {network.depth} layers. "
                "Give one, or one each."
            )
    alone = len(network.pooling) == 1
    if "flatten" in network.pooling and not alone:
        raise SurnamerError(
            "flatten cannot be joined with another pooling. Choose one or the other."
        )
    if network.head == "maps" and (network.hidden or not alone or "flatten" in network.pooling):
        raise SurnamerError(
            "A head of class maps takes one global pooling and no hidden layers. Use --head dense."
        )


def _positions(windows: Sequence[Window], length: int, least: int) -> list[int]:
    positions = [max(length, least)]
    for window in windows:
        positions.append(max(window.positions(positions[-1]), least))
    return positions


def _pooled(kind: str, x: Tensor, mask: Tensor) -> Tensor:
    if kind == "flatten":
        return x.transpose(1, 2).flatten(1)
    if kind == "max":
        return x.masked_fill(~mask, BELOW_ANY_VALUE).max(1).values
    if kind == "l2":
        return (x.square().sum(1) + L2_EPSILON).sqrt()
    return x.sum(1) / mask.sum(1) if kind == "average" else x.sum(1)


def _padded(x: Tensor, window: Window) -> Tensor:
    return F.pad(x, (0, 0, window.before, window.after)) if window.after else x


def _convolved(x: Tensor, filters: nn.Conv2d) -> Tensor:
    """A convolution as one product over shifted copies, which is faster on names this short."""
    kernel, stride, dilation = filters.kernel_size[0], filters.stride[0], filters.dilation[0]
    reach = x.shape[1] - dilation * (kernel - 1)
    taps = [x[:, tap * dilation : tap * dilation + reach : stride] for tap in range(kernel)]
    weight = filters.weight[..., 0]  # (outputs, inputs in a group, kernel)
    if filters.bias is None:  # depthwise
        return (torch.stack(taps, dim=3) * weight[:, 0]).sum(3)
    return F.linear(torch.cat(taps, dim=2), weight.transpose(1, 2).flatten(1), filters.bias)
