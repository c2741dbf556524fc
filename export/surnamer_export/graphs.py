"""Each model as an ONNX graph.

The graphs are written out, not traced: that fixes the opset, the names of the weights and the
number of nodes, which is what a single name's time depends on. Every export checks them
against torch.
"""

import json

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper
from torch import nn

from surnamer.model.graph import BIAS, IDS, LOGITS, MEMBERSHIP, PROBABILITIES, SUMS
from surnamer.names.vectorizer import Vectorizer
from surnamer_export import WeightKind
from surnamer_export.builder import Builder
from surnamer_export.convolutions import activation, convolutions, one_hot
from surnamer_export.format_1 import recall_format_1
from surnamer_export.hashes import Hashes
from surnamer_export.letters import Letters
from surnamer_export.weights import Weights
from surnamer_train.convolutions import ConvEncoder
from surnamer_train.format_1 import Format1Memory
from surnamer_train.memory import MOST_STEPS, STEP, TAGS, Memory
from surnamer_train.models import Classifier, Model, SourceEncoder
from surnamer_train.ngrams import LetterSetEncoder, NgramEncoder
from surnamer_train.storage import MULTIPLIERS_PROPERTY

_DESCRIPTION = """\
Gives the probability of each label for a name. The property `labels` lists them in order.
Input `ids`: a row of character ids for each name, padded with 0. The rules for making them are in
vectorizer.json, and metadata.json has examples. The other inputs are optional. Compute in float32.
See docs/bundle-format.md of the surnamer project."""


def onnx_model(
    model: Model, vectorizer: Vectorizer, opset: int, kind: WeightKind
) -> onnx.ModelProto:
    node, classes = Builder(opset), model.classes
    node.store(BIAS, np.zeros(classes, np.float32))  # an input with a value is optional
    node.store(MEMBERSHIP, np.ones((classes, 1), np.float32))
    _Writer(node, model, vectorizer, kind).logits(model, BIAS)
    node("Softmax", node.name_last(LOGITS))
    node("MatMul", node.name_last(PROBABILITIES), MEMBERSHIP)
    node.name_last(SUMS)

    describe, real = helper.make_tensor_value_info, TensorProto.FLOAT
    inputs = [
        describe(IDS, TensorProto.INT32, ["batch", vectorizer.max_length], "Character ids."),
        describe(BIAS, real, [classes], "Added to the logits, to change the prior."),
        describe(MEMBERSHIP, real, [classes, "groups"], "1 where a label is in a group."),
    ]
    outputs = [
        describe(PROBABILITIES, real, ["batch", classes], "The softmax of the logits."),
        describe(LOGITS, real, ["batch", classes], "Log-probabilities, plus a constant a row."),
        describe(SUMS, real, ["batch", "groups"], "The probabilities times the membership."),
    ]
    nodes = _needed(node.nodes, [output.name for output in outputs])
    used = {name for one in nodes for name in one.input}
    tensors = [tensor for name, tensor in node.tensors.items() if name in used]
    opsets = [helper.make_opsetid("", opset)]
    written = helper.make_model(
        helper.make_graph(nodes, "surnamer", inputs, outputs, tensors),
        opset_imports=opsets,
        ir_version=helper.find_min_ir_version_for(opsets),
        producer_name="surnamer",
        doc_string=_DESCRIPTION,
    )
    state = model.state_dict()
    multipliers = {name: state[name].tolist() for name in state if name.endswith("multipliers")}
    text = json.dumps(multipliers, separators=(",", ":"))
    written.metadata_props.add(key=MULTIPLIERS_PROPERTY, value=text)
    return written


def _needed(nodes: list[onnx.NodeProto], outputs: list[str]) -> list[onnx.NodeProto]:
    wanted, kept = set(outputs), []
    for node in reversed(nodes):
        if wanted.intersection(node.output):
            wanted.update(node.input)
            kept.append(node)
    return kept[::-1]


