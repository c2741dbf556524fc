"""Each model as an ONNX graph.

The graphs are written out, not traced: that fixes the opset, the names of the weights and the
number of nodes, which is what a single name's time depends on. Every export checks them
against torch.
"""

import math

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper
from torch import nn

from surnamer.model.session import BIAS, IDS, MEMBERSHIP, PROBABILITIES, SUMS
from surnamer_export import WeightKind
from surnamer_export.builder import Builder
from surnamer_train.convolutions import (
    BELOW_ANY_VALUE,
    L2_EPSILON,
    ConvEncoder,
    Convolution,
    LocalPooling,
    Window,
)
from surnamer_train.memory import MODULUS, STEP, Memory
from surnamer_train.models import Classifier, Model
from surnamer_train.ngrams import LetterSetEncoder, NgramEncoder


def onnx_model(model: Model, length: int, opset: int, kind: WeightKind) -> onnx.ModelProto:
    node = Builder(model, opset, kind)
    logits = _logits(node, model, length, BIAS)
    node("MatMul", node("Softmax", logits, output=PROBABILITIES), MEMBERSHIP, output=SUMS)

    classes = model.classes
    describe, real = helper.make_tensor_value_info, TensorProto.FLOAT
    inputs = [
        describe(IDS, TensorProto.INT32, ["batch", length]),
        describe(BIAS, real, [classes]),
        describe(MEMBERSHIP, real, [classes, "groups"]),
    ]
    outputs = [
        describe(PROBABILITIES, real, ["batch", classes]),
        describe(SUMS, real, ["batch", "groups"]),
    ]
    graph = helper.make_graph(node.nodes, "surnamer", inputs, outputs, list(node.tensors.values()))
    opsets = [helper.make_opsetid("", opset)]
    version = helper.find_min_ir_version_for(opsets)
    return helper.make_model(
        graph, opset_imports=opsets, ir_version=version, producer_name="surnamer"
    )


def _logits(node: Builder, model: Model, length: int, logits: str) -> str:
    """The model's logits, added to `logits`."""
    for member in model.classifiers:
        x = _features(node, member, length)
        if member.output is None:
            logits = node("Add", x, logits)
        else:
            offset = node("Add", logits, node.weight(member.output.bias))
            logits = node("Gemm", x, node.weight(member.output.weight), offset, transB=1)
    return logits if model.memory is None else _recall(node, model.memory, logits)


def _features(node: Builder, member: Classifier, length: int) -> str:
    if isinstance(member.encoder, NgramEncoder):
        x = _ngrams(node, member.encoder, length)
    elif isinstance(member.encoder, LetterSetEncoder):
        x = node.reduce("Max", _one_hot(node, IDS, member.encoder.width), 1)
    elif isinstance(member.encoder, ConvEncoder):
        x = _convolutions(node, member.encoder, length)
    else:
        source = member.encoder.model
        logits = _logits(node, source, length, node.constant(0, np.float32))
        gain = node.constant(member.encoder.GAIN, np.float32)
        roots = node("Mul", node("Sqrt", node("Softmax", logits)), gain)
        x = node(
            "Concat", roots, *(_features(node, one, length) for one in source.classifiers), axis=1
        )
    for layer in member.hidden:
        assert isinstance(layer, nn.Linear)
        x = node("Gemm", x, node.weight(layer.weight), node.weight(layer.bias), transB=1)
        x = _activation(node, member.activation, x)
    return x


def _lengths(node: Builder) -> str:
    return node.reduce("Sum", node("Sign", IDS), 1)  # (batch,)


def _for_longest(node: Builder, values: list[int]) -> str:
    """The value that belongs to the batch's longest name: (1,)."""
    return node("Gather", node.constant(values), node.reduce("Max", _lengths(node), 0, keep=True))


def _ngrams(node: Builder, encoder: NgramEncoder, length: int) -> str:
    lengths = torch.arange(length + 1)
    needed = _for_longest(node, encoder.counts(lengths).tolist())
    windows = node.first(node.exact(encoder.hashes), needed, 0)
    hashes = node("Gemm", windows, node.cast(IDS, np.float64), transB=1)  # (n-grams, batch)
    rows = node("Mod", node.cast(hashes, np.int64), node.constant(encoder.rows))
    sums = node.row_sums(encoder.table, rows, needed, len(encoder.hashes))  # (batch, width)
    scales = node.constant(encoder.scales(lengths)[:, None].numpy(), np.float32)
    means = node("Mul", sums, node("Gather", scales, _lengths(node)))
    by_letter = node("Gather", node.exact(encoder.script_rows), node.exact(encoder.scripts))
    return node(
        "Add", means, node("Gather", by_letter, node("Gather", IDS, node.constant(0), axis=1))
    )


def _recall(node: Builder, memory: Memory, logits: str) -> str:
    def whole(number: int) -> str:
        return node.constant(number, np.int32)

    sums = node("MatMul", node.cast(IDS, np.float64), node.exact(memory.multipliers))  # (batch, 1)
    hashes = node("Mod", node.cast(sums, np.int64), node.constant(MODULUS))
    buckets = node("Mod", hashes, node.constant(len(memory.slots)))
    slots = node("GatherND", node.exact(memory.slots), buckets)  # (batch, slots)
    codes = node(
        "Clip", node("Sub", slots, node.cast(hashes, np.int32)), whole(0), whole(memory.codes)
    )
    codes = node("Mod", codes, whole(memory.codes))
    step = node.constant(STEP / memory.classes, np.float32)
    boosts = node("Mul", node.cast(codes, np.float32), step)
    labels = node("Mod", codes, whole(memory.classes))
    return node("ScatterElements", logits, labels, boosts, axis=1, reduction="add")


