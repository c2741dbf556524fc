"""Opens a file or standard input as text, through gzip if need be."""

import codecs
import gzip
import io
import os
import stat
import sys
import zlib
from typing import Any

from surnamer.errors import SurnamerError

_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


class TextFile:
    """Text in pieces, with line ends as they are and without the byte-order mark."""

    def __init__(self, path: str | os.PathLike[str], encoding: str = "utf-8") -> None:
        self.name = "standard input" if path == "-" else os.fspath(path)
        try:
            self.encoding = codecs.lookup(encoding).name.removesuffix("-sig")
            "".encode(self.encoding)
        except LookupError:
            raise SurnamerError(
                f"Unknown encoding {encoding!r}. Give --encoding a name such as cp1252 or utf-16."
            ) from None
        try:
            self._bytes: Any = sys.stdin.buffer if path == "-" else open(path, "rb")  # noqa: SIM115
        except OSError as error:
            raise SurnamerError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
        if not hasattr(self._bytes, "peek"):
            self._bytes = io.BufferedReader(self._bytes)
        magic = self._bytes.peek(4)
        if magic.startswith(_WORKBOOKS):
            self.close()
            raise SurnamerError(
                f"{self.name} is an Excel or other workbook, or a zip file, not CSV. "
                'Save the sheet as "CSV UTF-8".'
            )
        if magic.startswith(codecs.BOM_UTF8) and self.encoding != "utf-8":
            self.close()
            raise SurnamerError(f"{self.name} is marked as UTF-8. Leave out --encoding.")
        stream = gzip.GzipFile(fileobj=self._bytes) if magic[:2] == b"\x1f\x8b" else self._bytes
        self._text = io.TextIOWrapper(stream, self.encoding, newline="")
        self.bom: str | None = None

    def read(self, characters: int) -> str:
        try:
            text = self._text.read(characters)
        except UnicodeError:
            raise SurnamerError(
                f"{self.name} is not {self.encoding.upper()} text. Name its encoding, such as "
                '--encoding cp1252 or --encoding utf-16, or save it as "CSV UTF-8".'
            ) from None
        except (OSError, EOFError, zlib.error) as error:
            raise SurnamerError(f"Cannot read {self.name}: {error}. Copy it again.") from None
        if self.bom is None:
            self.bom = "\ufeff" if text.startswith("\ufeff") else ""
            return text.removeprefix(self.bom)
        return text

    def fraction_read(self) -> float | None:
        """How far into the file reading has come; None for a pipe."""
        try:
            status = os.fstat(self._bytes.fileno())
        except OSError:
            return None
        is_file = stat.S_ISREG(status.st_mode) and status.st_size > 0
        return self._bytes.tell() / status.st_size if is_file else None

    def close(self) -> None:
        self._bytes.close()
