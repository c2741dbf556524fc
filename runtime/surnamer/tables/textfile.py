"""Opens a file or standard input, and reads text from it as UTF-8, through gzip if need be."""

import codecs
import gzip
import io
import os
import shutil
import stat
import sys
import tempfile
import zlib
from typing import Any, BinaryIO

import numpy as np

from surnamer.errors import SurnamerError
from surnamer.tables.source import Source

_GZIP = b"\x1f\x8b"


def open_bytes(source: Source) -> io.BufferedReader:
    try:
        if source.path != "-":
            return open(source.path, "rb")
        if sys.stdin is None:
            raise SurnamerError("Standard input is closed. Name a file, or pipe one in.")
        return io.BufferedReader(_Borrowed(sys.stdin.buffer))
    except OSError as error:
        raise SurnamerError(
            f"Cannot read {source.name}: {error.strerror}. Check the path."
        ) from None


def seekable(file: io.BufferedReader) -> BinaryIO:
    """`file`, or a copy of it if it is a pipe: workbooks and Parquet are read from their end."""
    if file.seekable():
        return file
    copy = tempfile.TemporaryFile()  # noqa: SIM115
    with file:
        shutil.copyfileobj(file, copy)
    copy.seek(0)
    return copy


class _Borrowed(io.RawIOBase):
    """A stream that stays open when its reader is closed."""

    def __init__(self, stream: Any) -> None:
        self._stream = stream

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        return int(self._stream.readinto(buffer))

    def fileno(self) -> int:
        return int(self._stream.fileno())


def count_lines(text: bytes) -> int:
    """How many line ends there are: LF, CR or CR LF."""
    codes = np.frombuffer(text, np.uint8)  # several times as fast as bytes.count
    is_end = codes == ord("\n")
    if b"\r" in text:
        is_end |= (codes == ord("\r")) & ~np.append(is_end[1:], False)
    return int(np.count_nonzero(is_end))


class TextFile:
    """Whole lines in UTF-8, with line ends as they are and without the byte-order mark."""

    def __init__(self, file: io.BufferedReader, source: Source) -> None:
        self._file, self._name = file, source.name
        try:
            self.encoding = codecs.lookup(source.encoding).name.removesuffix("-sig")
            "".encode(self.encoding)
        except LookupError:
            raise SurnamerError(
                f"Unknown encoding {source.encoding!r}. "
                "Give --encoding a name such as cp1252 or utf-16."
            ) from None
        magic = file.peek(4)
        if magic.startswith(codecs.BOM_UTF8) and self.encoding != "utf-8":
            raise SurnamerError(f"{self._name} is marked as UTF-8. Leave out --encoding.")
        self._stream = gzip.GzipFile(fileobj=file) if magic.startswith(_GZIP) else file
        self._decoder = codecs.getincrementaldecoder(self.encoding)()
        self.bom: bytes | None = None  # known after the first read
        self.at_end = False
        self.unread = b""  # read from the file, and not yet taken
        self.line = 1  # where `unread` starts

    def read(self, size: int) -> None:
        """Add about `size` bytes to `unread`."""
        try:
            raw = self._stream.read(size)
        except (OSError, EOFError, zlib.error) as error:
            raise SurnamerError(f"Cannot read {self._name}: {error}. Copy it again.") from None
        self.at_end = len(raw) < size
        try:
            self.unread += self._decoder.decode(raw, self.at_end).encode()
        except UnicodeError as error:
            raise SurnamerError(
                f"{self._name}, line {self._line_of(error)}: this is not {self.encoding.upper()} "
                "text. Name its encoding, such as --encoding cp1252 or --encoding utf-16, or "
                'save it as "CSV UTF-8".'
            ) from None
        if self.bom is None and self.unread:
            self.bom = codecs.BOM_UTF8 if self.unread.startswith(codecs.BOM_UTF8) else b""
            self.unread = self.unread.removeprefix(self.bom)
        if self.at_end and self.unread and not self.unread.endswith((b"\n", b"\r")):
            self.unread += b"\n"

    def _line_of(self, error: UnicodeError) -> int:
        before = b""
        if isinstance(error, UnicodeDecodeError):
            # Only the error knows UTF-16's byte order. Other encodings have ASCII's line ends.
            codec = error.encoding if error.encoding.startswith("utf") else "latin-1"
            before = error.object[: error.start].decode(codec, "replace").encode()
        return self.line + count_lines(self.unread + before)

    def whole_lines(self) -> bytes:
        """The start of `unread`, up to its last line end."""
        if self.at_end:
            return self.unread
        # A CR at the very end may be the first half of a CR LF.
        last = self.unread.rfind(b"\n")
        return self.unread[: max(last, self.unread.rfind(b"\r", last + 1, -1)) + 1]

    def take(self, size: int) -> bytes:
        taken, self.unread = self.unread[:size], self.unread[size:]
        self.line += count_lines(taken)
        return taken

    def fraction_read(self) -> float | None:
        try:
            status = os.fstat(self._file.fileno())
            is_file = stat.S_ISREG(status.st_mode) and status.st_size > 0
            return self._file.tell() / status.st_size if is_file else None
        except OSError:
            return None

    def close(self) -> None:
        self._file.close()
