"""A whole run: fit, calibrate, refit on all rows, memorise, save."""

import copy
import shutil
from collections.abc import Mapping
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch

from surnamer.errors import SurnamerError, listed
from surnamer.model.bundle import METADATA
from surnamer_train.calibration import calibrate
from surnamer_train.config import (
    AUTO,
    Config,
    Recipe,
    make_config,
    read_options,
    with_absolute_paths,
)
from surnamer_train.corpus import Corpus
from surnamer_train.dataset import Dataset, load_dataset
from surnamer_train.fitting import Epoch, Stage, best_epoch, fit
from surnamer_train.folders import atomic_folder, check_vacant
from surnamer_train.memory import memorise
from surnamer_train.models import Classifier, Model, logits_of
from surnamer_train.pretrained import Pretrained, load_pretrained
from surnamer_train.runs import CHECKPOINTS, CONFIG, Run, config_text, save_run
from surnamer_train.scores import scores_by_script

_FINGERPRINT = "data.sha256"
_CONTINUED_RATE = 0.5  # of the peak, when a refit goes on from the best checkpoint


def train(
    options: Mapping[str, Any], out: Path, *, overwrite: bool = False, resume: bool = False
) -> Run:
    """Train as `options` say (the keys of a config file), and save the run in `out`."""
    options = with_absolute_paths(options, Path.cwd())
    checkpoints = out / CHECKPOINTS
    if resume:
        options = _resumed(options, out)
    elif (checkpoints / _FINGERPRINT).exists():
        if not overwrite:
            raise SurnamerError(f"{out} holds an unfinished run. Add --resume, or --overwrite.")
    else:
        check_vacant(out, overwrite, foreign=[METADATA, CHECKPOINTS])

    config = make_config(options)
    if config.settings.init == str(out.resolve()):
        raise SurnamerError(f"{out} cannot be both the start and the result. Choose another --out.")
    pretrained = load_pretrained(config.settings.init) if config.settings.init else None
    if pretrained:
        config = make_config(pretrained.completed(options))
    device = _device(config.settings.device)
    data = load_dataset(config.settings, pretrained.vectorizer if pretrained else None)
    config = config.sized_for(len(data.whole), data.refit)
    trainer = _Trainer(config, data, pretrained, device, checkpoints)

    if not resume:
        shutil.rmtree(checkpoints, ignore_errors=True)
        with atomic_folder(checkpoints) as draft:
            (draft / CONFIG).write_bytes(config_text(config))
            (draft / _FINGERPRINT).write_text(data.facts["fingerprint"])
    elif (checkpoints / _FINGERPRINT).read_text() != data.facts["fingerprint"]:
        raise SurnamerError(
            f"The data has changed since {out} began. Start again with --overwrite."
        )
    run = trainer.run()
    save_run(run, out)
    return run


def _resumed(options: Mapping[str, Any], out: Path) -> dict[str, Any]:
    if not (out / CHECKPOINTS / _FINGERPRINT).exists():
        raise SurnamerError(f"{out} holds no unfinished run. Leave out --resume to start one.")
    saved = read_options(out / CHECKPOINTS / CONFIG)
    before, after = (make_config(values).as_dict() for values in (saved, {**saved, **options}))
    if changed := [
        key
        for key in before | after
        if key != "device" and _differs(before.get(key), after.get(key))
    ]:
        raise SurnamerError(
            f"{out} began with other values of: {listed(changed)}. Resume it without those options."
        )
    return saved | {"device": after["device"]}


def _differs(saved: Any, given: Any) -> bool:
    """An option that was left automatic agrees with whatever it was worked out to be."""
    if isinstance(saved, list) and isinstance(given, list) and len(saved) == len(given):
        tables = zip(saved, given, strict=True)
        return any(_differs(old[key], new[key]) for old, new in tables for key in old)
    return bool(given not in (saved, AUTO))


def _device(name: str) -> torch.device:
    if name == "cuda" and not torch.cuda.is_available():
        raise SurnamerError(
            "PyTorch finds no CUDA device. Install a CUDA build of torch, or use --device cpu."
        )
    if name == "cpu" or not torch.cuda.is_available():
        return torch.device("cpu")
    torch.backends.cudnn.deterministic = True
    return torch.device("cuda")


