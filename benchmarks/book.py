"""Train every model and building block on the book's data, and rewrite docs/models.md's table."""

import tempfile
import time
from pathlib import Path
from timeit import repeat

import click
import numpy as np

from surnamer import Predictor
from surnamer.analysis.evaluation import evaluate
from surnamer.predictor import scorer_of
from surnamer.tables.labelled import read_examples
from surnamer.tables.reader import Source
from surnamer_export.exporting import export
from surnamer_train.command import main as sn_train
from surnamer_train.runs import load_run
from world import data_option, markdown, publish, read

SEEDS = (1337, 1338, 1339)
FEW = 300
WITH_TARGETS = (
    "",
    "--init mlp",
    f"--init mlp ({FEW} rows)",
    "--model book-mlp",
    "--model book-cnn",
    "--model book-cnn --max-surname-length 17",
)
OTHERS = (
    f"({FEW} rows)",
    "--init cnn",
    "--memory 0",
    "--hidden 256",
    "--model book-mlp --no-keep-case",
    "--model nin",
    "--model nin --head dense --hidden 256",
    "--model cnn",
)
BLOCKS = (
    *("", "--depth 1", "--depth 5", "--channels 32", "--kernel 5", "--stride 1,2,1"),
    *("--dilation 1,2,4", "--padding valid", "--padding full", "--local-pooling max"),
    *("--separable", "--batch-norm", "--no-residual", "--pointwise 1", "--activation gelu"),
    *("--pooling average", "--pooling sum", "--pooling l2", "--hidden 256", "--dropout 0"),
    *("--l1 1e-5", "--l2 1e-4", "--class-weight 0", "--class-weight 1"),
)


def trial(options, book, seed, folder):
    data, few = book, f"({FEW} rows)"
    if few in options:  # and no validation rows beyond those
        data = folder / "few.csv"
        rows = read(book).query("split == 'train'").sample(FEW, random_state=seed)
        rows.drop(columns="split").to_csv(data, index=False)
    start = time.perf_counter()
    arguments = ["--data", data, "--seed", seed, "--out", folder / "run"]
    sn_train([*map(str, arguments), *options.replace(few, "").split()], standalone_mode=False)
    seconds = time.perf_counter() - start
    export(folder / "run", folder / "bundle")

    predictor, test = Predictor(folder / "bundle"), read_examples(Source(book)).in_split("test")
    scores = evaluate(scorer_of(predictor), test, training=read_examples(Source(data)))
    every, unseen = scores.scores["metrics"], scores.scores["unseen"]["metrics"]
    # `evaluate` leaves out labels that a small sample lacks; here they count as wrong.
    covered = scores.scores["rows"] / len(test.names)
    labels_covered = len(scores.scores["classes"]) / len(test.labels)
    each = min(repeat(lambda: predictor.predict_batch(test.names, 5), number=1, repeat=5))
    return {
        "accuracy": 100 * every["top_1"]["value"] * covered,
        "macro-F1": every["macro_f1"]["value"] * labels_covered,
        "unseen names": 100 * unseen["top_1"]["value"],
        "weights": load_run(folder / "run").facts["weights"],
        "bundle MB": sum(file.stat().st_size for file in (folder / "bundle").iterdir()) / 1e6,
        "µs a name": 1e6 * each / len(test.names),
        "training s": seconds,
    }


def row(options, book, seeds):
    trials = []
    for seed in seeds:
        with tempfile.TemporaryDirectory() as folder:
            trials.append(trial(options, book, seed, Path(folder)))
    means = {key: float(np.mean([one[key] for one in trials])) for key in trials[0]}
    rounded = {key: f"{means[key]:.1f}" for key in ("bundle MB", "µs a name", "training s")}
    flags, _, note = options.partition("(")
    title = (f"`{flags.strip()}`" if flags else "defaults (`mlp`)") + (
        f", {note[:-1]}" if note else ""
    )
    return (
        {"options": title, "seeds": len(seeds)}
        | means
        | rounded
        | {"weights": int(means["weights"])}
    )


@click.command(help=__doc__)
@data_option
def main(data):
    book = data / "book/surnames_with_splits.csv"
    rows = [row(options, book, SEEDS) for options in WITH_TARGETS]
    blocks = [f"--model cnn --memory 0 {block}" for block in BLOCKS]
    rows += [row(options, book, SEEDS[:1]) for options in (*OTHERS, *blocks)]
    publish(Path(__file__).parent.parent / "docs/models.md", "book", markdown(rows))


if __name__ == "__main__":
    main()
