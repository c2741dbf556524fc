"""A graph on a GPU, and the choice of the fastest device."""

from __future__ import annotations

import math
import os
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import TYPE_CHECKING

import numpy as np

from surnamer.errors import SurnamerError
from surnamer.model.bundle import Bundle
from surnamer.model.graph import Graph, on_cpu

if TYPE_CHECKING:
    from surnamer.model.graph import Feed, Ids, Singles

_GPU_ROWS = {"webgpu": (64, 256, 1024, 4096), "cuda": (64, 256, 1024, 4096, 16384)}
_GPU_LENGTHS = 3  # a batch is as long as a third, two thirds or all of max_surname_length
_WEBGPU_TURN = threading.Lock()  # its sessions share one command queue
_SILENCE_TURN = threading.Lock()
_STANDARD_ERROR = 2


class GpuGraph(Graph):
    """Given a `fallback`, it moves there for good if the GPU ever fails."""

    def __init__(self, bundle: Bundle, device: str) -> None:
        self.device = device
        self.fallback: Graph | None = None
        self._rows = _GPU_ROWS[device]
        super().__init__(bundle)
        self.batch_size = self._rows[-1] - 1  # and a row that sets the length

    def _open(self) -> None:
        with _WEBGPU_TURN:
            super()._open()

    def open_part(self, part: Bundle) -> Graph:
        graph = on_cpu(part)
        if self.device == "cpu":
            return graph
        return fastest(graph, part, [self.device]) if self.fallback else GpuGraph(part, self.device)

    def _for_one_name(self, output: str, inputs: Feed) -> Callable[[str], Singles]:
        pad = self._bundle.vectorizer.pad
        return lambda spelling: self._output(output, pad([spelling]), inputs)[0]

    def _output(self, output: str, ids: Ids, inputs: Feed) -> Singles:
        if self.device != "cpu":
            try:
                return self._on_gpu(output, ids, inputs)
            except SurnamerError:
                if self.fallback is None:
                    raise
                self.device = "cpu"
        assert self.fallback is not None
        return self.fallback._output(output, ids, inputs)

    def _on_gpu(self, output: str, ids: Ids, inputs: Feed) -> Singles:
        padded = self._in_a_usual_shape(ids)
        if self.device == "cuda":
            return super()._output(output, padded, inputs)[: len(ids)]
        with _WEBGPU_TURN:
            return super()._output(output, padded, inputs)[: len(ids)]

    def _in_a_usual_shape(self, ids: Ids) -> Ids:
        """A GPU plans its kernels anew for each shape. Filler names leave it only a few."""
        names, length = ids.shape
        rows = next((rows for rows in self._rows if rows > names), names + 1)
        step = math.ceil(length / _GPU_LENGTHS)
        longest = max(1, int(ids.any(axis=0).sum()))
        padded = np.zeros((rows, length), np.int32)
        padded[:names] = ids
        padded[names:, : math.ceil(longest / step) * step] = 1
        return padded


def fastest(cpu_graph: Graph, bundle: Bundle, gpus: Iterable[str]) -> Graph:
    """Time each device that works. A GPU that fails, now or later, gives way to the CPU."""
    seconds: dict[Graph, float] = {}
    for gpu in gpus:
        with suppress(SurnamerError), _silenced():
            graph = GpuGraph(bundle, gpu)
            seconds[graph] = graph.seconds_a_name()
            graph.fallback = cpu_graph
    if seconds:
        seconds[cpu_graph] = cpu_graph.seconds_a_name()
    return min(seconds, key=seconds.__getitem__, default=cpu_graph)


@contextmanager
def _silenced() -> Iterator[None]:
    """Drivers and onnxruntime report a missing GPU straight to standard error. Drop that."""
    with _SILENCE_TURN, ExitStack() as restore:
        with suppress(OSError, AttributeError):  # a program may have no standard error
            sys.stderr.flush()
            saved = os.dup(_STANDARD_ERROR)
            restore.callback(os.close, saved)
            restore.callback(os.dup2, saved, _STANDARD_ERROR)
            with open(os.devnull, "wb") as nowhere:
                os.dup2(nowhere.fileno(), _STANDARD_ERROR)
        yield
