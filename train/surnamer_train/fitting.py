"""The training loop for one network. It can be stopped and resumed with the same result."""

import copy
import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F
from tqdm import tqdm

from surnamer.errors import SurnamerError
from surnamer_train.config import Recipe
from surnamer_train.corpus import Corpus, Indices
from surnamer_train.models import Classifier, Model, logits_of
from surnamer_train.runs import load_tensors, save_tensors

_WARM_UP = 0.1  # share of the steps over which a cycle's rate rises
_CLEARLY_WORSE = 0.05  # share above the best validation loss
_MOST_DRAWS_A_NAME = 4

Epoch = dict[str, float]  # one line of the history


@dataclass(frozen=True)
class Stage:
    """One fit: its data, and where it keeps its checkpoint."""

    checkpoint: Path
    seed: int
    epoch_size: int  # a refit takes as many steps as the fit that was calibrated, though larger
    train: Corpus
    validation: Corpus | None
    teacher: Model | None = None
    distil: float = 0.0
    replay: list[Epoch] | None = None  # without validation: an earlier fit's epochs to repeat


def fit(model: Classifier, recipe: Recipe, stage: Stage) -> list[Epoch]:
    """Train `model`, leave it at its best epoch, and return the history."""
    optimiser = _optimiser(model, recipe)
    history: list[Epoch] = []
    best: dict[str, Tensor] = {}
    if stage.checkpoint.exists():
        saved = load_tensors(stage.checkpoint)
        model.load_state_dict(saved["model"])
        optimiser.load_state_dict(saved["optimiser"])
        history, best = saved["history"], saved["best"]

    steps = math.ceil(stage.epoch_size * _draws_a_name(stage.train, recipe) / recipe.batch_size)
    epochs = recipe.epochs if stage.replay is None else len(stage.replay)
    start = len(history) * steps
    with tqdm(total=epochs * steps, initial=start, desc=stage.checkpoint.stem, disable=None) as bar:
        while len(history) < epochs and not _has_stalled(recipe, history):
            epoch = len(history)
            # Each epoch has its own seed, so a checkpoint needs no generator state.
            rng = np.random.default_rng([stage.seed, epoch])
            torch.manual_seed(int(rng.integers(2**63)))
            cut = _plateau_cut(recipe, history if stage.replay is None else stage.replay[:epoch])
            model.train()
            total = 0.0
            for step, (rows, weights) in enumerate(_batches(stage.train, recipe, steps, rng)):
                progress = (epoch * steps + step + 0.5) / (recipe.epochs * steps)
                rate = recipe.learning_rate * cut * _cycle(recipe, progress)
                for group in optimiser.param_groups:
                    group["lr"] = rate * group["share"]
                total += _step(model, optimiser, recipe, stage, rows, weights)
                bar.update()
            if not math.isfinite(total):
                raise SurnamerError("The loss is no longer a number. Lower the --learning-rate.")
            line = {"epoch": epoch + 1, "rate": rate, "train_loss": total / steps}
            history.append(line | (validate(model, stage.validation) if stage.validation else {}))
            bar.set_postfix({key: value for key, value in history[-1].items() if key != "rate"})
            if best_epoch(history) == len(history):
                best = copy.deepcopy(model.state_dict())
            state = {"model": model.state_dict(), "optimiser": optimiser.state_dict()}
            save_tensors(stage.checkpoint, state | {"history": history, "best": best})
    model.load_state_dict(best)
    model.zero_grad()
    return history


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


def _optimiser(model: Classifier, recipe: Recipe) -> torch.optim.Optimizer:
    last = list(model.last_layer.parameters())
    rest = [weight for weight in model.parameters() if not any(weight is other for other in last)]
    groups: list[dict[str, Any]] = [
        {"params": last, "share": 1.0},
        {"params": rest, "share": recipe.encoder_rate},
    ]
    return torch.optim.AdamW(groups, weight_decay=recipe.weight_decay, fused=True)


def _cycle(recipe: Recipe, progress: float) -> float:
    if recipe.schedule != "cycle":
        return 1.0
    return min(progress / _WARM_UP, (1 - progress) / (1 - _WARM_UP))


def _plateau_cut(recipe: Recipe, history: list[Epoch]) -> float:
    """Half for every second epoch in a row without a better validation loss."""
    stale = [epoch - best_epoch(history[:epoch]) for epoch in range(1, len(history) + 1)]
    halvings = sum(count > 0 and count % 2 == 0 for count in stale)
    return 0.5**halvings if recipe.schedule == "plateau" else 1.0


def _draws_a_name(corpus: Corpus, recipe: Recipe) -> float:
    """A plain epoch takes each person once, unless counts are so large that it would not end."""
    return 1.0 if recipe.draw_power else float(corpus.people.mean().clip(1, _MOST_DRAWS_A_NAME))


def _batches(
    corpus: Corpus, recipe: Recipe, steps: int, rng: np.random.Generator
) -> Iterator[tuple[Indices, Tensor]]:
    """Rows, and the loss weights that undo the way they were drawn."""
    draws = round(len(corpus) * _draws_a_name(corpus, recipe))
    odds = corpus.weights**recipe.draw_power if recipe.draw_power else corpus.people.copy()
    odds *= draws / odds.sum()
    # Evenly spaced draws take each name as near to its due number of times as can be.
    drawn = odds.cumsum().searchsorted(np.arange(draws) + rng.random()).clip(max=len(odds) - 1)
    weights = torch.from_numpy(corpus.weights * draws / odds).float()
    for rows in np.array_split(rng.permutation(drawn), steps):
        # Plain epochs average as torch's weighted cross-entropy does: by the batch's own weight.
        yield rows, weights[rows] / (1 if recipe.draw_power else weights[rows].mean())


def _step(
    model: Classifier,
    optimiser: torch.optim.Optimizer,
    recipe: Recipe,
    stage: Stage,
    rows: Indices,
    weights: Tensor,
) -> float:
    device = model.last_layer.weight.device
    ids, targets = stage.train.ids[rows], stage.train.targets(rows)
    if stage.teacher is not None:
        targets = torch.lerp(targets, logits_of(stage.teacher, ids).softmax(1), stage.distil)
    with torch.autocast(device.type, torch.bfloat16, enabled=recipe.precision == "bfloat16"):
        logits = model(ids.to(device))
    losses = F.cross_entropy(logits.float(), targets.to(device), reduction="none")
    loss = penalised = (losses * weights.to(device)).mean()
    if recipe.l1 or recipe.l2:
        for matrix in (weight for weight in model.parameters() if weight.ndim > 1):
            penalised = (
                penalised + recipe.l1 * matrix.abs().sum() + recipe.l2 * matrix.square().sum()
            )
    optimiser.zero_grad(set_to_none=False)
    penalised.backward()  # type: ignore[no-untyped-call]
    optimiser.step()
    return loss.item()
