"""Measure how well the make-up of a list is estimated, and rewrite docs/composition.md's tables."""

import tempfile
from collections import defaultdict
from pathlib import Path

import click
import numpy as np
import pandas as pd

from composition_lists import (
    COUNTRY_COUNTS,
    LEVELS,
    SIZES,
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
from surnamer.predictor import scorer_of
from world import data_option, markdown, publish, read

PAGE = Path(__file__).parent.parent / "docs/composition.md"
STANDARD_LISTS, MIXED_LISTS, OWN_LISTS = 100, 40, 30
OWN_SOURCE, OWN_ROWS = "olympics", (60, 300, 1500)
OWN_CLASSES = (("IT", "PL", "JP"), ("DE", "NL", "SE"))
EXAMPLES = (("JP", 5), ("JP", 200), ("IT", 200), ("KZ", 200), ("NZ", 400), ("US", 400))


class Trials:
    """Lists from one table, each estimated as a user would ask for it."""

    def __init__(self, model, level, table, with_given=False):
        self.predictor, self._table = Predictor(model, level=level), table
        self._answers = list(self.predictor.labels)
        labels = scorer_of(self.predictor).labels
        self._truth = answer_numbers(table, labels, level, self._answers)
        self._surnames = table["surname"].to_numpy(object)
        self._given = table["given"].to_numpy(object) if with_given else None

    def run(self, kind, count):
        """Arrays (lists, answers): the truth, and the share, low and high."""
        found = []
        for rows in drawn_rows(self._table, kind, count):
            given = None if self._given is None else self._given[rows].tolist()
            shares = self.predictor.composition(self._surnames[rows].tolist(), given=given)
            figures = {share.nationality: share[1:] for share in shares}
            truth = true_shares(self._truth[rows], self._answers)
            found.append([truth, *np.transpose([figures[label] for label in self._answers])])
        return np.transpose(found, (1, 0, 2))

    def coverage(self, kind, count):
        """How often the intervals of the labels present hold, and their mean width."""
        truth, _, low, high = self.run(kind, count)
        present = truth > 0
        return holds(truth, low, high)[present].mean(), (high - low)[present].mean()


def cell(held, width):
    return f"{held:.0%} ({100 * width:.0f})"


def coverage_rows(model, name, table, with_given):
    for level in LEVELS:
        trials = Trials(model, level, table, with_given)
        for countries in COUNTRY_COUNTS:
            count = table["nationality"].nunique() if countries == 1 else MIXED_LISTS
            yield {"names": name, "level": level, "countries": countries} | {
                f"{people:,} people": cell(*trials.coverage(Kind(people, countries), count))
                for people in SIZES
            }


def counting_error(model, level, table):
    """That of counting top answers, under the better of the default and the uniform prior."""
    errors = []
    for prior in ("default", "uniform"):
        predictor = Predictor(model, level=level, prior=prior)
        answers = list(predictor.labels)
        truth = answer_numbers(table, scorer_of(predictor).labels, level, answers)
        top = predictor.predict_batch(table["surname"], 1).label_indices[:, 0]
        errors.append(
            [
                error(true_shares(truth[rows], answers), true_shares(top[rows].clip(0), answers))
                for rows in drawn_rows(table, STANDARD, STANDARD_LISTS)
            ]
        )
    return np.mean(errors, axis=1).min()


def standard_row(model, level, table, with_given=False):
    trials = Trials(model, level, table, with_given)
    truth, share, low, high = trials.run(STANDARD, STANDARD_LISTS)
    judged = is_noticeable(truth, share)
    return {
        "error": 100 * error(truth, share).mean(),
        "intervals that hold": f"{holds(truth, low, high)[judged].mean():.0%}",
        "mean width": 100 * (high - low)[judged].mean(),
    }


def standard_rows(model, surnames):
    for level in ("group", "country"):
        for name, table in surnames.items():
            counting = {"error of counting": 100 * counting_error(model, level, table)}
            yield {"level": level, "file": name} | counting | standard_row(model, level, table)


def given_rows(model, people):
    for level in ("group", "country"):
        alone, both = (standard_row(model, level, people, given) for given in (False, True))
        yield {"level": level, "error, surnames": alone["error"]} | {
            f"{figure}, with given names": value for figure, value in both.items()
        }


def example_rows(model, table):
    predictors = {level: Predictor(model, level=level) for level in ("country", "group")}
    labels = scorer_of(predictors["group"]).labels
    for code, people in EXAMPLES:
        names = table["surname"][table["nationality"] == code].sample(frac=1, random_state=0)
        row = {"list": f"{len(names[:people])} from {code}"}
        for level, predictor in predictors.items():
            answer = labels.at(level)[labels.codes.index(code)]
            (found,) = (s for s in predictor.composition(names[:people]) if s[0] == answer)
            row[f"share of their {level}"] = f"{found[1]:.0%} ({found[2]:.0%} to {found[3]:.0%})"
        yield row


def own_model(source, classes, rows, folder):
    """A model trained with the default options on so many rows."""
    from surnamer_export.exporting import export
    from surnamer_train.training import train

    chosen = source[source["nationality"].isin(classes) & (source["surname"] != "")]
    chosen = chosen.sample(frac=1, random_state=0).groupby("nationality").head(rows // len(classes))
    folder.mkdir()
    chosen[["surname", "nationality"]].to_csv(folder / "train.csv", index=False)
    train({"data": folder / "train.csv"}, folder / "run")
    export(folder / "run", folder / "bundle")
    return folder / "bundle"


def own_rows(source, table, folder):
    for rows in OWN_ROWS:
        figures = defaultdict(list)
        for classes in OWN_CLASSES:
            bundle = own_model(source, classes, rows, folder / f"{rows}-{classes[0]}")
            trials = Trials(bundle, "country", table[table["nationality"].isin(classes)])
            for kind in (Kind(people, present) for present in (1, 3) for people in SIZES):
                figures[kind].append(trials.coverage(kind, OWN_LISTS))
        for present in (1, 3):
            yield {"training rows": rows, "classes in the list": present} | {
                f"{people:,} people": cell(*np.mean(figures[Kind(people, present)], axis=0))
                for people in SIZES
            }


@click.command(help=__doc__)
@data_option
@click.option("--model", default="mlp", show_default=True)
@click.option("--only", multiple=True, help="Rebuild only the table of this name.")
def main(data, model, only):
    surnames = {name: read(data / f"world/test-{name}.csv") for name in ("tennis", "athletics")}
    tennis = surnames["tennis"]
    people = pd.read_csv(data / "world/test-tennis-people.csv", keep_default_na=False, dtype=str)
    source = read(data / f"world/sources/{OWN_SOURCE}.csv.gz")
    with tempfile.TemporaryDirectory() as folder:
        tables = {
            "standard": [standard_rows(model, surnames)],
            "given": [given_rows(model, people)],
            "coverage": [
                coverage_rows(model, "surnames", tennis, with_given=False),
                coverage_rows(model, "with given names", people, with_given=True),
            ],
            "examples": [example_rows(model, tennis)],
            "own": [own_rows(source, tennis, Path(folder))],
        }
        for name, parts in tables.items():
            if name in only or not only:
                publish(PAGE, name, markdown([row for part in parts for row in part]))


if __name__ == "__main__":
    main()
