"""Score shipped models on the test files, and rewrite the tables in their cards."""

from pathlib import Path

import click
import numpy as np
import pandas as pd

from surnamer.model.bundle import SHIPPED, load_bundle
from surnamer.model.metadata import GIVEN
from surnamer.model.session import open_graph
from surnamer.names.vectorizer import row_keys
from surnamer_train.corpus import romanised
from world import (
    as_one_string,
    calibration_error,
    data_option,
    markdown,
    outcomes,
    publish,
    read,
    scores,
)

ARTIFACTS = Path(__file__).parent.parent / "artifacts"
FILES = ("tennis", "athletics")
_SCRIPTS = {"CJK": "Han", "HIRAGANA": "Kana"}
_FEWEST_IN_A_SCRIPT = 50  # held-out names


def inputs_of(model, data, file):
    """The ways in which a model may be asked about one file's people."""
    people = read(data / f"world/test-{file}-people.csv")
    inputs = {"surname": read(data / f"world/test-{file}.csv")}
    if GIVEN in load_bundle(model).metadata.parts:
        inputs["given name and surname"] = people
    return inputs | {"one string, either order": as_one_string(people)}


def headline(model, inputs):
    rows = [
        {"file": file, "input": kind}
        | scores(model, people)
        | {"the same, default prior": error_under_default_prior(model, people)}
        for file in FILES
        for kind, people in inputs[file].items()
    ]
    return markdown(rows)


def error_under_default_prior(model, people):
    """Each person weighs so that the file's countries have their shares of that prior."""
    labels = load_bundle(model).labels
    prior = people["nationality"].map(dict(zip(labels.codes, labels.prior, strict=True)))
    weights = prior / people.groupby("nationality")["surname"].transform("size")
    return calibration_error(outcomes(model, people, "default"), weights.to_numpy())


def several_words(model, inputs):
    """By default such a value may be read as a whole name, or scored by its parts."""
    bundle, rows = load_bundle(model), []
    graph, codes = open_graph(bundle, "cpu"), np.array(bundle.labels.codes)
    for file in FILES:
        people = inputs[file]["surname"]
        ids = bundle.vectorizer.encode(people["surname"].tolist()).ids
        several = people["surname"].str.contains(r"\S[ -]+\S").to_numpy()
        people, logits = people[several], graph.logits(ids[several]) - np.log(bundle.labels.prior)
        hits = codes[np.argsort(-logits)[:, :5]] == people["nationality"].to_numpy()[:, None]
        ways = {
            "by default": outcomes(model, people).drop(columns="right_group"),
            "as they stand": people.assign(top_1=hits[:, 0], top_5=hits.any(axis=1)),
        }
        rows += [{"file": file, "taken": way} | percents(found) for way, found in ways.items()]
    return markdown(rows)


def percents(found):
    """Of people, not as a mean over countries."""
    columns = {"top-1": "top_1", "top-5": "top_5", "group": "right_group"}
    shown = {title: 100 * found[key].mean() for title, key in columns.items() if key in found}
    return {"people": len(found)} | shown


def breakdown(found, key):
    """A row for each value of `key`, the weakest first."""
    rows = [{key: value} | percents(part) for value, part in found.groupby(key)]
    return markdown(sorted(rows, key=lambda row: row["top-1"]))


def is_seen(model, surnames, trained):
    encode = load_bundle(model).vectorizer.encode
    asked, known = (row_keys(encode(names).ids) for names in (surnames, trained))
    return np.isin(asked, known)


def by_script(model):
    """The test files are all Latin, so these are the scores that training recorded."""
    recorded = load_bundle(model).metadata.training["validation_by_script"]
    rows = [
        {"script": _SCRIPTS.get(script, script.title()), "names": round(found["names"])}
        | {"top-1": 100 * found["top_1"], "top-5": 100 * found["top_5"]}
        for script, found in recorded.items()
        if found["names"] >= _FEWEST_IN_A_SCRIPT
    ]
    return markdown(sorted(rows, key=lambda row: row["top-1"]))


@click.command(help=__doc__)
@click.argument("models", nargs=-1, type=click.Choice(SHIPPED))
@data_option
def main(models, data):
    trained = read(data / "world/train.csv.gz")["surname"].drop_duplicates().tolist()
    trained += list(map(romanised, trained))
    for model in models or SHIPPED:
        card = ARTIFACTS / model / "README.md"
        inputs = {file: inputs_of(model, data, file) for file in FILES}
        publish(card, "scores", headline(model, inputs))
        publish(card, "words", several_words(model, inputs))

        people = pd.concat([inputs[file]["surname"].assign(file=file) for file in FILES])
        found = outcomes(model, people.reset_index(drop=True))
        seen = is_seen(model, found["surname"].tolist(), trained)
        found["surnames"] = found["file"] + np.where(seen, ", seen", ", unseen")
        found["naming group"] = found["group"]
        publish(card, "seen", breakdown(found, "surnames"))
        publish(card, "groups", breakdown(found, "naming group"))
        publish(card, "scripts", by_script(model))


if __name__ == "__main__":
    main()
