"""Run and bundle folders that appear whole or not at all."""

import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from surnamer.errors import SurnamerError
from surnamer.tables.atomic import blaming, draft_beside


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
