"""Runs a bundle's ONNX graph: character ids in, probabilities out."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
from onnxruntime import OrtValue

from surnamer.errors import SurnamerError
from surnamer.model.bundle import Bundle
from surnamer.model.devices import open_session, unusable
from surnamer.model.metadata import METADATA, MODEL
from surnamer.model.references import References

if TYPE_CHECKING:
    from numpy.typing import NDArray

    Ids = NDArray[np.int32]
    Singles = NDArray[np.float32]
    Feed = dict[str, NDArray[Any]]

IDS, BIAS, MEMBERSHIP = "ids", "bias", "membership"
PROBABILITIES, LOGITS, SUMS = "probabilities", "logits", "sums"

_MOST_ON_CPU = 4096  # names in a batch, whatever a bundle asks for
_FEWEST_ON_CPU = 120  # with fewer, the fixed cost of a run outweighs the padding that is skipped
_LENGTH_GROUPS = 6  # a short list is cut into this many batches, so that each is of like length
_ALMOST_ZERO = np.float32(1e-37)


class Graph:
    """A session on the CPU that has given the bundle's reference answers."""

    device = "cpu"

    def __init__(self, bundle: Bundle) -> None:
        self._bundle = bundle
        self.batch_size = min(bundle.metadata.cpu_batch_size, _MOST_ON_CPU)
        self._open()
        with bundle.reading(METADATA):
            bundle.metadata.check_against(self._properties)
        self._references = References(bundle)
        if not self._references.agree_with(self._output(PROBABILITIES, self._references.ids, {})):
            raise self._failure("it does not give the reference answers")

    def _open(self) -> None:
        try:
            self._session = open_session(self._bundle.files[MODEL], self.device)
            self._properties = self._session.get_modelmeta().custom_metadata_map
            required = {value.name for value in self._session.get_inputs()}
            self._has_logits = LOGITS in {value.name for value in self._session.get_outputs()}
        except SurnamerError:
            raise
        except Exception as error:  # onnxruntime's errors share no narrower base class
            raise self._failure(error) from None
        # Format 1 requires the inputs that are now optional. These values change nothing.
        zeros = np.zeros(len(self._bundle.labels.codes), np.float32)
        neutral = {BIAS: zeros, MEMBERSHIP: zeros[:, None]}
        self._always_fed = {name: value for name, value in neutral.items() if name in required}

    def open_part(self, part: Bundle) -> Graph:
        """The graph of another bundle, on the same terms as this one."""
        return on_cpu(part)

    def batches(self, lengths: NDArray[np.intp]) -> Iterator[NDArray[np.intp]]:
        """The rows that have letters, by length: a graph skips what is padding in a whole batch."""
        order = lengths.astype(np.uint16).argsort(kind="stable")
        order = order[len(order) - np.count_nonzero(lengths) :]
        size = self.batch_size
        if self.device == "cpu":
            size = min(size, max(_FEWEST_ON_CPU, len(order) // _LENGTH_GROUPS))
        return (order[start : start + size] for start in range(0, len(order), size))

    def run(self, ids: Ids, bias: Singles, membership: Singles | None = None) -> Singles:
        """Probabilities (names, labels), or their sums (names, columns of `membership`)."""
        output = PROBABILITIES if membership is None else SUMS
        return self._output(output, ids, _optional_inputs(bias, membership))

    def logits(self, ids: Ids) -> Singles:
        """Log-probabilities (names, labels) under the training prior, plus a constant a row."""
        if self._has_logits:
            return self._output(LOGITS, ids, {})
        logs: Singles = np.log(self._output(PROBABILITIES, ids, {}) + _ALMOST_ZERO)
        return logs

    def one_at_a_time(self, bias: Singles, membership: Singles | None) -> Callable[[str], Singles]:
        """A function from one spelling to its row of `run`.

        It is for one thread's use, and each call may overwrite the row that the last one gave.
        """
        output = PROBABILITIES if membership is None else SUMS
        return self._for_one_name(output, _optional_inputs(bias, membership))

    def logits_one_at_a_time(self) -> Callable[[str], Singles]:
        """As `one_at_a_time`, for a row of `logits`."""
        if self._has_logits:
            return self._for_one_name(LOGITS, {})
        probabilities_of = self._for_one_name(PROBABILITIES, {})
        return lambda spelling: np.log(probabilities_of(spelling) + _ALMOST_ZERO)

    def _for_one_name(self, output: str, inputs: Feed) -> Callable[[str], Singles]:
        """Bind one row of input and one of output for good, which saves a fifth of each call."""
        ids = self._references.ids[:1].copy()
        answer = self._output(output, ids, inputs)
        feed = self._always_fed | inputs | {IDS: ids}
        binding = self._session.io_binding()
        for name, array in feed.items():
            binding.bind_ortvalue_input(name, OrtValue.ortvalue_from_numpy(array))
        binding.bind_ortvalue_output(output, OrtValue.ortvalue_from_numpy(answer))

        # A spelling's code points are its ids. So `ids` seen as text takes one whole, and pads it.
        ids_as_text = ids.view(f"U{ids.shape[1]}")[0]
        row: Singles = answer[0]
        run_bound = self._session.run_with_iobinding

        def score(spelling: str) -> Singles:
            ids_as_text[0] = spelling
            try:
                run_bound(binding)
            except Exception as error:
                raise self._failure(error) from None
            return row

        vars(score)["feed"] = feed  # the binding points into these arrays, and does not keep them
        return score

    def _output(self, output: str, ids: Ids, inputs: Feed) -> Singles:
        try:
            found: Singles = self._session.run([output], self._always_fed | inputs | {IDS: ids})[0]
        except Exception as error:
            raise self._failure(error) from None
        return found

    def _failure(self, error: object) -> SurnamerError:
        cause = " ".join(str(error).split())[-200:]
        if self.device == "cpu":
            return self._bundle.damaged(MODEL, f"onnxruntime says: {cause}")
        return unusable(self.device, cause)

    def seconds_a_name(self) -> float:
        """For a full batch of names of usual length."""
        ids = self._references.ids
        batch = np.resize(ids[(ids > 0).sum(axis=1) <= 10], (self.batch_size, ids.shape[1]))
        self._output(PROBABILITIES, batch, {})  # a first run compiles kernels
        start = time.perf_counter()
        self._output(PROBABILITIES, batch, {})
        return (time.perf_counter() - start) / len(batch)


def _optional_inputs(bias: Singles, membership: Singles | None) -> Feed:
    inputs: Feed = {BIAS: bias} if bias.any() else {}
    return inputs if membership is None else inputs | {MEMBERSHIP: membership}


def on_cpu(bundle: Bundle) -> Graph:
    with bundle.checking_model():
        return Graph(bundle)
