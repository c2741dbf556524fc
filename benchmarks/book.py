"""Train the main models on the book's data, and rewrite the table in docs/models.md."""

import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from timeit import repeat

import click
import pandas as pd

from surnamer import Predictor
from surnamer.analysis.evaluation import evaluate
from surnamer.predictor import scorer_of
from surnamer.tables.labelled import read_examples
from surnamer.tables.reader import Source
from surnamer_export.exporting import export
from surnamer_train.training import train
from world import data_option, markdown, publish, read

FIRST_SEED = 1337
FEW = 300


@dataclass(frozen=True)
class Row:
    options: dict[str, object]
    sample: int | None = None  # train on this many rows, with no validation rows beyond them

    def title(self) -> str:
        flags = " ".join(f"--{key.replace('_', '-')} {x}" for key, x in self.options.items())
        return f"`{flags}`" + (f", {self.sample} rows" if self.sample else "")


ROWS = (
    Row({"model": "mlp"}),
    Row({"model": "cnn"}),
    Row({"model": "nin"}),
    Row({"model": "book-mlp"}),
    Row({"model": "book-cnn", "max_surname_length": 17}),
    Row({"init": "mlp"}),
    Row({"init": "tiny"}),
    Row({"model": "mlp"}, sample=FEW),
    Row({"init": "mlp"}, sample=FEW),
    Row({"init": "tiny"}, sample=FEW),
)


def trial(row: Row, book: Path, seed: int, folder: Path) -> dict[str, float]:
    data, bundle = book, folder / "bundle"
    if row.sample:
        data = folder / "few.csv"
        rows = read(book).query("split == 'train'").sample(row.sample, random_state=seed)
        rows.drop(columns="split").to_csv(data, index=False)
    # Every value in the book's data is a surname, so none is read as a whole name.
    options = row.options | {"data": data, "seed": seed, "threads": 1, "full_names": "never"}
    start = time.perf_counter()
    train(options, folder / "run")
    seconds = time.perf_counter() - start
    export(folder / "run", bundle)

    predictor = Predictor(bundle, full_names="never")
    test = read_examples(Source(book)).in_split("test")
    scores = evaluate(scorer_of(predictor), test, training=read_examples(Source(data))).scores
    # `evaluate` leaves out labels that a small sample lacks; here they count as wrong.
    rows_covered = scores["rows"] / len(test.names)
    labels_covered = len(scores["classes"]) / len(test.labels)
    answering = repeat(
        lambda: predictor.predict_batch(test.names, 5).nationalities, number=1, repeat=5
    )
    return {
        "accuracy": 100 * scores["metrics"]["top_1"]["value"] * rows_covered,
        "macro-F1": scores["metrics"]["macro_f1"]["value"] * labels_covered,
        "unseen names": 100 * scores["unseen"]["metrics"]["top_1"]["value"],
        "bundle MB": sum(file.stat().st_size for file in bundle.iterdir()) / 1e6,
        "µs a name": 1e6 * min(answering) / len(test.names),
        "training s": seconds,
    }


def measured(row: Row, book: Path, seeds: int) -> dict[str, object]:
    trials = []
    for seed in range(FIRST_SEED, FIRST_SEED + seeds):
        with tempfile.TemporaryDirectory() as folder:
            trials.append(trial(row, book, seed, Path(folder)))
    means = pd.DataFrame(trials).mean()
    cells = {key: f"{x:.3f}" if key == "macro-F1" else f"{x:.1f}" for key, x in means.items()}
    click.echo(f"{row.title()}: {cells}", err=True)
    return {"options": row.title(), **cells}


@click.command(help=__doc__)
@data_option
@click.option("--seeds", type=click.IntRange(1), default=1, help="Runs averaged in each row.")
def main(data: Path, seeds: int) -> None:
    rows = [measured(row, data / "book/surnames_with_splits.csv", seeds) for row in ROWS]
    publish(Path(__file__).parent.parent / "docs/models.md", "book", markdown(rows))


if __name__ == "__main__":
    main()
