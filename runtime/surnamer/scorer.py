"""The Scorer: people in, batches of probabilities out. Every job that scores names uses it."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from surnamer.errors import SurnamerError
from surnamer.model.bundle import Bundle
from surnamer.model.labels import BASE_LEVEL, title_of
from surnamer.model.priors import prior_bias, prior_shares
from surnamer.model.ranking import Ranker
from surnamer.model.session import open_graph
from surnamer.names.fullnames import NameOrder, check_order, surname_of
from surnamer.names.people import People

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from surnamer.names.statuses import Statuses
    from surnamer.names.vectorizer import Encoded

    Visitor = Callable[[NDArray[np.intp], NDArray[np.float32]], None]

_BLOCK = 16384  # names encoded together, and one thread's turn


class Options(NamedTuple):
    """How names are scored; `Predictor` describes each."""

    level: str = BASE_LEVEL
    prior: str | Mapping[str, float] = "default"
    device: str = "cpu"
    threads: int = 1
    full_names: NameOrder | None = None


class Scorer:
    """The graph scores its own `labels`; the level sums those into `answers`."""

    def __init__(self, bundle: Bundle, options: Options) -> None:
        check_count("threads", options.threads)
        check_order(options.full_names)
        self.bundle, self.options = bundle, options
        self.labels = bundle.labels
        self.prior_shares = prior_shares(self.labels, options.prior)  # one for each label
        self.answers, self.parents = self.labels.membership(options.level)
        is_summed = options.level != BASE_LEVEL
        self.answer_names = self.answers if is_summed else tuple(self.labels.names)
        self.ranker = Ranker(np.bincount(self.parents, self.prior_shares) > 0)
        self._bias = prior_bias(self.labels, self.prior_shares)
        self._membership = None
        if is_summed:
            self._membership = np.eye(len(self.answers), dtype=np.float32)[self.parents]
        self._graph = open_graph(bundle, options.device)
        self._per_thread = threading.local()

    @property
    def device(self) -> str:
        return self._graph.device

    @property
    def titles(self) -> tuple[str, ...]:
        """The answers as people read them, such as "Germany (DE)"."""
        return tuple(map(title_of, self.answer_names, self.answers))

    def answer_count(self, k: int) -> int:
        """How many answers a name gets when `k` are asked for."""
        if type(k) is not int or k < 1:
            check_count("k", k)
        return min(int(k), self.ranker.count)

    def one(self, name: str) -> NDArray[np.float32] | None:
        """One person's probabilities, good until this thread's next call; None if unscorable."""
        order = self.options.full_names
        spelling, status = self.bundle.vectorizer.spell(surname_of(name, order) if order else name)
        if not status.has_answer:
            return None
        try:
            score = self._per_thread.score
        except AttributeError:
            score = self._per_thread.score = self._graph.one_at_a_time(self._bias, self._membership)
        row: NDArray[np.float32] = score(spelling)
        return row

    def scan(self, people: People, visit: Visitor, *, summed: bool = True) -> Statuses:
        """Pass each batch's row numbers and probabilities to `visit`, and return the statuses.

        Batches come in any order, from several threads. With `summed` off, the probabilities
        are those of `labels`, whatever the level.
        """
        status = np.empty(len(people), np.uint8)
        membership = self._membership if summed else None
        block = max(_BLOCK, 4 * self._graph.batch_size)

        def score_block(start: int) -> None:
            names = people.names[start : start + block]
            ids, lengths, status[start : start + block] = self._encode(names)
            for rows in _batches(lengths, self._graph.batch_size):
                visit(rows + start, self._graph.run(ids.take(rows, 0), self._bias, membership))

        starts = range(0, len(people), block)
        if self.options.threads == 1 or len(starts) < 2:
            for start in starts:
                score_block(start)
        else:
            from concurrent.futures import ThreadPoolExecutor

            with ThreadPoolExecutor(self.options.threads) as pool:
                list(pool.map(score_block, starts))
        return status

    def statuses(self, people: People) -> Statuses:
        """What `scan` would return, without running the model."""
        blocks = (
            people.names[start : start + _BLOCK] for start in range(0, len(people) + 1, _BLOCK)
        )
        return np.concatenate([self._encode(names)[2] for names in blocks])

    def surnames(self, people: People) -> list[str]:
        """Each person's surname, under the likeliest reading."""
        order = self.options.full_names
        return [surname_of(name, order) for name in people.names] if order else people.names

    def _encode(self, names: list[str]) -> Encoded:
        return self.bundle.vectorizer.encode(self.surnames(People(names)))


def _batches(lengths: NDArray[np.intp], size: int) -> Iterator[NDArray[np.intp]]:
    """Scorable rows in batches of like length: a graph skips what is padding in a whole batch."""
    order = lengths.astype(np.uint16).argsort(kind="stable")
    order = order[len(order) - np.count_nonzero(lengths) :]
    size = min(size, max(128, len(order) // 6))
    return (order[start : start + size] for start in range(0, len(order), size))


def check_count(what: str, value: object) -> None:
    if not isinstance(value, int | np.integer) or isinstance(value, bool) or value < 1:
        raise SurnamerError(f"{what} is {value!r}. Use a whole number, 1 or more.")
