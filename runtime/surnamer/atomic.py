"""Files and folders that appear whole or not at all."""

import os
import shutil
from collections.abc import Iterable, Iterator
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
    """Fill a draft folder, whose files move to `path` only on success. Other files there stay."""
    # A folder that exists may be a mount point or someone's working folder, so it keeps its place.
    exists = path.is_dir()
    draft = _draft_beside(path / "draft" if exists else path)
    with _naming(path):
        try:
            draft.mkdir(parents=True)
            yield draft
            if exists:
                for file in sorted(draft.iterdir()):
                    file.replace(path / file.name)
            else:
                draft.rename(path)
        finally:
            shutil.rmtree(draft, ignore_errors=True)


def check_vacant(folder: Path, overwrite: bool, foreign: Iterable[str]) -> None:
    """`foreign` names what marks someone else's folder, which not even `overwrite` may harm."""
    if folder.exists() and not folder.is_dir():
        raise SurnamerError(f"{folder} is a file. Give --out a folder.")
    if found := [name for name in foreign if (folder / name).exists()]:
        raise SurnamerError(f"{folder} holds other work ({found[0]}). Choose another --out.")
    if folder.is_dir() and any(folder.iterdir()) and not overwrite:
        raise SurnamerError(
            f"{folder} already exists and is not empty. Add --overwrite, or choose another --out."
        )
