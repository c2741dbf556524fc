"""Time every path beside its peer, and rewrite the table in docs/benchmarks.md.

Needs `pip install ".[train,eval]" fasttext-turbo polars pyarrow`, and an otherwise idle machine.
"""

import compileall
import shutil
import subprocess
import sys
import time
from functools import cached_property
from pathlib import Path

import click
import fasttext
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa

import peers
import surnamer
from surnamer import Predictor
from world import data_option, markdown, publish, read, scores

HERE, BIN = Path(__file__).parent, Path(sys.executable).parent
# A child's peak memory starts at its parent's size, so a small process stands in between.
_WATCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def in_process(call):
    def timed():
        start = time.perf_counter()
        call()
        return time.perf_counter() - start, None

    return timed


def as_process(*command):
    def timed():
        output = subprocess.check_output([sys.executable, "-S", "-c", _WATCHER, *map(str, command)])
        seconds, kilobytes = output.split()
        return float(seconds), int(kilobytes) * 1024 / 1e6

    return timed


def shown(seconds):
    scale, unit = (1, "s") if seconds >= 1 else (1e3, "ms") if seconds >= 1e-3 else (1e6, "µs")
    return f"{seconds * scale:.3g} {unit}"


def race(path, size, ours, theirs, peer, target, rounds=5, per=1):
    """Both take turns, and each keeps its median time. `target` is the least ratio wanted."""
    results = [(ours(), theirs()) for _ in range(rounds)]
    (mine, my_memory), (other, their_memory) = (
        (np.median([seconds for seconds, _ in side]), side[-1][1])
        for side in zip(*results, strict=True)
    )
    row = {
        "path": path,
        "size": size,
        "ours": shown(mine / per),
        "peer": peer,
        "its time": shown(other / per),
        "ratio": f"{other / mine:.2f}",
        "target": f"{target:.2f}" + (" **missed**" if other / mine < target else "")
        if target
        else "",
        "peak MB": f"{my_memory:.0f} / {their_memory:.0f}" if my_memory else "",
    }
    click.echo(" | ".join(map(str, row.values())), err=True)
    return row


