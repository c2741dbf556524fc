"""A shortcut for one value of the commonest kinds, in a tenth of the time of a block of one.

A property test holds its readings equal to those of `BlockReader`.
"""

import numpy as np

from surnamer.names.given import given_words
from surnamer.names.layouts import Order
from surnamer.names.plain import FullNames, is_plain, is_plain_but_for_breaks
from surnamer.names.words import Kind, shape_of, spaced
from surnamer.reading.authors import may_be_several
from surnamer.reading.plans import plan_for
from surnamer.reading.readings import LEAST_WEIGHT, MOST_READINGS, Reading
from surnamer.reading.roles import role_model


def readings_of_one(name: str, given: str, full_names: FullNames | None) -> list[Reading] | None:
    """The likeliest first, with weights that need not sum to 1; None if there is no shortcut."""
    given = given and " ".join(given_words(given))
    if is_plain(name):
        return [Reading(name, given, 1.0)]
    if not is_plain_but_for_breaks(name):
        return None
    if full_names == "never":
        return [Reading(name, given, 1.0)]
    words = spaced(name.strip()).split()
    shape = shape_of(words)
    plan = plan_for(shape, Order(full_names or Order.ANY))
    if given or plan is None or Kind.UNSPACED in shape or may_be_several(shape):
        return None
    weights = [1.0]
    if len(plan.cuts) > 1:
        evidence = np.concatenate(list(map(role_model().log_likelihoods_of_one, words)))
        weights = plan.weights(evidence).tolist()
    ranked = sorted(zip(weights, plan.cuts, strict=True), key=lambda pair: -pair[0])
    least = min(LEAST_WEIGHT * sum(weights), ranked[0][0])
    return [
        Reading(_joined(words, cut.surname), _joined(words, cut.given), weight)
        for weight, cut in ranked[:MOST_READINGS]
        if weight >= least
    ]


def _joined(words: list[str], places: tuple[int, ...]) -> str:
    return " ".join([words[place] for place in places])
