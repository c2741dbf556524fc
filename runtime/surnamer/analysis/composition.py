"""The make-up of a list of names: each label's share of its people, with a 90% interval.

Each step has a module: `sampling` counts the people, `mixture` credits them to labels, `doubts`
measures what their names leave open, and `intervals` turns that into bounds.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from surnamer.analysis.doubts import Doubts, measure_doubts
from surnamer.analysis.intervals import IntervalConstants, alike_answers, bounds_of, margins_of
from surnamer.analysis.list_error import most_lost
from surnamer.analysis.mixture import (
    Families,
    Floats,
    MixtureConstants,
    Singles,
    fit_mixture,
    softened,
)
from surnamer.analysis.sampling import Sample, Sampler, first_rows
from surnamer.model.labels import BASE_LEVEL
from surnamer.model.priors import prior_shares
from surnamer.names.statuses import Status, unscorable_totals
from surnamer.shares import Composition, Share

if TYPE_CHECKING:
    from surnamer.names.people import People
    from surnamer.scorer import Scorer

# An origin belongs to the name, not to its bearer: one Kim among 999 Smiths is no stranger and no
# noise, but a Korean name. So the list only tips shared names, and cannot explain a minority away.
_ORIGIN_MIXTURE = MixtureConstants(trust=1.0, strangers=0.0, noise=0.0, prior_part=0.5)
_ORIGIN_INTERVALS = IntervalConstants(rival_doubt=10.0)


def estimate_composition(
    scorer: Scorer, people: People, counts: Floats | None = None
) -> Composition:
    """The make-up of a list in which each row stands for `counts` people, or for one."""
    sampler = Sampler(scorer)
    sampler.add(people, counts)
    return Estimator(scorer).composition(sampler.samples[0], sampler.most_kept)


class Evidence(NamedTuple):
    """What a list's names say, before the list as a whole is weighed."""

    likelihoods: Singles  # (rows, the Estimator's labels)
    families: Families


class Estimator:
    """Works with the labels that the prior allows, sorted so that each answer's stand together."""

    def __init__(self, scorer: Scorer) -> None:
        self._scorer = scorer
        allowed = np.flatnonzero(scorer.prior_shares)
        self._labels = allowed[scorer.parents[allowed].argsort(kind="stable")]
        answers, self._parents = np.unique(scorer.parents[self._labels], return_inverse=True)
        self.answers = [scorer.answers[answer] for answer in answers]
        self._prior = scorer.prior_shares[self._labels]
        self._usual = prior_shares(scorer.labels, "default")[self._labels]
        # The origin level has a model of its own, whose labels are the origins.
        self._is_origin = scorer.source is not scorer.bundle
        self._intervals = _ORIGIN_INTERVALS if self._is_origin else IntervalConstants()
        level = BASE_LEVEL if self._is_origin else scorer.options.level
        list_error = scorer.source.metadata.list_error
        self.lost = most_lost(list_error, level, len(scorer.answers))[answers]

    def composition(self, sample: Sample, most_kept: int) -> Composition:
        totals = sample.by_status
        scored = totals[Status.OK] + totals[Status.TRUNCATED]
        left_out = unscorable_totals(np.arange(len(Status), dtype=np.uint8), totals)
        result = Composition(
            [],
            _tidy(scored),
            {status: _tidy(total) for status, total in left_out.items()},
            truncated=_tidy(totals[Status.TRUNCATED]),
        )
        if scored:
            people, counts = sample.final(most_kept)
            families = Families.of(counts, self.family_numbers(people), sample.unit)
            doubts = self.doubts(Evidence(self.likelihoods(people), families), MixtureConstants())
            result += self._shares(doubts, families.independent)
            alike = alike_answers(doubts, families.independent, self._intervals)
            result.alike = {
                self.answers[answer]: [self.answers[other] for other in others]
                for answer, others in alike.items()
            }
        return result

    def likelihoods(self, people: People) -> Singles:
        """(people, labels) Probabilities with the prior divided out."""
        found = np.zeros((len(people), len(self._labels)), np.float32)
        prior = np.maximum(self._prior, 1e-30).astype(np.float32)

        def keep(rows: NDArray[np.intp], probabilities: Singles) -> None:
            found[rows] = probabilities.take(self._labels, axis=1) / prior

        self._scorer.scan(people, keep, summed=False)
        return found

    def family_numbers(self, people: People) -> NDArray[np.intp]:
        """The same number, counting from 0, for all who share a surname."""
        surnames = map(str.casefold, map(str.strip, self._scorer.surnames(people)))
        return np.unique(first_rows(surnames), return_inverse=True)[1]

    def doubts(self, evidence: Evidence, constants: MixtureConstants) -> Doubts:
        mixture = fit_mixture(
            evidence.likelihoods,
            evidence.families,
            prior=self._prior,
            usual=self._usual,
            constants=_ORIGIN_MIXTURE if self._is_origin else constants,
        )
        if self._is_origin:  # what is in doubt is judged alike at every level
            doubtful = softened(evidence.likelihoods, self._usual, constants)
            mixture = mixture._replace(likelihoods=doubtful)
        return measure_doubts(mixture, evidence.families, self._parents)

    def _shares(self, doubts: Doubts, people: float) -> list[Share]:
        margins = margins_of(doubts, people, self.lost, self._intervals.alike)
        low, high = bounds_of(margins, self._intervals)
        shares = map(Share, self.answers, doubts.shares.tolist(), low.tolist(), high.tolist())
        return sorted(shares, key=lambda share: -share.share)


def _tidy(count: float) -> float:
    """An int, unless counts with fractions were given."""
    count = round(float(count), 6)
    return int(count) if count.is_integer() else count
