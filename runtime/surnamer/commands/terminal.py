"""How commands talk to the terminal: errors, progress and tables."""

import errno
import io
import json
import os
import signal
import sys
import threading
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, redirect_stdout
from typing import Any

import click

from surnamer.errors import SurnamerError


class Command(click.Command):
    """A command that ends with one message, and cleans up when it is told to stop."""

    def main(self, *arguments: Any, **options: Any) -> Any:
        with _forgiving_stdout():
            return super().main(*arguments, **options)

    def invoke(self, context: click.Context) -> Any:
        try:
            with _exiting_on_signals():
                return super().invoke(context)
        except SurnamerError as error:
            raise click.ClickException(printable(str(error))) from None
        except OSError as error:
            _discard_unwritable_output()
            if _is_closed_pipe(error):  # the reader has all that it wants
                sys.exit(0)
            raise click.ClickException(f"{error}. Check access and free space.") from None


def _is_closed_pipe(error: OSError) -> bool:
    on_windows = sys.platform == "win32" and error.errno == errno.EINVAL and not error.filename
    return isinstance(error, BrokenPipeError) or on_windows


def _discard_unwritable_output() -> None:
    """Python flushes standard output again at exit, which would fail the same way."""
    try:
        sys.stdout.flush()
    except OSError:
        with open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), sys.stdout.fileno())


@contextmanager
def _exiting_on_signals() -> Iterator[None]:
    """Turn a request to stop into an exception, so that half-written files are removed."""
    stops = []
    if threading.current_thread() is threading.main_thread():
        known = filter(None, (getattr(signal, name, None) for name in ("SIGTERM", "SIGHUP")))
        # nohup ignores SIGHUP, and a program that calls us may have handlers of its own.
        stops = [stop for stop in known if signal.getsignal(stop) == signal.SIG_DFL]
    for stop in stops:
        signal.signal(stop, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        for stop in stops:
            signal.signal(stop, signal.SIG_DFL)


class _Closed(io.RawIOBase):
    """Stands in for a closed standard output, to which Python would print nothing in silence."""

    name = "<stdout>"

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        if len(data):
            raise click.ClickException("Standard output is closed. Send it to a file or a pipe.")
        return 0


@contextmanager
def _forgiving_stdout() -> Iterator[None]:
    """Print a letter that the terminal's encoding lacks as an escape, such as \\u0141."""
    stdout = sys.stdout
    if stdout is None:
        with redirect_stdout(io.TextIOWrapper(_Closed(), "utf-8", write_through=True)):
            yield
    elif isinstance(stdout, io.TextIOWrapper):
        errors = stdout.errors
        stdout.reconfigure(errors="backslashreplace")
        try:
            yield
        finally:
            stdout.reconfigure(errors=errors)
    else:
        yield


def printable(text: str) -> str:
    """`text` with nothing that a terminal would act on."""
    return "".join(char if char.isprintable() else " " for char in text)


def show_progress(rows: int, fraction: float | None) -> None:
    if sys.stderr and sys.stderr.isatty():
        done = "" if fraction is None else f" ({fraction:.0%})"
        click.echo(f"{rows:,} rows{done}\r", err=True, nl=False)


def clear_progress() -> None:
    if sys.stderr and sys.stderr.isatty():
        click.echo(" " * 40 + "\r", err=True, nl=False)


def counts_line(counts: Mapping[str, float]) -> str:
    return ", ".join(f"{count:,} {status}" for status, count in counts.items())


def echo_table(header: Sequence[str], rows: Sequence[Sequence[str]], text_columns: int) -> None:
    """Print aligned columns: the first `text_columns` to the left, the others to the right."""
    lines = [[_encodable(printable(cell)) for cell in row] for row in (header, *rows)]
    widths = [max(map(_width, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        gaps = [" " * (width - _width(cell)) for cell, width in zip(line, widths, strict=True)]
        cells = [
            cell + gap if column < text_columns else gap + cell
            for column, (cell, gap) in enumerate(zip(line, gaps, strict=True))
        ]
        click.echo("  ".join(cells).rstrip())


def echo_json(value: object) -> None:
    text = json.dumps(value, ensure_ascii=False, indent=2)
    click.echo(text.encode("utf-8", "backslashreplace"))


def _encodable(text: str) -> str:
    encoding = sys.stdout.encoding or "utf-8"
    return text.encode(encoding, "backslashreplace").decode(encoding)


def _width(text: str) -> int:
    return sum(
        0
        if unicodedata.category(char) == "Mn"
        else 1 + (unicodedata.east_asian_width(char) in "WF")
        for char in text
    )
