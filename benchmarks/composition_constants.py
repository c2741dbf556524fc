"""Choose the constants of the make-up estimate, on sources that the model has not seen.

    python benchmarks/composition_constants.py BUNDLE PEOPLE.csv [PEOPLE.csv ...]

BUNDLE and the files of held-out people come from benchmarks/experiment.py. Copy what this prints
into MixtureConstants and IntervalConstants. The test files take no part.
"""

from pathlib import Path

import click
import numpy as np
import pandas as pd

from composition_lists import (
    FAMILIES,
    GRID,
    LEVELS,
    STANDARD,
    Kind,
    answer_numbers,
    drawn_rows,
    error,
    holds,
    is_noticeable,
    true_shares,
)
from surnamer import Predictor
from surnamer.analysis.composition import Estimator, Evidence
from surnamer.analysis.intervals import IntervalConstants, Margins, bounds_of, margins_of
from surnamer.analysis.mixture import Families, MixtureConstants
from surnamer.names.people import People
from surnamer.names.statuses import has_answer
from surnamer.predictor import scorer_of

# Lists with small minorities, or from all over, keep the constants from favouring few labels.
MINORITIES, WORLDWIDE = Kind(2000, 6, majority=0.85), Kind(2000, 40)
ERROR_LISTS = {Kind(30, 1): 20, Kind(30, 8): 20, STANDARD: 15, MINORITIES: 10, WORLDWIDE: 3}
MIXTURE_CHOICES = {
    "trust": (0.8, 0.9, 1.0),
    "strangers": (0.02, 0.05, 0.1),
    "prior_people": (1.0, 2.0, 3.0),
    "noise": (0.003, 0.01, 0.03),
}
INTERVAL_LISTS = {kind: 90 if kind.countries == 1 else 40 for kind in GRID}
INTERVAL_LISTS |= {MINORITIES: 20, FAMILIES: 60}
ALIKE_CHOICES = (0.25, 0.3, 0.35)
# Other sources will be harder than these, so the intervals must hold more often than promised:
# for the labels present, and for all that seem to be, in each kind of list from each source.
PRESENT_GOAL, NOTICEABLE_GOAL = 0.92, 0.88
LEAST_UNUSUAL = 0.15  # a further margin, added after the search, for lists with more immigrants
SHORTFALL_COST = 0.5  # in width, for each unit of coverage that a kind of list lacks
START = (0.1, 2.0, 0.1, 0.7, 4.0, 0.4, 1.5)  # the constants after `alike`
GENERATIONS, GENERATION_SIZE = 20, 40


class Pool:
    """The people of one source, scored once at one level."""

    def __init__(self, bundle, path, level, with_given):
        scorer = scorer_of(Predictor(bundle, level=level, full_names="never"))
        table = pd.read_csv(path, keep_default_na=False, dtype=str).sample(frac=1, random_state=0)
        table = table[table["nationality"].isin(scorer.labels.codes)]
        table = table[table.groupby("nationality")["surname"].transform("size") >= 100]
        table = table.groupby("nationality").head(400)
        self.table = table[has_answer(scorer.statuses(People(table["surname"].tolist())))]
        given = self.table["given"].tolist() if with_given else None
        people = People(self.table["surname"].tolist(), given)
        self.name, self.level, self.estimator = path.stem, level, Estimator(scorer)
        self._likelihoods = self.estimator.likelihoods(people)
        self._families = self.estimator.family_numbers(people)
        self._answers = answer_numbers(self.table, scorer.labels, level, self.estimator.answers)

    def trials(self, kind, count, constants):
        """For each list: its true shares, its doubts, and how many people it is worth."""
        for rows in drawn_rows(self.table, kind, count):
            kept, counts = np.unique(rows, return_counts=True)
            family = np.unique(self._families[kept], return_inverse=True)[1]
            families = Families.of(counts.astype(float), family)
            doubts = self.estimator.doubts(Evidence(self._likelihoods[kept], families), constants)
            truth = true_shares(self._answers[rows], self.estimator.answers)
            yield truth, doubts, families.independent


def mixture_errors(pools, constants):
    """The mean error of each kind of list in each pool."""
    return np.array(
        [
            np.mean([error(t, doubts.shares) for t, doubts, _ in pool.trials(kind, n, constants)])
            for pool in pools
            for kind, n in ERROR_LISTS.items()
        ]
    )