class _Writer:
    """Each method mirrors the `forward` of a torch module, and returns the name of its result."""

    def __init__(
        self, node: Builder, model: Model, vectorizer: Vectorizer, kind: WeightKind
    ) -> None:
        self._node = node
        self._weights = Weights(node, model, kind)
        self._letters = Letters(node, vectorizer)
        self._hashes = Hashes(node, self._letters, model)

    def logits(self, model: Model, start: str | None) -> str:
        """The model's logits, added to `start` if there is one."""
        node, dense, logits = self._node, self._weights.dense, start

        def plus_logits(value: str) -> str:
            return value if logits is None else node("Add", value, logits)

        for member in model.classifiers:
            x = self._features(member)
            if member.output is None:
                logits = plus_logits(x)
            else:
                offset = plus_logits(dense(member.output.bias))
                logits = node("Gemm", x, dense(member.output.weight), offset, transB=1)
        assert logits is not None
        if isinstance(model.memory, Format1Memory):
            return recall_format_1(node, self._weights, self._letters, model.memory, logits)
        return logits if model.memory is None else self._recall(model.memory, logits)

    def _features(self, member: Classifier) -> str:
        node, dense = self._node, self._weights.dense
        match member.encoder:
            case NgramEncoder() as encoder:
                x = self._ngrams(encoder)
            case LetterSetEncoder(width=alphabet):
                x = node.reduce("Max", one_hot(node, IDS, alphabet), 1)
            case ConvEncoder() as encoder:
                x = convolutions(node, self._weights, self._letters, encoder)
            case SourceEncoder(model=source, GAIN=gain):
                roots = node("Sqrt", node("Softmax", self.logits(source, None)))
                features = map(self._features, source.classifiers)
                x = node("Concat", node("Mul", roots, node.real(gain)), *features, axis=1)
            case unknown:
                raise TypeError(f"No graph is defined for {type(unknown).__name__}.")
        for layer in member.hidden:
            assert isinstance(layer, nn.Linear)
            x = node("Gemm", x, dense(layer.weight), dense(layer.bias), transB=1)
            x = activation(node, member.activation, x)
        return x

    def _ngrams(self, encoder: NgramEncoder) -> str:
        node, letters = self._node, self._letters
        lengths = torch.arange(letters.length + 1)
        windows = letters.count_for_longest(encoder.counts(lengths).tolist())
        ones = node.constant(np.ones((1, len(encoder.sources))), np.uint8)
        rows = self._hashes.table_rows(encoder, windows)
        sums = self._weights.row_sums(encoder.table, rows, node("Gather", ones, windows, axis=1))
        scales = node(
            "Gather", node.real(encoder.scales(lengths).view(-1, 1, 1, 1)), letters.lengths()
        )
        smallest = np.uint8 if len(encoder.script_rows) <= 2**8 else np.int32
        scripts = node.cast(self._weights.exact(encoder.scripts, smallest), np.int32)
        rows_by_letter = node("Gather", self._weights.dense(encoder.script_rows), scripts)
        # Not shaped as the lengths are, or one WebGPU build of onnxruntime-web gives both the same
        # buffer, and writes to it out of order.
        first_letters = node("Gather", IDS, node.whole([[0]]), axis=1)  # (batch, 1, 1)
        total = node(
            "Add", node("Mul", sums, scales), node("Gather", rows_by_letter, first_letters)
        )
        return node.reshape(total, -1, encoder.width)

    def _recall(self, memory: Memory, logits: str) -> str:
        node = self._node
        buckets, fingerprints = self._hashes.bucket_and_fingerprint(memory)
        labels, tags = self._weights.slot_halves(
            memory, memory.labels * TAGS + memory.tags, buckets
        )
        shortfalls = node("Mod", node("Sub", tags, fingerprints), node.whole(TAGS))
        # HardSigmoid is alpha * x + beta, held between 0 and 1: the share of the largest boost.
        shares = node(
            "HardSigmoid", node.cast(shortfalls, np.float32), alpha=-1 / MOST_STEPS, beta=1.0
        )
        boosts = node("Mul", shares, node.real(STEP * MOST_STEPS))
        return node("ScatterElements", logits, labels, boosts, axis=1, reduction="add")
