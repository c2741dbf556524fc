"""sn-eval"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from surnamer.analysis.evaluation import evaluate
from surnamer.analysis.score_tables import class_table, metric_table, remarks
from surnamer.commands.options import (
    once_option,
    predictor_from,
    refuse_same_file,
    shared_options,
    source_from,
)
from surnamer.commands.terminal import (
    Command,
    clear_progress,
    echo_json,
    echo_table,
    printable,
    show_progress,
)
from surnamer.errors import SurnamerError, needs_extra
from surnamer.predictor import scorer_of
from surnamer.tables.labelled import Examples, example_blocks
from surnamer.tables.reader import Table, open_table


@click.command("sn-eval", cls=Command)
@once_option(
    "--data", required=True, metavar="FILE", help="CSV, Excel or Parquet with names and labels."
)
@once_option("--label-column", help="Heading or number of the label column.")
@once_option("--split", help="Score only the rows of this split: train, val or test.")
@once_option("--train", metavar="FILE", help="The training file, to score unseen surnames apart.")
@once_option("--train-sheet", help="Name or number of the training file's sheet.")
@click.option("-k", type=int, default=5, show_default=True, help="The k of top-k.")
@once_option("--report", type=click.Path(path_type=Path), help="Also write this HTML page.")
@shared_options
def main(
    data: str, split: str | None, train: str | None, k: int, report: Path | None, **options: Any
) -> None:
    """Score a model on people whose labels are known."""
    if report:
        with needs_extra("eval", "sn-eval --report"):
            from surnamer.analysis.report import write_report
    if options["train_sheet"] and not train:
        raise SurnamerError("--train-sheet names a sheet of the file given to --train. Add that.")
    refuse_same_file(report, data, train, options["prior"])
    scorer = scorer_of(predictor_from(options))

    with ExitStack() as stack:
        stack.callback(clear_progress)
        table = stack.enter_context(open_table(source_from(data, options)))
        examples, training = _Reading(table, options["label_column"]), None
        if train:
            source = source_from(train, options)
            source = replace(source, sheet=options["train_sheet"], given_column=None)
            training = _Reading(stack.enter_context(open_table(source)), options["label_column"])
        evaluation = evaluate(scorer, examples, k, training, split=split)
    has_given = table.given_column is not None
    if report:
        used_given = has_given and scorer.uses_given
        write_report(evaluation, scorer, report, data_name=table.name, used_given=used_given)

    click.echo(printable(examples.columns), err=True)
    if has_given and not scorer.uses_given:
        click.echo("At this model and level, only the surname is scored.", err=True)
    if evaluation.scores["split"] and not split:
        click.echo(f"Scored the {evaluation.scores['split']} split; see --split.", err=True)
    if options["as_json"]:
        echo_json(evaluation.scores)
    else:
        _echo_scores(evaluation.scores)


class _Reading:
    """A table's labelled rows in blocks, which shows its progress as they are taken."""

    def __init__(self, table: Table, label_column: str | None) -> None:
        self._table, self._label_column = table, label_column
        self.columns = ""  # the sentence on the columns in use

    def __iter__(self) -> Iterator[Examples]:
        rows = 0
        for block in example_blocks(self._table, self._label_column):
            yield block
            self.columns, rows = block.columns, rows + len(block.names)
            show_progress(rows, self._table.fraction_read())


def _echo_scores(scores: dict[str, Any]) -> None:
    for table in (class_table(scores), metric_table(scores)):
        echo_table(table.header, table.rows, text_columns=1)
        click.echo()
    for remark in remarks(scores):
        click.echo(printable(remark))
