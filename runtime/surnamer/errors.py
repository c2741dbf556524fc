"""The one exception that surnamer raises on purpose."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice


class SurnamerError(Exception):
    """Bad input or a missing resource. The message names the cause and the way out."""


def listed(items: Iterable[object], most: int = 12) -> str:
    """Join the first few items for a message, cutting long ones short."""
    shown = [" ".join(str(item)[:40].split()) for item in islice(items, most + 1)]
    return ", ".join(shown[:most]) + (", ..." if len(shown) > most else "")


@contextmanager
def needs_extra(extra: str, purpose: str) -> Iterator[None]:
    """Turn a failed import of an optional package into the command that installs it."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise SurnamerError(
            f"{purpose} needs the package {error.name}, which is not installed. "
            f'In a clone of surnamer, run: pip install ".[{extra}]"'
        ) from None