def _one_hot(node: Builder, ids: str, size: int) -> str:
    alphabet = node.constant([-1, *range(1, size)], np.int32)  # padding matches nothing
    matches = node("Equal", node("Unsqueeze", ids, node.constant([-1])), alphabet)
    return node.cast(matches, np.float32)


def _convolutions(node: Builder, encoder: ConvEncoder, length: int) -> str:
    # The batch is the width of one image, (1, channels, length, batch), so that each layer is one
    # large product and not one for each name.
    widths, lengths = np.array(encoder.widths).T, np.array(encoder.lengths).T

    def mask(boundary: int) -> str:
        by_length = np.arange(widths[boundary].max())[:, None] < lengths[boundary]
        needed = _for_longest(node, widths[boundary].tolist())
        table = node.first(node.constant(by_length, np.float32), needed, 0)
        return node("Gather", table, _lengths(node), axis=1)  # (length, batch)

    def masked(x: str, boundary: int) -> str:
        return x if encoder.flatten else node("Mul", x, mask(boundary))

    ids = IDS if encoder.flatten else node.first(IDS, _for_longest(node, widths[0].tolist()), 1)
    if encoder.letters is None:
        x = _one_hot(node, ids, encoder.alphabet_size)
    else:
        x = node("Gather", node.weight(encoder.letters.weight), ids)
    x = node("Unsqueeze", node("Transpose", x, perm=[2, 1, 0]), node.constant([0]))
    for boundary, layer in enumerate(encoder.stack, 1):
        is_pooling = isinstance(layer, LocalPooling)
        x = _local_pooling(node, layer, x) if is_pooling else _convolution(node, layer, x)  # type: ignore[arg-type]
        x = masked(x, boundary)
    if encoder.maps is not None:
        filters = node("Unsqueeze", node.weight(encoder.maps.weight), node.constant([2, 3]))
        x = masked(node("Conv", x, filters, node.weight(encoder.maps.bias)), -1)

    def pooled(kind: str) -> str:
        if kind == "flatten":
            return x
        if kind == "max":
            gaps = node("Sub", node.constant(1, np.float32), mask(-1))
            floor = node("Mul", gaps, node.constant(BELOW_ANY_VALUE, np.float32))
            return node.reduce("Max", node("Add", x, floor), 2, keep=True)
        if kind == "l2":
            squares = node.reduce("Sum", node("Mul", x, x), 2, keep=True)
            return node("Sqrt", node("Add", squares, node.constant(L2_EPSILON, np.float32)))
        sums = node.reduce("Sum", x, 2, keep=True)
        return sums if kind == "sum" else node("Div", sums, node.reduce("Sum", mask(-1), 0))

    parts = list(map(pooled, encoder.pooling))
    features = node("Concat", *parts, axis=1) if len(parts) > 1 else parts[0]
    return node("Transpose", node("Flatten", features, axis=3))  # (batch, features)


def _padded(node: Builder, x: str, window: Window) -> str:
    pads = [0, 0, window.before, 0, 0, 0, window.after, 0]
    return node("Pad", x, node.constant(pads)) if window.after else x


def _local_pooling(node: Builder, layer: LocalPooling, x: str) -> str:
    # Pairs of slices, because onnxruntime folds a Pad into MaxPool and so turns zeros into nothing.
    padded, down = _padded(node, x, layer.window), node.constant([2])
    even = node("Slice", padded, node.constant([0]), node.constant([-1]), down, down)
    odd = node("Slice", padded, node.constant([1]), node.constant([2**31 - 1]), down, down)
    if layer.kind == "max":
        return node("Max", even, odd)
    return node("Mul", node("Add", even, odd), node.constant(0.5, np.float32))


def _convolution(node: Builder, layer: Convolution, x: str) -> str:
    window, y = layer.window, x
    for number, filters in enumerate(layer.filters):
        assert isinstance(filters, nn.Conv2d)
        weights = [node.weight(weight) for weight in filters.parameters()]
        pads = [0] * 4 if number else [window.before, 0, window.after, 0]
        sliding = {"strides": filters.stride, "dilations": filters.dilation, "pads": pads}
        y = node("Conv", y, *weights, output="", group=filters.groups, **sliding)
    if (norm := layer.norm) is not None:
        assert norm.running_mean is not None and norm.running_var is not None
        moments = (norm.weight, norm.bias, norm.running_mean, norm.running_var)
        y = node("BatchNormalization", y, *map(node.exact, moments), epsilon=norm.eps)
    y = _activation(node, layer.activation, y)
    if not layer.residual:
        return y
    middle = window.span // 2
    if (window.before, window.after, window.stride) != (middle, window.span - 1 - middle, 1):
        end = middle + 1 - window.span or 2**31 - 1
        bounds = (node.constant([bound]) for bound in (middle, end, 2, window.stride))
        x = node("Slice", _padded(node, x, window), *bounds)
    return node("Add", y, x)


def _activation(node: Builder, activation: object, x: str) -> str:
    if isinstance(activation, nn.GELU):  # an operator of its own only from opset 20
        error = node("Erf", node("Mul", x, node.constant(math.sqrt(0.5), np.float32)))
        half = node.constant(0.5, np.float32)
        return node("Mul", x, node("Add", node("Mul", error, half), half))
    return node(type(activation).__name__.capitalize(), x)  # Relu, Elu or Tanh
