"""Options that several commands share."""

import os
import stat
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

import click

from surnamer.commands.cores import allowed_cores
from surnamer.commands.terminal import printable
from surnamer.errors import SurnamerError
from surnamer.model.devices import DEVICES
from surnamer.model.labels import BASE_LEVEL
from surnamer.model.priors import NAMED_PRIORS
from surnamer.names.plain import FULL_NAMES
from surnamer.predictor import Predictor

if TYPE_CHECKING:
    from surnamer.tables.reader import Source, Table

F = TypeVar("F", bound=Callable[..., Any])

_MOST_THREADS = 4  # by default: more mostly wait for Python's lock, and each takes memory


def once_option(*names: str, **settings: Any) -> Callable[[F], F]:
    """An option that refuses to be given twice, where click would drop the first value."""

    def only(_: click.Context, option: click.Parameter, values: tuple[Any, ...]) -> Any:
        if len(values) > 1:
            raise click.ClickException(
                f"{option.opts[-1]} is given {len(values)} times, and takes one value. "
                "Run the command once for each."
            )
        return values[0] if values else None

    return click.option(*names, multiple=True, callback=only, **settings)


_SHARED = [
    once_option("--column", help="Heading or number of the name column, if it is not a usual one."),
    once_option("--given-column", help="The same for a column of given names."),
    click.option("--no-given", is_flag=True, help="Leave out the column of given names."),
    once_option("--sheet", help="Name or number of a workbook's sheet."),
    click.option(
        "--encoding", default="utf-8", show_default=True, help="Text encoding of the file."
    ),
    click.option(
        "--decimal",
        type=click.Choice([".", ","]),
        help="Decimal mark of the numbers that are read and written.",
    ),
    click.option(
        "--quotes",
        type=click.Choice(["auto", "strict", "none"]),
        default="auto",
        show_default=True,
        help="Whether quotes enclose cells, as in CSV (strict), or are plain text (none).",
    ),
    click.option(
        "--full-names",
        type=click.Choice(FULL_NAMES),
        help="The order of whole names; never takes every value as a surname.  "
        "[default: each value is read for what it is]",
    ),
    click.option(
        "--model", default="mlp", show_default=True, help="mlp, cnn, tiny, or a bundle folder."
    ),
    click.option(
        "--level",
        default=BASE_LEVEL,
        show_default=True,
        help="country, origin, group or continent.",
    ),
    click.option(
        "--prior",
        default="default",
        show_default=True,
        help="default, uniform, population, or a file of code and weight.",
    ),
    click.option(
        "--device",
        type=click.Choice(DEVICES),
        default="cpu",
        show_default=True,
        help="Where the model runs.",
    ),
    click.option(
        "--threads",
        type=int,
        default=lambda: min(allowed_cores(), _MOST_THREADS),
        help=f"Threads for large inputs.  [default: the cores allowed, up to {_MOST_THREADS}]",
    ),
    click.option("--json", "as_json", is_flag=True, help="Print JSON."),
]

no_header_option = click.option(
    "--no-header",
    is_flag=True,
    help="The file has no header: it is a list of names, or --column gives a number.",
)


def shared_options(command: F) -> F:
    for option in reversed(_SHARED):
        command = option(command)
    return command


def predictor_from(options: dict[str, Any]) -> Predictor:
    prior = options["prior"]
    if prior not in NAMED_PRIORS:
        if not os.path.exists(prior):
            raise SurnamerError(
                f"--prior {prior} is neither a file nor one of: {', '.join(NAMED_PRIORS)}."
            )
        from surnamer.tables.labelled import read_prior

        prior = read_prior(prior, options["decimal"])
    chosen = {name: options[name] for name in ("level", "device", "threads", "full_names")}
    return Predictor(options["model"], prior=prior, **chosen)


def source_from(path: str, options: dict[str, Any]) -> "Source":
    from surnamer.tables.source import Source

    if options["no_given"] and options["given_column"] is not None:
        raise SurnamerError("--no-given leaves out what --given-column names. Give one of them.")
    _refuse_printing_into(path, options.get("output"))
    chosen = ("column", "encoding", "given_column", "no_given", "sheet", "decimal", "quotes")
    settings = {name: options[name] for name in chosen}
    return Source(path, no_header=options.get("no_header"), **settings)


def say_columns(table: "Table", **others: int | None) -> None:
    """Say which columns are in use. `others` are further ones, by what they hold."""
    click.echo(printable(table.describe(**others)), err=True)


def refuse_same_file(output: os.PathLike[str] | None, *inputs: str | None) -> None:
    for path in filter(None, inputs):
        if output and os.path.realpath(output) == os.path.realpath(path):
            raise SurnamerError(f"{path} is an input, and would be lost. Write to another file.")


def _refuse_printing_into(path: str, output: str | os.PathLike[str] | None) -> None:
    """After `--csv a.csv >> a.csv`, a job would read its own output without end."""
    from surnamer.tables.atomic import descriptor_named

    try:
        descriptor = sys.stdout.fileno() if output in (None, "-") else descriptor_named(output)
        if descriptor is None:
            return
        read = os.fstat(sys.stdin.fileno()) if path == "-" and sys.stdin else os.stat(path)
        written = os.fstat(descriptor)
    except (OSError, ValueError):  # not files; any fault shows when they are used
        return
    if stat.S_ISREG(read.st_mode) and os.path.samestat(read, written):
        raise SurnamerError(
            f"The output goes into the file that is being read ({path}). "
            "Send it to another file, or name it with -o."
        )
