"""Runs a bundle's ONNX graph on a device: character ids in, probabilities out."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import nullcontext, suppress
from typing import TYPE_CHECKING, Any

import numpy as np
from onnxruntime import OrtValue

from surnamer.errors import SurnamerError
from surnamer.model.bundle import METADATA, MODEL, VECTORIZER, Bundle
from surnamer.model.devices import DEVICES, open_session, unusable

if TYPE_CHECKING:
    from numpy.typing import NDArray

    Singles = NDArray[np.float32]

IDS, BIAS, MEMBERSHIP = "ids", "bias", "membership"
PROBABILITIES, LOGITS, SUMS = "probabilities", "logits", "sums"

# Names in one run: enough to fill a card.
_BATCH_SIZES = {"webgpu": 4096, "cuda": 16384}
_REFERENCE_TOLERANCE = 1e-3
_WEBGPU_TURN = threading.Lock()  # its sessions share one command queue


class Graph:
    """A session that has given the bundle's reference answers on its device."""

    def __init__(self, bundle: Bundle, device: str) -> None:
        self.device = device
        on_cpu = min(bundle.metadata.cpu_batch_size, _BATCH_SIZES["webgpu"])
        self.batch_size = _BATCH_SIZES.get(device, on_cpu)
        self._bundle = bundle
        count = len(bundle.labels.codes)
        self._no_membership = np.zeros((count, 1), np.float32)
        self._turn = _WEBGPU_TURN if device == "webgpu" else nullcontext()
        try:
            with self._turn:
                self._session = open_session(bundle.files[MODEL], device)
        except SurnamerError:
            raise
        except Exception as error:  # onnxruntime's errors share no narrower base class
            raise self._failure(error) from None
        with bundle.reading(METADATA):
            bundle.metadata.check_against(self._session.get_modelmeta().custom_metadata_map)
        self._no_bias = np.zeros(count, np.float32)
        self._check_references()

    def batches(self, lengths: NDArray[np.intp]) -> Iterator[NDArray[np.intp]]:
        """The rows of names that have letters, in batches that suit the device."""
        order = lengths.astype(np.uint16).argsort(kind="stable")
        order = order[len(order) - np.count_nonzero(lengths) :]
        size = min(self.batch_size, max(128, len(order) // 6))
        return (order[start : start + size] for start in range(0, len(order), size))

    def logits(self, ids: NDArray[np.int32]) -> Singles:
        """Log-probabilities (names, labels) under the training prior, plus a constant a row."""
        return np.log(self.run(ids, self._no_bias) + np.float32(1e-37))

    def logits_one_at_a_time(self) -> Callable[[str], Singles]:
        """A function from one spelling to its row of `logits`; see `one_at_a_time`."""
        score = self.one_at_a_time(self._no_bias, None)
        return lambda spelling: np.log(score(spelling) + np.float32(1e-37))

    def run(
        self,
        ids: NDArray[np.int32],
        bias: Singles,
        membership: Singles | None = None,
    ) -> Singles:
        """Probabilities (names, labels), or their sums (names, columns of `membership`)."""
        output, feed = self._call(ids, bias, membership)
        try:
            with self._turn:
                answer: Singles = self._session.run([output], feed)[0]
        except Exception as error:
            raise self._failure(error) from None
        return answer

    def one_at_a_time(self, bias: Singles, membership: Singles | None) -> Callable[[str], Singles]:
        """A function from one spelling to its row of `run`, for one thread's use.

        On the CPU its buffers stay bound, which saves a fifth of the time. Calls reuse the row.
        """
        pad = self._bundle.vectorizer.pad
        if self.device != "cpu":
            return lambda spelling: self.run(pad([spelling]), bias, membership)[0]
        ids = pad(["\1"])
        text, answer = ids.view(f"U{ids.shape[1]}"), self.run(ids, bias, membership)
        output, feed = self._call(ids, bias, membership)
        binding = self._session.io_binding()
        row: Singles = answer[0]
        for name, array in feed.items():
            binding.bind_ortvalue_input(name, OrtValue.ortvalue_from_numpy(array))
        binding.bind_ortvalue_output(output, OrtValue.ortvalue_from_numpy(answer))

        def score(
            spelling: str, buffers: object = feed
        ) -> Singles:  # the binding does not own them
            text[0, 0] = spelling
            try:
                self._session.run_with_iobinding(binding)
            except Exception as error:
                raise self._failure(error) from None
            return row

        return score

    def _call(
        self, ids: NDArray[np.int32], bias: Singles, membership: Singles | None
    ) -> tuple[str, dict[str, Any]]:
        if membership is None:
            return PROBABILITIES, {IDS: ids, BIAS: bias, MEMBERSHIP: self._no_membership}
        return SUMS, {IDS: ids, BIAS: bias, MEMBERSHIP: membership}

    def _failure(self, error: Exception) -> SurnamerError:
        cause = " ".join(str(error).split())[-200:]
        if self.device == "cpu":
            return self._bundle.damaged(MODEL, f"onnxruntime says: {cause}")
        return unusable(self.device, cause)

    def _check_references(self) -> None:
        bundle = self._bundle
        count = len(bundle.labels.codes)
        with bundle.reading(METADATA):
            references = bundle.metadata.references
            spellings = []
            for reference in references:
                spelling, status = bundle.vectorizer.spell(reference.surname)
                if [list(map(ord, spelling)), status.word] != [
                    reference.ids,
                    reference.status,
                ]:
                    raise bundle.damaged(VECTORIZER, "it misspells the reference names")
                if status.has_answer:
                    spellings.append((spelling, reference.predictions))
            ids = bundle.vectorizer.pad([spelling for spelling, _ in spellings])
            self._probe = ids, np.zeros(count, np.float32)
            found = self.run(*self._probe)
            column = {code: index for index, code in enumerate(bundle.labels.codes)}
            if (
                np.shape(found) != (len(ids), count)
                or found.dtype != np.float32
                or not abs(found.sum(axis=1) - 1).max() < _REFERENCE_TOLERANCE
                or not all(
                    abs(found.item(row, column[label]) - expected) < _REFERENCE_TOLERANCE
                    for row, (_, predictions) in enumerate(spellings)
                    for label, expected in dict.items(predictions)
                )
            ):
                raise self._failure(ValueError("it does not give the reference answers"))

    def seconds_a_name(self) -> float:
        ids, bias = self._probe
        batch = np.resize(ids[(ids > 0).sum(axis=1) <= 10], (self.batch_size, ids.shape[1]))
        self.run(batch, bias)  # a first run compiles kernels
        start = time.perf_counter()
        self.run(batch, bias)
        return (time.perf_counter() - start) / len(batch)


def open_graph(bundle: Bundle, device: str) -> Graph:
    if device not in DEVICES:
        raise SurnamerError(f"Unknown device {device!r}. Use one of: {', '.join(DEVICES)}.")
    # The CPU goes first, so that a damaged model is not taken for a missing driver.
    with bundle.checking_model():
        graphs = [Graph(bundle, "cpu")]
    if device != "auto":
        return graphs[0] if device == "cpu" else Graph(bundle, device)
    for gpu in ("cuda", "webgpu"):
        with suppress(SurnamerError):
            graphs.append(Graph(bundle, gpu))
    return min(graphs, key=Graph.seconds_a_name) if len(graphs) > 1 else graphs[0]
