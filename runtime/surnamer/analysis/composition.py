"""The make-up of a list of names.

Counting top answers misleads, because each answer leans on a prior that the list does not follow.
Here the prior is estimated from the list itself, by expectation-maximisation.
"""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from surnamer.model.labels import BASE_LEVEL
from surnamer.model.priors import prior_shares
from surnamer.names.people import People
from surnamer.names.statuses import has_answer, unscorable_totals
from surnamer.shares import Composition, Share

if TYPE_CHECKING:
    from surnamer.scorer import Scorer

_MOST_CELLS = 2**23  # names times labels held at once; a longer list is thinned evenly
_Z = 1.645  # 90% of a normal distribution lies within this many deviations

# Chosen on held-out sources; docs/composition.md gives the method.
_PRIOR_PEOPLE = 2.0  # imaginary people who follow the prior, and so steady a short list
_STRANGERS = 0.05  # share of any label's people who bear a name from anywhere
_SPARSITY = 0.002  # shares around this small are mostly noise, and are shrunk toward zero
_DOUBT = 0.6  # weight of equal shares, when asking which labels the names could be confused with
_MODEL_VARIANCE = 0.1  # of a share, for each unit of that confusion
_ROUNDS = 30

Floats = NDArray[np.float64]
Singles = NDArray[np.float32]


def estimate_composition(
    scorer: Scorer, listed: People | Counter[str], bearers: Floats | None = None
) -> Composition:
    """The shares of a list in which each person counts as often as `bearers` says, or once."""
    counts: Counter[str] = Counter()
    if not isinstance(listed, People):
        counts = listed
    elif bearers is None:
        counts.update(listed.names)
    else:
        for name, count in zip(listed.names, bearers.tolist(), strict=True):
            counts[name] += count
    names = sorted(counts)  # so that the order of the list cannot matter
    people = np.fromiter(map(counts.__getitem__, names), np.float64, len(names))
    status = scorer.statuses(People(names))
    unscorable = {name: int(total) for name, total in unscorable_totals(status, people).items()}
    people *= has_answer(status)
    scored = int(people.sum())
    if not scored:
        return Composition([], 0, unscorable)

    labels, prior = scorer.labels, scorer.prior_shares
    weights = _thinned(people, _MOST_CELLS // len(prior))
    kept = weights.nonzero()[0]
    likelihoods = np.empty((len(kept), len(prior)), np.float32)
    scorer.scan(People(names).take(kept.tolist()), likelihoods.__setitem__, summed=False)
    allowed = prior > 0
    likelihoods = likelihoods if allowed.all() else likelihoods[:, allowed]
    likelihoods /= np.maximum(prior[allowed], 1e-30).astype(np.float32)
    strangers = np.minimum(_STRANGERS * prior_shares(labels, "default")[allowed], _SPARSITY)
    likelihoods += (likelihoods @ strangers.astype(np.float32))[:, None] + np.float32(1e-12)

    # Noise is judged at one level whatever is asked for, so that the levels add up.
    families = labels.membership(next(iter(labels.levels), BASE_LEVEL))[1][allowed]
    bearers = weights[kept].astype(np.float32)
    found = _likeliest_shares(likelihoods, bearers, prior[allowed], families)
    parents = scorer.parents[allowed]
    membership = np.eye(len(scorer.answers), dtype=np.float32)[parents]
    confusion = _confusion(likelihoods, bearers, found, membership)
    estimate = _with_intervals(np.minimum(found @ membership, 1), confusion, scored)
    shares = [
        Share(label, *values)
        for label, values, possible in zip(
            scorer.answers, estimate.tolist(), membership.max(axis=0), strict=True
        )
        if possible
    ]
    return Composition(sorted(shares, key=lambda share: -share.share), scored, unscorable)


def _thinned(people: Floats, most: int) -> Floats:
    """Weights with the same sum on at most `most` names. Common names keep their exact count."""
    if np.count_nonzero(people) <= most:
        return people
    step = people.sum() / most
    rare = people < step
    drawn = np.diff(((people * rare).cumsum() / step + 0.5) // 1, prepend=0) * step
    return np.where(rare, drawn, people)


def _likeliest_shares(
    likelihoods: Singles, bearers: Singles, prior: Floats, families: NDArray[np.intp]
) -> Floats:
    people = float(bearers.sum(dtype=np.float64))
    shares = (prior + 1 / len(prior)) / 2
    for _ in range(_ROUNDS):
        # The floor keeps the arithmetic clear of denormal numbers, which are slow.
        fit = likelihoods @ (shares + 1e-12).astype(np.float32)
        expected = shares * ((bearers / fit) @ likelihoods)
        family = np.bincount(families, expected)[families]
        shares = expected * family / (family + _SPARSITY * people) + _PRIOR_PEOPLE * prior
        shares /= shares.sum()
    return shares


def _confusion(
    likelihoods: Singles, bearers: Singles, shares: Floats, membership: Singles
) -> Floats:
    """For each answer, the mean of p(1 - p), where p is a person's probability of that answer."""
    doubtful = ((1 - _DOUBT) * shares + _DOUBT / len(shares)).astype(np.float32)
    p = likelihoods @ (doubtful[:, None] * membership)  # (names, answers)
    p /= p.sum(axis=1, keepdims=True)
    mean: Floats = (bearers @ p - bearers @ np.square(p, out=p)) / bearers.sum(dtype=np.float64)
    return mean.clip(0)


def _with_intervals(share: Floats, confusion: Floats, people: int) -> Floats:
    """Share, low and high: Wilson's interval for the sampling, widened by the model's error."""
    widening = 1 + _Z**2 / people
    middle = (share + _Z**2 / (2 * people)) / widening
    half = _Z * np.sqrt(share * (1 - share) / people + _Z**2 / (4 * people**2)) / widening
    model = _Z * np.sqrt(confusion * (_MODEL_VARIANCE + 1 / people))
    low = share - np.hypot(share - (middle - half), model)
    high = share + np.hypot(middle + half - share, model)
    return np.stack([share, low, high], axis=1).clip(0, 1)
