"""sn-predict"""

from typing import Any

import click

from surnamer.commands.options import (
    no_header_option,
    predictor_from,
    refuse_same_file,
    shared_options,
    source_from,
)
from surnamer.commands.terminal import Command, counts_line, echo_json, echo_table, show_progress
from surnamer.errors import SurnamerError
from surnamer.predictor import Predictor, scorer_of
from surnamer.results import Predictions

_FILE_ONLY = ("output", "column", "no_header", "prefix", "decimal")


@click.command("sn-predict", cls=Command)
@click.argument("names", nargs=-1)
@click.option("-k", type=int, default=3, show_default=True, help="Answers for each name.")
@click.option(
    "--min-probability",
    type=click.FloatRange(0, 1),
    default=0.0,
    help="Give no answer if the best one is less likely than this.",
)
@click.option("--csv", metavar="FILE", help="Score a CSV file; - is standard input.")
@click.option("-o", "--output", metavar="FILE", help="Write here, not to standard output.")
@no_header_option
@click.option("--country-names", is_flag=True, help="Write country names in place of codes.")
@click.option("--prefix", default="", help="Put this before the new columns' headings.")
@click.option(
    "--decimal",
    type=click.Choice([".", ","]),
    help="Decimal mark.  [default: a comma in files with semicolons]",
)
@shared_options
def main(names: tuple[str, ...], k: int, csv: str | None, **options: Any) -> None:
    """Estimate which countries NAMES, or the surnames in a CSV file, come from.

    An answer is a statistic about a name, never a fact about a person.
    """
    if bool(names) == (csv is not None):
        raise SurnamerError("Give either surnames, as in sn-predict Müller, or a file with --csv.")
    if csv is not None:
        if options["as_json"]:
            raise SurnamerError("--csv writes CSV. Leave out --json.")
        return _score_file(csv, k, options)
    if unused := [name for name in _FILE_ONLY if options[name]]:
        raise SurnamerError(
            f"--{unused[0].replace('_', '-')} applies to files. Add --csv, or leave it out."
        )
    if files := [name for name in names if name.lower().endswith((".csv", ".tsv", ".txt", ".gz"))]:
        raise SurnamerError(f"{files[0]} looks like a file. Score it with --csv {files[0]}")
    predictor = predictor_from(options)
    result = predictor.predict_batch(names, k, min_probability=options["min_probability"])
    if options["as_json"]:
        labels = predictor.label_names if options["country_names"] else predictor.labels
        return echo_json(_entries(names, result, labels))
    return _show(names, result, predictor)


def _entries(
    names: tuple[str, ...], result: Predictions, labels: tuple[str, ...]
) -> list[dict[str, Any]]:
    rows = zip(result.label_indices.tolist(), result.probabilities.tolist(), strict=True)
    return [
        {
            "surname": name,
            "status": status,
            "predictions": [
                {"nationality": labels[column], "probability": round(probability, 7)}
                for column, probability in zip(*row, strict=True)
                if column >= 0
            ],
        }
        for name, status, row in zip(names, result.status, rows, strict=True)
    ]


def _show(names: tuple[str, ...], result: Predictions, predictor: Predictor) -> None:
    rows = []
    for entry in _entries(names, result, scorer_of(predictor).titles):
        name = entry["surname"] + (" (truncated)" if entry["status"] == "truncated" else "")
        answers = [(a["nationality"], f"{a['probability']:.1%}") for a in entry["predictions"]]
        for rank, answer in enumerate(answers or [(f"no answer: {entry['status']}", "")]):
            rows.append(("" if rank else name, *answer))
    echo_table(("surname", scorer_of(predictor).options.level, "probability"), rows, text_columns=2)


def _score_file(csv: str, k: int, options: dict[str, Any]) -> None:
    # Imported here to keep them out of the start-up time of a single name.
    from pathlib import Path

    from surnamer.analysis.scoring import Layout, score_csv

    chosen = ("min_probability", "prefix", "country_names", "decimal")
    layout = Layout(k, **{name: options[name] for name in chosen})
    output = None if options["output"] in (None, "-") else Path(options["output"])
    refuse_same_file(output, options["prior"])
    source = source_from(csv, options)
    tally = score_csv(predictor_from(options), source, output, layout, show_progress)
    total = sum(tally.by_status.values())
    click.echo(
        f"{total:,} rows: {counts_line(tally.by_status) or 'none below the header'}.", err=True
    )
    if tally.long_rows:
        click.echo(
            f"{tally.long_rows:,} rows had more cells than the header; "
            "those cells follow the new ones.",
            err=True,
        )
