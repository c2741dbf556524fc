"""Arithmetic on counts of names."""

from collections import defaultdict

import numpy as np

from surnamer_train.world.sources import Counts


def total(counts: Counts) -> float:
    return sum(counts.values())


def added(*parts: Counts) -> Counts:
    sums: Counts = defaultdict(float)
    for part in parts:
        for name, count in part.items():
            sums[name] += count
    return dict(sums)


def scaled_to(counts: Counts, people: float) -> Counts:
    if not counts or people <= 0:
        return {}
    factor = people / total(counts)
    return {name: count * factor for name, count in counts.items()}


def sampled(counts: Counts, draws: int) -> Counts:
    """At most `draws` names, which stand for all of them.

    Evenly spaced draws keep every common name at about its share, and let a few rare names stand
    for the rest. Keeping only the commonest would teach that a country has no rare names.
    """
    if len(counts) <= draws:
        return counts
    names, step = list(counts), total(counts) / draws
    ends = np.cumsum(list(counts.values()))
    hits = np.bincount(ends.searchsorted((np.arange(draws) + 0.5) * step))
    return {names[row]: float(hits[row] * step) for row in np.flatnonzero(hits)}
