"""The training loop for one network. It can be stopped and resumed with the same result."""

import copy
import math
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F
from tqdm import tqdm

from surnamer.errors import SurnamerError
from surnamer_train.config import Recipe
from surnamer_train.corpus import Corpus, Indices
from surnamer_train.machine import seed_torch
from surnamer_train.models import Classifier, Model, logits_of
from surnamer_train.optimisers import Adam
from surnamer_train.runs import load_tensors, save_tensors

_WARM_UP = 0.1  # share of the steps over which a cycle's rate rises
_CLEARLY_WORSE = 0.05  # share above the best validation loss
_MOST_DRAWS_A_NAME = 4
CHECKPOINT_SECONDS = 2.0  # between checkpoints, as saving can take longer than a small epoch

Epoch = dict[str, float]  # one line of the history


@dataclass(frozen=True)
class Stage:
    """One fit: its data, and where it keeps its checkpoint."""

    checkpoint: Path
    seed: int
    epoch_size: int  # a refit takes as many steps as the fit that was calibrated, though larger
    train: Corpus
    validation: Corpus | None
    keeps_best: bool  # or the last epoch, where too few validation names would pick one by luck
    teacher: Model | None = None
    distil: float = 0.0
    replay: list[Epoch] | None = None  # without validation: an earlier fit's epochs to repeat


def fit(model: Classifier, recipe: Recipe, stage: Stage) -> list[Epoch]:
    """Train `model`, leave it at the epoch that is kept, and return the history."""
    optimiser = Adam(model, recipe)
    history: list[Epoch] = []
    best: dict[str, Tensor] = {}
    if stage.checkpoint.exists():
        saved = load_tensors(stage.checkpoint)
        model.load_state_dict(saved["model"])
        history += saved["history"]
        if "optimiser" not in saved:  # this stage was finished
            return history
        optimiser.load(saved["optimiser"])
        best = saved["best"]

    steps = math.ceil(stage.epoch_size * _draws_a_name(stage.train, recipe) / recipe.batch_size)
    epochs = recipe.epochs if stage.replay is None else len(stage.replay)
    saved_at = time.monotonic()
    title = stage.checkpoint.stem
    with tqdm(total=epochs * steps, initial=len(history) * steps, desc=title, disable=None) as bar:
        while len(history) < epochs and not (stage.keeps_best and _has_stalled(recipe, history)):
            if history and time.monotonic() - saved_at >= CHECKPOINT_SECONDS:
                state = {"model": model.state_dict(), "optimiser": optimiser.state}
                save_tensors(stage.checkpoint, state | {"history": history, "best": best})
                saved_at = time.monotonic()
            course = _Course(recipe, stage, history, steps)
            history.append(_epoch(model, optimiser, course, bar.update))
            bar.set_postfix({key: value for key, value in history[-1].items() if key != "rate"})
            if stage.keeps_best and best_epoch(history) == len(history):
                best = copy.deepcopy(model.state_dict())
    if stage.keeps_best:
        model.load_state_dict(best)
    model.zero_grad()
    save_tensors(stage.checkpoint, {"model": model.state_dict(), "history": history})
    return history


@dataclass(frozen=True)
class _Course:
    """Where a fit stands as an epoch begins."""

    recipe: Recipe
    stage: Stage
    history: list[Epoch]
    steps: int  # in each epoch

    def rates(self) -> list[float]:
        """The learning rate of each step of this epoch."""
        recipe, replay, done = self.recipe, self.stage.replay, len(self.history)
        if recipe.schedule == "plateau":
            cut = _plateau_cut(self.history if replay is None else replay[:done])
            return [recipe.learning_rate * cut] * self.steps
        middles = (done * self.steps + step + 0.5 for step in range(self.steps))
        return [recipe.learning_rate * _cycle(x / (recipe.epochs * self.steps)) for x in middles]


def _epoch(
    model: Classifier,
    optimiser: Adam,
    course: _Course,
    after_step: Callable[[], object],
) -> Epoch:
    recipe, stage, number = course.recipe, course.stage, len(course.history)
    # Each epoch has its own seed, so a checkpoint needs no generator state.
    rng = np.random.default_rng([stage.seed, number])
    seed_torch(int(rng.integers(2**63)), model.last_layer.weight.device)
    model.train()
    total, rates = 0.0, course.rates()
    for rate, batch in zip(rates, _batches(stage.train, recipe, course.steps, rng), strict=True):
        loss = _loss(model, recipe, stage, batch)
        _penalised(loss, model, recipe).backward()  # type: ignore[no-untyped-call]
        optimiser.step(rate)
        total += loss.item()
        after_step()
    if not math.isfinite(total):
        raise SurnamerError("The loss is no longer a number. Lower the --learning-rate.")
    line = {"epoch": number + 1, "rate": rates[-1], "train_loss": total / course.steps}
    return line | (validate(model, stage.validation) if stage.validation else {})


