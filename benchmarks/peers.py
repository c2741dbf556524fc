"""Train the fastText models that surnamer is timed against, and publish their size and accuracy.

Models that are already in --work are not trained again.
"""

import sys
from pathlib import Path
from typing import NamedTuple

import click
import fasttext
import numpy as np
import polars as pl

from lists import Lists, read_text_table
from peer_pipeline import LABEL, as_tokens
from timing import time_process
from world import data_option, markdown, publish

PAGE = Path(__file__).parent.parent / "docs/benchmarks.md"
work_option = click.option(
    "--work",
    type=click.Path(path_type=Path),
    default="runs/benchmarks",
    show_default=True,
    help="The folder that keeps the fastText models and the pools of names between runs.",
)

# fastText draws the first values of a tenth of its table on each thread, and leaves the rest as
# it found the memory. With fewer threads than this it can stop on NaN.
ALL_THREADS = 11
_ADDED_TO_PROBABILITIES = 1e-5  # by fastText's predict


class Peer(NamedTuple):
    """A fastText model on 2- to 5-grams."""

    reads_given: bool
    dimension: int
    buckets: int
    keeps_words: bool  # a row of the table for each whole name that it was trained on
    draws: int  # lines of training text
    passes: int
    rate: float = 0.5
    threads: int = ALL_THREADS


PEERS = {
    "large": Peer(False, 64, 2_000_000, keeps_words=True, draws=4_000_000, passes=3),
    "small": Peer(False, 32, 45_000, keeps_words=False, draws=4_000_000, passes=2),
    "large-both": Peer(True, 64, 2_000_000, keeps_words=True, draws=6_000_000, passes=1),
    "small-both": Peer(True, 32, 45_000, keeps_words=False, draws=4_000_000, passes=2),
}


def write_training_text(rows, peer, path):
    """Rows drawn with weight count^0.8 / country_total^0.6, half of them in ASCII."""
    from surnamer_train.corpus import romanised

    weights = pl.col("count") ** 0.8 / pl.col("count").sum().over("nationality") ** 0.6
    shares = rows.select(weights / weights.sum()).to_series().to_numpy()
    names = pl.col("given", "surname") if peer.reads_given else pl.col("surname")
    in_ascii = rows.with_columns(names.map_elements(romanised, pl.String))
    line = LABEL + pl.col("nationality") + " " + as_tokens(peer.reads_given)
    lines = pl.concat([rows, in_ascii]).select(line).to_series()
    drawn = np.random.default_rng(0).choice(len(lines), peer.draws, p=np.tile(shares, 2) / 2)
    lines.gather(drawn).to_frame().write_csv(path, include_header=False, quote_style="never")


def train(peer, text_path, path):
    """Train in a process of its own, from the text to the saved model, and return its Timing."""
    arguments = {
        "input": str(text_path),
        "dim": peer.dimension,
        "minn": 2,
        "maxn": 5,
        "bucket": peer.buckets,
        "minCount": 1 if peer.keeps_words else peer.draws,
        "epoch": peer.passes,
        "lr": peer.rate,
        "thread": peer.threads,
        "verbose": 0,
    }
    program = f"import fasttext; fasttext.train_supervised(**{arguments}).save_model({str(path)!r})"
    return time_process(sys.executable, "-c", program)


def model_path(name, lists, work):
    """Where the peer called `name` is, after training it if it is not there yet."""
    path, text, draft = (work / f"fasttext-{name}.{end}" for end in ("bin", "txt", "part"))
    if not path.exists():
        peer = PEERS[name]
        click.echo(f"Training fastText ({name}), which takes minutes.", err=True)
        rows = lists.people_rows if peer.reads_given else lists.surname_rows
        write_training_text(rows, peer, text)
        train(peer, text, draft)
        text.unlink()
        draft.rename(path)
    return path


def accuracy(model, table, reads_given=False):
    """Percent right under the uniform prior, as a mean over countries, as ours is scored."""
    prior = dict(zip(*model.get_labels(include_freq=True), strict=True))
    tokens = table.select(as_tokens(reads_given)).to_series()
    ranks = []
    for text, truth in zip(tokens, table["nationality"], strict=True):
        labels, probabilities = model.predict(text, k=-1)
        odds = (probabilities - _ADDED_TO_PROBABILITIES) / [prior[label] for label in labels]
        known = LABEL + truth in labels
        ranks.append((odds >= odds[labels.index(LABEL + truth)]).sum() if known else len(prior))
    hits = table.select("nationality", **{f"top-{k}": pl.Series(ranks) <= k for k in (1, 5)})
    means = hits.group_by("nationality").mean().drop("nationality").mean() * 100
    return means.row(0, named=True)


def eager_book_cnn(labels, length=17, alphabet=80):
    """Names to top-5 through the book's network, at its 17 letters. Any weights take as long."""
    import torch
    from torch import nn

    torch.set_num_threads(1)
    layers = [
        layer
        for depth, stride in enumerate((1, 2, 2, 1))
        for layer in (nn.Conv1d(256 if depth else alphabet, 256, 3, stride), nn.ELU())
    ]
    network = nn.Sequential(*layers, nn.Flatten(), nn.Linear(256, len(labels))).eval()
    one_hot_rows = np.eye(alphabet, dtype=np.float32)

    @torch.inference_mode()
    def predict(names):
        answers = []
        for start in range(0, len(names), 128):
            ids = np.array(names[start : start + 128], f"U{length}").view(np.int32) % alphabet
            one_hot = torch.from_numpy(one_hot_rows[ids.reshape(-1, length)])
            best = network(one_hot.transpose(1, 2)).softmax(1).topk(5)
            answers.append((labels.take(best.indices.numpy()), best.values.numpy()))
        return answers

    return predict


@click.command(help=__doc__)
@data_option
@work_option
def main(data, work):
    work.mkdir(parents=True, exist_ok=True)
    lists, rows = Lists(data, work), []
    for name, peer in PEERS.items():
        path = model_path(name, lists, work)
        test = "test-tennis-people.csv" if peer.reads_given else "test-tennis.csv"
        table = read_text_table(lists.world / test)
        rows.append(
            {
                "fastText": name.removesuffix("-both"),
                "reads": "both names" if peer.reads_given else "the surname",
                "MB": path.stat().st_size / 1e6,
                "dimension": peer.dimension,
                "buckets": peer.buckets,
                "rows drawn": peer.draws,
                "passes": peer.passes,
            }
            | accuracy(fasttext.load_model(str(path)), table, peer.reads_given)
        )
    publish(PAGE, "peers", markdown(rows))


if __name__ == "__main__":
    main()
