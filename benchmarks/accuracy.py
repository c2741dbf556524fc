"""Score the shipped models on the two test files, and rewrite the tables in their cards."""

from pathlib import Path

import click
import numpy as np
import pandas as pd

from surnamer import Predictor
from surnamer.names.vectorizer import row_keys
from surnamer.predictor import scorer_of
from surnamer_train.corpus import romanised
from world import data_option, group_of, markdown, publish, read, right_group, scores

ARTIFACTS = Path(__file__).parent.parent / "artifacts"
_SCRIPTS = {"CJK": "Han", "HIRAGANA": "Kana"}


def outcomes(model, table):
    answers = Predictor(model, prior="uniform").predict_batch(table["surname"], 5).nationalities
    hits = answers == table["nationality"].to_numpy()[:, None]
    return table.assign(
        top_1=hits[:, 0], top_5=hits.any(axis=1), right_group=right_group(model, table)
    )


def breakdown(table, key):
    """Percent of people answered rightly for each value of `key`, the weakest first."""
    rows = [
        {key: value, "people": len(part)}
        | {"top-1": part["top_1"], "top-5": part["top_5"], "group": part["right_group"]}
        for value, part in table.groupby(key)
    ]
    rows = [
        row | {k: f"{100 * row[k].mean():.1f}" for k in ("top-1", "top-5", "group")} for row in rows
    ]
    return markdown(sorted(rows, key=lambda row: float(row["top-1"])))


def by_script(predictor):
    """The test files are all Latin, so these are the scores that training recorded."""
    recorded = scorer_of(predictor).bundle.metadata["training"]["validation_by_script"]
    rows = [
        {"script": _SCRIPTS.get(script, script.title()), "names": round(found["names"])}
        | {key.replace("_", "-"): f"{100 * found[key]:.1f}" for key in ("top_1", "top_5")}
        for script, found in recorded.items()
    ]
    return markdown(sorted(rows, key=lambda row: float(row["top-1"])))


@click.command(help=__doc__)
@data_option
def main(data):
    tests = {name: read(data / f"world/test-{name}.csv") for name in ("tennis", "athletics")}
    trained = read(data / "world/train.csv.gz")["surname"].drop_duplicates().tolist()
    trained += list(map(romanised, trained))
    for model in ("mlp", "cnn"):
        card, predictor = ARTIFACTS / model / "README.md", Predictor(model)
        rows = [{"file": name} | scores(model, table) for name, table in tests.items()]
        publish(card, "scores", markdown(rows))

        people = outcomes(
            model, pd.concat(tests, names=["file"]).reset_index("file").reset_index(drop=True)
        )
        encode = scorer_of(predictor).bundle.vectorizer.encode
        known, asked = (
            row_keys(encode(names)[0]) for names in (trained, people["surname"].tolist())
        )
        people["surnames"] = people["file"] + np.where(np.isin(asked, known), ", seen", ", unseen")
        people["naming group"] = people["nationality"].map(group_of(predictor))
        publish(card, "seen", breakdown(people, "surnames"))
        publish(card, "groups", breakdown(people, "naming group"))
        publish(card, "scripts", by_script(predictor))


if __name__ == "__main__":
    main()
