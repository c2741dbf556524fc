"""Small data and quick runs for the tests of training."""

import random

import numpy as np
import torch

from support import ENDINGS, labelled_rows, write_csv
from surnamer_train.config import make_config
from surnamer_train.dataset import make_dataset
from surnamer_train.models import logits_of
from surnamer_train.rows import read_surnames

HEADER = ("surname", "nationality")
NEW = labelled_rows(50, seed=1)
SMALL = {"embedding": 8, "buckets": 500, "epochs": 4}
SMALL_CNN = {"model": "cnn", "embedding": 8, "channels": 8, "depth": 2, "epochs": 2}
GIVEN_ENDINGS = {"IT": ("aldo", "ella"), "PL": ("slaw", "iszka"), "FI": ("ikki", "jukka")}


def probabilities(run, names):
    ids = torch.from_numpy(run.vectorizer.encode(list(names)).ids)
    return logits_of(run.model, ids).softmax(1).numpy()


def accuracy(run, rows=NEW):
    names, labels = zip(*rows, strict=True)
    return np.mean(np.array(run.labels.codes)[probabilities(run, names).argmax(1)] == labels)


def same_weights(first, second):
    a, b = (run.model.state_dict() for run in (first, second))
    return a.keys() == b.keys() and all(torch.equal(a[name], b[name]) for name in a)


def split_file(folder, rows=None, validation=NEW):
    """A file with validation rows of its own, so that a run on it is a single fit."""
    parts = {"train": rows or labelled_rows(), "val": validation}
    lines = [(*row, split) for split, some in parts.items() for row in some]
    return write_csv(folder / "split.csv", [(*HEADER, "split"), *lines])


def dataset_of(folder, lines, **options):
    config = make_config({"data": str(write_csv(folder / "rows.csv", lines)), **options})
    return make_dataset(read_surnames(config.settings), config)


def people(each, seed=0, surname_fits=0.5, given_fits=0.5):
    """Rows of given name, surname and label. A name that does not fit comes from any label."""
    rng = random.Random(seed)

    def name(label, endings, fits):
        origin = label if rng.random() < fits else rng.choice(list(endings))
        return labelled_rows(1, rng.random(), {origin: endings[origin]})[0][0]

    return [
        (name(label, GIVEN_ENDINGS, given_fits), name(label, ENDINGS, surname_fits), label)
        for label in ENDINGS
        for _ in range(each)
    ]
