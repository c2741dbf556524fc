"""Reads and verifies a bundle: model.onnx, vectorizer.json and metadata.json."""

import hashlib
import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from threading import Thread
from typing import Any

from surnamer.errors import SurnamerError
from surnamer.model.labels import Labels
from surnamer.names.vectorizer import Vectorizer

FORMAT_VERSION = 1
MODEL, VECTORIZER, METADATA = "model.onnx", "vectorizer.json", "metadata.json"
SHIPPED = ("mlp", "cnn")
SIZE_LIMITS = {METADATA: 8 * 2**20, VECTORIZER: 8 * 2**20, MODEL: 2**30}  # bytes
MAX_REFERENCES = 256


class Bundle:
    """A bundle in memory, so that it pickles without its folder. `open_graph` checks its model."""

    def __init__(self, name: str, files: Mapping[str, bytes]) -> None:
        self.name, self.files = name, files
        with self.reading(METADATA):
            self.metadata: dict[str, Any] = json.loads(files[METADATA])
            check_version(self.metadata["format_version"], FORMAT_VERSION, name)
            self._stated = {file: self.metadata["checksums"][file] for file in SIZE_LIMITS}
            self._check(METADATA, _digest(_canonical(self.metadata)))
            self._check(VECTORIZER, _digest(files[VECTORIZER]))
            self.labels = Labels.from_dict(self.metadata["labels"])
            if not 0 < len(self.metadata["references"]) <= MAX_REFERENCES:
                raise ValueError(f"it must have 1 to {MAX_REFERENCES} references")
        with self.reading(VECTORIZER):
            self.vectorizer = Vectorizer.from_json(files[VECTORIZER])

    def __reduce__(self) -> tuple[type["Bundle"], tuple[str, Mapping[str, bytes]]]:
        return Bundle, (self.name, self.files)

    def _check(self, file: str, digest: str) -> None:
        if digest != self._stated[file]:
            raise self.damaged(file, "its checksum differs: altered, or from another model")

    @contextmanager
    def checking_model(self) -> Iterator[None]:
        """Hash model.onnx while the caller loads it, which takes 4 ms off every start."""
        digest: list[str] = []
        hashing = Thread(target=lambda: digest.append(_digest(self.files[MODEL])))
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


def checksums(files: Mapping[str, bytes], metadata: Mapping[str, Any]) -> dict[str, str]:
    parts = {METADATA: _canonical(metadata), VECTORIZER: files[VECTORIZER], MODEL: files[MODEL]}
    return {file: _digest(data) for file, data in parts.items()}


def _canonical(metadata: Mapping[str, Any]) -> bytes:
    content = {key: metadata[key] for key in metadata if key != "checksums"}
    return json.dumps(content, sort_keys=True).encode()


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def check_version(version: object, supported: int, name: str) -> None:
    if type(version) is not int or version < 1:
        raise ValueError("format_version is not a version number")
    if version > supported:
        raise SurnamerError(
            f"{name} has format version {version}, and this surnamer reads up to {supported}. "
            "Upgrade surnamer."
        )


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
    return Bundle(folder, {file: _read(folder, file, shipped) for file in SIZE_LIMITS})


def _read(folder: str, file: str, trusted: bool) -> bytes:
    path = os.path.join(folder, file)
    if not os.path.isfile(path):
        raise SurnamerError(f"{path} is missing. Copy or export the whole bundle again.")
    if not trusted and os.path.dirname(os.path.realpath(path)) != os.path.realpath(folder):
        raise SurnamerError(f"{path} links outside its bundle. Put the file itself there.")
    if os.path.getsize(path) > SIZE_LIMITS[file]:
        raise SurnamerError(
            f"{path} is over the limit of {SIZE_LIMITS[file] >> 20} MiB. Export a smaller model."
        )
    try:
        with open(path, "rb") as stream:
            return stream.read()
    except OSError as error:
        raise SurnamerError(f"Cannot read {path}: {error.strerror}. Check its access.") from None
