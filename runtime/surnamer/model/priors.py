"""Priors: what is believed about a person before their surname is seen."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from surnamer.errors import SurnamerError, listed

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from surnamer.model.labels import Labels
    from surnamer.model.metadata import Metadata

NAMED_PRIORS = ("default", "uniform", "population")
_RULED_OUT = -1e9  # finite, because GPU shaders need not honour infinity


def prior_shares(labels: Labels, prior: str | Mapping[str, float]) -> NDArray[np.float64]:
    """A share for each label, summing to 1."""
    if hasattr(prior, "items"):
        weights = _weights_by_label(labels, dict(prior.items()))
    elif not isinstance(prior, str) or prior not in NAMED_PRIORS:
        raise SurnamerError(
            f"Unknown prior {prior!r:.40}. Use {', '.join(NAMED_PRIORS)}, or weights by label."
        )
    elif prior == "default":
        weights = labels.prior
    elif prior == "uniform":
        weights = [1.0] * len(labels.codes)
    else:
        if labels.population is None:
            raise SurnamerError(
                "This model stores no populations. Give sn-train --labels a file with a "
                "population column, or pass your own weights as the prior."
            )
        weights = labels.population
    if not any(weights):
        raise SurnamerError("The prior's weights are all zero. Give at least one label a weight.")
    shares = np.array(weights, np.float64) / max(weights)
    return shares / float(shares.sum())


def origin_shares(
    countries: Labels, origins: Metadata, prior: str | Mapping[str, float]
) -> NDArray[np.float64]:
    """A share for each origin. A prior over countries becomes the mix of origins in them."""
    if hasattr(prior, "items"):
        finder = origins.labels.finder()
        is_over_origins = all(str(label).casefold() in finder for label in prior)
    else:
        is_over_origins = prior != "population"
    if is_over_origins or origins.origin_mix is None:
        return prior_shares(origins.labels, prior)
    mix = np.array([origins.origin_mix[code] for code in countries.codes])
    shares: NDArray[np.float64] = prior_shares(countries, prior) @ (mix / mix.sum(1, keepdims=True))
    return shares


def _weights_by_label(labels: Labels, given: Mapping[str, float]) -> list[float]:
    finder = labels.finder()
    if unknown := [label for label in given if str(label).casefold() not in finder]:
        raise SurnamerError(
            f"The prior names labels that the model lacks: {listed(unknown)}. "
            f"Use the model's own ({listed(labels.codes, 5)})."
        )
    weights = [0.0] * len(labels.codes)
    for label, weight in given.items():
        try:
            number = float(weight)
        except (TypeError, ValueError):
            number = math.nan
        if not 0 <= number < math.inf:
            raise SurnamerError(f"The prior gives {label} {weight!r}. Use a number, 0 or more.")
        weights[finder[str(label).casefold()]] += number
    return weights


def prior_bias(labels: Labels, shares: NDArray[np.float64]) -> NDArray[np.float32]:
    """Bayes' rule as a shift of the logits, from the training prior to `shares`."""
    allowed = shares > 0
    bias = np.full(len(shares), _RULED_OUT, np.float32)
    bias[allowed] = np.log(shares[allowed] / prior_shares(labels, "default")[allowed])
    return bias
