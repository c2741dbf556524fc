"""Time every path beside its peer, and rewrite the speed tables in docs/benchmarks.md.

Needs Linux, `pip install ".[train,files]" fasttext-turbo polars`, and an otherwise idle machine.
"""

import tempfile
from functools import partial
from pathlib import Path

import click

from lists import Lists
from peers import PAGE, work_option
from quick import training_row
from speed_calls import Calls
from speed_commands import Commands
from world import data_option, markdown, publish

CALLS = ("surnames", "spellings", "people", "single", "options", "cnn")
COMMANDS = ("csv", "parquet", "jobs", "start")
TIMED = (*CALLS, *COMMANDS, "training")
TABLES = (*TIMED, "memory")


@click.command(help=__doc__)
@click.option(
    "--only",
    multiple=True,
    type=click.Choice(TABLES),
    help="Make only this table; may be repeated. The memory table is made only when named.",
)
@click.option(
    "--scale",
    type=click.FloatRange(0, 1, min_open=True),
    default=1.0,
    help="Shrink every input to this share, for a quick look. The page is then left alone.",
)
@data_option
@work_option
@click.option("--seed", type=int, help="Of the names drawn; by default they are new each time.")
def main(only, scale, data, work, seed):
    work.mkdir(parents=True, exist_ok=True)
    lists = Lists(data, work, seed)
    with tempfile.TemporaryDirectory(dir=work) as scratch:
        calls, commands = Calls(lists, work, scale), Commands(lists, work, scale, Path(scratch))
        makers = {name: getattr(calls, name) for name in CALLS}
        makers |= {name: getattr(commands, name) for name in (*COMMANDS, "memory")}
        makers["training"] = partial(training_row, lists, scale, Path(scratch))
        for name in only or TIMED:
            table = markdown(list(makers[name]()))
            if scale == 1:
                publish(PAGE, f"speed-{name}", table)
            else:
                click.echo(table)


if __name__ == "__main__":
    main()
