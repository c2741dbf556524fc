"""The convolutional encoder as ONNX nodes.

The batch is the width of one image, (1, channels, positions, batch), so that each layer is one
large product and not one for each name.
"""

import math

import numpy as np
from torch import nn

from surnamer_export.builder import Builder
from surnamer_export.letters import Letters
from surnamer_export.weights import Weights
from surnamer_train.convolutions import (
    BELOW_ANY_VALUE,
    L2_EPSILON,
    ConvEncoder,
    Convolution,
    LocalPooling,
    Window,
)

_POSITIONS = 2  # the axis


def convolutions(node: Builder, weights: Weights, letters: Letters, encoder: ConvEncoder) -> str:
    """(batch, features)"""
    # Both are (layer boundary, name length): the positions in the image, and those in the name.
    widths, lengths = np.array(encoder.widths).T, np.array(encoder.lengths).T

    def positions(boundary: int) -> str:
        return letters.count_for_longest(widths[boundary].tolist())

    def mask(boundary: int) -> str:
        by_length = np.arange(widths[boundary].max())[:, None] < lengths[boundary]
        table = node("Gather", node.real(by_length), positions(boundary))
        return node("Gather", table, letters.lengths(), axis=1)  # (positions, batch)

    def masked(x: str, boundary: int) -> str:
        return x if encoder.flatten else node("Mul", x, mask(boundary))

    ids = letters.by_position()
    if not encoder.flatten:
        ids = node("Gather", ids, positions(0))
    if encoder.letters is None:
        x = one_hot(node, ids, encoder.alphabet_size)
    else:
        x = node("Gather", weights.dense(encoder.letters.weight), ids)
    x = node("Unsqueeze", node("Transpose", x, perm=[2, 0, 1]), node.dims(0))
    for boundary, layer in enumerate(encoder.stack, 1):
        if isinstance(layer, LocalPooling):
            x = masked(_local_pooling(node, layer, x), boundary)
        else:
            x = masked(_convolution(node, weights, layer, x), boundary)
    if encoder.maps is not None:
        filters = node("Unsqueeze", weights.dense(encoder.maps.weight), node.dims(2, 3))
        defaults = {"strides": [1, 1], "dilations": [1, 1], "pads": [0] * 4}  # WebGPU needs them
        x = masked(node("Conv", x, filters, weights.dense(encoder.maps.bias), **defaults), -1)
    if not encoder.flatten:
        pooled = [_pooled(node, kind, x, mask(-1)) for kind in encoder.pooling]
        x = node("Concat", *pooled, axis=1) if len(pooled) > 1 else pooled[0]
    return node("Transpose", node("Flatten", x, axis=3))


def one_hot(node: Builder, ids: str, size: int) -> str:
    alphabet = node.whole([-1, *range(1, size)])  # padding matches nothing
    return node.cast(node("Equal", node("Unsqueeze", ids, node.dims(-1)), alphabet), np.float32)


def activation(node: Builder, function: object, x: str) -> str:
    if isinstance(function, nn.GELU):  # an operator of its own only from opset 20
        error, half = node("Erf", node("Mul", x, node.real(math.sqrt(0.5)))), node.real(0.5)
        return node("Mul", x, node("Add", node("Mul", error, half), half))
    return node(type(function).__name__.capitalize(), x)  # Relu, Elu or Tanh


def _pooled(node: Builder, kind: str, x: str, mask: str) -> str:
    if kind == "max":
        floor = node("Mul", node("Sub", node.real(1), mask), node.real(BELOW_ANY_VALUE))
        return node.reduce("Max", node("Add", x, floor), _POSITIONS, keep=True)
    if kind == "l2":
        squares = node.reduce("Sum", node("Mul", x, x), _POSITIONS, keep=True)
        return node("Sqrt", node("Add", squares, node.real(L2_EPSILON)))
    sums = node.reduce("Sum", x, _POSITIONS, keep=True)
    return sums if kind == "sum" else node("Div", sums, node.reduce("Sum", mask, 0))


def _padded(node: Builder, x: str, window: Window) -> str:
    before, after = (0, 0, window.before, 0), (0, 0, window.after, 0)  # for each axis
    return node("Pad", x, node.dims(*before, *after)) if window.after else x


def _local_pooling(node: Builder, layer: LocalPooling, x: str) -> str:
    # Pairs of slices, because onnxruntime folds a Pad into MaxPool and so turns zeros into nothing.
    padded = _padded(node, x, layer.window)
    firsts = node.trim(padded, _POSITIONS, before=0, after=1, step=2)
    seconds = node.trim(padded, _POSITIONS, before=1, after=0, step=2)
    if layer.kind == "max":
        return node("Max", firsts, seconds)
    return node("Mul", node("Add", firsts, seconds), node.real(0.5))


def _convolution(node: Builder, weights: Weights, layer: Convolution, x: str) -> str:
    window, y = layer.window, x
    for number, filters in enumerate(layer.filters):
        assert isinstance(filters, nn.Conv2d)
        pads = [0] * 4 if number else [window.before, 0, window.after, 0]
        sliding = {"strides": filters.stride, "dilations": filters.dilation, "pads": pads}
        stored = map(weights.dense, filters.parameters())
        y = node("Conv", y, *stored, group=filters.groups, **sliding)
    if (norm := layer.norm) is not None:
        assert norm.running_mean is not None and norm.running_var is not None
        moments = (norm.weight, norm.bias, norm.running_mean, norm.running_var)
        y = node("BatchNormalization", y, *map(weights.exact, moments), epsilon=norm.eps)
    y = activation(node, layer.activation, y)
    return node("Add", y, _window_middles(node, x, window)) if layer.residual else y


def _window_middles(node: Builder, x: str, window: Window) -> str:
    """The input at the middle of each output's window.

    A window of 3 with stride 2 on `a b c d e` covers `a b c` and `c d e`. Their middles, `b` and
    `d`, are every second position, once one is dropped from each end.
    """
    left = window.span // 2  # positions of a window before its middle
    right = window.span - 1 - left
    if (window.before, window.after, window.stride) == (left, right, 1):
        return x  # the padding is exactly what would be dropped
    padded = _padded(node, x, window)
    return node.trim(padded, _POSITIONS, before=left, after=right, step=window.stride)
