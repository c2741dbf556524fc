"""The Scorer: people in, batches of probabilities out. Every job that scores names uses it."""

from __future__ import annotations

import threading
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from surnamer.errors import SurnamerError
from surnamer.model.bundle import Bundle
from surnamer.model.labels import BASE_LEVEL, title_of
from surnamer.model.metadata import GIVEN, ORIGIN
from surnamer.model.priors import origin_shares, prior_bias, prior_shares
from surnamer.model.ranking import Ranker
from surnamer.model.session import open_graph
from surnamer.names.columns import without_repeats
from surnamer.names.people import People
from surnamer.names.plain import FullNames, check_full_names, is_plain
from surnamer.names.statuses import Status
from surnamer.reading.reader import read_people, readings_of
from surnamer.results import Predictions

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from surnamer.blending import Blender
    from surnamer.names.statuses import Statuses
    from surnamer.reading.readings import Readings

    Visitor = Callable[[NDArray[np.intp], NDArray[np.float32]], None]

_BLOCK = 16384  # people read and encoded together, and one thread's turn
_MOST_SCORES = 2**22  # people times labels in a block
_LEAST_BATCHES = 4  # in a block, so that sorting by length has something to sort


class Options(NamedTuple):
    """How names are scored; `Predictor` describes each."""

    level: str = BASE_LEVEL
    prior: str | Mapping[str, float] = "default"
    device: str = "cpu"
    threads: int = 1
    full_names: FullNames | None = None


