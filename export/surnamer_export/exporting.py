"""From a run folder to a checked bundle."""

from contextlib import ExitStack, suppress
from dataclasses import asdict, dataclass, fields
from pathlib import Path, PurePath

import numpy as np
import onnx
import torch
from numpy.typing import NDArray

from surnamer.errors import SurnamerError
from surnamer.model.bundle import Bundle
from surnamer.model.devices import open_session
from surnamer.model.metadata import (
    FORMAT_VERSION,
    GIVEN,
    METADATA,
    MODEL,
    PARTS,
    VECTORIZER,
    Metadata,
    checksum,
)
from surnamer.model.session import BIAS, IDS, MEMBERSHIP, PROBABILITIES, open_graph
from surnamer.tables.atomic import write_atomically
from surnamer_export import WEIGHT_KINDS, WeightKind
from surnamer_export.graphs import onnx_model
from surnamer_export.references import REFERENCE_NAMES, references
from surnamer_train.config import PATH_OPTIONS
from surnamer_train.folders import atomic_folder, check_vacant
from surnamer_train.models import logits_of
from surnamer_train.runs import SUMMARY, Run, load_run

FIRST_OPSET = 17
TOLERANCE = 1e-5  # of a probability, with float32 weights
MOST_CHANGED = 0.02  # share of top answers, with smaller weights


@dataclass(frozen=True)
class Agreement:
    """How the exported model compares with the torch one."""

    names: int
    largest_difference: float
    changed_top_answers: float


