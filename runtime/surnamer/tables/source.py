"""A file of names, and the user's choices on how to read it."""

import os
from dataclasses import KW_ONLY, dataclass
from typing import Literal

Quotes = Literal["auto", "strict", "none"]


@dataclass(frozen=True)
class Source:
    """The path "-" is standard input. A column is chosen by its heading, or its number from 1."""

    path: str | os.PathLike[str]
    column: str | None = None
    encoding: str = "utf-8"
    no_header: bool | None = None  # None where a file without a header would be of no use
    _: KW_ONLY
    given_column: str | None = None
    no_given: bool = False
    sheet: str | None = None
    decimal: str | None = None
    quotes: Quotes = "auto"

    @property
    def name(self) -> str:
        """What messages call the file."""
        return "standard input" if self.path == "-" else os.fspath(self.path)
