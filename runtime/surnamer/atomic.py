"""Files and folders that appear whole or not at all."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from surnamer.errors import SurnamerError


def _draft_beside(path: Path) -> Path:
    return path.with_name(f".{path.name[:100]}.{os.urandom(4).hex()}.part")


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise SurnamerError(
            f"Cannot write {path}: {error.strerror or error}. Nothing there was changed; "
            "check the folder and its free space, or choose another place."
        ) from None


@contextmanager
def atomic_file(path: Path) -> Iterator[BinaryIO]:
    """Write beside `path`, and take its place, with its permissions, only on success."""
    with _naming(path):
        if path.exists() and not path.is_file():  # a device or a pipe cannot be replaced
            with path.open("wb") as stream:
                yield stream
            return
        target = path.resolve()
        draft = _draft_beside(target)
        try:
            with draft.open("xb") as file:
                if target.exists():
                    shutil.copymode(target, draft)
                yield file
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


def write_atomically(path: Path, data: bytes) -> None:
    with atomic_file(path) as file:
        file.write(data)


@contextmanager
def atomic_folder(path: Path) -> Iterator[Path]:
    """Fill a folder beside `path`, then swap it in. Other files that were in `path` are kept."""
    target = path.resolve()
    draft, old = _draft_beside(target), _draft_beside(target)
    with _naming(path):
        try:
            draft.mkdir(parents=True)
            yield draft
            if target.exists():
                new = os.listdir(draft)
                shutil.copytree(
                    target,
                    draft,
                    symlinks=True,
                    ignore=lambda folder, _: new if Path(folder) == target else [],
                    dirs_exist_ok=True,
                )
                target.rename(old)
            draft.rename(target)
        finally:
            if old.exists() and not target.exists():
                old.rename(target)
            for leftover in (draft, old):
                shutil.rmtree(leftover, ignore_errors=True)


def check_vacant(folder: Path, marker: str, what: str, overwrite: bool) -> None:
    """Refuse a folder that holds something, unless it is a `what` and `overwrite` allows it."""
    if folder.is_dir() and (folder / marker).exists():
        if not overwrite:
            raise SurnamerError(
                f"{folder} already holds a {what}. Replace it with --overwrite, or choose another --out."
            )
    elif folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise SurnamerError(f"{folder} exists and is not a {what}. Choose a new or empty --out.")
