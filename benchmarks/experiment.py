"""Train a recipe without some sources, and score it on their people.

    python benchmarks/experiment.py artifacts/mlp/recipe.toml --set epochs=8

Recipes are chosen by these scores. The test files are only for reporting.
"""

import tomllib
from pathlib import Path

import click

from surnamer_export import WEIGHT_KINDS
from surnamer_export.exporting import export
from surnamer_train.config import read_options
from surnamer_train.corpus import romanised
from surnamer_train.training import train
from surnamer_train.world.preparing import FILES, prepare
from world import as_one_string, data_option, markdown, people_of, scores

# Both have two names for each person, many countries, and people whom other sources do not know.
HELD_OUT_SOURCES = ("openpowerlifting", "unfccc_delegates")


@click.command(help=__doc__)
@click.argument("recipe", type=click.Path(exists=True, path_type=Path))
@data_option
@click.option("--out", type=click.Path(path_type=Path), default="runs/experiment")
@click.option("--set", "changes", multiple=True, help="A line of TOML that overrides the recipe.")
@click.option("--weights", type=click.Choice(WEIGHT_KINDS), default="int8", show_default=True)
def main(recipe, data, out, changes, weights):
    prepare(data / "world", out, HELD_OUT_SOURCES)
    options = read_options(recipe) | tomllib.loads("\n".join(changes))
    options |= {"data": out / FILES["surname"], "labels": data / "world/countries.csv"}
    if "given" in options:
        options["given_data"] = out / FILES["given"]
    train(options, out / "run", overwrite=True)
    export(out / "run", out / "bundle", weights=weights, overwrite=True)

    rows = []
    for source in HELD_OUT_SOURCES:
        people = people_of(data, source).map(romanised)  # as lists in English have them
        people.to_csv(out / f"held-out-{source}.csv", index=False)
        inputs = {
            "surname": people.drop(columns="given"),
            "given name and surname": people,
            "one string": as_one_string(people),
        }
        rows += [
            {"held out": source, "input": kind} | scores(out / "bundle", table)
            for kind, table in inputs.items()
        ]
    click.echo(markdown(rows))


if __name__ == "__main__":
    main()