class Scorer:
    """The graph of `source` scores its own `labels`; the level sums those into `answers`."""

    def __init__(self, bundle: Bundle, options: Options) -> None:
        check_count("threads", options.threads)
        check_full_names(options.full_names)
        self.bundle, self.options = bundle, options
        if options.level == ORIGIN and ORIGIN in bundle.metadata.parts:
            self.source, level = bundle.part(ORIGIN), BASE_LEVEL
            self.prior_shares = origin_shares(bundle.labels, self.source.metadata, options.prior)
        else:
            _check_level(bundle, options.level)
            self.source, level = bundle, options.level
            self.prior_shares = prior_shares(bundle.labels, options.prior)  # one for each label
        self.labels = self.source.labels
        self.answers, self.parents = self.labels.membership(level)
        self.answer_names = self.labels.names_at(level)
        self.uses_given = GIVEN in self.source.metadata.parts
        self.ranker = Ranker(np.bincount(self.parents, self.prior_shares) > 0)
        self._bias = prior_bias(self.labels, self.prior_shares)
        self._membership = None
        if level != BASE_LEVEL:
            self._membership = np.eye(len(self.answers), dtype=np.float32)[self.parents]
        self._graph = open_graph(self.source, options.device)
        self._per_thread = threading.local()

    @property
    def device(self) -> str:
        return self._graph.device

    @property
    def titles(self) -> tuple[str, ...]:
        """The answers as people read them, such as "Germany (DE)"."""
        if self.options.level != BASE_LEVEL:
            return self.answer_names
        return tuple(map(title_of, self.answer_names, self.answers))

    def answer_count(self, k: int) -> int:
        """How many answers a name gets when `k` are asked for."""
        if type(k) is not int or k < 1:
            check_count("k", k)
        return min(int(k), self.ranker.count)

    def one(self, name: str, given: str = "") -> NDArray[np.float32] | None:
        """One person's probabilities, good until this thread's next call; None if unscorable."""
        if given or not is_plain(name):
            return self._one_person(name, given)
        spelling, _ = self.source.vectorizer.spell(name)
        if not spelling:
            return None
        try:
            score = self._per_thread.score
        except AttributeError:
            score = self._per_thread.score = self._graph.one_at_a_time(self._bias, self._membership)
        row: NDArray[np.float32] = score(spelling)
        return row

    def _one_person(self, name: str, given: str) -> NDArray[np.float32] | None:
        from surnamer.reading.single import readings_of_one

        if readings := readings_of_one(name, given, self.options.full_names):
            row = self._blender.one(readings)
            return row if row is None or self._membership is None else row @ self._membership
        found: list[NDArray[np.float32]] = []
        self.scan(People([name], [given]), lambda _, rows: found.append(rows[0]))
        return found[0] if found else None

    def top(self, people: People, k: int, *, min_probability: float = 0.0) -> Predictions:
        """Each person's k likeliest answers; none if the best is below `min_probability`."""
        k = self.answer_count(k)
        is_number = isinstance(min_probability, int | float | np.number)
        if not is_number or not 0 <= min_probability <= 1:
            raise SurnamerError(f"min_probability is {min_probability}. Use a value from 0 to 1.")
        people, positions = without_repeats(people)
        columns = np.full((len(people), k), -1, np.int16)
        probabilities = np.full((len(people), k), np.nan, np.float32)

        def keep_best(rows: NDArray[np.intp], scores: NDArray[np.float32]) -> None:
            columns[rows], probabilities[rows] = self.ranker.top(scores, k)

        statuses = self.scan(people, keep_best)
        if min_probability:
            weak = probabilities[:, 0] < min_probability
            columns[weak], probabilities[weak], statuses[weak] = -1, np.nan, Status.UNCERTAIN
        best = Predictions(self._answers_or_blank, columns, probabilities, statuses)
        return best if positions is None else best.take(positions)

    @cached_property
    def _answers_or_blank(self) -> NDArray[np.object_]:
        """The answers, and then the "" that the position -1 picks."""
        return np.array([*self.answers, ""], object)

    def scan(self, people: People, visit: Visitor, *, summed: bool = True) -> Statuses:
        """Pass each batch's row numbers and probabilities to `visit`, and return the statuses.

        Batches come in any order, from several threads. With `summed` off, the probabilities
        are those of `labels`, whatever the level.
        """
        statuses = np.empty(len(people), np.uint8)
        membership = self._membership if summed else None
        size = min(_BLOCK, _MOST_SCORES // len(self.labels.codes))
        size = max(size, _LEAST_BATCHES * self._graph.batch_size)

        def score_block(start: int) -> None:
            block = slice(start, start + size)
            readings = readings_of(people.part(block), self.options.full_names)
            spelled = self._score(readings, lambda rows, p: visit(rows + start, p), membership)
            statuses[block] = np.where(readings.statuses, readings.statuses, spelled)

        starts = range(0, len(people), size)
        if self.options.threads == 1 or len(starts) < 2:
            for start in starts:
                score_block(start)
        else:
            from concurrent.futures import ThreadPoolExecutor

            with ThreadPoolExecutor(self.options.threads) as pool:
                list(pool.map(score_block, starts))
        return statuses

    def _score(
        self, readings: Readings, visit: Visitor, membership: NDArray[np.float32] | None
    ) -> Statuses:
        """A lone surname of one word takes one run of the graph. All others are blended."""
        people = readings.likeliest
        is_blended = np.zeros(len(people), bool)
        if self.uses_given and people.given is not None:
            is_blended = np.fromiter(map(bool, people.given), bool, len(people))
        for other in readings.others:
            is_blended[other.rows] = True

        statuses = np.empty(len(people), np.uint8)
        lone = (~is_blended).nonzero()[0]
        if len(lone):
            names = people.names if len(lone) == len(people) else people.take(lone.tolist()).names
            encoded = self.source.vectorizer.encode(names)
            ids, lengths, statuses[lone] = encoded
            if self.source.metadata.evidence.part:
                may_be_double = encoded.may_have_parts()
                is_blended[lone[may_be_double]], lengths[may_be_double] = True, 0
            for rows in self._graph.batches(lengths):
                visit(lone[rows], self._graph.run(ids.take(rows, 0), self._bias, membership))

        blended = is_blended.nonzero()[0]
        if len(blended):
            with self._blender.block(readings, blended) as blend:
                statuses[blended] = blend.statuses
                for rows, found in blend.batches():
                    visit(blended[rows], found if membership is None else found @ membership)
        return statuses

    @cached_property
    def _blender(self) -> Blender:
        from surnamer.blending import Blender

        return Blender(self.source, self._graph, self._bias)

    def statuses(self, people: People) -> Statuses:
        """What `scan` would return, without scoring."""
        statuses = np.empty(len(people), np.uint8)
        for start in range(0, len(people), _BLOCK):
            block = slice(start, start + _BLOCK)
            readings = readings_of(people.part(block), self.options.full_names)
            spelled = self.source.vectorizer.encode(readings.likeliest.names).statuses
            statuses[block] = np.where(readings.statuses, readings.statuses, spelled)
        return statuses

    def surnames(self, people: People) -> list[str]:
        """Each person's surname, under the likeliest reading."""
        return read_people(people, self.options.full_names).names


def _check_level(bundle: Bundle, level: str) -> None:
    if level == ORIGIN and level not in bundle.labels.levels:
        raise SurnamerError(f"The model {bundle.name} knows no origins. Use mlp or cnn for them.")


def check_count(what: str, value: object) -> None:
    if not isinstance(value, int | np.integer) or isinstance(value, bool) or value < 1:
        raise SurnamerError(f"{what} is {value!r}. Use a whole number, 1 or more.")
