"""sn-train"""

from dataclasses import Field, fields
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

import click

from surnamer.commands.options import once_option
from surnamer.commands.terminal import Command, printable
from surnamer.errors import needs_extra
from surnamer_train.config import DEFAULT_RUN, PATH_OPTIONS, Recipe, Settings, read_options
from surnamer_train.options import AUTO
from surnamer_train.threads import sleeping_threads


def _flag(spec: Field[Any]) -> click.Option:
    """A config field as a flag. It has no default, so that a file's or the model's value stands."""
    name, kind = "--" + spec.name.replace("_", "-"), spec.type
    shown = ",".join(map(str, spec.default)) if isinstance(spec.default, tuple) else spec.default
    text = spec.metadata["help"]
    if shown != "":
        text += f"  [default: {'by the data' if shown == AUTO else str(shown).lower()}]"
    if spec.name.startswith("no_"):
        return click.Option([name], is_flag=True, default=None, help=spec.metadata["help"])
    if kind is bool:
        return click.Option([f"{name}/--no-{name[2:]}"], default=None, help=text)
    if kind is str:
        return click.Option([name], multiple=True, callback=_only_value, help=text)
    if get_origin(kind) is not tuple:
        return click.Option([name], type=_click_type(kind), help=text)
    item = _click_type(get_args(kind)[0])

    def split(context: click.Context, flag: click.Parameter, value: str | None) -> Any:
        if value is None:
            return None
        words = [] if value.strip() in ("", "0", "none") else value.split(",")
        return [item.convert(word.strip(), flag, context) for word in words]

    each = "|".join(item.choices) if isinstance(item, click.Choice) else "N"
    return click.Option([name], callback=split, metavar=f"{each},...", help=text)


def _only_value(context: click.Context, flag: click.Parameter, values: tuple[str, ...]) -> Any:
    """click would keep the last value, and so drop a file without a word."""
    if len(values) > 1:
        advice = "Join the files into one." if flag.name in PATH_OPTIONS else "Give it once."
        raise click.ClickException(f"{flag.opts[0]} is given {len(values)} times. {advice}")
    return values[0] if values else None


def _click_type(kind: Any) -> Any:
    if get_origin(kind) is Literal:
        return click.Choice([choice for choice in get_args(kind) if choice])
    return click.types.convert_type(kind)


def _to_standard_error(note: str) -> None:
    click.echo(printable(note), err=True)


@click.command("sn-train", cls=Command)
@click.option(
    "--out",
    type=click.Path(path_type=Path),
    default=DEFAULT_RUN,
    show_default=True,
    help="Run folder.",
)
@once_option("--config", type=click.Path(path_type=Path), help="TOML file of options; flags win.")
@click.option("--resume", is_flag=True, help="Continue the interrupted run in --out.")
@click.option("--overwrite", is_flag=True, help="Replace a run that is already there.")
def main(out: Path, config: Path | None, resume: bool, overwrite: bool, **flags: Any) -> None:
    """Train a model on labelled names. The defaults shown are those of --model mlp."""
    options = read_options(config) if config else {}
    options |= {name: value for name, value in flags.items() if value is not None}
    with sleeping_threads():
        with needs_extra("train", "sn-train"):
            from surnamer_train.scores import describe
            from surnamer_train.training import train
        run = train(options, out, overwrite=overwrite, resume=resume, tell=_to_standard_error)
    stale = f" --overwrite ({out / 'bundle'} still holds the old model)" * (out / "bundle").exists()
    click.echo(f"{describe(run)}\nSaved {out}. Next: sn-export {out}{stale}")


main.params += [_flag(spec) for spec in (*fields(Settings), *fields(Recipe))]
