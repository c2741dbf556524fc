"""What the shipped `words` model knows of a word: how likely it is in each role of a name."""

from __future__ import annotations

import threading
from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from surnamer.model.bundle import load_bundle, shipped_folder
from surnamer.model.session import open_graph
from surnamer.names.layouts import Role

if TYPE_CHECKING:
    from numpy.typing import NDArray

ROLES = tuple(Role)
_LEAST_LIKELIHOOD = 2e-4  # of the sum over roles: any word can turn up in any role


class RoleModel:
    def __init__(self) -> None:
        bundle = load_bundle(shipped_folder("words"))
        self._vectorizer, self._graph = bundle.vectorizer, open_graph(bundle, "cpu")
        self._columns = np.array([bundle.labels.codes.index(role) for role in ROLES])
        prior = np.array(bundle.labels.prior, np.float32)
        self._uniform_bias = -np.log(prior)
        self._prior = prior[self._columns]
        self._per_thread = threading.local()

    def likelihoods(self, words: list[str]) -> NDArray[np.float32]:
        """(words, ROLES), up to a factor for each word. A word in an unknown script is neutral."""
        encoded = self._vectorizer.encode(words)
        found = np.full((len(words), len(ROLES)), 1 / len(ROLES), np.float32)
        for rows in self._graph.batches(encoded.lengths):
            found[rows] = self._graph.run(encoded.ids.take(rows, 0), self._uniform_bias)
        return self._floored(found)

    def log_likelihoods_of_one(self, word: str) -> NDArray[np.float32]:
        spelling, _ = self._vectorizer.spell(word)
        if not spelling:
            return np.log(self.likelihoods([word])).ravel()
        if not hasattr(self._per_thread, "score"):
            self._per_thread.score = self._graph.one_at_a_time(self._uniform_bias, None)
        return np.log(self._floored(self._per_thread.score(spelling)))

    def _floored(self, probabilities: NDArray[np.float32]) -> NDArray[np.float32]:
        return probabilities.take(self._columns, axis=-1) + np.float32(_LEAST_LIKELIHOOD)

    def surname_chances(self, beginnings: list[str]) -> NDArray[np.float32]:
        """The chance that each beginning of an unspaced name is a surname, not an overrun."""
        bearers = self.likelihoods(beginnings) * self._prior
        family, overrun = (bearers[:, ROLES.index(role)] for role in (Role.FAMILY, Role.OVERRUN))
        chances: NDArray[np.float32] = family / (family + overrun)
        return chances


@cache
def role_model() -> RoleModel:
    """One for the process, loaded when a value first needs it."""
    return RoleModel()