class _Trainer:
    def __init__(
        self,
        config: Config,
        data: Dataset,
        pretrained: Pretrained | None,
        device: torch.device,
        checkpoints: Path,
    ) -> None:
        self._config, self._data, self._checkpoints = config, data, checkpoints
        self._history: dict[str, list[Epoch]] = {}
        self._fitted: dict[str, Classifier] = {}
        # Every network is built now, so that an impossible shape is refused before any training.
        self._fresh: dict[str, Classifier] = {}
        for role, recipes in (("member", config.members), ("teacher", config.teachers)):
            for number, recipe in enumerate(recipes):
                torch.manual_seed(config.settings.seed + 1_000_003 * len(self._fresh))
                build = pretrained.classifier if pretrained and not self._fresh else None
                network = (
                    build(recipe, data.vectorizer, data.labels.codes)
                    if build
                    else Classifier(recipe, data.vectorizer, len(data.labels.codes))
                )
                self._fresh[f"{role}-{number + 1}"] = network.to(device)

    def run(self) -> Run:
        settings, data = self._config.settings, self._data
        model = self._fit_all(final=False)
        remembered = data.train if settings.memory else None
        calibration = calibrate(
            model, remembered, data.calibration, torch.tensor(data.labels.prior)
        )
        by_script = scores_by_script(model, data)
        if settings.refit:
            model = self._fit_all(final=True)
        for member in model.classifiers:
            member.scale_logits(calibration.sharpness)
        if settings.memory:
            torch.manual_seed(settings.seed)
            predicted = _pair_probabilities(model, data.whole)
            model.memory = memorise(data.whole, predicted, calibration, settings.memory)
        for member in model.classifiers:
            member.scale_logits(calibration.confidence)
        facts = data.facts | {
            "weights": sum(weight.numel() for weight in model.parameters()),
            "calibration": asdict(calibration),
            "validation_by_script": by_script,
            "torch": str(torch.__version__),
        }
        model = model.cpu().eval()
        return Run(
            self._config, data.vectorizer, data.labels, model, self._history, facts, data.sample
        )

    def _fit_all(self, final: bool) -> Model:
        teachers = self._config.teachers
        teacher = self._fit_ensemble("teacher", teachers, None, final) if teachers else None
        return self._fit_ensemble("member", self._config.members, teacher, final)

    def _fit_ensemble(
        self, role: str, recipes: tuple[Recipe, ...], teacher: Model | None, final: bool
    ) -> Model:
        members = []
        for number, recipe in enumerate(recipes, 1):
            member = copy.deepcopy(self._fit_one(f"{role}-{number}", recipe, teacher, final))
            member.scale_logits(recipe.vote / sum(other.vote for other in recipes))
            members.append(member)
        return Model(members)

    def _fit_one(self, name: str, recipe: Recipe, teacher: Model | None, final: bool) -> Classifier:
        settings, data = self._config.settings, self._data
        title = f"{name}-final" if final else name
        network = copy.deepcopy(self._fresh[name])
        seed = settings.seed + 2**32 * len(self._history)
        checkpoint = self._checkpoints / f"{title}.pth"
        stage = Stage(
            checkpoint, seed, len(data.train), data.train, data.validation, teacher, settings.distil
        )
        if final:
            stage = replace(stage, train=data.whole, validation=None)
            useful = self._history[name][: best_epoch(self._history[name])]
            if settings.refit == 1:
                stage = replace(stage, replay=useful)
            else:
                network = self._fitted[name]
                epochs = max(1, round(settings.refit * len(useful)))
                rate = recipe.learning_rate * _CONTINUED_RATE
                recipe = replace(recipe, epochs=epochs, learning_rate=rate, schedule="cycle")
        self._history[title] = fit(network, recipe, stage)
        self._fitted[name] = network
        return network


def _pair_probabilities(model: Model, corpus: Corpus) -> torch.Tensor:
    parts = []
    for rows in np.array_split(np.arange(len(corpus)), 1 + len(corpus) // 2**12):
        pairs, owners = corpus.pairs_of(rows)
        parts.append(logits_of(model, corpus.ids[rows]).softmax(1)[owners, corpus.labels[pairs]])
    return torch.cat(parts)
