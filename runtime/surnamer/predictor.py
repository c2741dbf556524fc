"""The Predictor: names in, answers out."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from surnamer.errors import SurnamerError
from surnamer.model.bundle import Bundle, load_bundle
from surnamer.model.labels import BASE_LEVEL
from surnamer.names.columns import as_counts, as_people, as_text, distinct_people, index_of
from surnamer.names.people import Name, People
from surnamer.names.plain import FullNames
from surnamer.names.statuses import has_answer
from surnamer.reading.reader import read_people
from surnamer.results import Prediction, Predictions
from surnamer.scorer import Options, Scorer

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from surnamer.shares import Composition

    Pairs = tuple[tuple[str, float], ...]  # plain, so that the garbage collector lets a cache be

_CACHED_NAMES, _CACHED_K, _CACHED_LENGTH = 8192, 10, 100
_as_prediction: Callable[[tuple[str, float]], Prediction] = partial(tuple.__new__, Prediction)


class Predictor:
    """Estimates where names come from. One instance can be shared by threads, and pickles.

    Args:
        model: "mlp", "cnn", "tiny", or the folder of a bundle.
        level: "country", "origin", or a coarser level of the model, such as "group" or "continent".
        prior: "default", "uniform", "population", or weights by label.
        device: "cpu", "cuda", "webgpu", or "auto" for the fastest that works.
        threads: how many threads a large batch may use.
        full_names: None reads each value for what it is. "given-family" and "family-given" fix
            the order of whole names, and "never" takes every value as a surname.
    """

    __slots__ = ("__weakref__", "_cache", "_scorer")  # setting an option later would do nothing

    def __init__(
        self,
        model: str | os.PathLike[str] | Bundle = "mlp",
        *,
        level: str = BASE_LEVEL,
        prior: str | Mapping[str, float] = "default",
        device: str = "cpu",
        threads: int = 1,
        full_names: FullNames | None = None,
    ) -> None:
        bundle = model if isinstance(model, Bundle) else load_bundle(model)
        own_prior = dict(prior.items()) if hasattr(prior, "items") else prior
        options = Options(
            level=level, prior=own_prior, device=device, threads=threads, full_names=full_names
        )
        self._scorer = Scorer(bundle, options)
        self._cache: dict[tuple[str, str, int], Pairs] = {}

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

    def predict(self, name: object, k: int = 3, *, given: object = None) -> list[Prediction]:
        """The k most probable labels, best first; none if the name cannot be scored."""
        if type(name) is not str:
            name = _one_text(name)
        given = "" if given is None else _one_text(given)
        pairs = self._cache.get((name, given, k)) if type(k) is int else None
        if pairs is None:
            pairs = self._best(name, given, self._scorer.answer_count(k))
            if len(pairs) <= _CACHED_K and len(name) + len(given) <= _CACHED_LENGTH:
                if len(self._cache) >= _CACHED_NAMES:
                    self._cache = {}
                self._cache[name, given, k] = pairs
        return list(map(_as_prediction, pairs))

    def _best(self, name: str, given: str, k: int) -> Pairs:
        row, labels = self._scorer.one(name, given), self._scorer.answers
        if row is None:
            return ()
        return tuple([(labels[at], share) for at, share in self._scorer.ranker.top_of_one(row, k)])

    def predict_batch(
        self,
        names: Iterable[object],
        k: int = 3,
        *,
        given: Iterable[object] | None = None,
        min_probability: float = 0.0,
    ) -> Predictions:
        """The k most probable labels of each name, in order.

        A name whose best answer is below `min_probability` gets none, and the status "uncertain".
        """
        people, positions = distinct_people(names, given)
        best = self._scorer.top(people, k, min_probability=min_probability)
        return (best if positions is None else best.take(positions)).under(index_of(names))

    def predict_proba(
        self, names: Iterable[object], *, given: Iterable[object] | None = None
    ) -> NDArray[np.float32]:
        """Probabilities (names, labels); a row of NaN where a name cannot be scored."""
        people, positions = distinct_people(names, given)
        probabilities = np.empty((len(people), len(self.labels)), np.float32)
        statuses = self._scorer.scan(people, probabilities.__setitem__)
        probabilities[~has_answer(statuses)] = np.nan
        return probabilities if positions is None else probabilities.take(positions, 0)

    def composition(
        self,
        names: Iterable[object],
        *,
        given: Iterable[object] | None = None,
        counts: Iterable[float] | None = None,
    ) -> Composition:
        """Each label's estimated share of the people in a list, with 90% intervals.

        `counts` says how many people each name stands for.
        """
        from surnamer.analysis.composition import estimate_composition

        people = as_people(names, given)
        weights = None if counts is None else as_counts(counts, len(people))
        return estimate_composition(self._scorer, people, weights)

    def read(self, name: object) -> Name:
        """The likeliest reading of a value. Both names are "" if it is not one person's name."""
        people = read_people(People([_one_text(name)]), self._scorer.options.full_names)
        surname = people.names[0].strip()
        if not any(map(str.isalpha, surname)):
            return Name(given="", surname="")
        return Name(given=people.given[0] if people.given else "", surname=surname)


def _one_text(value: object) -> str:
    if isinstance(value, Iterable) and not isinstance(value, str | bytes):
        raise SurnamerError("This takes one name. For several, use predict_batch.")
    return as_text(value)


def scorer_of(predictor: Predictor) -> Scorer:
    """For this package's own jobs, which need more than a Predictor shows its users."""
    return predictor._scorer


def _reopen(bundle: Bundle, options: Options) -> Predictor:
    return Predictor(bundle, **options._asdict())