class Bench:
    def __init__(self, data, work, seed):
        self.data, self.work, self.rng = data, work, np.random.default_rng(seed)
        self.rows = read(data / "world/train.csv.gz")
        self.spellings = self.rows["surname"].drop_duplicates()
        self.mlp = Predictor()

    @cached_property
    def fasttext_path(self):
        path = self.work / "fasttext.bin"
        if not path.exists():
            peers.write_training_text(self.rows, self.work / "fasttext.txt")
            peers.train_fasttext(self.work / "fasttext.txt")[0].save_model(str(path))
        return path

    @cached_property
    def fasttext(self):
        return fasttext.load_model(str(self.fasttext_path))

    def distinct(self, size, among=None):
        pool = self.spellings if among is None else among
        return _as_read(pool.sample(size, random_state=self.rng))

    def drawn(self, size):
        return self.rows.sample(size, replace=True, weights="count", random_state=self.rng)

    def ours(self, names, predictor=None):
        def call():
            result = (predictor or self.mlp).predict_batch(names, 5)
            return result.nationalities, result.probabilities, result.status

        return in_process(call)

    def against_fasttext(self, path, names, target, rounds=5):
        model, tokens = self.fasttext, list(map(peers.as_token, names))  # prepared outside its time
        theirs = in_process(lambda: model.predict(tokens, k=5))
        return race(
            path, len(names), self.ours(names), theirs, "fastText", target, rounds, len(names)
        )

    def batch(self):
        for size, target, rounds in ((100, 2, 301), (6000, 4, 21), (60_000, 4, 9), (600_000, 4, 3)):
            yield self.against_fasttext(
                "`predict_batch`, distinct", self.distinct(size), target, rounds
            )
        foreign = self.spellings[~self.spellings.map(str.isascii)]
        for size in (1000, 10_000, 100_000):
            yield self.against_fasttext("accented and non-Latin", self.distinct(size, foreign), 3)

    def frequent(self):
        for size, target, rounds in ((100_000, None, 5), (10**6, 10, 3), (10**7, 10, 1)):
            names = _as_read(self.drawn(size)["surname"])
            yield self.against_fasttext("real frequencies", names, target, rounds)

    def columns(self):
        for names in (*map(self.distinct, (6000, 60_000)), _as_read(self.drawn(10**6)["surname"])):
            for kind, column in (("pandas", pd.Series), ("Polars", pl.Series), ("Arrow", pa.array)):
                sides = self.ours(column(names)), self.ours(names)
                yield race(f"{kind} column", len(names), *sides, "our list", 1 / 1.2, 9, len(names))

    def options(self):
        names = self.distinct(60_000)
        for options in ({"level": "group"}, {"prior": "population"}):
            sides = self.ours(names, Predictor(**options)), self.ours(names)
            path = "`{}={!r}`".format(*next(iter(options.items())))
            yield race(path, len(names), *sides, "our plain call", 1 / 1.3, 9, len(names))
        for model, size in (("mlp", 600_000), ("cnn", 100_000)):
            names = self.distinct(size)
            sides = (self.ours(names, Predictor(model, threads=n)) for n in (2, 1))
            yield race(f"`{model}`, `threads=2`", size, *sides, "one thread", 1.6, 5, size)

    def one_by_one(self, path, ours, theirs, peer, target, lists):
        """Each round has its own list, so that a name is new unless the list repeats it."""

        def each(call, rounds):
            def loop():
                for name in next(rounds):
                    call(name, 5)

            return in_process(loop)

        tokens = [list(map(peers.as_token, names)) for names in lists]
        sides = each(ours, iter(lists)), each(theirs, iter(tokens))
        return race(path, len(lists[0]), *sides, peer, target, len(lists), len(lists[0]))

    def single(self):
        for size in (300, 3000, 30_000):
            names = self.distinct(5 * size)
            lists = [names[n::5] for n in range(5)]
            calls = Predictor().predict, self.fasttext.predict
            yield self.one_by_one("`predict`, new name", *calls, "fastText", 1 / 3, lists)
        yield self.one_by_one(
            "`predict`, repeated name", *calls, "fastText", 4, [names[:1000] * 10] * 5
        )

    def cnn(self):
        cnn = Predictor("cnn")
        eager = peers.eager_book_cnn(np.array(cnn.labels))
        for size in (600, 6000, 60_000):
            names = self.distinct(size)
            sides = self.ours(names, cnn), in_process(lambda names=names: eager(names))
            yield race("`cnn`, batch", size, *sides, "book CNN", 4, 3, size)
        lists = [self.distinct(1000) for _ in range(5)]
        yield self.one_by_one(
            "`cnn`, new name", cnn.predict, lambda n, _: eager([n]), "book CNN", 6, lists
        )

    def table(self, size):
        path = self.work / f"people-{size}.csv"
        years = self.rng.integers(2000, 2026, size)
        people = self.drawn(size)[["surname", "nationality"]].assign(year=years)
        people.reset_index(drop=True).to_csv(path, index_label="id")
        return path

    def scoring(self, table):
        return as_process(BIN / "sn-predict", "--csv", table, "-o", self.work / "out.csv")

    def files(self):
        for size, rounds in ((100_000, 3), (10**6, 3), (10**7, 1)):
            table, ours = self.table(size), "`sn-predict --csv`"
            script = (
                sys.executable,
                HERE / "peers.py",
                self.fasttext_path,
                table,
                self.work / "out.csv",
            )
            yield race(
                ours, size, self.scoring(table), as_process(*script), "pandas + fastText", 3, rounds
            )
            for name, *options in (
                ("sn-eval", "--data"),
                ("sn-summary", "--csv"),
                ("sn-summary", "--by", "year", "--csv"),
            ):
                sides = as_process(BIN / name, *options, table), self.scoring(table)
                path = f"`{' '.join([name, *options[:-1]])}`"
                yield race(path, size, *sides, ours, 1 / 3 if size >= 10**6 else None, rounds)

    def start(self):
        compileall.compile_dir(Path(surnamer.__file__).parent, quiet=1)  # as installing does
        imports = as_process(sys.executable, "-c", "import onnxruntime, numpy, click")
        ours = as_process(BIN / "sn-predict", "Müller")
        yield race("`sn-predict Müller`", 1, ours, imports, "its three imports", 1 / 1.3, 41)

    def training(self):
        mix = peers.write_training_text(self.rows, self.work / "fasttext.txt")
        model, seconds = peers.train_fasttext(self.work / "fasttext.txt")
        run, world = self.work / "run", self.data / "world"
        shutil.rmtree(run, ignore_errors=True)
        command = BIN / "sn-train", "--config", HERE / "quick.toml", "--out", run
        ours = as_process(
            *command, "--data", world / "train.csv.gz", "--labels", world / "countries.csv"
        )
        row = race("`sn-train`", len(self.rows), ours, lambda: (seconds, 0), "fastText", 2, 1)
        subprocess.run([BIN / "sn-export", run], check=True, stdout=subprocess.DEVNULL)
        tennis = read(world / "test-tennis.csv")
        yield row | {
            "path": f"`sn-train`, to {scores(run / 'bundle', tennis)['top-1']:.1f}% on tennis",
            "peer": f"fastText, to {peers.fasttext_top_1(model, mix, tennis):.1f}%",
            "peak MB": row["peak MB"].split()[0],
        }


def _as_read(names):
    """Separate string objects, in order in memory, as reading a file would make them."""
    return "\n".join(names).split("\n")


PARTS = ("batch", "frequent", "columns", "options", "single", "cnn", "files", "start", "training")


@click.command(help=__doc__)
@click.argument("parts", nargs=-1, type=click.Choice(PARTS))
@data_option
@click.option("--work", type=click.Path(path_type=Path), default="runs/benchmarks")
@click.option("--seed", type=int, help="Of the names drawn; by default they are new each time.")
def main(parts, data, work, seed):
    work.mkdir(parents=True, exist_ok=True)
    bench = Bench(data, work, seed)
    table = markdown([row for part in parts or PARTS for row in getattr(bench, part)()])
    if parts:
        click.echo(table)
    else:
        publish(HERE.parent / "docs/benchmarks.md", "speed", table)


if __name__ == "__main__":
    main()
