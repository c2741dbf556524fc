"""The run folder: model.pth, vectorizer.json, config.toml, history.json and run.json."""

import io
import json
import pickle
import shutil
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import tomli_w
import torch

from surnamer.errors import SurnamerError
from surnamer.model.labels import Labels
from surnamer.model.metadata import (
    FORMAT_VERSION,
    PARTS,
    VECTORIZER,
    Evidence,
    OriginMix,
    added_since_format_1,
    check_version,
    checked_licence,
    checked_origin_mix,
    checksum,
)
from surnamer.names.vectorizer import Vectorizer
from surnamer.tables.atomic import write_atomically
from surnamer_train.config import Config, make_config, read_options
from surnamer_train.folders import atomic_folder
from surnamer_train.format_1 import upgraded_weights
from surnamer_train.models import Model, build_model

WEIGHTS, CONFIG, HISTORY, SUMMARY = "model.pth", "config.toml", "history.json", "run.json"
CHECKPOINTS = "checkpoints"  # a folder that is there while a run is unfinished


@dataclass(frozen=True)
class Run:
    config: Config
    vectorizer: Vectorizer
    labels: Labels
    model: Model
    history: dict[str, list[dict[str, float]]]  # the epochs of each stage
    facts: dict[str, Any]  # about the data, the calibration and the tools
    sample: list[str]  # training names on which an export is checked; they stay out of bundles
    # These four pass to the bundle's metadata as they are.
    evidence: Evidence = field(default_factory=Evidence)
    origin_mix: OriginMix | None = None
    list_error: Any = None
    licence: str = ""
    parts: dict[str, "Run"] = field(default_factory=dict)  # each is a run in a subfolder


def _serialised(state: dict[str, Any]) -> bytes:
    buffer = io.BytesIO()
    torch.save(state, buffer)
    return buffer.getvalue()


def save_tensors(path: Path, state: dict[str, Any]) -> None:
    write_atomically(path, _serialised(state))


def load_tensors(path: Path) -> dict[str, Any]:
    try:
        state: dict[str, Any] = torch.load(path, map_location="cpu", weights_only=True)
    except (OSError, RuntimeError, EOFError, ValueError, KeyError, pickle.UnpicklingError):
        raise SurnamerError(
            f"{path} is damaged, or holds more than weights. Train again with --overwrite."
        ) from None
    return state


def config_text(config: Config) -> bytes:
    return tomli_w.dumps(config.as_dict()).encode()


def save_run(run: Run, folder: Path) -> None:
    with atomic_folder(folder) as draft:
        _write(run, draft)
    shutil.rmtree(folder / CHECKPOINTS, ignore_errors=True)


def _write(run: Run, folder: Path) -> None:
    files = {WEIGHTS: _serialised(run.model.state_dict()), VECTORIZER: run.vectorizer.to_json()}
    summary = {
        "format_version": FORMAT_VERSION,
        "checksums": {name: checksum(data) for name, data in files.items()},
        "facts": run.facts,
        "shape": run.model.shape(),
        "labels": run.labels._asdict(),
        "evidence": run.evidence._asdict(),
        "origin_mix": run.origin_mix,
        "list_error": run.list_error,
        "licence": run.licence,
        "sample": run.sample,
    }
    files[CONFIG] = config_text(run.config)
    files[HISTORY] = json.dumps(run.history, indent=1).encode()
    files[SUMMARY] = json.dumps(summary, indent=1).encode()
    for name, data in files.items():
        write_atomically(folder / name, data)
    for name, part in run.parts.items():
        (folder / name).mkdir()
        _write(part, folder / name)


def is_run(folder: Path) -> bool:
    """Whether `folder` holds a run, finished or not."""
    return (folder / SUMMARY).exists() or (folder / CHECKPOINTS).exists()


def load_run(folder: Path) -> Run:
    if not (folder / SUMMARY).is_file():
        if (folder / CHECKPOINTS).is_dir():
            raise SurnamerError(f"{folder} is unfinished. Run: sn-train --resume --out {folder}")
        raise SurnamerError(f"{folder} is not a run: it has no {SUMMARY}. Make one with sn-train.")
    try:
        summary = json.loads((folder / SUMMARY).read_bytes())
        check_version(summary["format_version"], str(folder))
        for name in (WEIGHTS, VECTORIZER):
            if checksum((folder / name).read_bytes()) != summary["checksums"][name]:
                raise ValueError(f"{name} is altered, or from another run")
        config = make_config(read_options(folder / CONFIG))
        if summary["format_version"] == 1:
            summary |= added_since_format_1(config.as_dict())
        vectorizer = Vectorizer.from_json((folder / VECTORIZER).read_bytes())
        labels = Labels.from_dict(summary["labels"])
        model = build_model(summary["shape"], vectorizer)
        model.load_state_dict(upgraded_weights(model, load_tensors(folder / WEIGHTS)))
        return Run(
            config=config,
            vectorizer=vectorizer,
            labels=labels,
            model=model.eval(),
            history=json.loads((folder / HISTORY).read_bytes()),
            facts=summary["facts"],
            sample=summary["sample"],
            evidence=Evidence.from_dict(summary["evidence"]),
            origin_mix=checked_origin_mix(summary["origin_mix"], labels),
            list_error=summary["list_error"],
            licence=checked_licence(summary["licence"]),
            parts={part: load_run(folder / part) for part in PARTS if is_run(folder / part)},
        )
    except (OSError, ValueError, TypeError, KeyError, RuntimeError) as error:
        cause = " ".join(str(error).split())[:200]
        raise SurnamerError(f"The run {folder} is damaged ({cause}). Train it again.") from None
