"""Run and bundle folders. They appear whole or not at all, and replace only what we wrote."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from surnamer.errors import SurnamerError
from surnamer.tables.atomic import blaming, draft_beside

LOCK = ".sn-train.lock"


@dataclass(frozen=True)
class FolderKind:
    """What we write in one kind of folder."""

    marker: str  # a JSON file that holds the checksum of `weights`: no other program's does
    weights: str
    others: tuple[str, ...]
    parts: tuple[str, ...]  # subfolders of the same kind, which are written together with it
    guests: tuple[str, ...] = ()  # subfolders that are written on their own, before or after

    @property
    def files(self) -> tuple[str, ...]:
        return (self.weights, *self.others, self.marker)

    def describes(self, folder: Path) -> bool:
        """Whether `folder` is one of these."""
        try:
            marker = json.loads((folder / self.marker).read_bytes())
            return "format_version" in marker and self.weights in marker["checksums"]
        except (OSError, ValueError, KeyError, TypeError, RecursionError):
            return False


RUN_FOLDER = FolderKind(
    marker="run.json",
    weights="model.pth",
    others=("vectorizer.json", "config.toml", "history.json"),
    parts=("given",),
    guests=("origin",),
)
BUNDLE_FOLDER = FolderKind(
    marker="metadata.json",
    weights="model.onnx",
    others=("vectorizer.json",),
    parts=("given", "origin"),
)


def check_vacant(folder: Path, overwrite: bool, kind: FolderKind) -> None:
    """Refuse a folder in use, unless `overwrite`; and always one where others' files would go."""
    if folder.exists() and not folder.is_dir():
        raise SurnamerError(f"{folder} is a file. Give --out a folder.")
    check_replaceable(folder, kind)
    held = {entry.name for entry in folder.iterdir()} if folder.is_dir() else set()
    if held - {LOCK, *kind.guests} and not overwrite:
        raise SurnamerError(
            f"{folder} already exists and is not empty. Add --overwrite, or choose another --out."
        )


def check_replaceable(folder: Path, kind: FolderKind) -> None:
    if not kind.describes(folder):
        for name in (*kind.files, *kind.parts):
            refuse_other_work(folder / name)
    for part in (folder / name for name in kind.parts):
        # A link leads to a model that other folders may use too.
        if part.is_symlink() or not part.is_dir():
            refuse_other_work(part)
        else:
            check_replaceable(part, kind)


def refuse_other_work(path: Path) -> None:
    """For a place that we would write to, where nothing shows that we wrote what is there."""
    if path.exists() or path.is_symlink():
        raise SurnamerError(
            f"{path.parent} holds other work ({path.name}), which --overwrite does not replace. "
            "Choose another --out."
        )


@contextmanager
def atomic_folder(path: Path) -> Iterator[Path]:
    """Fill a draft folder, whose files move to `path` only on success. Other files there stay."""
    # A folder that exists may be a mount point or someone's working folder, so it keeps its place.
    exists = path.is_dir()
    draft = draft_beside(path / "draft" if exists else path)
    with blaming(path):
        try:
            draft.mkdir(parents=True)
            yield draft
            if exists:
                kind = RUN_FOLDER if RUN_FOLDER.describes(draft) else BUNDLE_FOLDER
                check_replaceable(path, kind)  # again: training may have taken hours
                _move_in(draft, path, kind)
            else:
                draft.rename(path)
        finally:
            shutil.rmtree(draft, ignore_errors=True)


def _move_in(draft: Path, folder: Path, kind: FolderKind) -> None:
    for name in kind.parts:
        if not (draft / name).exists():
            _remove(folder / name, kind)  # or the new model would be taken to have the old part
    # The marker goes first, so that even a folder left half way is known to be ours.
    for entry in sorted(draft.iterdir(), key=lambda entry: entry.name != kind.marker):
        if entry.is_dir() and (folder / entry.name).is_dir():
            _move_in(entry, folder / entry.name, kind)
        else:
            entry.replace(folder / entry.name)


def _remove(folder: Path, kind: FolderKind) -> None:
    if kind.describes(folder):
        for name in kind.files:
            (folder / name).unlink(missing_ok=True)
        with suppress(OSError):  # the user's own files keep it there
            folder.rmdir()


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Keep other runs out of `folder`. The system holds the lock, and drops it if we crash."""
    if folder.exists() and not folder.is_dir():
        raise SurnamerError(f"{folder} is a file. Give --out a folder.")
    made = [path for path in (folder, *folder.parents) if not path.exists()]
    lock = FileLock(folder / LOCK, timeout=0)
    with blaming(folder):
        folder.mkdir(parents=True, exist_ok=True)
        try:
            lock.acquire()
        except Timeout:
            raise SurnamerError(
                f"Another sn-train is at work in {folder}. Wait for it, or choose another --out."
            ) from None
    try:
        yield
    finally:
        with suppress(OSError):  # Windows cannot delete an open file; there, releasing does it
            (folder / LOCK).unlink()
        lock.release()
        with suppress(OSError):  # a run that was refused leaves no empty folders behind
            for path in made:
                path.rmdir()
