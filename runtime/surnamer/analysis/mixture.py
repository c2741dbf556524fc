"""Credits the people of a list to labels, with the rest of the list as each one's prior.

Counting top answers misleads, because each answer leans on a prior that the list does not follow.
Here a person's prior is the make-up of everyone else, which is refined in rounds. (The method is
collapsed variational Bayes, CVB0.) A person's own family is left out of that prior, or a name
would vouch for itself, and thirty Smiths would go to the small country where Smith is commonest.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Singles = NDArray[np.float32]

_ROUNDS = 24
_MOST_STRANGERS = 0.002  # from any one label, so that a model of few labels sees small minorities
_FAMILY_SHARPENING = 0.6
_TINY = np.float32(1e-12)  # keeps the arithmetic clear of denormal numbers, which are slow


class MixtureConstants(NamedTuple):
    """Chosen by benchmarks/composition_constants.py."""

    trust: float = 0.9  # likelihoods are raised to this power: no list is quite the training data
    strangers: float = 0.05  # share of any label's people who bear a name from anywhere
    prior_people: float = 1.0  # imaginary people who follow the prior, for each one left out
    noise: float = 0.01  # shares near this, in a list of one label, are mostly its strays
    prior_part: float = 0.0  # further imaginary people, as a part of the list however long it is


class Families(NamedTuple):
    """Who is related to whom. People who share a surname are taken for one family."""

    weights: Singles  # (rows,) each row's share of the list
    shares: Singles  # (rows,) its family's share of the list
    sizes: Singles  # (rows,) its family's size in people
    independent: float  # how many unrelated people the list is worth

    @classmethod
    def of(cls, counts: Floats, family: NDArray[np.intp], unit: float = 1.0) -> Families:
        """`family` numbers each row's surname. A count of `unit` or less is a single person."""
        totals = np.bincount(family, counts)
        sizes = np.maximum(totals / unit, 1)
        return cls(
            weights=(counts / totals.sum()).astype(np.float32),
            shares=(totals / totals.sum()).astype(np.float32)[family],
            sizes=sizes.astype(np.float32)[family],
            # Not all who share a surname are related: 10 Kims are worth 3.3 people, 1,000 are 7.9.
            independent=float((1 + np.log(sizes)).sum()),
        )


class Mixture(NamedTuple):
    likelihoods: Singles  # (rows, labels) up to a factor for each row
    credit: Singles  # (rows, labels) how each row is shared out
    shares: Floats  # (labels,)


def fit_mixture(
    likelihoods: Singles,
    families: Families,
    *,
    prior: Floats,
    usual: Floats,
    constants: MixtureConstants,
) -> Mixture:
    """`usual` is the mix of labels in the world at large, from which strangers come."""
    likelihoods = softened(likelihoods, usual, constants)
    own = families.shares[:, None]
    floor = np.maximum(prior, _TINY).astype(np.float32)
    imagined = (np.float32(constants.prior_people) * own + np.float32(constants.prior_part)) * floor
    credit = _normalised(likelihoods * floor)
    for _ in range(_ROUNDS):
        shares = families.weights @ credit
        # Noise grows with the large labels that shed it, so 500 equal labels all stay.
        noise = np.float32(constants.noise) * (shares @ shares)
        # In place, `credit` becomes each row's prior, and then its posterior.
        credit *= -own
        credit += shares
        np.maximum(credit, 0, out=credit)
        credit *= shares / (shares + noise + _TINY)
        credit += imagined
        credit *= likelihoods
        _normalised(credit)
    _keep_families_whole(credit, families)
    total = (families.weights @ credit).astype(np.float64)
    return Mixture(likelihoods, credit, total / total.sum())


def softened(likelihoods: Singles, usual: Floats, constants: MixtureConstants) -> Singles:
    """A copy that is less sure of itself, and that allows for strangers."""
    soft: Singles = likelihoods / np.maximum(likelihoods.max(axis=1, keepdims=True), _TINY) + _TINY
    soft **= np.float32(constants.trust)
    strangers = np.minimum(constants.strangers * usual, _MOST_STRANGERS).astype(np.float32)
    soft += (soft @ strangers)[:, None]
    return soft


def _keep_families_whole(credit: Singles, families: Families) -> None:
    """Lean a family that makes up much of the list toward its likeliest label.

    Over many small families the blends average out. One large family has one label, so a blend
    of 60% Italy and 20% Argentina for 990 Rossis is the one answer that is sure to be wrong.
    """
    power = 1 + _FAMILY_SHARPENING * families.shares * np.log(families.sizes)
    rows = np.flatnonzero(power > 1.01)
    relative = credit[rows] / credit[rows].max(axis=1, keepdims=True)
    credit[rows] = _normalised(relative ** power[rows, None] + _TINY)


def _normalised(rows: Singles) -> Singles:
    """Scale each row, in place, to sum to 1."""
    rows *= (1 / (rows @ np.ones(rows.shape[1], np.float32)))[:, None]
    return rows
