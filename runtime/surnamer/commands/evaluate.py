"""sn-eval"""

from pathlib import Path
from typing import Any

import click

from surnamer.commands.options import predictor_from, refuse_same_file, shared_options, source_from
from surnamer.commands.terminal import Command, echo_json, echo_table, printable
from surnamer.errors import needs_extra
from surnamer.predictor import scorer_of
from surnamer.tables.labelled import read_examples


@click.command("sn-eval", cls=Command)
@click.option("--data", required=True, metavar="FILE", help="CSV with surname and nationality.")
@click.option("--label-column", help="Heading of the label column.")
@click.option("--split", help="Score only the rows of this split: train, val or test.")
@click.option("--train", metavar="FILE", help="The training file, to score unseen surnames apart.")
@click.option("-k", type=int, default=5, show_default=True, help="The k of top-k.")
@click.option("--report", type=click.Path(path_type=Path), help="Also write this HTML page.")
@shared_options
def main(
    data: str, split: str | None, train: str | None, k: int, report: Path | None, **options: Any
) -> None:
    """Score a model on labelled surnames."""
    with needs_extra("eval", "sn-eval"):
        from surnamer.analysis.evaluation import evaluate
        from surnamer.analysis.score_tables import class_table, metric_table, remarks

        if report:
            from surnamer.analysis.report import write_report
    refuse_same_file(report, data, train, options["prior"])
    scorer = scorer_of(predictor_from(options | {"full_names": None}))
    examples = read_examples(source_from(data, options), options["label_column"])
    training = (
        read_examples(source_from(train, options), options["label_column"]) if train else None
    )
    evaluation = evaluate(scorer, examples, k, training, split=split)
    if report:
        write_report(evaluation, scorer, report, data_name=data, used_given=False)
    if options["as_json"]:
        return echo_json(evaluation.scores)
    for table in (class_table(evaluation.scores), metric_table(evaluation.scores)):
        echo_table(*table, text_columns=1)
        click.echo()
    for remark in remarks(evaluation.scores):
        click.echo(printable(remark))
    return None
