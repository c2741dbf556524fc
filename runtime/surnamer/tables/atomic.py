"""Files that appear whole or not at all."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from surnamer.errors import SurnamerError

_DESCRIPTOR_FOLDERS = ("/dev/fd", "/proc/self/fd", "/proc/thread-self/fd")
_MOST_LINKS = 40  # as in Linux


def draft_beside(path: Path) -> Path:
    return path.with_name(f".{path.name[:100]}.{os.urandom(4).hex()}.part")


@contextmanager
def blaming(path: Path) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise SurnamerError(
            f"Cannot write {path}: {error.strerror or error}. Nothing there was changed; "
            "check the folder and its free space, or choose another place."
        ) from None


def descriptor_named(path: str | os.PathLike[str]) -> int | None:
    """The open file that a path such as /dev/stdout or /dev/fd/3 stands for, if any."""
    place = os.path.abspath(path)
    own_folders = {os.path.realpath(folder) for folder in _DESCRIPTOR_FOLDERS}
    for _ in range(_MOST_LINKS):
        folder, name = os.path.split(place)
        folder = os.path.realpath(folder)
        if folder in own_folders and name.isdecimal():
            return int(name)
        if not os.path.islink(place):
            break
        place = os.path.join(folder, os.readlink(place))
    return None


@contextmanager
def atomic_file(path: Path) -> Iterator[BinaryIO]:
    """Write beside `path`, and take its place, with its permissions, only on success."""
    with blaming(path):
        # Opening /dev/stdout anew would erase the file that the shell is appending to.
        descriptor = descriptor_named(path)
        if descriptor is not None:
            with open(descriptor, "wb", closefd=False) as stream:
                yield stream
            return
        try:
            mode = path.stat().st_mode
        except FileNotFoundError:
            mode = None
        if mode is not None and not stat.S_ISREG(mode):  # a device or a pipe cannot be replaced
            with path.open("wb") as stream:
                yield stream
            return
        target = path.resolve()
        draft = draft_beside(target)
        try:
            with draft.open("xb") as file:
                if mode is not None:
                    draft.chmod(stat.S_IMODE(mode))
                yield file
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


def write_atomically(path: Path, data: bytes) -> None:
    with atomic_file(path) as file:
        file.write(data)
