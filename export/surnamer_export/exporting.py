"""From a run folder to a checked bundle."""

from dataclasses import asdict
from pathlib import Path, PurePath
from typing import Any

import onnx

from surnamer.errors import SurnamerError
from surnamer.model.bundle import Bundle
from surnamer.model.metadata import (
    FORMAT_VERSION,
    GIVEN,
    METADATA,
    MODEL,
    VECTORIZER,
    Metadata,
    checksum,
)
from surnamer.model.session import open_graph
from surnamer.tables.atomic import write_atomically
from surnamer_export import WEIGHT_KINDS, WeightKind
from surnamer_export.agreement import Agreement, checked_graph
from surnamer_export.references import references
from surnamer_train.config import PATH_OPTIONS
from surnamer_train.folders import BUNDLE_FOLDER, atomic_folder, check_vacant
from surnamer_train.runs import Run, load_run

FIRST_OPSET = 17
_DIGITS = 7  # as many as a float32 holds; more would only fill the metadata


def export(
    run_folder: Path,
    out: Path,
    *,
    opset: int = FIRST_OPSET,
    weights: WeightKind | None = None,
    overwrite: bool = False,
) -> Agreement:
    """Write the bundle of a run and its parts, or nothing if any fails a check.

    `weights` is float32 by default, or for a fine-tuned model the kind that its source has.
    """
    newest = onnx.defs.onnx_opset_version()
    if not FIRST_OPSET <= opset <= newest:
        raise SurnamerError(f"Opset {opset} is not supported. Use {FIRST_OPSET} to {newest}.")
    if weights not in (None, *WEIGHT_KINDS):
        raise SurnamerError(f"Unknown weights {weights!r}. Use one of: {', '.join(WEIGHT_KINDS)}.")
    check_vacant(out, overwrite, BUNDLE_FOLDER)
    bundle, agreement = _bundle_of(load_run(run_folder), run_folder, opset, weights)
    with atomic_folder(out) as draft:
        _write(bundle, draft)
    return agreement


def _bundle_of(
    run: Run, folder: Path, opset: int, weights: WeightKind | None
) -> tuple[Bundle, Agreement]:
    """A bundle in memory, which has been opened as users will open it."""
    parts = {
        name: _bundle_of(part, folder / name, opset, weights)[0] for name, part in run.parts.items()
    }
    exported = checked_graph(run, opset, weights)
    rules = run.vectorizer.to_json()
    convolves = any(node.op_type == "Conv" for node in exported.model.graph.node)
    training = {"config": _without_folders(run.config.as_dict()), "shape": run.model.shape()}
    metadata = Metadata(
        format_version=FORMAT_VERSION,
        checksums={VECTORIZER: checksum(rules)},
        parts={name: part.metadata.checksums[MODEL] for name, part in parts.items()},
        licence=run.licence,
        labels=run.labels._replace(prior=_rounded(run.labels.prior)),
        evidence=run.evidence if GIVEN in parts else run.evidence._replace(surname=1.0, given=0.0),
        origin_mix=_rounded(run.origin_mix),
        list_error=run.list_error,
        # As many names as stay in a core's cache: convolutions hold more for each. Not a power
        # of two, at which rows of a batch compete for the same cache lines: that costs an eighth.
        cpu_batch_size=248 if convolves else 500,
        references=references(run, exported),
        export={"opset": opset, **_rounded(asdict(exported.agreement))},
        training=training | _rounded(run.facts | {"history": run.history}),
    )
    for key, value in metadata.model_properties().items():
        exported.model.metadata_props.add(key=key, value=value)
    model = exported.model.SerializeToString()
    metadata.checksums[MODEL] = checksum(model)

    files = {MODEL: model, VECTORIZER: rules, METADATA: metadata.to_json()}
    bundle = Bundle(str(folder), files, parts.__getitem__)
    open_graph(bundle, "cpu")
    for part in parts:
        bundle.part(part)
    return bundle, exported.agreement


def _write(bundle: Bundle, folder: Path) -> None:
    for name, data in bundle.files.items():
        write_atomically(folder / name, data)
    for part in bundle.metadata.parts:
        (folder / part).mkdir()
        _write(bundle.part(part), folder / part)


def _without_folders(options: dict[str, Any]) -> dict[str, Any]:
    """A bundle names the files that it was trained on, but not where they lay."""
    tables = {key: _without_folders(v) for key, v in options.items() if isinstance(v, dict)}
    paths = {
        key: PurePath(v).name for key in PATH_OPTIONS if isinstance(v := options.get(key), str)
    }
    return options | tables | paths


def _rounded(data: Any) -> Any:
    if isinstance(data, dict):
        return {key: _rounded(value) for key, value in data.items()}
    if isinstance(data, list):
        return list(map(_rounded, data))
    return float(f"{data:.{_DIGITS}g}") if isinstance(data, float) else data
