"""Measure how well the make-up of a list is estimated, and rewrite docs/composition.md's table.

Each sample is 2,000 people from 8 random countries of a file, in random shares.
"""

from pathlib import Path

import click
import numpy as np
import pandas as pd

from surnamer import Predictor
from surnamer.predictor import scorer_of
from world import data_option, markdown, publish, read

PEOPLE, COUNTRIES, SAMPLES = 2000, 8, 100


def samples(table, count=SAMPLES, people=PEOPLE, countries=COUNTRIES):
    rng = np.random.default_rng(0)
    by_country = table.groupby("nationality").indices
    for _ in range(count):
        chosen = rng.choice(sorted(by_country), countries, replace=False)
        sizes = rng.multinomial(people, rng.dirichlet(np.ones(countries)))
        rows = [rng.choice(by_country[code], n) for code, n in zip(chosen, sizes, strict=True)]
        yield table.iloc[np.concatenate(rows)]


def measure(model, level, drawn):
    predictor = Predictor(model, level=level)
    counters = [Predictor(model, level=level, prior=prior) for prior in ("default", "uniform")]
    labels = scorer_of(predictor).bundle.labels
    parent = dict(zip(labels.codes, labels.at(level), strict=True))

    def shares(values):
        return (
            pd.Series(values).value_counts(normalize=True).reindex(predictor.labels, fill_value=0)
        )

    errors, held, widths = [], [], []
    for sample in drawn:
        truth = shares(sample["nationality"].map(parent))
        found = pd.DataFrame(predictor.composition(sample["surname"])).set_index("nationality")
        found = found.loc[truth.index]
        counted = [
            shares(one.predict_batch(sample["surname"], 1).nationalities[:, 0]) for one in counters
        ]
        errors.append([abs(guess - truth).sum() / 2 for guess in (found["share"], *counted)])
        judged = (truth > 0.01) | (found["share"] > 0.01)
        held += truth.between(found["low"], found["high"])[judged].tolist()
        widths += (found["high"] - found["low"])[judged].tolist()
    ours, *counting = 100 * np.mean(errors, axis=0)
    return {
        "error": ours,
        "error of counting": min(counting),
        "ratio": f"{ours / min(counting):.2f}",
        "intervals that hold": 100 * np.mean(held),
        "mean width": 100 * np.mean(widths),
    }


@click.command(help=__doc__)
@data_option
def main(data):
    rows = [
        {"model": f"`{model}`", "level": level, "file": name}
        | measure(model, level, samples(read(data / f"world/test-{name}.csv")))
        for model, level in (("mlp", "group"), ("cnn", "group"), ("mlp", "country"))
        for name in ("tennis", "athletics")
    ]
    publish(Path(__file__).parent.parent / "docs/composition.md", "composition", markdown(rows))


if __name__ == "__main__":
    main()
