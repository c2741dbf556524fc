"""Turns the doubts about a list into 90% intervals. docs/composition.md gives the method."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from surnamer.analysis.doubts import Doubts
from surnamer.analysis.mixture import Floats, Singles

_Z = 1.645  # 90% of a normal distribution lies within this many deviations
_STEEPNESS = 4  # at half the likeness of `alike`, a sixteenth of the people could move
_TWIN = 0.42  # the likeness, near even odds, at which a label's own people all come into doubt
_LEAST_NAMED = 0.02  # only answers with this share are told what they are like
_WORTH_NAMING = 0.5  # part of an answer's people that could move to the other


class IntervalConstants(NamedTuple):
    """Chosen by benchmarks/composition_constants.py."""

    alike: float = 0.25  # the likeness at which an answer could gain all of a label's people
    model_variance: float = 0.049  # of a share, for each unit of confusion
    family_variance: float = 8.9  # times what the model itself expects
    unusual: float = 0.15  # part of an answer's people whose names may be of another kind
    whole_misfit: float = 1.2  # misfit that a long list of one label can have
    short_misfit: float = 2.1  # and what a short one adds, over the root of its people
    fading_misfit: float = 0.49  # further misfit over which that reading fades out
    rival_doubt: float = 2.3  # factor on a rival's misfit, before it may explain an answer away


class Margins(NamedTuple):
    """What the bounds of a share are made of, as arrays of one length."""

    share: Floats
    people: Floats  # how many unrelated people the list is worth
    confusion: Floats
    family_variance: Floats
    could_gain: Floats  # people credited to answers that are like this one
    could_lose: Floats  # its own people that are like another answer's
    model_loses: Floats  # by the model's measured error, its people credited elsewhere
    model_gains: Floats  # and others' people credited to it
    misfit: Floats
    rival_misfit: Floats  # the least misfit of any other answer


class Bounds(NamedTuple):
    low: Floats
    high: Floats


def margins_of(doubts: Doubts, people: float, lost: Floats, alike: float) -> Margins:
    """`lost` is the part of each answer's people that the model may credit to other answers."""
    shares = doubts.shares
    leaving = doubts.main_shares * _movable(doubts, _TWIN).max(axis=1)
    model_loses = np.minimum(shares * lost / (1 - lost), 1 - shares)
    # What an answer loses is taken to land on the others in proportion to their shares.
    landing = model_loses / np.maximum(1 - shares, 1e-9)
    best, second = sorted([*map(float, doubts.misfit), np.inf])[:2]
    return Margins(
        share=shares,
        people=np.full(len(shares), people),
        confusion=doubts.confusion,
        family_variance=doubts.family_variance,
        could_gain=doubts.main_shares @ _movable(doubts, alike),
        could_lose=np.bincount(doubts.main_parents, leaving, len(shares)).astype(np.float64),
        model_loses=model_loses,
        model_gains=shares * (landing.sum() - landing),
        misfit=doubts.misfit,
        rival_misfit=np.where(doubts.misfit == best, second, best),
    )


def bounds_of(margins: Margins, constants: IntervalConstants) -> Bounds:
    share, sampling = margins.share, wilson(margins.share, margins.people)
    blur = np.sqrt(
        constants.model_variance * margins.confusion
        + constants.family_variance * margins.family_variance
    )
    gain = margins.could_gain + constants.unusual * share + blur
    loss = margins.could_lose + blur
    up = np.sqrt((sampling.high - share) ** 2 + gain**2 + margins.model_loses**2)
    down = np.sqrt((share - sampling.low) ** 2 + loss**2 + margins.model_gains**2)

    # Many lists are of one label alone. If this could be one, the bounds reach to 100% and to 0.
    up += (1 - share) * _could_be_whole(margins.misfit, margins.people, constants)
    rival_misfit = constants.rival_doubt * margins.rival_misfit
    down += share * _could_be_whole(rival_misfit, margins.people, constants)
    return Bounds((share - down).clip(0, 1), (share + up).clip(0, 1))


def alike_answers(
    doubts: Doubts, people: float, constants: IntervalConstants
) -> dict[int, list[int]]:
    """For each large answer, those that half of its people or more could have; likest first."""
    movable = _movable(doubts, constants.alike)
    whole = _could_be_whole(constants.rival_doubt * doubts.misfit, np.array(people), constants)
    found = {}
    for answer in np.argsort(-doubts.shares, kind="stable").tolist():
        if doubts.shares[answer] < _LEAST_NAMED:
            break
        own = doubts.main_shares * (doubts.main_parents == answer) / doubts.shares[answer]
        moving = own @ movable
        if answer == doubts.shares.argmax():  # what could be the whole list could take its place
            moving = np.maximum(moving, whole)
        moving[answer] = 0
        order = np.argsort(-(own @ doubts.likeness), kind="stable")
        if others := order[moving[order] >= _WORTH_NAMING].tolist():
            found[answer] = others
    return found


def _movable(doubts: Doubts, alike: float) -> Singles:
    """(main labels, answers) The part of the label's people that could be the answer's."""
    movable: Singles = (doubts.likeness / np.float32(alike)).clip(1e-4, 1) ** _STEEPNESS
    return movable


def _could_be_whole(misfit: Floats, people: Floats, constants: IntervalConstants) -> Floats:
    """1 if a list of one label could have this misfit, fading to 0 if it could not."""
    allowed = constants.whole_misfit + constants.short_misfit / np.sqrt(people)
    whole: Floats = (1 - (misfit - allowed) / constants.fading_misfit).clip(0, 1)
    return whole


def wilson(share: Floats, people: Floats) -> Bounds:
    """Wilson's 90% interval for a share that was seen among this many unrelated people."""
    widening = 1 + _Z**2 / people
    middle = (share + _Z**2 / (2 * people)) / widening
    half = _Z * np.sqrt(share * (1 - share) / people + _Z**2 / (4 * people**2)) / widening
    return Bounds(middle - half, middle + half)
