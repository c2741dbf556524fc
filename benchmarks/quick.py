"""Choose the two recipes of the training row, and write quick.toml and quick-fasttext.toml.

Each side tries two sizes at three numbers of passes, on a share of the training data, and is
scored on sources that it did not train on. The bar is the lower of the two sides' best scores,
less a point. Each side keeps the recipe that passes the bar in the least processor time.
"""

import subprocess
import tempfile
import tomllib
from functools import partial
from itertools import product
from pathlib import Path
from typing import NamedTuple

import click
import fasttext
import polars as pl
import tomli_w

import peers
from lists import read_text_table
from speed_commands import BIN, HERE
from surnamer_train.world.sources import read_sources, read_table, summed, without
from timing import CORES, OURS, race, time_process
from world import data_option, markdown, scores

OUR_RECIPE, ITS_RECIPE = HERE / "quick.toml", HERE / "quick-fasttext.toml"
HELD_OUT = ("openpowerlifting", "unfccc_delegates")
PASSES = (1, 2, 3)
OUR_SIZES = (
    {"ngrams": [2, 3, 4], "embedding": 32, "buckets": 30_000},
    {"ngrams": [1, 2, 3, 4], "embedding": 64, "buckets": 100_000},
)
ITS_SIZES = ({"dimension": 32, "buckets": 500_000}, {"dimension": 64, "buckets": 2_000_000})
_OURS_ALWAYS = {"memory": 800_000, "refit": 0}  # the memory answers to fastText's whole words
_DRAWS = 4_000_000  # lines of fastText's text, for all of the data
_MARGIN = 1.0  # points of top-1
_FEWEST_PEOPLE, _MOST_PEOPLE = 100, 150  # held out, of a country


class Trial(NamedTuple):
    recipe: dict
    cpu_seconds: float
    top_1: float


class Contest:
    """Trains either side on `rows`, which are `share` of the data, in the folder `scratch`."""

    def __init__(self, rows, share, world, scratch):
        self._draws, self._world, self._scratch = round(_DRAWS * share), world, scratch
        rows.write_csv(scratch / "train.csv")
        peers.write_training_text(rows, self._peer(ITS_SIZES[0]), scratch / "train.txt")

    def _peer(self, recipe):
        fixed = {"reads_given": False, "keeps_words": True, "draws": self._draws, "passes": 1}
        return peers.Peer(**(fixed | recipe))

    def train_ours(self, recipe):
        path, run = self._scratch / "recipe.toml", self._scratch / "run"
        path.write_text(tomli_w.dumps(recipe))
        data = "--data", self._scratch / "train.csv", "--labels", self._world / "countries.csv"
        return time_process(BIN / "sn-train", "--config", path, *data, "--out", run, "--overwrite")

    def train_its(self, recipe):
        text, model = self._scratch / "train.txt", self._scratch / "fasttext.bin"
        return peers.train(self._peer(recipe), text, model)

    def our_top_1(self, people):
        """Of the model that was trained last."""
        export = [BIN / "sn-export", self._scratch / "run", "--overwrite"]
        subprocess.run(export, check=True, stdout=subprocess.DEVNULL)
        return scores(self._scratch / "run/bundle", people.to_pandas())["top-1"]

    def its_top_1(self, people):
        model = fasttext.load_model(str(self._scratch / "fasttext.bin"))
        return peers.accuracy(model, people)["top-1"]


def training_row(lists, scale, scratch):
    """Both chosen recipes on all cores. fastText also tries the threads that it is safest with."""
    rows = lists.surname_rows.sample(fraction=scale, seed=0)
    contest = Contest(rows, scale, lists.world, scratch)
    ours, its = (tomllib.loads(path.read_text()) for path in (OUR_RECIPE, ITS_RECIPE))
    sides = {OURS: partial(contest.train_ours, ours)}
    for threads in (CORES, peers.ALL_THREADS):
        recipe = its | {"threads": threads}
        sides[f"fastText, {threads} threads"] = partial(contest.train_its, recipe)
    row = race("`sn-train`", len(rows), sides, rounds=1)
    tennis = read_text_table(lists.world / "test-tennis.csv")
    yield row | {
        "our top-1": contest.our_top_1(tennis),
        "its top-1": contest.its_top_1(tennis),
    }


def _split(world, share):
    """A share of the surnames of the other sources, and the people of the held-out ones."""
    sources = read_sources(world)
    counts = summed(without(sources, HELD_OUT), "surname", read_table(world / "mix.csv"))
    pairs = [(name, code, count) for code in counts for name, count in counts[code].items()]
    rows = pl.DataFrame(pairs, ["surname", "nationality", "count"], orient="row")
    held = sources[sources["source"].isin(HELD_OUT) & (sources["surname"] != "")]
    people = pl.from_pandas(held[["surname", "nationality"]]).sample(
        fraction=1, shuffle=True, seed=0
    )
    people = people.filter(pl.len().over("nationality") >= _FEWEST_PEOPLE)
    return rows.sample(fraction=share, seed=0), people.group_by("nationality").head(_MOST_PEOPLE)


@click.command(help=__doc__)
@data_option
@click.option("--share", default=0.2, show_default=True, help="Of the training data, to tune on.")
def main(data, share):
    rows, people = _split(data / "world", share)
    ours, its = [], []
    with tempfile.TemporaryDirectory() as scratch:
        contest = Contest(rows, share, data / "world", Path(scratch))
        for size, passes in product(OUR_SIZES, PASSES):
            recipe = size | {"epochs": passes} | _OURS_ALWAYS
            seconds = contest.train_ours(recipe | {"threads": 1}).cpu_seconds
            ours.append(Trial(recipe, seconds, contest.our_top_1(people)))
        for size, passes in product(ITS_SIZES, PASSES):
            recipe = size | {"passes": passes}
            seconds = contest.train_its(recipe).cpu_seconds
            its.append(Trial(recipe, seconds, contest.its_top_1(people)))
    click.echo(markdown([trial._asdict() for trial in ours + its]))

    bar = min(max(trial.top_1 for trial in side) for side in (ours, its)) - _MARGIN
    for side, path in ((ours, OUR_RECIPE), (its, ITS_RECIPE)):
        passing = [trial for trial in side if trial.top_1 >= bar]
        chosen = min(passing, key=lambda trial: trial.cpu_seconds)
        note = f"# Chosen by quick.py: the quickest to pass {bar:.1f}% top-1 on held-out sources.\n"
        path.write_text(note + tomli_w.dumps(chosen.recipe))


if __name__ == "__main__":
    main()
