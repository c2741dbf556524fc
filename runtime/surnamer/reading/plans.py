"""A shape's layouts as matrices, so that weighing them is one product."""

from __future__ import annotations

from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from surnamer.names.layouts import Order, layouts_of
from surnamer.reading.roles import ROLES

if TYPE_CHECKING:
    from numpy.typing import NDArray


class Cut(NamedTuple):
    """Which words are the surname, and which the given names. Several layouts can share a cut."""

    surname: tuple[int, ...]
    given: tuple[int, ...]


class Plan(NamedTuple):
    cuts: list[Cut]
    roles: NDArray[np.float32]  # (words * ROLES, layouts): 1 where a word has that role
    log_priors: NDArray[np.float32]  # (layouts,)
    merging: NDArray[np.float64]  # (layouts, cuts): 1 where a layout has that cut

    def weights(self, log_likelihoods: NDArray[np.float32]) -> NDArray[np.float64]:
        """From (..., words * ROLES) to (..., cuts)."""
        by_layout = np.exp(log_likelihoods @ self.roles + self.log_priors, dtype=np.float64)
        by_cut: NDArray[np.float64] = by_layout @ self.merging
        return by_cut


@lru_cache(maxsize=1024)
def plan_for(shape: str, order: Order) -> Plan | None:
    """None if a value of this shape is no person's name."""
    layouts = layouts_of(shape, order)
    if not layouts:
        return None
    cuts = list(dict.fromkeys(Cut(layout.surname, layout.given) for layout in layouts))
    roles = np.zeros((len(shape), len(ROLES), len(layouts)), np.float32)
    merging = np.zeros((len(layouts), len(cuts)))
    for number, layout in enumerate(layouts):
        merging[number, cuts.index(Cut(layout.surname, layout.given))] = 1
        for word, role in layout.roles.items():
            roles[word, ROLES.index(role), number] = 1
    log_priors = np.log([layout.prior for layout in layouts]).astype(np.float32)
    return Plan(cuts, roles.reshape(-1, len(layouts)), log_priors, merging)
