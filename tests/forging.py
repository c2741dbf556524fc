"""Alters a bundle and makes its own checks fit again, as a forger could."""

import json
from contextlib import suppress

import onnx
from google.protobuf.message import DecodeError

from surnamer import SurnamerError
from surnamer.model.metadata import METADATA, MODEL, VECTORIZER, checksum, read_metadata

_UNSOUND = (SurnamerError, DecodeError, LookupError, ValueError, TypeError, OverflowError)


def resealed(files, change=None):
    """A bundle's `files`, by name, after `change` has altered the content of its metadata."""
    files, metadata = dict(files), json.loads(files[METADATA])
    if change:
        change(metadata)
    metadata["checksums"] = {name: checksum(files[name]) for name in (MODEL, VECTORIZER)}
    with suppress(*_UNSOUND):  # then loading must fail before the copy is looked at
        model = onnx.load_from_string(files[MODEL])
        typed = read_metadata(json.dumps(metadata).encode(), "forged")
        properties = {entry.key: entry.value for entry in model.metadata_props}
        onnx.helper.set_model_props(model, properties | typed.model_properties())
        files[MODEL] = model.SerializeToString()
        metadata["checksums"][MODEL] = checksum(files[MODEL])
    return files | {METADATA: json.dumps(metadata).encode()}


def reseal(folder, change=None):
    files = {name: (folder / name).read_bytes() for name in (MODEL, VECTORIZER, METADATA)}
    for name, data in resealed(files, change).items():
        (folder / name).write_bytes(data)
