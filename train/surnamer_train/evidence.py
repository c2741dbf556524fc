"""Fits how much each piece of a name counts, on people whom neither model was trained on.

A prediction adds up weighted log-probabilities: `whole` and `part` weigh a double surname against
its two ends, and then `surname` and `given` weigh that sum against the given name. The small fixed
share that a prediction gives each end by itself is left out here: it barely moves the weights.
"""

from dataclasses import dataclass, fields, replace

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from surnamer.model.metadata import Evidence
from surnamer_train.calibration import Truth, honest_factor
from surnamer_train.given import end_words
from surnamer_train.held_out import Judge, Trained, sampled
from surnamer_train.optimisers import minimised
from surnamer_train.rows import Rows

# Where the weights stay when few people speak against it. Double surnames are rare in most data.
DEFAULT_EVIDENCE = Evidence(surname=1.0, given=0.0, whole=0.3, part=0.5)
_PULL = 2.0  # towards those; it fades as people are added
_MOST_WEIGHT, _DECIMALS = 10.0, 3


@dataclass(frozen=True)
class _People:
    """Held-out people and their log-probabilities. A piece that a person lacks is all zeros."""

    labels: Tensor  # (people,)
    counts: Tensor  # (people,)
    whole: Tensor  # (people, classes) of the surname as it stands
    ends: Tensor  # (people, classes) of a double surname's first part, plus its last
    given: Tensor  # (people, classes)

    def having(self, piece: Tensor) -> "_People":
        keep = piece.any(1) & self.whole.any(1)
        return _People(*(getattr(self, spec.name)[keep] for spec in fields(self)))

    def surname(self, evidence: Evidence) -> Tensor:
        double = evidence.whole * self.whole + evidence.part * self.ends
        return torch.where(self.ends.any(1, keepdim=True), double, self.whole)


def fit_evidence(
    surnames: Trained,
    given: Trained | None,
    *,
    others: Rows | None,
    fixed: dict[str, float],
    start: Evidence,
) -> Evidence:
    """Fit the weights that are not `fixed`.

    Args:
        others: people who are in none of the training data, if the user has such a file.
        start: the weights of a double surname, if there are few to learn from.
    """
    people = _held_out_people(surnames, given, others)
    evidence = Evidence(whole=start.whole, part=start.part)._replace(**fixed)
    prior = torch.tensor(surnames.data.labels.prior)

    doubles = people.having(people.ends)
    pieces = {"whole": doubles.whole, "part": doubles.ends}
    evidence = _fitted(evidence, pieces, doubles, prior, fixed)
    if given is not None:
        named = people.having(people.given)
        pieces = {"surname": named.surname(evidence), "given": named.given}
        evidence = _fitted(evidence, pieces, named, prior, fixed)
    return Evidence(*(round(weight, _DECIMALS) for weight in evidence))


def _fitted(
    start: Evidence,
    pieces: dict[str, Tensor],
    people: _People,
    prior: Tensor,
    fixed: dict[str, float],
) -> Evidence:
    """First for the least loss, and then, as in calibration, for honest top answers."""
    free = [name for name in pieces if name not in fixed]
    if not free or not len(people.labels):
        return start
    truth = _truth(people, len(prior))
    evidence = _least_loss(start, free, pieces, truth, prior)
    if len(free) < len(pieces):  # a common factor would change a fixed weight
        return evidence
    factor = honest_factor(_summed(evidence._asdict(), pieces), truth, prior, offset=prior.log())
    return evidence._replace(**{name: factor * getattr(evidence, name) for name in free})


def _least_loss(
    start: Evidence, free: list[str], pieces: dict[str, Tensor], truth: Truth, prior: Tensor
) -> Evidence:
    shares, labels = truth.weights(), torch.from_numpy(truth.labels)
    # These people's own mix of labels stands for the prior, or the weights would make up for the
    # difference. The training prior adds one person's worth of each label, so none is ruled out.
    mix = len(labels) * torch.bincount(labels, shares, len(prior)) + len(prior) * prior
    first = torch.tensor([getattr(start, name) for name in free])

    def loss(weights: Tensor) -> Tensor:
        logits = _summed(start._asdict() | dict(zip(free, weights, strict=True)), pieces)
        pull = _PULL * (weights - first).square().sum() / len(labels)
        return pull + shares @ F.cross_entropy(logits + mix.log(), labels, reduction="none")

    best = minimised(loss, first.tolist(), least=0, most=_MOST_WEIGHT)
    return start._replace(**dict(zip(free, best, strict=True)))


def _summed(weights: dict[str, Tensor | float], pieces: dict[str, Tensor]) -> Tensor:
    first, second = (weights[name] * logs for name, logs in pieces.items())
    return first + second


def _truth(people: _People, classes: int) -> Truth:
    """Labels weigh as the roots of their sizes, so that no one label decides."""
    labels, counts = people.labels.numpy(), people.counts.numpy()
    class_weights = np.maximum(np.bincount(labels, counts, classes), 1) ** -0.5
    return Truth(np.arange(len(labels)), labels, counts, class_weights)


def _held_out_people(surnames: Trained, given: Trained | None, others: Rows | None) -> _People:
    if others is not None:
        partner = given.final if given else None
        return _scored(sampled(others, others.counts), surnames.final, partner)
    # Where both names are in one table, each fold holds the same people out from both models.
    is_one_table = given is not None and surnames.data.rows.given is not None
    partners = given.trials if given and is_one_table else [None] * len(surnames.trials)
    folds = [
        _scored(rows, judge, partner)
        for (judge, rows), partner in zip(surnames.held_out(), partners, strict=True)
    ]
    columns = ([getattr(fold, spec.name) for fold in folds] for spec in fields(_People))
    people = _People(*map(torch.cat, columns))
    return _paired(people, given) if given and not is_one_table else people


def _scored(rows: Rows, surname: Judge, given: Judge | None) -> _People:
    whole = surname.logs(rows.names)
    given_logs = torch.zeros_like(whole)
    if given is not None and rows.given is not None:
        first_words, last_words = end_words(rows.given)
        given_logs = (given.logs(first_words) + given.logs(last_words)) / 2
    return _People(
        labels=torch.from_numpy(rows.labels),
        counts=torch.from_numpy(rows.counts),
        whole=whole,
        ends=surname.logs_of_ends(rows.names),
        given=given_logs,
    )


def _paired(people: _People, given: Trained) -> _People:
    """Give each held-out surname a held-out given name of its label, drawn by count."""
    folds = list(given.held_out())
    logs = torch.cat([judge.logs(rows.names) for judge, rows in folds])
    labels = np.concatenate([rows.labels for _, rows in folds])
    counts = np.concatenate([rows.counts for _, rows in folds])
    rng, drawn = np.random.default_rng(0), torch.zeros_like(people.whole)
    for label in np.unique(labels):
        words, bearers = np.flatnonzero(labels == label), np.flatnonzero(people.labels == label)
        drawn[bearers] = logs[
            rng.choice(words, len(bearers), p=counts[words] / counts[words].sum())
        ]
    return replace(people, given=drawn)
