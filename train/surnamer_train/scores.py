"""What a run measures on held-out names, and what it says about them."""

import math
from typing import Any

import numpy as np
import torch

from surnamer.analysis.list_error import measure_list_error
from surnamer.model.metadata import GIVEN
from surnamer_train.alphabet import scripts_of_ids
from surnamer_train.held_out import Trained, sample_of
from surnamer_train.models import logits_of
from surnamer_train.runs import Run

_MOST_SCORED = 50_000
_BEYOND_LUCK = 2.33  # standard errors: guessing does this well one time in a hundred
_NO_WEIGHT = 0.1


def scores_by_script(trained: Trained) -> dict[str, dict[str, float]]:
    """Of the first trial, under the uniform prior, with each validation spelling counting once."""
    data, model = trained.data, trained.fitted.trials[0]
    corpus = data.corpus(data.folds[0].validation)
    if not len(corpus):
        return {}
    pairs, owners = corpus.pairs_of(np.arange(min(len(corpus), _MOST_SCORED)))
    logits = logits_of(model, corpus.ids[:_MOST_SCORED]) - torch.tensor(data.labels.prior).log()
    hits = logits.topk(min(5, model.classes)).indices.numpy()[owners] == corpus.labels[pairs, None]
    shares = corpus.shares(pairs, owners)
    scripts = np.array(scripts_of_ids(data.vectorizer))[corpus.ids.numpy()[owners, 0]]

    def scores(script: str) -> dict[str, float]:
        own = shares * (scripts == script)
        names = own.sum()
        found = {"names": names, "top_1": own @ hits[:, 0] / names}
        found["top_5"] = own @ hits.any(axis=1) / names
        return {key: round(float(value), 4) for key, value in found.items()}

    return {str(script): scores(script) for script in np.unique(scripts)}


def against_guessing(trained: Trained) -> dict[str, Any]:
    """Top-1 on new names as a mean over labels, so that always naming the largest is no gain."""
    data, rows = trained.data, trained.data.rows
    labels, answers = [], []
    for judge, fold in zip(trained.trials, data.folds, strict=True):
        chosen = sample_of(rows, fold.validation)
        # Relatives get one answer, so they are one piece of evidence.
        pairs = data.spellings.surnames[chosen] * len(rows.codes) + rows.labels[chosen]
        chosen = chosen[np.unique(pairs, return_index=True)[1]]
        labels.append(rows.labels[chosen])
        answers.append(judge.logs(rows.take(chosen).names).argmax(1).numpy())
    truth, answer = np.concatenate(labels), np.concatenate(answers)
    sizes = np.bincount(truth)
    weights = 1 / (sizes[truth] * np.count_nonzero(sizes))
    accuracy = float(weights @ (answer == truth))
    # Answers dealt out at random would each hit with the share that its label has of the weight.
    guessing = max(1 / len(rows.codes), float(weights @ np.isin(answer, truth)) / len(set(truth)))
    error = math.sqrt(guessing * (1 - guessing) * float(weights @ weights))
    return {
        "names": len(truth),
        "top_1": round(accuracy, 4),
        "guessing": round(guessing, 4),
        "beats_guessing": accuracy > guessing + _BEYOND_LUCK * error,
    }


def list_error_of(trained: Trained) -> Any:
    """The model's own error in make-up estimates."""
    folds, labels = list(trained.held_out()), trained.data.labels
    logs = torch.cat([judge.logs(rows.names) for judge, rows in folds]).double()
    return measure_list_error(
        probabilities=(logs + torch.tensor(labels.prior).log()).softmax(1).numpy(),
        truth=np.concatenate([rows.labels for _, rows in folds]),
        weights=np.concatenate([rows.counts for _, rows in folds]),
        labels=labels,
    )


def describe(run: Run) -> str:
    """What was trained, and how well it did on held-out names."""
    facts = run.facts
    lines = [
        f"{facts['rows']:,} rows, {len(run.labels.codes)} labels, {facts['weights']:,} weights."
    ]
    if facts["skipped_rows"]:
        lines.append(
            f"Left out {facts['skipped_rows']:,} rows with no label, a label that no training "
            "row has, or no one person's name (--full-names never takes values as they stand)."
        )
    if facts["trials"] == 1:  # of several, each has too few names for its own figures to matter
        for stage, epoch in facts["kept_epochs"].items():
            kept = run.history[stage][epoch - 1]
            lines.append(
                f"{stage}: kept epoch {epoch} of {len(run.history[stage])}, validation loss "
                f"{kept['val_loss']:.3f}, class-weighted accuracy {kept['val_accuracy']:.1%}."
            )
    lines.append(_verdict(facts["new_names"]))
    if GIVEN in run.parts:
        lines.append(_given_names(run))
    if run.licence:
        lines.append(f"The model's licence is {run.licence}.")
    return "\n".join(lines)


def _verdict(scores: dict[str, Any]) -> str:
    measured = (
        f"On {scores['names']:,} held-out surnames the top answer was right {scores['top_1']:.0%} "
        f"of the time, as a mean over labels; guessing gives {scores['guessing']:.0%}."
    )
    if scores["beats_guessing"]:
        return measured
    return (
        f"{measured}\nAs far as these can show, the model is no better than guessing on new "
        "surnames. Add rows, or check the labels."
    )


def _given_names(run: Run) -> str:
    facts, evidence = run.parts[GIVEN].facts, run.evidence
    line = (
        f"Given names: {facts['rows']:,} rows, {facts['weights']:,} weights. A given name counts "
        f"{evidence.given:.2f}, and the surname beside it {evidence.surname:.2f}."
    )
    if facts["skipped_rows"]:
        line += f" {facts['skipped_rows']:,} rows had no usable given name or label."
    if evidence.given < _NO_WEIGHT:
        line += " They add next to nothing; --no-given makes a smaller model."
    return line
