"""The make-up of a list of names.

Counting top answers misleads, because each answer leans on a prior that the list does not follow.
Here the prior is estimated from the list itself, by expectation-maximisation.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from surnamer.columns import as_list
from surnamer.errors import SurnamerError
from surnamer.headings import Role
from surnamer.results import Composition, Share
from surnamer.table import Source, Table
from surnamer.vectorizer import STATUSES, TRUNCATED

if TYPE_CHECKING:
    from surnamer.predictor import Predictor

MAX_GROUPS = 1000
_MOST_CELLS = 2**23  # names times labels held at once; a longer list is thinned evenly
_Z = 1.645  # 90% of a normal distribution lies within this many deviations

# Chosen on held-out sources; docs/composition.md gives the method.
_PRIOR_PEOPLE = 2.0  # imaginary people who follow the prior, and so steady a short list
_SPARSITY = 0.1  # how hard labels that only ever come second are pushed to zero
_DOUBT = 0.2  # the prior's weight when asking which labels the names could be confused with
_MODEL_ERROR = 0.5  # deviation of a share for each unit of that confusion
_ROUNDS = 60

Floats = NDArray[np.float64]


def tally(names: Iterable[object]) -> Counter[str]:
    return Counter(as_list(names))


def estimate_composition(predictor: Predictor, counts: Counter[str]) -> Composition:
    """The shares of a list in which each name occurs as often as `counts` says."""
    names = sorted(counts)  # so that the order of the list cannot matter
    people = np.fromiter(map(counts.__getitem__, names), np.float64, len(names))
    status = predictor.statuses(names)
    by_status = np.bincount(status, people, len(STATUSES)).astype(int).tolist()
    unscorable = {STATUSES[s]: n for s, n in enumerate(by_status) if s > TRUNCATED and n}
    scored = sum(by_status[: TRUNCATED + 1])
    if not scored:
        return Composition([], 0, unscorable)

    prior = predictor.prior_shares
    weights = _thinned(people * (status <= TRUNCATED), _MOST_CELLS // len(prior))
    kept = weights.nonzero()[0]
    likelihoods = np.empty((len(kept), len(prior)), np.float32)
    predictor.scan([names[row] for row in kept.tolist()], likelihoods.__setitem__, summed=False)
    allowed = prior > 0
    likelihoods = likelihoods if allowed.all() else likelihoods[:, allowed]
    likelihoods /= np.maximum(prior[allowed], 1e-30).astype(np.float32)
    likelihoods += 1e-6  # keeps the arithmetic clear of denormal numbers, which are slow

    membership = np.eye(len(predictor.labels), dtype=np.float32)[predictor.label_parents[allowed]]
    estimate = _estimate(likelihoods, weights[kept].astype(np.float32), prior[allowed], membership)
    shares = [
        Share(label, *values)
        for label, values, possible in zip(
            predictor.labels, estimate.tolist(), membership.any(axis=0), strict=True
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


def _estimate(
    likelihoods: NDArray[np.float32],
    weights: NDArray[np.float32],
    prior: Floats,
    membership: NDArray[np.float32],
) -> Floats:
    """Share, low and high for each column of `membership`."""
    people = float(weights.sum(dtype=np.float64))

    def expected_people(shares: Floats) -> Floats:
        pull = (weights / (likelihoods @ (shares + 1e-9).astype(np.float32))) @ likelihoods
        expected: Floats = shares * pull
        return expected

    def spread(shares: Floats, columns: NDArray[np.float32] | None) -> Floats:
        """The mean over people of p(1 - p), where p is a person's probability of a label."""
        total = np.zeros(len(shares) if columns is None else columns.shape[1])
        for start in range(0, len(weights), 4096):
            p = likelihoods[start : start + 4096] * (shares + 1e-9).astype(np.float32)
            p = p if columns is None else p @ columns
            p /= p.sum(axis=1, keepdims=True)
            total += weights[start : start + 4096] @ (p * (1 - p))
        return total / people

    shares = (prior + 1 / len(prior)) / 2
    for _ in range(_ROUNDS):
        expected = expected_people(shares)
        shares = np.maximum(expected - _SPARSITY * people * 0.01, 0) + _PRIOR_PEOPLE * prior
        shares /= shares.sum()

    doubt = _DOUBT + (1 - _DOUBT) * 10 / (10 + people)
    confusion = spread((1 - doubt) * shares + doubt / len(prior), membership)
    share = np.minimum(shares @ membership, 1)
    # Wilson's interval for the sampling, widened by the model's error.
    widening = 1 + _Z**2 / people
    middle = (share + _Z**2 / (2 * people)) / widening
    half = _Z * np.sqrt(share * (1 - share) / people + _Z**2 / (4 * people**2)) / widening
    model = _Z * np.sqrt((_MODEL_ERROR * confusion) ** 2 + confusion / people)
    low = share - np.hypot(share - (middle - half), model)
    high = share + np.hypot(middle + half - share, model)
    return np.stack([share, low, high], axis=1).clip(0, 1)


def summarise_csv(
    predictor: Predictor,
    source: Source,
    by: str | None = None,
    progress: Callable[[int, float | None], None] | None = None,
) -> dict[str, Composition]:
    """The make-up of a file for each value of the column `by`; without one, under the key ""."""
    tallies: defaultdict[str, Counter[str]] = defaultdict(Counter)
    with Table(source) as table:
        column = None if by is None else Role(by, by, "--by").require(table.header, table.name, by)
        rows = 0
        for block in table.blocks():
            if len(table.header) > 1:  # a row of empty cells is nobody
                block = block._replace(rows=[row for row in block.rows if any(row)])
            if column is None:
                tallies[""].update(table.names(block))
            else:
                groups = defaultdict(list)
                for value, name in zip(block.column(column), table.names(block), strict=True):
                    groups[value].append(name)
                for value, names in groups.items():
                    tallies[value.strip()].update(names)
            if len(tallies) > MAX_GROUPS:
                raise SurnamerError(
                    f"The column {by} has over {MAX_GROUPS:,} values. Give --by a coarser one."
                )
            rows += len(block.rows)
            if progress:
                progress(rows, table.file.fraction_read())
    if not rows:
        raise SurnamerError(f"{table.name} has no rows below its header. Add some names.")
    in_order = sorted(tallies, key=lambda value: (value.zfill(20) if value.isdecimal() else value))
    return {value: estimate_composition(predictor, tallies.pop(value)) for value in in_order}
