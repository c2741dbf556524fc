"""Options that several commands share."""

import os
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

import click

from surnamer.errors import SurnamerError
from surnamer.model.devices import DEVICES
from surnamer.model.labels import BASE_LEVEL
from surnamer.model.priors import NAMED_PRIORS
from surnamer.names.fullnames import NAME_ORDERS
from surnamer.predictor import Predictor

if TYPE_CHECKING:
    from surnamer.tables.reader import Source

F = TypeVar("F", bound=Callable[..., Any])

_SHARED = [
    click.option("--column", help="Heading of the surname column, if it is not a usual one."),
    click.option(
        "--encoding", default="utf-8", show_default=True, help="Text encoding of the file."
    ),
    click.option(
        "--full-names",
        type=click.Choice(NAME_ORDERS),
        help="The names are whole names in this order; Family, Given is understood too.",
    ),
    click.option("--model", default="mlp", show_default=True, help="mlp, cnn, or a bundle folder."),
    click.option(
        "--level", default=BASE_LEVEL, show_default=True, help="country, group or continent."
    ),
    click.option(
        "--prior",
        default="default",
        show_default=True,
        help="default, uniform, population, or a CSV file of code and weight.",
    ),
    click.option(
        "--device",
        type=click.Choice(DEVICES),
        default="cpu",
        show_default=True,
        help="Where the model runs.",
    ),
    click.option(
        "--threads", type=int, default=1, show_default=True, help="Threads for large inputs."
    ),
    click.option("--json", "as_json", is_flag=True, help="Print JSON."),
]

no_header_option = click.option(
    "--no-header", is_flag=True, help="The file is a plain list, one name a line."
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

        prior = read_prior(prior)
    chosen = {name: options[name] for name in ("level", "device", "threads", "full_names")}
    return Predictor(options["model"], prior=prior, **chosen)


def source_from(path: str, options: dict[str, Any]) -> "Source":
    from surnamer.tables.reader import Source

    no_header = options.get("no_header")
    if no_header and options["column"] is not None:
        raise SurnamerError("A plain list has no columns. Leave out --column or --no-header.")
    return Source(path, options["column"], options["encoding"], no_header, options["full_names"])


def refuse_same_file(output: os.PathLike[str] | None, *inputs: str | None) -> None:
    for path in filter(None, inputs):
        if output and os.path.realpath(output) == os.path.realpath(path):
            raise SurnamerError(f"{path} is an input, and would be lost. Write to another file.")
