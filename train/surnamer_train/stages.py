"""Trains one model: a trial for each fold, calibration, a refit on all rows, and the memory."""

import copy
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch

from surnamer_train.calibration import Trial, calibrate
from surnamer_train.config import Recipe
from surnamer_train.corpus import Corpus
from surnamer_train.fitting import Epoch, Stage, best_epoch, fit
from surnamer_train.machine import seed_torch
from surnamer_train.memory import Calibration, memorise
from surnamer_train.models import Classifier, Model, logits_of
from surnamer_train.plans import Plan

_CONTINUED_RATE = 0.5  # of the peak, when a refit goes on from the trial's weights
_ENOUGH_TO_PICK_AN_EPOCH = 100  # validation names
# A seed is the user's plus multiples of these, so that no two networks or stages share one.
_NETWORK_SEED_STEP, _STAGE_SEED_STEP = 1_000_003, 2**32
_MEMORY_BATCH = 2**12


@dataclass(frozen=True)
class Fitted:
    model: Model
    trials: list[Model]  # one for each fold, calibrated and with a memory if `model` has one
    calibration: Calibration
    history: dict[str, list[Epoch]]  # of the first trial and the refit
    kept_epochs: dict[str, int]  # of the first trial


@dataclass(frozen=True)
class _Round:
    """One training of all the networks: on a fold, or without `validation` on all rows."""

    suffix: str
    train: Corpus
    validation: Corpus | None


class Trainer:
    def __init__(self, plan: Plan, device: torch.device, checkpoints: Path) -> None:
        self._config, self._data, self._prefix = plan.config, plan.data, plan.prefix
        self._device, self._checkpoints = device, checkpoints
        self._stages = 0
        self._history: dict[str, list[Epoch]] = {}
        # The refit follows the first trial: its epoch size, its kept epochs, perhaps its weights.
        self._epoch_size = 0
        self._kept: dict[str, int] = {}
        self._first: dict[str, Classifier] = {}
        # Every network is built now, so that an impossible shape is refused before any training.
        self._fresh: dict[str, Classifier] = {}
        for role, recipes in (("member", plan.config.members), ("teacher", plan.config.teachers)):
            for number, recipe in enumerate(recipes, 1):
                self._fresh[f"{role}-{number}"] = self._new_network(recipe, plan).to(device)

    def _new_network(self, recipe: Recipe, plan: Plan) -> Classifier:
        seed_torch(plan.config.settings.seed + _NETWORK_SEED_STEP * len(self._fresh), self._device)
        vectorizer, codes = plan.data.vectorizer, plan.data.labels.codes
        if plan.pretrained and not self._fresh:
            return plan.pretrained.classifier(recipe, vectorizer, codes)
        return Classifier(recipe, vectorizer, len(codes))

    def fit(self) -> Fitted:
        settings, data = self._config.settings, self._data
        trials = []
        for number, fold in enumerate(data.folds, 1):
            train = data.corpus(fold.train)
            self._epoch_size = self._epoch_size or len(train)
            suffix = f"-fold-{number}" * (number > 1)
            model = self._fit_round(_Round(suffix, train, data.corpus(fold.validation)))
            trials.append(Trial(model, train, held_out=data.corpus(fold.calibration)))
        calibration = calibrate(trials, torch.tensor(data.labels.prior), settings)
        finished = [self._finished(trial.model, trial.train, calibration) for trial in trials]
        model = finished[0]
        if settings.refit:
            whole = data.corpus(data.final_counts)
            model = self._fit_round(_Round("-final", whole, validation=None))
            model = self._finished(model, whole, calibration)
        return Fitted(model, finished, calibration, self._history, self._kept)

    def _fit_round(self, round_: _Round) -> Model:
        teachers = self._config.teachers
        teacher = self._fit_ensemble("teacher", teachers, None, round_) if teachers else None
        return self._fit_ensemble("member", self._config.members, teacher, round_)

    def _fit_ensemble(
        self, role: str, recipes: tuple[Recipe, ...], teacher: Model | None, round_: _Round
    ) -> Model:
        """A Model sums its members' logits, so each is scaled by its share of the votes."""
        members = []
        for number, recipe in enumerate(recipes, 1):
            member = self._fit_network(f"{role}-{number}", recipe, teacher, round_)
            member.scale_logits(recipe.vote / sum(other.vote for other in recipes))
            members.append(member)
        return Model(members)

    def _fit_network(
        self, name: str, recipe: Recipe, teacher: Model | None, round_: _Round
    ) -> Classifier:
        settings, title = self._config.settings, name + round_.suffix
        network = self._fresh[name]
        stage = Stage(
            checkpoint=self._checkpoints / f"{self._prefix}{title}.pth",
            seed=settings.seed + _STAGE_SEED_STEP * self._stages,
            epoch_size=self._epoch_size,
            train=round_.train.flattened(recipe.count_power),
            validation=round_.validation,
            keeps_best=self._can_pick_an_epoch(recipe, round_.validation),
            teacher=teacher,
            distil=settings.distil,
        )
        self._stages += 1
        is_refit = round_.validation is None
        if is_refit and settings.refit == 1:
            stage = replace(stage, replay=self._history[name][: self._kept[name]])
        elif is_refit:
            network = self._first[name]
            epochs = max(1, round(settings.refit * self._kept[name]))
            rate = recipe.learning_rate * _CONTINUED_RATE
            recipe = replace(recipe, epochs=epochs, learning_rate=rate, schedule="cycle")
        network = copy.deepcopy(network)
        history = fit(network, recipe, stage)
        if name not in self._first:
            self._first[name] = copy.deepcopy(network)
            self._kept[name] = best_epoch(history) if stage.keeps_best else len(history)
        if is_refit or title == name:
            self._history[title] = history
        return network

    def _can_pick_an_epoch(self, recipe: Recipe, validation: Corpus | None) -> bool:
        """A cycle is planned to end well, so it takes many names to overrule that."""
        if not validation:
            return False
        is_enough = len(self._data.folds) == 1 and len(validation) >= _ENOUGH_TO_PICK_AN_EPOCH
        return is_enough or recipe.schedule == "plateau"

    def _finished(self, model: Model, learned: Corpus, calibration: Calibration) -> Model:
        """Fold the calibration into the weights, and add the memory."""
        settings = self._config.settings
        for member in model.classifiers:
            member.scale_logits(calibration.sharpness)
        if settings.memory:
            seed_torch(settings.seed, self._device)
            predicted = _pair_probabilities(model, learned)
            model.memory = memorise(learned, predicted, calibration, settings.memory)
        for member in model.classifiers:
            member.scale_logits(calibration.confidence)
        return model.cpu().eval()


def _pair_probabilities(model: Model, corpus: Corpus) -> torch.Tensor:
    parts = []
    for rows in np.array_split(np.arange(len(corpus)), 1 + len(corpus) // _MEMORY_BATCH):
        pairs, owners = corpus.pairs_of(rows)
        parts.append(logits_of(model, corpus.ids[rows]).softmax(1)[owners, corpus.labels[pairs]])
    return torch.cat(parts)
