"""A bundle's metadata.json as typed values. Only this module knows how the file is laid out."""

from __future__ import annotations

import hashlib
import json
import math
import os
from collections.abc import Mapping
from typing import Any, NamedTuple

from surnamer.errors import SurnamerError
from surnamer.model.labels import Labels

FORMAT_VERSION = 2
MODEL, VECTORIZER, METADATA = "model.onnx", "vectorizer.json", "metadata.json"
GIVEN, ORIGIN = PARTS = ("given", "origin")
MAX_REFERENCES = 256
# Names of the text properties in model.onnx. ONNX's own conventions give the first.
LICENCE_PROPERTY, LABELS_PROPERTY, COPY_PROPERTY = "model_license", "labels", "metadata_copy"

SHIPPED_LICENCE = "CC-BY-SA-4.0"
# Format 1 stated no licence, so the models shipped in it are known by name and by checksum.
_SHIPPED_IN_FORMAT_1 = {
    "mlp": "b9917134fdc5bba40075dfa2f5734ee29d58fb5300a78c00c1c7f26e1b7cf536",
    "cnn": "b2ba24670b7c5542b156ea0c4a34450f69cefdeb808c7fcbf8c76fd28412132a",
}
_MOST_WEIGHT = 100  # of any evidence: far above what is useful, far below what overflows

OriginMix = dict[str, list[float]]


class Evidence(NamedTuple):
    """How much each piece of a name counts: weights on log-probabilities under a uniform prior."""

    surname: float = 1.0  # the surname, beside a given name
    given: float = 0.0  # the given name
    whole: float = 1.0  # a double surname, read whole
    part: float = 0.0  # its first part, and its last

    @classmethod
    def from_dict(cls, fields: Mapping[str, Any]) -> Evidence:
        """Raises ValueError, TypeError or KeyError unless the weights are sound."""
        evidence = cls(*(fields[name] for name in cls._fields))
        if not all(type(x) in (int, float) and 0 <= x <= _MOST_WEIGHT for x in evidence):
            raise ValueError(f"evidence weights must be between 0 and {_MOST_WEIGHT}")
        return evidence


class Reference(NamedTuple):
    """A name with what the model makes of it, so that any runtime can check itself."""

    surname: str
    status: str
    ids: list[int]
    predictions: dict[str, float]  # the best few labels


class Metadata(NamedTuple):
    """docs/bundle-format.md describes each field."""

    format_version: int
    checksums: dict[str, str]  # of model.onnx and vectorizer.json
    parts: dict[str, str]  # the checksum of each part's model.onnx
    licence: str
    labels: Labels
    evidence: Evidence
    origin_mix: OriginMix | None
    list_error: Any
    cpu_batch_size: int
    references: list[Reference]
    export: dict[str, Any]
    training: dict[str, Any]

    def to_json(self) -> bytes:
        nested = {
            "labels": self.labels._asdict(),
            "evidence": self.evidence._asdict(),
            "references": [reference._asdict() for reference in self.references],
        }
        return _compact(self._asdict() | nested).encode()

    def model_properties(self) -> dict[str, str]:
        """What model.onnx says about itself: its licence, its labels, and the rest of `_copy`."""
        copy = self._copy()
        properties = {LABELS_PROPERTY: _compact(copy.pop("codes")), COPY_PROPERTY: _compact(copy)}
        return properties | ({LICENCE_PROPERTY: self.licence} if self.licence else {})

    def check_against(self, properties: Mapping[str, str]) -> None:
        """Raises ValueError unless all that decides an answer is as model.onnx recorded it.

        This stands in for a checksum of metadata.json, which may be re-indented or extended.
        """
        if self.format_version == 1:  # it has a checksum of its own
            return
        recorded = json.loads(properties.get(COPY_PROPERTY, "{}"))
        recorded["codes"] = json.loads(properties.get(LABELS_PROPERTY, "[]"))
        for field, value in self._copy().items():
            if value != dict.get(recorded, field):
                raise ValueError(
                    f"{field} is not as {MODEL} has it: altered, or from another model"
                )

    def _copy(self) -> dict[str, Any]:
        return self.labels._asdict() | {
            "evidence": self.evidence._asdict(),
            "origin_mix": self.origin_mix,
            "list_error": self.list_error,
            "parts": self.parts,
            VECTORIZER: self.checksums[VECTORIZER],
        }


def read_metadata(data: bytes, name: str) -> Metadata:
    """Raises ValueError, TypeError or KeyError unless `data` is sound. Skips unknown fields."""
    fields = json.loads(data)
    check_version(fields["format_version"], name)
    if fields["format_version"] == 1:
        fields = _upgraded(fields)
    labels = Labels.from_dict(fields["labels"])
    if not 0 < len(fields["references"]) <= MAX_REFERENCES:
        raise ValueError(f"it must have 1 to {MAX_REFERENCES} references")
    parts = dict(fields["parts"])
    return Metadata(
        format_version=fields["format_version"],
        checksums={file: fields["checksums"][file] for file in (MODEL, VECTORIZER)},
        parts={part: parts[part] for part in PARTS if part in parts},
        licence=checked_licence(fields["licence"]),
        labels=labels,
        evidence=Evidence.from_dict(fields["evidence"]),
        origin_mix=checked_origin_mix(fields["origin_mix"], labels),
        list_error=fields["list_error"],
        cpu_batch_size=max(int(fields["cpu_batch_size"]), 1),
        references=[
            Reference(str(one["surname"]), one["status"], one["ids"], dict(one["predictions"]))
            for one in fields["references"]
        ],
        export=dict(fields.get("export", {})),
        training=dict(fields.get("training", {})),
    )


def _upgraded(fields: dict[str, Any]) -> dict[str, Any]:
    """Format 1's fields in today's layout, once they have passed that format's self-checksum."""
    content = {key: value for key, value in fields.items() if key != "checksums"}
    if checksum(json.dumps(content, sort_keys=True).encode()) != fields["checksums"][METADATA]:
        raise ValueError("its checksum differs: altered, or from another model")
    added = added_since_format_1(dict(dict(fields.get("training", {})).get("config", {})))
    if fields["checksums"][MODEL] in _SHIPPED_IN_FORMAT_1.values():
        added["licence"] = SHIPPED_LICENCE
    return fields | added | {"parts": {}}


def added_since_format_1(config: Mapping[str, Any]) -> dict[str, Any]:
    """The fields that a format 1 bundle or run lacks, at the values that keep its answers."""
    is_fine_tuned_from_ours = os.path.basename(config.get("init", "")) in _SHIPPED_IN_FORMAT_1
    return {
        "licence": SHIPPED_LICENCE if is_fine_tuned_from_ours else "",
        "evidence": Evidence()._asdict(),
        "origin_mix": None,
        "list_error": None,
    }


def check_version(version: object, name: str) -> None:
    if type(version) is not int or version < 1:
        raise ValueError("format_version is not a version number")
    if version > FORMAT_VERSION:
        raise SurnamerError(
            f"{name} has format version {version}, and this surnamer reads up to "
            f"{FORMAT_VERSION}. Upgrade surnamer."
        )


def checked_licence(licence: str) -> str:
    if not str.isprintable(licence):
        raise ValueError("the licence must be printable text")
    return licence


def checked_origin_mix(mix: OriginMix | None, origins: Labels) -> OriginMix | None:
    for shares in () if mix is None else dict.values(mix):
        if len(shares) != len(origins.codes) or min(shares) < 0 or not 0 < sum(shares) < math.inf:
            raise ValueError("origin_mix must give each country a share for every origin")
    return mix


def checksum(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _compact(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
