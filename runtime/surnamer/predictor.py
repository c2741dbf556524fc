"""The Predictor: names in, answers out."""

from __future__ import annotations

import os
import threading
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from surnamer.errors import SurnamerError
from surnamer.model.bundle import Bundle, load_bundle
from surnamer.model.labels import BASE_LEVEL, title_of
from surnamer.model.priors import prior_bias, prior_shares
from surnamer.model.ranking import Ranker
from surnamer.model.session import open_graph
from surnamer.names.columns import as_list, as_text, distinct, index_of
from surnamer.names.fullnames import NameOrder, check_order, surname_of
from surnamer.names.vectorizer import TRUNCATED
from surnamer.results import UNCERTAIN, Composition, Prediction, Predictions

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from surnamer.names.vectorizer import Encoded

    Pairs = tuple[tuple[str, float], ...]  # plain, so that the garbage collector lets a cache be
    Visitor = Callable[[NDArray[np.intp], NDArray[np.float32]], None]

_BLOCK = 16384  # names encoded together, and one thread's turn
_CACHED_NAMES, _CACHED_K, _CACHED_LENGTH = 8192, 10, 100
_as_prediction: Callable[[tuple[str, float]], Prediction] = partial(tuple.__new__, Prediction)


class Predictor:
    """Estimates where surnames come from. One instance can be shared by threads, and pickles.

    Args:
        model: "mlp", "cnn", or the folder of a bundle.
        level: "country", or a coarser level of the model, such as "group" or "continent".
        prior: "default", "uniform", "population", or weights by label.
        device: "cpu", "cuda", "webgpu", or "auto" for the fastest that works.
        threads: how many threads a large batch may use.
        full_names: "given-family" or "family-given", if the inputs are whole names.
    """

    def __init__(
        self,
        model: str | os.PathLike[str] | Bundle = "mlp",
        *,
        level: str = BASE_LEVEL,
        prior: str | Mapping[str, float] = "default",
        device: str = "cpu",
        threads: int = 1,
        full_names: NameOrder | None = None,
    ) -> None:
        _check_count("threads", threads)
        check_order(full_names)
        self.bundle = model if isinstance(model, Bundle) else load_bundle(model)
        self.level, self.threads, self.full_names = level, threads, full_names
        known = self.bundle.labels
        self.labels, self.label_parents = known.membership(level)
        self.label_names = tuple(known.names) if level == BASE_LEVEL else self.labels
        self.prior_shares = prior_shares(known, prior)
        self.prior = prior if isinstance(prior, str) else dict(prior.items())
        self._bias = prior_bias(known, self.prior_shares)
        self._membership = None
        if level != BASE_LEVEL:
            self._membership = np.eye(len(self.labels), dtype=np.float32)[self.label_parents]
        self._ranker = Ranker(np.bincount(self.label_parents, self.prior_shares) > 0)
        self._label_array = np.array([*self.labels, ""], object)
        self._vectorizer = self.bundle.vectorizer
        self._graph = open_graph(self.bundle, device)
        self._cache: dict[tuple[str, int], Pairs] = {}
        self._per_thread = threading.local()
        self._options: dict[str, Any] = {
            "level": level,
            "prior": self.prior,
            "device": device,
            "threads": threads,
            "full_names": full_names,
        }

    def __reduce__(self) -> tuple[Callable[..., Predictor], tuple[Bundle, dict[str, Any]]]:
        return _reopen, (self.bundle, self._options)

    def __repr__(self) -> str:
        return f"Predictor({self.bundle.name!r}, level={self.level!r}, device={self.device!r})"

    @property
    def device(self) -> str:
        """The device in use: "cpu", "cuda" or "webgpu"."""
        return self._graph.device

    @property
    def titles(self) -> tuple[str, ...]:
        return tuple(map(title_of, self.label_names, self.labels))

    def answer_count(self, k: int) -> int:
        """How many answers a name gets when `k` are asked for."""
        if type(k) is not int or k < 1:
            _check_count("k", k)
        return min(int(k), self._ranker.count)

    def predict(self, name: object, k: int = 3) -> list[Prediction]:
        """The k most probable labels, best first; none if the name cannot be scored."""
        if type(name) is not str:
            if isinstance(name, Iterable) and not isinstance(name, str | bytes):
                raise SurnamerError("predict takes one name. For several, use predict_batch.")
            name = as_text(name)
        pairs = self._cache.get((name, k)) if type(k) is int else None
        if pairs is None:
            pairs = self._best(name, self.answer_count(k))
            if len(pairs) <= _CACHED_K and len(name) <= _CACHED_LENGTH:
                if len(self._cache) >= _CACHED_NAMES:
                    self._cache = {}
                self._cache[name, k] = pairs
        return list(map(_as_prediction, pairs))

    def _best(self, name: str, k: int) -> Pairs:
        surname = surname_of(name, self.full_names) if self.full_names else name
        spelling, status = self._vectorizer.spell(surname)
        if status > TRUNCATED:
            return ()
        try:
            score = self._per_thread.score
        except AttributeError:
            score = self._per_thread.score = self._graph.one_at_a_time(self._bias, self._membership)
        row, labels = score(spelling), self.labels
        return tuple([(labels[i], row.item(i)) for i in self._ranker.exact(row, k).tolist()])

    def predict_batch(
        self, names: Iterable[object], k: int = 3, *, min_probability: float = 0.0
    ) -> Predictions:
        """The k most probable labels of each name, in order.

        A name whose best answer is below `min_probability` gets none, and the status "uncertain".
        """
        k = self.answer_count(k)
        if (
            not isinstance(min_probability, int | float | np.number)
            or not 0 <= min_probability <= 1
        ):
            raise SurnamerError(f"min_probability is {min_probability}. Use a value from 0 to 1.")
        texts, positions = distinct(names)
        columns = np.full((len(texts), k), -1, np.int16)
        probabilities = np.full((len(texts), k), np.nan, np.float32)

        def keep_best(rows: NDArray[np.intp], scores: NDArray[np.float32]) -> None:
            columns[rows], probabilities[rows] = self._ranker.top(scores, k)

        status = self.scan(texts, keep_best)
        if min_probability:
            weak = probabilities[:, 0] < min_probability
            columns[weak], probabilities[weak], status[weak] = -1, np.nan, UNCERTAIN
        if positions is not None:
            columns, probabilities = columns.take(positions, 0), probabilities.take(positions, 0)
            status = status.take(positions)
        return Predictions(self._label_array, columns, probabilities, status, index_of(names))

    def predict_proba(self, names: Iterable[object]) -> NDArray[np.float32]:
        """Probabilities (names, labels); a row of NaN where a name cannot be scored."""
        texts, positions = distinct(names)
        probabilities = np.empty((len(texts), len(self.labels)), np.float32)
        probabilities[self.scan(texts, probabilities.__setitem__) > TRUNCATED] = np.nan
        return probabilities if positions is None else probabilities.take(positions, 0)

    def composition(self, names: Iterable[object]) -> Composition:
        """Each label's estimated share of the people in a list, with 90% intervals."""
        from surnamer.analysis.composition import estimate_composition

        return estimate_composition(self, Counter(as_list(names)))

    def scan(self, names: list[str], visit: Visitor, *, summed: bool = True) -> NDArray[np.uint8]:
        """Pass each batch's row numbers and probabilities to `visit`, and return the statuses.

        Batches come in any order, from up to `threads` threads. With `summed` off, the
        probabilities are those of the model's own labels, whatever the level.
        """
        status = np.empty(len(names), np.uint8)
        membership = self._membership if summed else None
        block = max(_BLOCK, 4 * self._graph.batch_size)

        def score_block(start: int) -> None:
            ids, lengths, status[start : start + block] = self._encode(names[start : start + block])
            for rows in _batches(lengths, self._graph.batch_size):
                visit(rows + start, self._graph.run(ids.take(rows, 0), self._bias, membership))

        starts = range(0, len(names), block)
        if self.threads == 1 or len(starts) < 2:
            for start in starts:
                score_block(start)
        else:
            from concurrent.futures import ThreadPoolExecutor

            with ThreadPoolExecutor(self.threads) as pool:
                list(pool.map(score_block, starts))
        return status

    def statuses(self, names: list[str]) -> NDArray[np.uint8]:
        """What `scan` would return, without running the model."""
        starts = range(0, len(names) + 1, _BLOCK)
        return np.concatenate([self._encode(names[start : start + _BLOCK])[2] for start in starts])

    def _encode(self, names: list[str]) -> Encoded:
        if self.full_names:
            names = [surname_of(name, self.full_names) for name in names]
        return self._vectorizer.encode(names)


def _batches(lengths: NDArray[np.intp], size: int) -> Iterator[NDArray[np.intp]]:
    """Scorable rows in batches of like length: a graph skips what is padding in a whole batch."""
    order = lengths.astype(np.uint16).argsort(kind="stable")
    order = order[len(order) - np.count_nonzero(lengths) :]
    size = min(size, max(128, len(order) // 6))
    return (order[start : start + size] for start in range(0, len(order), size))


def _check_count(what: str, value: object) -> None:
    if not isinstance(value, int | np.integer) or isinstance(value, bool) or value < 1:
        raise SurnamerError(f"{what} is {value!r}. Use a whole number, 1 or more.")


def _reopen(bundle: Bundle, options: dict[str, Any]) -> Predictor:
    return Predictor(bundle, **options)
