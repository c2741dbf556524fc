"""Writes a run's graph, and checks that it gives the answers that torch gives."""

from dataclasses import dataclass

import numpy as np
import onnx
import torch
from numpy.typing import NDArray

from surnamer.errors import SurnamerError
from surnamer.model.devices import open_session
from surnamer.model.graph import IDS, PROBABILITIES
from surnamer_export import WEIGHT_KINDS, WeightKind
from surnamer_export.graphs import onnx_model
from surnamer_export.references import REFERENCE_NAMES
from surnamer_train.models import logits_of
from surnamer_train.runs import Run

TOLERANCE = 1e-5  # of a probability, with float32 weights
# The share of top answers that may change. Nearly all that do are near ties.
MOST_CHANGED = {"float16": 0.02, "int8": 0.02, "int4": 0.1}
_BATCH = 256


@dataclass(frozen=True)
class Agreement:
    """How the exported model compares with the torch one."""

    weights: WeightKind
    names: int
    largest_difference: float
    changed_top_answers: float

    @property
    def is_close(self) -> bool:
        if self.weights == "float32":
            return self.largest_difference <= TOLERANCE
        few_change = self.changed_top_answers <= MOST_CHANGED[self.weights]
        return few_change and not np.isnan(self.largest_difference)


class Exported:
    """A run's graph. Calling it turns ids into probabilities."""

    def __init__(self, run: Run, opset: int, kind: WeightKind) -> None:
        data = onnx_model(run.model, run.vectorizer, opset, kind).SerializeToString()
        self.model = onnx.load_from_string(data)
        if [(entry.domain, entry.version) for entry in self.model.opset_import] != [("", opset)]:
            raise SurnamerError(
                f"The exported file is not at opset {opset}. No bundle was written."
            )
        try:
            onnx.checker.check_model(self.model, full_check=True)
            self._session = open_session(data, "cpu")
        except Exception as error:  # onnxruntime's errors share no narrower base class
            raise SurnamerError(
                f"onnxruntime cannot run opset {opset} ({str(error)[-200:].strip()}). "
                "Use a lower --opset, or upgrade onnxruntime."
            ) from None
        self.agreement = self._compare(run, kind)

    def __call__(self, ids: NDArray[np.int32]) -> NDArray[np.float32]:
        batches = np.array_split(ids, 1 + len(ids) // _BATCH)
        return np.concatenate([self._session.run([PROBABILITIES], {IDS: b})[0] for b in batches])

    def _compare(self, run: Run, kind: WeightKind) -> Agreement:
        """On training names and awkward ones: by length, mixed together, and the awkward alone."""
        every_length = "abcdefghij" * 26
        awkward = [*REFERENCE_NAMES]
        awkward += [every_length[:n] for n in (2, 3, 5, run.vectorizer.max_length)]
        ids, lengths, _ = run.vectorizer.encode(awkward + run.sample)
        edges = np.count_nonzero(lengths[: len(awkward)])
        ids, lengths = ids[lengths > 0], lengths[lengths > 0]
        expected = logits_of(run.model, torch.from_numpy(ids)).softmax(1).numpy()

        found = np.empty_like(expected)
        order = lengths.argsort(kind="stable")
        found[order] = self(ids[order])
        alone = np.concatenate([self(ids[row : row + 1]) for row in range(edges)])
        mixed = self(ids[: _BATCH - 1])
        differences = [abs(some - expected[: len(some)]).max() for some in (found, alone, mixed)]
        changed = found.argmax(1) != expected.argmax(1)
        return Agreement(kind, len(ids), float(np.max(differences)), float(changed[edges:].mean()))


def checked_graph(run: Run, opset: int, kind: WeightKind | None) -> Exported:
    """With no `kind`: the kind that the run was fine-tuned from, or the next that stays close."""
    exact = Exported(run, opset, "float32")
    if not exact.agreement.is_close:
        raise SurnamerError(
            f"onnxruntime and torch differ by {exact.agreement.largest_difference:.1e}, over the "
            f"{TOLERANCE} allowed, so no bundle was written. Train with some --weight-decay, "
            "as very large weights magnify rounding."
        )
    smallest = kind or run.model.stored_as
    position = WEIGHT_KINDS.index(smallest) if smallest in WEIGHT_KINDS else 0
    for candidate in reversed(WEIGHT_KINDS[1 : position + 1]):
        exported = Exported(run, opset, candidate)
        if exported.agreement.is_close:
            return exported
        if kind:
            raise SurnamerError(
                f"With {kind} weights {exported.agreement.changed_top_answers:.1%} of top answers "
                f"change, over the {MOST_CHANGED[kind]:.0%} allowed, so no bundle was written. "
                "Use larger --weights."
            )
    return exact