class _Exported:
    def __init__(self, run: Run, opset: int, kind: WeightKind) -> None:
        self.data = onnx_model(
            run.model, run.vectorizer.max_length, opset, kind
        ).SerializeToString()
        written = onnx.load_from_string(self.data)
        if [(entry.domain, entry.version) for entry in written.opset_import] != [("", opset)]:
            raise SurnamerError(
                f"The exported file is not at opset {opset}. No bundle was written."
            )
        self.convolves = any(node.op_type == "Conv" for node in written.graph.node)
        try:
            onnx.checker.check_model(written, full_check=True)
            self._session = open_session(self.data, "cpu")
        except Exception as error:  # onnxruntime's errors share no narrower base class
            raise SurnamerError(
                f"onnxruntime cannot run opset {opset} ({str(error)[-200:].strip()}). "
                "Use a lower --opset, or upgrade onnxruntime."
            ) from None
        zeros = np.zeros(len(run.labels.codes), np.float32)
        self._feed = {BIAS: zeros, MEMBERSHIP: zeros[:, None]}

    def __call__(self, ids: NDArray[np.int32]) -> NDArray[np.float32]:
        batches = np.array_split(ids, 1 + len(ids) // 256)
        runs = [self._session.run([PROBABILITIES], self._feed | {IDS: batch}) for batch in batches]
        return np.concatenate([outputs[0] for outputs in runs])


def export(
    run_folder: Path,
    out: Path,
    *,
    opset: int = FIRST_OPSET,
    weights: WeightKind = "float32",
    overwrite: bool = False,
) -> Agreement:
    """Write the bundle of a run, or nothing if it fails a check."""
    newest = onnx.defs.onnx_opset_version()
    if not FIRST_OPSET <= opset <= newest:
        raise SurnamerError(f"Opset {opset} is not supported. Use {FIRST_OPSET} to {newest}.")
    if weights not in WEIGHT_KINDS:
        raise SurnamerError(f"Unknown weights {weights!r}. Use one of: {', '.join(WEIGHT_KINDS)}.")
    for folder in (out, *(out / part for part in PARTS)):
        check_vacant(folder, overwrite, foreign=[SUMMARY])
    bundle = _bundle_of(load_run(run_folder), run_folder, opset, weights)
    _write(bundle, out)
    return Agreement(*(bundle.metadata.export[spec.name] for spec in fields(Agreement)))


def _bundle_of(run: Run, folder: Path, opset: int, weights: WeightKind) -> Bundle:
    """The run in `folder` with its parts, as a bundle in memory that opens as users open it."""
    parts = {
        name: _bundle_of(part, folder / name, opset, weights) for name, part in run.parts.items()
    }
    exported = _Exported(run, opset, "float32")
    agreement = _compare(run, exported)
    if not agreement.largest_difference <= TOLERANCE:
        raise SurnamerError(
            f"onnxruntime and torch differ by {agreement.largest_difference:.1e}, over the "
            f"{TOLERANCE} allowed, so no bundle was written. Train with some --weight-decay, "
            "as very large weights magnify rounding."
        )
    if weights != "float32":
        exported = _Exported(run, opset, weights)
        agreement = _compare(run, exported)
        if agreement.changed_top_answers > MOST_CHANGED or np.isnan(agreement.largest_difference):
            raise SurnamerError(
                f"With {weights} weights {agreement.changed_top_answers:.1%} of top answers "
                f"change, over the {MOST_CHANGED:.0%} allowed, so no bundle was written. "
                "Use larger --weights."
            )

    rules = run.vectorizer.to_json()
    config = run.config.as_dict()
    config |= {key: PurePath(config[key]).name for key in PATH_OPTIONS}
    metadata = Metadata(
        format_version=FORMAT_VERSION,
        checksums={VECTORIZER: checksum(rules)},
        parts={name: part.metadata.checksums[MODEL] for name, part in parts.items()},
        licence=run.licence,
        labels=run.labels,
        evidence=run.evidence if GIVEN in parts else run.evidence._replace(surname=1.0, given=0.0),
        origin_mix=run.origin_mix,
        list_error=run.list_error,
        # As many names as stay in a core's cache: convolutions hold more for each.
        cpu_batch_size=256 if exported.convolves else 512,
        references=references(run, exported),
        export={"opset": opset, "weights": weights, **asdict(agreement)},
        training={
            "config": config,
            "shape": run.model.shape(),
            **run.facts,
            "history": run.history,
        },
    )
    graph = onnx.load_from_string(exported.data)
    onnx.helper.set_model_props(graph, metadata.model_properties())
    model = graph.SerializeToString()
    metadata.checksums[MODEL] = checksum(model)
    files = {MODEL: model, VECTORIZER: rules, METADATA: metadata.to_json()}
    bundle = Bundle(str(folder), files, parts.__getitem__)
    open_graph(bundle, "cpu")
    for part in parts:
        bundle.part(part)
    return bundle


def _write(bundle: Bundle, out: Path) -> None:
    with ExitStack() as drafts:
        draft = drafts.enter_context(atomic_folder(out))
        for name, data in bundle.files.items():
            write_atomically(draft / name, data)
        for part in bundle.metadata.parts:
            place = out / part if (out / part).is_dir() else draft / part
            part_draft = drafts.enter_context(atomic_folder(place))
            for name, data in bundle.part(part).files.items():
                write_atomically(part_draft / name, data)
    for part in set(PARTS) - set(bundle.metadata.parts):
        for name in bundle.files:
            (out / part / name).unlink(missing_ok=True)
        with suppress(OSError):  # it is not there, or it holds other files
            (out / part).rmdir()


def _compare(run: Run, exported: _Exported) -> Agreement:
    """On training names and awkward ones: shortest first, mixed together, and the awkward alone."""
    every_length = "abcdefghij" * 26
    edge_cases = [
        *REFERENCE_NAMES,
        *(every_length[:n] for n in (2, 3, 5, run.vectorizer.max_length)),
    ]
    ids, lengths, _ = run.vectorizer.encode(edge_cases + run.sample)
    edges = np.count_nonzero(lengths[: len(edge_cases)])
    ids, lengths = ids[lengths > 0], lengths[lengths > 0]
    expected = logits_of(run.model, torch.from_numpy(ids)).softmax(1).numpy()

    found = np.empty_like(expected)
    order = lengths.argsort(kind="stable")
    found[order] = exported(ids[order])
    alone = np.concatenate([exported(ids[row : row + 1]) for row in range(edges)])
    differences = (found - expected, alone - expected[:edges], exported(ids[:200]) - expected[:200])
    changed = found.argmax(1) != expected.argmax(1)
    return Agreement(
        len(ids), float(np.max([abs(d).max() for d in differences])), float(changed[edges:].mean())
    )
