"""What a run says about how well it did."""

import numpy as np
import pandas as pd
import torch

from surnamer_train.alphabet import scripts_of_ids
from surnamer_train.dataset import Dataset
from surnamer_train.fitting import best_epoch
from surnamer_train.models import Model, logits_of
from surnamer_train.runs import Run

_MOST_SCORED = 50_000


def scores_by_script(model: Model, data: Dataset) -> dict[str, dict[str, float]]:
    """Under the uniform prior, with each validation spelling counting once."""
    corpus = data.validation
    pairs, owners = corpus.pairs_of(np.arange(min(len(corpus), _MOST_SCORED)))
    logits = logits_of(model, corpus.ids[:_MOST_SCORED]) - torch.tensor(data.labels.prior).log()
    hits = logits.topk(min(5, model.classes)).indices.numpy()[owners] == corpus.labels[pairs, None]
    shares = corpus.shares(pairs, owners)
    scripts = np.array(scripts_of_ids(data.vectorizer))[corpus.ids.numpy()[owners, 0]]
    rows = pd.DataFrame({"names": 1.0, "top_1": hits[:, 0], "top_5": hits.any(axis=1)})
    sums = rows.mul(shares, axis=0).groupby(scripts).sum()
    sums[["top_1", "top_5"]] = sums[["top_1", "top_5"]].div(sums["names"], axis=0)
    return {
        str(script): {str(key): round(float(x), 4) for key, x in row.items()}
        for script, row in sums.iterrows()
    }


def describe(run: Run) -> str:
    """What was trained, and how well each network did on the validation rows."""
    facts = run.facts
    lines = [
        f"{facts['rows']:,} rows, {len(run.labels.codes)} labels, {facts['weights']:,} weights."
    ]
    if facts["skipped_rows"]:
        lines.append(
            f"Left out {facts['skipped_rows']:,} rows with no surname, no label, "
            "or a label that no training row has."
        )
    for stage, history in run.history.items():
        if "val_loss" in (best := history[best_epoch(history) - 1]):
            lines.append(
                f"{stage}: best at epoch {best['epoch']} of {len(history)}, validation loss "
                f"{best['val_loss']:.3f}, class-weighted accuracy {best['val_accuracy']:.1%}."
            )
    return "\n".join(lines)
