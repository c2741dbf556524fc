"""The Predictor: names in, answers out."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from surnamer.errors import SurnamerError
from surnamer.model.bundle import Bundle, load_bundle
from surnamer.model.labels import BASE_LEVEL
from surnamer.names.columns import as_list, as_text, distinct, index_of
from surnamer.names.fullnames import NameOrder
from surnamer.names.people import People
from surnamer.names.statuses import Status, has_answer
from surnamer.results import Composition, Prediction, Predictions
from surnamer.scorer import Options, Scorer

if TYPE_CHECKING:
    from numpy.typing import NDArray

    Pairs = tuple[tuple[str, float], ...]  # plain, so that the garbage collector lets a cache be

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
        bundle = model if isinstance(model, Bundle) else load_bundle(model)
        own_prior = dict(prior.items()) if hasattr(prior, "items") else prior
        options = Options(
            level=level, prior=own_prior, device=device, threads=threads, full_names=full_names
        )
        self._scorer = Scorer(bundle, options)
        self._label_array = np.array([*self.labels, ""], object)
        self._cache: dict[tuple[str, int], Pairs] = {}

    def __reduce__(self) -> tuple[Callable[..., Predictor], tuple[Bundle, Options]]:
        return _reopen, (self._scorer.bundle, self._scorer.options)

    def __repr__(self) -> str:
        name, level = self._scorer.bundle.name, self._scorer.options.level
        return f"Predictor({name!r}, level={level!r}, device={self.device!r})"

    @property
    def labels(self) -> tuple[str, ...]:
        """The codes of the possible answers at the chosen level."""
        return self._scorer.answers

    @property
    def label_names(self) -> tuple[str, ...]:
        """Their display names."""
        return self._scorer.answer_names

    @property
    def device(self) -> str:
        """The device in use: "cpu", "cuda" or "webgpu"."""
        return self._scorer.device

    def predict(self, name: object, k: int = 3) -> list[Prediction]:
        """The k most probable labels, best first; none if the name cannot be scored."""
        if type(name) is not str:
            if isinstance(name, Iterable) and not isinstance(name, str | bytes):
                raise SurnamerError("predict takes one name. For several, use predict_batch.")
            name = as_text(name)
        pairs = self._cache.get((name, k)) if type(k) is int else None
        if pairs is None:
            pairs = self._best(name, self._scorer.answer_count(k))
            if len(pairs) <= _CACHED_K and len(name) <= _CACHED_LENGTH:
                if len(self._cache) >= _CACHED_NAMES:
                    self._cache = {}
                self._cache[name, k] = pairs
        return list(map(_as_prediction, pairs))

    def _best(self, name: str, k: int) -> Pairs:
        row, labels = self._scorer.one(name), self._scorer.answers
        if row is None:
            return ()
        best = self._scorer.ranker.exact(row, k).tolist()
        return tuple([(labels[column], row.item(column)) for column in best])

    def predict_batch(
        self, names: Iterable[object], k: int = 3, *, min_probability: float = 0.0
    ) -> Predictions:
        """The k most probable labels of each name, in order.

        A name whose best answer is below `min_probability` gets none, and the status "uncertain".
        """
        k = self._scorer.answer_count(k)
        if (
            not isinstance(min_probability, int | float | np.number)
            or not 0 <= min_probability <= 1
        ):
            raise SurnamerError(f"min_probability is {min_probability}. Use a value from 0 to 1.")
        texts, positions = distinct(names)
        columns = np.full((len(texts), k), -1, np.int16)
        probabilities = np.full((len(texts), k), np.nan, np.float32)

        def keep_best(rows: NDArray[np.intp], scores: NDArray[np.float32]) -> None:
            columns[rows], probabilities[rows] = self._scorer.ranker.top(scores, k)

        status = self._scorer.scan(People(texts), keep_best)
        if min_probability:
            weak = probabilities[:, 0] < min_probability
            columns[weak], probabilities[weak], status[weak] = -1, np.nan, Status.UNCERTAIN
        if positions is not None:
            columns, probabilities = columns.take(positions, 0), probabilities.take(positions, 0)
            status = status.take(positions)
        return Predictions(self._label_array, columns, probabilities, status, index_of(names))

    def predict_proba(self, names: Iterable[object]) -> NDArray[np.float32]:
        """Probabilities (names, labels); a row of NaN where a name cannot be scored."""
        texts, positions = distinct(names)
        probabilities = np.empty((len(texts), len(self.labels)), np.float32)
        status = self._scorer.scan(People(texts), probabilities.__setitem__)
        probabilities[~has_answer(status)] = np.nan
        return probabilities if positions is None else probabilities.take(positions, 0)

    def composition(self, names: Iterable[object]) -> Composition:
        """Each label's estimated share of the people in a list, with 90% intervals."""
        from surnamer.analysis.composition import estimate_composition

        return estimate_composition(self._scorer, Counter(as_list(names)))


def scorer_of(predictor: Predictor) -> Scorer:
    """For this package's own jobs, which need more than a Predictor shows its users."""
    return predictor._scorer


def _reopen(bundle: Bundle, options: Options) -> Predictor:
    return Predictor(bundle, **options._asdict())
