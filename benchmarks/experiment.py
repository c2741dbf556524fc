"""Train a recipe without some people and some sources, and score it on them.

    python benchmarks/experiment.py artifacts/mlp/recipe.toml --set epochs=8 --weigh nana=0.5

Recipes are chosen by these scores. The test files are only for reporting.
"""

import tomllib
from pathlib import Path

import click
import numpy as np

from surnamer_export.exporting import export
from surnamer_train.config import read_options
from surnamer_train.corpus import romanised
from surnamer_train.training import train
from world import HELD_OUT_SOURCES, data_option, markdown, people, read_sources, scores

PEOPLE_SOURCES = ("nana", "openpowerlifting_domestic", "everypolitician", "openfootball")


@click.command(help=__doc__)
@click.argument("recipe", type=click.Path(exists=True, path_type=Path))
@data_option
@click.option("--out", type=click.Path(path_type=Path), default="runs/experiment")
@click.option("--set", "changes", multiple=True, help="A line of TOML that overrides the recipe.")
@click.option("--weigh", multiple=True, help="SOURCE=FACTOR, to try another mix.")
def main(recipe, data, out, changes, weigh):
    rows = read_sources(data)
    held = {source: people(rows[rows["source"] == source]) for source in HELD_OUT_SOURCES}
    # Lists in English romanise their names, and this source does not.
    held["openpowerlifting"]["surname"] = held["openpowerlifting"]["surname"].map(romanised)
    rows = rows[~rows["source"].isin(HELD_OUT_SOURCES)].copy()
    eligible = rows["count"].where(rows["source"].isin(PEOPLE_SOURCES), 0).astype(int)
    drawn = np.random.default_rng(0).binomial(eligible, 0.04)
    held["people"] = people(rows.assign(count=drawn))
    factors = {source: float(factor) for source, factor in (pair.split("=") for pair in weigh)}
    rows["count"] = (rows["count"] - drawn) * rows["source"].map(factors).fillna(1.0)

    out.mkdir(parents=True, exist_ok=True)
    rows.groupby(["surname", "nationality"])["count"].sum().to_csv(out / "train.csv")
    for name, table in held.items():
        table.to_csv(out / f"held-out-{name}.csv", index=False)
    options = read_options(recipe) | tomllib.loads("\n".join(changes))
    options |= {"data": out / "train.csv", "labels": data / "world/countries.csv"}
    train(options, out / "run", overwrite=True)
    export(out / "run", out / "bundle", weights="int8", overwrite=True)
    results = [{"held out": name} | scores(out / "bundle", table) for name, table in held.items()]
    click.echo(markdown(results))


if __name__ == "__main__":
    main()