def best_epoch(history: list[Epoch]) -> int:
    """The epoch, counted from 1, with the least validation loss; without validation, the last."""
    losses = [line.get("val_loss", -line["epoch"]) for line in history]
    return 1 + losses.index(min(losses)) if losses else 0


def _has_stalled(recipe: Recipe, history: list[Epoch]) -> bool:
    best = best_epoch(history)
    if len(history) - best < recipe.patience:
        return False
    # A cycle's gains come as its rate falls, so a level loss is no reason to stop it.
    margin = _CLEARLY_WORSE if recipe.schedule == "cycle" else 0
    return history[-1]["val_loss"] >= history[best - 1]["val_loss"] * (1 + margin)


def validate(model: Classifier, corpus: Corpus) -> Epoch:
    loss = accuracy = 0.0
    for rows in np.array_split(np.arange(len(corpus)), 1 + len(corpus) // 2**14):
        logits, targets = logits_of(model, corpus.ids[rows]), corpus.targets(rows)
        weights = torch.from_numpy(corpus.weights[rows]).float()
        loss += float(weights @ F.cross_entropy(logits, targets, reduction="none"))
        accuracy += float(weights @ targets.gather(1, logits.argmax(1, keepdim=True))[:, 0])
    return {"val_loss": loss, "val_accuracy": accuracy}


def _cycle(progress: float) -> float:
    return min(progress / _WARM_UP, (1 - progress) / (1 - _WARM_UP))


def _plateau_cut(history: list[Epoch]) -> float:
    """Half for every second epoch in a row without a better validation loss."""
    stale = [epoch - best_epoch(history[:epoch]) for epoch in range(1, len(history) + 1)]
    return 0.5 ** sum(count > 0 and count % 2 == 0 for count in stale)


def _draws_a_name(corpus: Corpus, recipe: Recipe) -> float:
    """A plain epoch takes each person once, unless counts are so large that it would not end."""
    return 1.0 if recipe.draw_power else float(corpus.people.mean().clip(1, _MOST_DRAWS_A_NAME))


@dataclass(frozen=True)
class _Batch:
    rows: Indices
    weights: Tensor  # on each row's loss, to undo the way that rows were drawn


def _batches(
    corpus: Corpus, recipe: Recipe, steps: int, rng: np.random.Generator
) -> Iterator[_Batch]:
    draws = round(len(corpus) * _draws_a_name(corpus, recipe))
    odds = corpus.weights**recipe.draw_power if recipe.draw_power else corpus.people.copy()
    odds *= draws / odds.sum()
    # Evenly spaced draws take each name as near to its due number of times as can be.
    drawn = odds.cumsum().searchsorted(np.arange(draws) + rng.random()).clip(max=len(odds) - 1)
    weights = torch.from_numpy(corpus.weights * draws / odds).float()
    for rows in np.array_split(rng.permutation(drawn), steps):
        # Plain epochs average as torch's weighted cross-entropy does: by the batch's own weight.
        yield _Batch(rows, weights[rows] / (1 if recipe.draw_power else weights[rows].mean()))


def _loss(model: Classifier, recipe: Recipe, stage: Stage, batch: _Batch) -> Tensor:
    device = model.last_layer.weight.device
    ids, targets = stage.train.ids[batch.rows], stage.train.targets(batch.rows)
    if stage.teacher is not None:
        targets = torch.lerp(targets, logits_of(stage.teacher, ids).softmax(1), stage.distil)
    with torch.autocast(device.type, torch.bfloat16, enabled=recipe.precision == "bfloat16"):
        logits = model(ids.to(device))
    losses = F.cross_entropy(logits.float(), targets.to(device), reduction="none")
    return (losses * batch.weights.to(device)).mean()


def _penalised(loss: Tensor, model: Classifier, recipe: Recipe) -> Tensor:
    if recipe.l1 or recipe.l2:
        for matrix in (weight for weight in model.parameters() if weight.ndim > 1):
            loss = loss + recipe.l1 * matrix.abs().sum() + recipe.l2 * matrix.square().sum()
    return loss
