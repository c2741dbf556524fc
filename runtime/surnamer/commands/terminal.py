"""How commands talk to the terminal: errors, progress and tables."""

import gc
import json
import os
import signal
import sys
import threading
import unicodedata
from collections.abc import Sequence
from typing import Any

import click

from surnamer.errors import SurnamerError


class Command(click.Command):
    """A command that ends with one message, and cleans up when it is told to stop."""

    def invoke(self, context: click.Context) -> Any:
        if threading.current_thread() is threading.main_thread():
            for name in ("SIGTERM", "SIGHUP"):
                stop = getattr(signal, name, None)
                if stop and signal.getsignal(stop) == signal.SIG_DFL:  # nohup ignores SIGHUP
                    signal.signal(stop, lambda number, _: sys.exit(128 + number))
        gc.freeze()  # the imports are here to stay: no collection, now or at exit, need visit them
        gc.enable()
        try:
            return super().invoke(context)
        except SurnamerError as error:
            raise click.ClickException(printable(str(error))) from None
        except OSError as error:
            # Python flushes standard output again at exit, which would fail the same way.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            if isinstance(error, BrokenPipeError):  # the reader has all that it wants
                sys.exit(0)
            raise click.ClickException(f"{error}. Check access and free space.") from None


def printable(text: str) -> str:
    """`text` with nothing that a terminal would act on."""
    return "".join(char if char.isprintable() else " " for char in text)


def show_progress(rows: int, fraction: float | None) -> None:
    if sys.stderr.isatty():
        done = "" if fraction is None else f" ({fraction:.0%})"
        click.echo(f"{rows:,} rows{done}\r", err=True, nl=False)


def clear_progress() -> None:
    if sys.stderr.isatty():
        click.echo(" " * 40 + "\r", err=True, nl=False)


def counts_line(counts: dict[str, int]) -> str:
    return ", ".join(f"{count:,} {status}" for status, count in counts.items())


def echo_table(header: Sequence[str], rows: Sequence[Sequence[str]], text_columns: int) -> None:
    """Print aligned columns: the first `text_columns` to the left, the others to the right."""
    lines = [[printable(cell) for cell in row] for row in (header, *rows)]
    widths = [max(map(_width, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        gaps = [" " * (width - _width(cell)) for cell, width in zip(line, widths, strict=True)]
        cells = [
            cell + gap if column < text_columns else gap + cell
            for column, (cell, gap) in enumerate(zip(line, gaps, strict=True))
        ]
        _echo("  ".join(cells).rstrip())


def echo_json(value: object) -> None:
    text = json.dumps(value, ensure_ascii=False, indent=2)
    click.echo(text.encode("utf-8", "backslashreplace"))


def _echo(text: str) -> None:
    encoding = sys.stdout.encoding or "utf-8"
    click.echo(text.encode(encoding, "replace").decode(encoding))


def _width(text: str) -> int:
    return sum(
        0
        if unicodedata.category(char) == "Mn"
        else 1 + (unicodedata.east_asian_width(char) in "WF")
        for char in text
    )
