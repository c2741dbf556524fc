"""Scores and their intervals, from running sums whose size does not depend on the file's.

People who share a surname are not independent evidence, so the intervals resample surnames. To do
that in fixed memory, a hash deals each surname into one of a fixed number of *lots*, and whole
lots are resampled. Every score is a ratio of sums, so a resample is one matrix product.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from surnamer.analysis.outcomes import Floats, Indices, Outcomes

BINS = 15  # equal ranges of the top answer's probability
CONFIDENCE = 0.95
RESAMPLES = 500
_MOST_LOTS = 1000
_MOST_CELLS = 2**20  # lots times classes: a model with thousands of labels gets fewer lots


class Sums(NamedTuple):
    """Weighted counts of people. Each array has a row for each lot, or for each resample."""

    people: Floats  # (rows, classes) by true class
    top_1: Floats  # (rows, classes) those whose top answer was right
    top_k: Floats  # (rows, classes) those whose class was among the top k answers
    loss: Floats  # (rows, classes) their summed loss
    answered: Floats  # (rows, classes) by the class of the top answer
    bin_people: Floats  # (rows, BINS) by the top answer's probability
    bin_top_1: Floats  # (rows, BINS) those whose top answer was right
    bin_confidence: Floats  # (rows, BINS) their top answers' summed probability

    @classmethod
    def empty(cls, classes: int) -> Sums:
        lots = min(_MOST_LOTS, _MOST_CELLS // classes)
        widths = (BINS if field.startswith("bin_") else classes for field in cls._fields)
        return cls._make(np.zeros((lots, width)) for width in widths)

    def add(self, outcomes: Outcomes, k: int) -> None:
        lots = (outcomes.key >> 32).astype(np.intp) % len(self.people)  # high bits mix best
        bins = np.minimum((outcomes.confidence * BINS).astype(np.intp), BINS - 1)
        weight = outcomes.weight

        def add_to(sums: Floats, columns: Indices, amounts: Floats) -> None:
            np.add.at(sums.ravel(), lots * sums.shape[1] + columns, amounts)

        add_to(self.people, outcomes.truth, weight)
        add_to(self.top_1, outcomes.truth, weight * (outcomes.rank == 0))
        add_to(self.top_k, outcomes.truth, weight * (outcomes.rank < k))
        add_to(self.loss, outcomes.truth, weight * outcomes.loss)
        add_to(self.answered, outcomes.answer, weight)
        add_to(self.bin_people, bins, weight)
        add_to(self.bin_top_1, bins, weight * (outcomes.rank == 0))
        add_to(self.bin_confidence, bins, weight * outcomes.confidence)

    def total(self) -> Sums:
        """All lots together, as one row."""
        return Sums._make(sums.sum(axis=0, keepdims=True) for sums in self)

    def resampled(self, rng: np.random.Generator) -> Sums:
        """A row for each resample: as many lots as hold people, drawn with replacement."""
        filled = np.flatnonzero(self.people.any(axis=1))
        chances = np.full(len(filled), 1 / len(filled))
        times_drawn = rng.multinomial(len(filled), chances, RESAMPLES).astype(np.float64)
        return Sums._make(times_drawn @ sums[filled] for sums in self)

    def surname_count(self) -> float:
        """How many equally common surnames would be as much evidence as the ones summed.

        That is 1 over the sum of the surnames' squared shares. The hash deals surnames at
        random, so the variance of the lots' shares, times the number of lots, estimates that sum.
        """
        shares = self.people.sum(axis=1) / self.people.sum()
        return float(1 / (shares.var(ddof=1) * len(shares)))


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


def share(part: Floats, whole: Floats) -> Floats:
    """`part / whole`, and 0 where there is no whole."""
    shares: Floats = np.divide(part, whole, out=np.zeros_like(part), where=whole > 0)
    return shares


def f1(sums: Sums) -> Floats:
    """The harmonic mean of each class's precision and recall: (rows, classes)."""
    return share(2 * sums.top_1, sums.people + sums.answered)


def metrics(sums: Sums) -> dict[str, Floats]:
    """Each score by its name, with a value for each row of `sums`."""
    everyone = sums.people.sum(axis=1)

    def over_people(amounts: Floats) -> Floats:
        return share(amounts.sum(axis=1), everyone)

    def over_classes(values: Floats) -> Floats:
        means: Floats = values.mean(axis=1, where=sums.people > 0)
        return means

    return {
        "loss": over_people(sums.loss),
        "top_1": over_people(sums.top_1),
        "top_k": over_people(sums.top_k),
        "macro_f1": over_classes(f1(sums)),
        "class_mean_top_1": over_classes(share(sums.top_1, sums.people)),
        "class_mean_top_k": over_classes(share(sums.top_k, sums.people)),
        "calibration_error": over_people(abs(sums.bin_confidence - sums.bin_top_1)),
    }


def estimates(sums: Sums) -> dict[str, Estimate]:
    """Each score with its interval.

    Resampling alone cannot show what a file happens to lack: five right answers would give 100%
    to 100%. So each resample gets one imagined surname more, which scores as low as can be for the
    lower end, and as high for the upper. For a plain share, that is close to the exact
    (Clopper-Pearson) interval: 48% to 100% for five right answers.
    """
    rng = np.random.default_rng(0)
    resampled = metrics(sums.resampled(rng))
    imagined_share = rng.beta(1, sums.surname_count(), RESAMPLES)
    loss_of_a_guess = np.log(max(sums.people.shape[1], 2))
    tail = (1 - CONFIDENCE) / 2

    found = {}
    for name, (value,) in metrics(sums.total()).items():
        highest = value + loss_of_a_guess if name == "loss" else 1  # the loss has no upper limit
        lower_ends = resampled[name] * (1 - imagined_share)
        upper_ends = lower_ends + highest * imagined_share
        found[name] = Estimate(
            value=float(value),
            low=float(min(np.quantile(lower_ends, tail), value)),
            high=float(max(np.quantile(upper_ends, 1 - tail), value)),
        )
    return found