def choose_mixture(pools):
    """One constant at a time. A change must help on average, and cost no kind of list a tenth."""
    best = MixtureConstants(**{name: choices[1] for name, choices in MIXTURE_CHOICES.items()})
    least = mixture_errors(pools, best)
    for name, (lower, _, higher) in MIXTURE_CHOICES.items():
        for choice in (lower, higher):
            trial = best._replace(**{name: choice})
            errors = mixture_errors(pools, trial)
            ratios = errors / least
            click.echo(
                f"{name} {choice}: errors times {ratios.mean():.3f}, worst {ratios.max():.3f}"
            )
            if ratios.mean() < 0.99 and ratios.max() < 1.1:
                best, least = trial, errors
    return best


class Judged:
    """Every answer that is present or seems to be, of every list, as flat arrays."""

    def __init__(self, cells, alike):
        self.cells = pd.DataFrame([(p.name, p.level, *kind) for p, kind, _ in cells])
        self.cells.columns = ["source", "level", *Kind._fields]
        parts = []
        for number, (pool, _, trials) in enumerate(cells):
            for truth, doubts, people in trials:
                margins = margins_of(doubts, people, pool.estimator.lost, alike)
                columns = np.array([np.full(len(truth), number), truth, *margins])
                parts.append(columns[:, (truth > 0) | is_noticeable(truth, doubts.shares)])
        cell, self._truth, *margins = np.concatenate(parts, axis=1)
        self._cell, self._margins = cell.astype(int), Margins(*margins)
        self._noticeable = is_noticeable(self._truth, self._margins.share)

    def scores(self, constants):
        """For each cell: coverage of the present, coverage of the noticeable, and mean width."""
        low, high = bounds_of(self._margins, constants)
        held = holds(self._truth, low, high)
        return (
            self._means(held, self._truth > 0),
            self._means(held, self._noticeable),
            self._means(high - low, self._noticeable),
        )

    def cost(self, constants):
        present, noticeable, width = self.scores(constants)
        lacking = (PRESENT_GOAL - present).clip(0) + (NOTICEABLE_GOAL - noticeable).clip(0)
        # Each cell's width counts in proportion, so that long lists matter as much as short ones.
        return np.log(width).mean() + SHORTFALL_COST * lacking.sum()

    def _means(self, values, where):
        return np.bincount(self._cell, values * where) / np.bincount(self._cell, where)


def search(judged, alike):
    """The narrowest intervals that reach the goals: each generation gathers at the best few."""
    rng = np.random.default_rng(0)
    middle, spread = np.log(START), np.full(len(START), 0.6)
    for _ in range(GENERATIONS):
        drawn = rng.normal(middle, spread, (GENERATION_SIZE, len(START)))
        costs = [judged.cost(IntervalConstants(alike, *np.exp(logs))) for logs in drawn]
        best = drawn[np.argsort(costs)[: GENERATION_SIZE // 4]]
        middle, spread = best.mean(axis=0), (spread + best.std(axis=0)) / 2
    found = IntervalConstants(alike, *(float(f"{value:.2g}") for value in np.exp(middle)))
    return judged.cost(found), found


def choose_intervals(pools, mixture):
    cells = [
        (pool, kind, list(pool.trials(kind, count, mixture)))
        for pool in pools
        for kind, count in INTERVAL_LISTS.items()
    ]
    _, best = min(search(Judged(cells, alike), alike) for alike in ALIKE_CHOICES)
    best = best._replace(unusual=max(best.unusual, LEAST_UNUSUAL))
    judged = Judged(cells, best.alike)
    present, noticeable, width = judged.scores(best)
    table = judged.cells.assign(present=present, noticeable=noticeable, width=width)
    by_kind = table.groupby(["level", *Kind._fields])
    click.echo(by_kind.agg({"present": "min", "noticeable": "min", "width": "mean"}).round(2))
    return best


@click.command(help=__doc__)
@click.argument("bundle", type=click.Path(exists=True, path_type=Path))
@click.argument("sources", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
def main(bundle, sources):
    pools = [
        Pool(bundle, path, level, with_given)
        for path in sources
        for level in LEVELS
        for with_given in (False, True)
    ]
    mixture = choose_mixture([pool for pool in pools if pool.level == "group"])
    click.echo(mixture)
    click.echo(choose_intervals(pools, mixture))


if __name__ == "__main__":
    main()
