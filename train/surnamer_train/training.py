"""A whole run: plan it, train its models, weigh their evidence, and save it."""

import shutil
from collections.abc import Callable, Mapping
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch

from surnamer.errors import SurnamerError, listed
from surnamer.model.metadata import FORMAT_VERSION, GIVEN, Evidence
from surnamer_train.config import make_config, read_options, with_absolute_paths
from surnamer_train.evidence import DEFAULT_EVIDENCE, fit_evidence
from surnamer_train.folders import (
    RUN_FOLDER,
    atomic_folder,
    check_replaceable,
    check_vacant,
    locked,
    refuse_other_work,
)
from surnamer_train.held_out import Trained
from surnamer_train.machine import device_named, own_random_state, own_settings
from surnamer_train.plans import Plan, RunPlan, plan_run
from surnamer_train.runs import CHECKPOINTS, CONFIG, Run, config_text, save_run
from surnamer_train.scores import against_guessing, list_error_of, scores_by_script
from surnamer_train.stages import Trainer

_FINGERPRINT = "data.sha256"  # in the checkpoints folder, which it marks as ours
_VERSION = "format_version"  # likewise; format 1 has no such file
_FREE_ON_RESUMING = ("device", "threads")


def train(
    options: Mapping[str, Any],
    out: Path,
    *,
    overwrite: bool = False,
    resume: bool = False,
    tell: Callable[[str], object] = lambda note: None,
) -> Run:
    """Train as `options` say (the keys of a config file), and save the run in `out`.

    `tell` receives a few sentences on how the data was read, before training begins.
    """
    options, checkpoints = with_absolute_paths(options, Path.cwd()), out / CHECKPOINTS
    with locked(out):
        _check_folder(out, overwrite=overwrite, resume=resume)
        if resume:
            options = read_options(checkpoints / CONFIG) | options
            if not (checkpoints / _VERSION).exists():
                resume = False  # format 1 held out other names, so its epochs cannot be continued
                tell(f"{out} was begun by surnamer 0.1.0. Training it anew with its saved options.")
        settings = make_config(options).settings
        if settings.init == str(out.resolve()):
            raise SurnamerError(
                f"{out} cannot be both the start and the result. Choose another --out."
            )
        device = device_named(settings.device)
        with own_random_state(device):
            plan = plan_run(options)
            with own_settings(plan.surname.config.settings.threads):
                surname = Trainer(plan.surname, device, checkpoints)
                given = Trainer(plan.given, device, checkpoints) if plan.given else None
                (_check_unchanged if resume else _begin)(plan, checkpoints)
                for note in plan.notes:
                    tell(note)
                run = _trained(plan, surname, given)
        save_run(run, out)
    return run


def _check_folder(out: Path, *, overwrite: bool, resume: bool) -> None:
    if not (out / CHECKPOINTS / _FINGERPRINT).exists():
        if resume:
            raise SurnamerError(f"{out} holds no unfinished run. Leave out --resume to start one.")
        refuse_other_work(out / CHECKPOINTS)
        check_vacant(out, overwrite, RUN_FOLDER)
    elif resume or overwrite:
        check_replaceable(out, RUN_FOLDER)
    else:
        raise SurnamerError(f"{out} holds an unfinished run. Add --resume, or --overwrite.")


def _begin(plan: RunPlan, checkpoints: Path) -> None:
    shutil.rmtree(checkpoints, ignore_errors=True)
    with atomic_folder(checkpoints) as draft:
        (draft / CONFIG).write_bytes(config_text(plan.surname.config))
        (draft / _FINGERPRINT).write_text(plan.fingerprint())
        (draft / _VERSION).write_text(str(FORMAT_VERSION))


def _check_unchanged(plan: RunPlan, checkpoints: Path) -> None:
    out = checkpoints.parent
    if (checkpoints / _FINGERPRINT).read_text() != plan.fingerprint():
        raise SurnamerError(
            f"The data has changed since {out} began. Start again with --overwrite."
        )
    before = make_config(read_options(checkpoints / CONFIG)).as_dict()
    after = plan.surname.config.as_dict()
    differing = [key for key in before | after if before.get(key) != after.get(key)]
    if changed := [key for key in differing if key not in _FREE_ON_RESUMING]:
        raise SurnamerError(
            f"{out} began with other values of: {listed(changed)}. Resume it without those options."
        )


def _trained(plan: RunPlan, surname_trainer: Trainer, given_trainer: Trainer | None) -> Run:
    surname = Trained(surname_trainer.fit(), plan.surname.data)
    run = _run(plan.surname, surname)
    given = None
    if plan.given and given_trainer:
        given = Trained(given_trainer.fit(), plan.given.data)
        run.parts[GIVEN] = _run(plan.given, given)
    fixed = run.config.evidence.weights()
    start = _double_surname_weights(plan.surname)
    return replace(
        run,
        facts=run.facts | {"new_names": against_guessing(surname)},
        evidence=fit_evidence(surname, given, others=plan.people, fixed=fixed, start=start),
        origin_mix=plan.origin_mix,
        list_error=list_error_of(surname),
    )


def _double_surname_weights(plan: Plan) -> Evidence:
    """What stands where the data has few double surnames: the source's weights, if it has any."""
    source = plan.pretrained
    return source.evidence if source and source.evidence.part else DEFAULT_EVIDENCE


def _run(plan: Plan, trained: Trained) -> Run:
    fitted, rows = trained.fitted, plan.data.rows
    used = int(np.count_nonzero(rows.counts))
    return Run(
        config=plan.config,
        vectorizer=plan.data.vectorizer,
        labels=plan.data.labels,
        model=fitted.model,
        history=fitted.history,
        facts={
            "rows": used - rows.made_up,
            "skipped_rows": rows.left_out + len(rows) - used,
            "fingerprint": rows.checksum(),
            "weights": sum(weight.numel() for weight in fitted.model.parameters()),
            "trials": len(fitted.trials),
            "kept_epochs": fitted.kept_epochs,
            "calibration": asdict(fitted.calibration),
            "validation_by_script": scores_by_script(trained),
            "torch": str(torch.__version__),
        },
        sample=plan.data.sample,
        licence=plan.config.settings.licence,
    )
