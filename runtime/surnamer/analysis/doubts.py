"""Measures what a list's names leave open: which answers they cannot tell apart, and how badly.

An answer is a label, or a sum of labels at a coarser level; `parents` gives each label's answer.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from surnamer.analysis.mixture import Families, Floats, Mixture, Singles

_OPEN_MIND = 0.6  # weight of equal shares, when asking what else a name could be
_LEAST_SHARE, _MOST_LABELS = 0.0005, 256  # of the labels whose people are tried elsewhere


class Doubts(NamedTuple):
    """One value for each answer, except where a shape is given."""

    shares: Floats
    # The mean of p(1 - p), where p is a person's probability of the answer.
    confusion: Floats
    # The same, times the person's family's share of the list: its variance if families move whole.
    family_variance: Floats
    # How much worse, in nats a person, the list is explained by the answer's best label alone.
    misfit: Floats
    main_shares: Floats  # (main labels,) the labels that hold nearly all of the list
    main_parents: NDArray[np.intp]  # (main labels,)
    # (main labels, answers) The chance that one of the label's people is given to the answer's
    # nearest label, if those two were the only choice and equally likely. Twins have 0.5.
    likeness: Singles


def measure_doubts(mixture: Mixture, families: Families, parents: NDArray[np.intp]) -> Doubts:
    """`parents` must rise from 0 without a gap, so that each answer's labels stand together."""
    starts = np.flatnonzero(np.diff(parents, prepend=-1))
    confused = _confusion(mixture, starts)
    main = np.argsort(-mixture.shares, kind="stable")[:_MOST_LABELS]
    main = main[: max(1, np.count_nonzero(mixture.shares >= _LEAST_SHARE))]
    likeness = np.maximum.reduceat(_likeness(mixture, families, main), starts, axis=1)
    likeness[np.arange(len(main)), parents[main]] = 0  # moves within an answer change nothing
    return Doubts(
        shares=np.bincount(parents, mixture.shares).clip(max=1),
        confusion=(families.weights @ confused).astype(np.float64),
        family_variance=((families.weights * families.shares) @ confused).astype(np.float64),
        misfit=np.minimum.reduceat(_misfit(mixture, families), starts),
        main_shares=mixture.shares[main],
        main_parents=parents[main],
        likeness=likeness,
    )


def _confusion(mixture: Mixture, starts: NDArray[np.intp]) -> Singles:
    """(rows, answers) p(1 - p), under a prior that rules nothing out."""
    prior = (1 - _OPEN_MIND) * mixture.shares + _OPEN_MIND / len(mixture.shares)
    p: Singles = mixture.likelihoods * prior.astype(np.float32)
    if len(starts) < len(prior):
        p = np.add.reduceat(p, starts, axis=1)
    p /= p.sum(axis=1, keepdims=True)
    p *= 1 - p
    return p


def _likeness(mixture: Mixture, families: Families, main: NDArray[np.intp]) -> Singles:
    """(main labels, labels)"""
    credited = np.einsum("ij,ij->i", mixture.credit, mixture.likelihoods)[:, None]
    duel = mixture.likelihoods / (mixture.likelihoods + credited)  # (rows, labels)
    people = mixture.credit[:, main] * families.weights[:, None]  # (rows, main labels)
    likeness: Singles = (people / people.sum(axis=0)).T @ duel
    return likeness


def _misfit(mixture: Mixture, families: Families) -> Floats:
    """(labels,) The mean of roots, not of logarithms, so that a clear minority weighs heavily."""
    explained = mixture.likelihoods @ mixture.shares.astype(np.float32)
    roots = (families.weights * np.sqrt(explained)) @ (1 / np.sqrt(mixture.likelihoods))
    misfit: Floats = 2 * np.log(roots.astype(np.float64))
    return misfit
