"""The speed tables of the commands, each timed as a whole process."""

import compileall
import sys
from functools import partial
from pathlib import Path

import click
import polars as pl

import peers
import surnamer
from peer_pipeline import K
from speed_calls import Names, Round, batch, ours
from timing import CORES, OURS, race, time_process

HERE, BIN = Path(__file__).parent, Path(sys.executable).parent
SMALL, LARGE, HUGE = 100_000, 1_000_000, 10_000_000


class Commands:
    """Each public method yields the rows of one table. Files are written in `scratch`."""

    def __init__(self, lists, work, scale, scratch):
        self._lists, self._work, self._scale, self._scratch = lists, work, scale, scratch
        compileall.compile_dir(Path(surnamer.__file__).parent, quiet=1)  # as installing does

    def _sizes(self, *sizes):
        return [max(round(size * self._scale), 20) for size in sizes]

    def _file(self, size, kind="csv"):
        """A row for each person: id, given, surname, nationality and year."""
        path = self._scratch / f"people-{size}.{kind}"
        if not path.exists():
            years = self._lists.rng.integers(2000, 2026, size)
            table = self._lists.people(size).with_columns(year=years).with_row_index("id")
            (table.write_csv if kind == "csv" else table.write_parquet)(path)
        return path

    def _predict(self, path):
        return BIN / "sn-predict", "--csv", path, "-o", self._scratch / f"out{path.suffix}"

    def _other_jobs(self, path):
        return {
            "`sn-summary`": (BIN / "sn-summary", "--csv", path),
            "`sn-summary --by year`": (BIN / "sn-summary", "--csv", path, "--by", "year"),
            "`sn-eval`": (BIN / "sn-eval", "--data", path),
        }

    def _pipeline(self, size, path, cores):
        model = peers.model_path(f"{size}-both", self._lists, self._work)
        script = sys.executable, HERE / "peer_pipeline.py", model, path, self._scratch / "out.csv"
        whole = time_process(*script, cores=cores)
        return whole._replace(seconds=whole.seconds - float(whole.printed))  # less the loading

    def csv(self):
        for size in self._sizes(SMALL, LARGE):
            path = self._file(size)
            for cores in sorted({1, CORES}):
                sides = {OURS: partial(time_process, *self._predict(path), cores=cores)}
                for peer in ("small", "large"):
                    sides[f"Polars, {peer} fastText"] = partial(self._pipeline, peer, path, cores)
                title = f"`sn-predict --csv`, {cores} core{'s' * (cores > 1)}"
                yield race(title, size, sides, rounds=2)

    def parquet(self):
        in_memory = ours(call=partial(batch, k=K))

        def names_of(table):
            return Names(table["surname"].to_list(), table["given"].to_list(), tokens=[])

        def predict_batch(path):
            table = pl.read_parquet(path)
            return in_memory(Round(names_of(self._lists.people(300)), names_of(table)))

        for size in self._sizes(SMALL, LARGE):
            path = self._file(size, "parquet")
            sides = {
                OURS: partial(time_process, *self._predict(path), cores=1),
                "our `predict_batch`": partial(predict_batch, path),
            }
            yield race("`sn-predict`, Parquet in and out, 1 core", size, sides, rounds=3)

    def jobs(self):
        for size in self._sizes(SMALL, LARGE):
            path = self._file(size)
            predicting = time_process(*self._predict(path))
            for title, command in self._other_jobs(path).items():
                sides = {
                    OURS: partial(time_process, *command),
                    "`sn-predict --csv`": lambda timing=predicting: timing,
                }
                yield race(title, size, sides, rounds=1)

    def start(self):
        imports = partial(time_process, sys.executable, "-c", "import onnxruntime, numpy, click")
        for title, name in (("Müller", "Müller"), ('"Anna Müller"', "Anna Müller")):
            predicting = partial(time_process, BIN / "sn-predict", name)
            sides = {OURS: predicting, "its three imports": imports}
            yield race(f"`sn-predict {title}`", 1, sides, rounds=21)

    def memory(self):
        rows = {}
        for size in self._sizes(LARGE, HUGE):
            path = self._file(size)
            commands = {
                "`sn-predict`, CSV": self._predict(path),
                "`sn-predict`, Parquet": self._predict(self._file(size, "parquet")),
                **self._other_jobs(path),
            }
            commands["`sn-eval --train`"] = *commands.pop("`sn-eval`"), "--train", path
            for title, command in commands.items():
                peak = f"{time_process(*command).peak_mb:,.0f} MB"
                rows.setdefault(title, {"command": title})[f"{size:,} rows"] = peak
                click.echo(f"{title} | {size} | {peak}", err=True)
        return rows.values()
