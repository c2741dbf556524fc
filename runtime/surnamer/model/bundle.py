"""Reads and verifies a bundle: model.onnx, vectorizer.json, metadata.json and any parts."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from threading import Thread
from typing import Any

from surnamer.errors import SurnamerError
from surnamer.model.metadata import GIVEN, ORIGIN, checksum, read_metadata
from surnamer.model.metadata import METADATA as METADATA
from surnamer.model.metadata import MODEL as MODEL
from surnamer.model.metadata import VECTORIZER as VECTORIZER
from surnamer.names.vectorizer import Vectorizer

SHIPPED = ("mlp", "cnn", "tiny")
SIZE_LIMITS = {METADATA: 8 * 2**20, VECTORIZER: 8 * 2**20, MODEL: 2**30}  # bytes


class Bundle:
    """A bundle in memory, so that it pickles without its folder. `open_graph` checks its model.

    A part is a bundle inside this one. `open_part` fetches it by name when it is first needed.
    """

    def __init__(
        self,
        name: str,
        files: Mapping[str, bytes],
        open_part: Callable[[str], Bundle] | None = None,
    ) -> None:
        self.name, self.files = name, files
        self._open_part = open_part
        self._parts: dict[str, Bundle] = {}
        with self.reading(METADATA):
            self.metadata = read_metadata(files[METADATA], name)
        self.labels = self.metadata.labels
        self._check(VECTORIZER, checksum(files[VECTORIZER]))
        with self.reading(VECTORIZER):
            self.vectorizer = Vectorizer.from_json(files[VECTORIZER])

    def __reduce__(self) -> tuple[Any, ...]:
        parts = {part: self.part(part) for part in self.metadata.parts}
        return Bundle, (self.name, self.files, parts.__getitem__)

    def part(self, part: str) -> Bundle:
        """The part of that name, which must be the very one that this bundle was exported with."""
        if part in self._parts:
            return self._parts[part]
        if part not in self.metadata.parts or self._open_part is None:
            raise SurnamerError(f"{self.name} has no {part} part. Use a model that has one.")
        found = self._open_part(part)
        if found.metadata.checksums[MODEL] != self.metadata.parts[part]:
            raise SurnamerError(
                f"{found.name} is not the {part} part that {self.name} was exported with. "
                "Copy or export the whole bundle again, then open it anew."
            )
        if part == GIVEN and found.labels.codes != self.labels.codes:
            raise found.damaged(METADATA, "its labels are not those of the surname model")
        if part == ORIGIN and not set(self.labels.codes) <= set(found.metadata.origin_mix or ()):
            raise found.damaged(METADATA, "its origin_mix lacks a label of the surname model")
        return self._parts.setdefault(part, found)  # of two threads here, both get the first's

    def _check(self, file: str, digest: str) -> None:
        if digest != self.metadata.checksums[file]:
            raise self.damaged(file, "its checksum differs: altered, or from another model")

    @contextmanager
    def checking_model(self) -> Iterator[None]:
        """Hash model.onnx while the caller loads it, which takes 4 ms off every start."""
        digest: list[str] = []
        hashing = Thread(target=lambda: digest.append(checksum(self.files[MODEL])))
        hashing.start()
        try:
            yield
        finally:
            hashing.join()
            self._check(MODEL, digest[0])

    def damaged(self, file: str, cause: str) -> SurnamerError:
        return SurnamerError(
            f"{os.path.join(self.name, file)} is damaged ({cause}). "
            "Copy or export the bundle again."
        )

    @contextmanager
    def reading(self, file: str) -> Iterator[None]:
        """Blame `file` for whatever its content makes go wrong."""
        try:
            yield
        except KeyError as error:
            raise self.damaged(file, f"it lacks {error}") from None
        except (ValueError, TypeError, IndexError, OverflowError, RecursionError) as error:
            raise self.damaged(file, str(error)[:200]) from None


def shipped_folder(name: str) -> str:
    package = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
    in_wheel = os.path.join(package, "artifacts", name)
    in_checkout = os.path.join(os.path.dirname(os.path.dirname(package)), "artifacts", name)
    return in_checkout if os.path.isdir(in_checkout) and not os.path.isdir(in_wheel) else in_wheel


def load_bundle(model: str | os.PathLike[str]) -> Bundle:
    """Open a shipped model by name, or a bundle by its folder."""
    shipped = isinstance(model, str) and model in SHIPPED
    folder = shipped_folder(str(model)) if shipped else str(model)
    if not os.path.isdir(folder):
        raise SurnamerError(
            f"{folder} is not a bundle folder. Give a folder made by sn-export, "
            f"or a shipped model: {', '.join(SHIPPED)}."
        )
    if "model.pth" in (present := os.listdir(folder)) and METADATA not in present:
        raise SurnamerError(f"{folder} is a training run. Make a bundle of it: sn-export {folder}")
    return _open_folder(folder, trusted=shipped)


def _open_folder(folder: str, trusted: bool) -> Bundle:
    files = {file: _read(folder, file, trusted) for file in SIZE_LIMITS}
    home = os.path.abspath(folder)  # the working folder may have changed when a part is needed

    def open_part(part: str) -> Bundle:
        _check_inside(os.path.join(home, part), home, trusted)
        return _open_folder(os.path.join(home, part), trusted)

    return Bundle(folder, files, open_part)


def _check_inside(path: str, folder: str, trusted: bool) -> None:
    if not trusted and os.path.dirname(os.path.realpath(path)) != os.path.realpath(folder):
        raise SurnamerError(f"{path} links outside its bundle. Put the file itself there.")


def _read(folder: str, file: str, trusted: bool) -> bytes:
    path = os.path.join(folder, file)
    if not os.path.isfile(path):
        raise SurnamerError(f"{path} is missing. Copy or export the whole bundle again.")
    _check_inside(path, folder, trusted)
    if os.path.getsize(path) > SIZE_LIMITS[file]:
        raise SurnamerError(
            f"{path} is over the limit of {SIZE_LIMITS[file] >> 20} MiB. Export a smaller model."
        )
    try:
        with open(path, "rb") as stream:
            return stream.read()
    except OSError as error:
        raise SurnamerError(f"Cannot read {path}: {error.strerror}. Check its access.") from None
