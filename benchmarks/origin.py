"""Rebuilds the tables of docs/levels.md: how well level="origin" does, and each group's countries.

With --held-out it reads no test file and changes no page. Use that to choose settings, on a model
whose data was prepared with `--without wiktionary --without fakers --without unfccc_delegates`.
"""

import tomllib
from pathlib import Path

import click
import pandas as pd

from surnamer import Predictor
from surnamer.predictor import scorer_of
from world import data_option, markdown, publish, read

ROOT = Path(__file__).parent.parent
PAGE = ROOT / "docs/levels.md"
LEVELS, PRIORS = ("group", "origin"), ("default", "uniform")
BOOK_ORIGINS = {
    "Irish": "English",
    "Scottish": "English",
    "Czech": "Czech and Slovak",
    "Russian": "East Slavic",
}
ASIAN = [
    *("Chinese", "Korean", "Japanese", "Vietnamese", "South Asian", "Thai and Lao", "Khmer"),
    *("Burmese", "Malay and Indonesian", "Mongolian", "Filipino"),
]
KINDS = {"Hispanic": (["Spanish"], "percent_hispanic"), "Asian": (ASIAN, "percent_asian")}
DRAWN_PEOPLE = 20_000
HELD_OUT = ("wiktionary", "fakers", "unfccc_delegates")
FEWEST_NAMES = 70  # of an origin, for it to count in a held-out score


def top_answers(predictor, names):
    return pd.Series(predictor.predict_batch(names, 1).nationalities[:, 0], names.index)


def mean_over_origins(predictor, table):
    """The percent of each origin's names whose top answer is that origin, averaged."""
    is_right = top_answers(predictor, table["surname"]) == table["origin"]
    return 100 * is_right.groupby(table["origin"]).mean().mean()


def book_scores(model, level, data):
    book = read(data / "book/surnames_with_splits.csv")
    pairs = book.assign(origin=book["nationality"].replace(BOOK_ORIGINS))
    pairs = pairs.drop_duplicates(["surname", "origin"])
    return {
        f"Book's names, {prior} prior": mean_over_origins(
            Predictor(model, level=level, prior=prior), pairs
        )
        for prior in PRIORS
    }


def census_scores(model, level, data):
    census = read(data / "world/test-us-census.csv")
    people, predictor = census["count"], Predictor(model, level=level)
    drawn = census["surname"].sample(DRAWN_PEOPLE, replace=True, weights=people, random_state=0)
    shares = {share.nationality: share.share for share in predictor.composition(drawn)}
    answers = top_answers(predictor, census["surname"])
    scores = {}
    for kind, (origins, column) in KINDS.items():
        is_so = pd.to_numeric(census[column], errors="coerce") > 50
        is_called_so = answers.isin(origins)
        found = people[is_so & is_called_so].sum()
        true_share = 100 * people[is_so].sum() / people.sum()
        estimate = 100 * sum(shares.get(origin, 0.0) for origin in origins)
        scores[f"US census, {kind} share (truly {true_share:.1f})"] = f"{estimate:.1f}"
        scores[f"US census, {kind} precision"] = 100 * found / people[is_called_so].sum()
        scores[f"US census, {kind} recall"] = 100 * found / people[is_so].sum()
    return scores


def figures(model, data):
    columns = {
        f"`{level}`": book_scores(model, level, data) | census_scores(model, level, data)
        for level in LEVELS
    }
    return [
        {"Percent": row} | {level: scores[row] for level, scores in columns.items()}
        for row in columns["`origin`"]
    ]


def groups(model):
    labels = scorer_of(Predictor(model)).bundle.labels
    countries = pd.Series(labels.names).groupby(labels.at("group")).agg(sorted)
    shown = Predictor(model, level="group")
    return [
        {"Code": code, "Shown at `group` as": name, "Countries": ", ".join(countries[code])}
        for code, name in zip(shown.labels, shown.label_names, strict=True)
    ]


def held_out_scores(model, data):
    """On lists from countries where nearly all surnames are of the country's own group."""
    recipe = tomllib.loads((ROOT / "artifacts/origin/labels.toml").read_text("utf-8"))
    mixed = {*recipe["settled"], *recipe["homes"], *"BE IL KZ MD PH SG ZA".split()}
    group_of = read(data / "world/countries.csv").set_index("code")["group"].drop(list(mixed))
    predictors = {prior: Predictor(model, level="origin", prior=prior) for prior in PRIORS}
    rows = []
    for source in HELD_OUT:
        table = read(data / f"world/sources/{source}.csv.gz").query("surname != ''")
        table = table.assign(origin=table["nationality"].map(group_of)).dropna(subset="origin")
        table = table.drop_duplicates(["surname", "origin"])
        table = table[table.groupby("origin")["surname"].transform("size") >= FEWEST_NAMES]
        scores = {prior: mean_over_origins(predictors[prior], table) for prior in PRIORS}
        rows.append({"Source": source, "origins": table["origin"].nunique()} | scores)
    return rows


@click.command(help=__doc__)
@data_option
@click.option("--model", default="mlp", show_default=True, help="A model with an origin part.")
@click.option("--held-out", is_flag=True, help="Score held-out sources instead.")
def main(data, model, held_out):
    if held_out:
        click.echo(markdown(held_out_scores(model, data)))
    else:
        publish(PAGE, "figures", markdown(figures(model, data)))
        publish(PAGE, "groups", markdown(groups(model)))


if __name__ == "__main__":
    main()
