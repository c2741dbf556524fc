"""sn-predict"""

import os
from typing import TYPE_CHECKING, Any

import click

from surnamer.commands.options import (
    no_header_option,
    once_option,
    predictor_from,
    refuse_same_file,
    say_columns,
    shared_options,
    source_from,
)
from surnamer.commands.terminal import (
    Command,
    clear_progress,
    counts_line,
    echo_json,
    echo_table,
    show_progress,
)
from surnamer.errors import SurnamerError
from surnamer.names.people import People
from surnamer.names.statuses import STATUS_WORDS, Status
from surnamer.predictor import scorer_of
from surnamer.results import Predictions
from surnamer.scorer import check_count

if TYPE_CHECKING:
    from surnamer.analysis.scoring import Tally

_FILE_ONLY = ("output", "column", "given_column", "no_given", "sheet", "no_header", "prefix")
_FILE_ENDINGS = (
    *(".csv", ".tsv", ".tab", ".txt", ".gz", ".zip", ".json", ".jsonl"),
    *(".xlsx", ".xlsm", ".xls", ".ods", ".parquet", ".pq"),
)


@click.command("sn-predict", cls=Command)
@click.argument("names", nargs=-1)
@click.option(
    "--given", metavar="NAME", multiple=True, help="A given name; one for each of NAMES, in order."
)
@click.option("-k", type=int, default=3, show_default=True, help="Answers for each name.")
@click.option(
    "--min-probability",
    type=click.FloatRange(0, 1),
    default=0.0,
    help="Give no answer if the best one is less likely than this.",
)
@once_option(
    "--csv", metavar="FILE", help="Score a CSV, .xlsx or Parquet file; - is standard input."
)
@once_option(
    "-o",
    "--output",
    metavar="FILE",
    help="Write this .csv, .xlsx or .parquet file, not to the screen.",
)
@click.option("--each-person", is_flag=True, help="Answer for each person in a list of authors.")
@no_header_option
@click.option("--country-names", is_flag=True, help="Write country names in place of codes.")
@click.option("--prefix", default="", help="Put this before the new columns' headings.")
@shared_options
def main(names: tuple[str, ...], k: int, csv: str | None, **options: Any) -> None:
    """Estimate which countries NAMES, or the names in a file, come from.

    A name is a surname or a whole name. An answer is a statistic about a name, never a fact
    about a person.
    """
    if bool(names) == (csv is not None):
        raise SurnamerError(
            "Give either names, as in sn-predict Müller, or one file with --csv, but not both."
        )
    if csv is None:
        _score_names(list(names), k, options)
    elif options["as_json"]:
        raise SurnamerError("--csv writes a table. Leave out --json.")
    elif options["given"]:
        raise SurnamerError("--given is for names. For a file, use --given-column.")
    else:
        _score_file(csv, k, options)


def _score_names(names: list[str], k: int, options: dict[str, Any]) -> None:
    if unused := [name for name in _FILE_ONLY if options[name]]:
        raise SurnamerError(
            f"--{unused[0].replace('_', '-')} applies to files. Add --csv, or leave it out."
        )
    if file := next(filter(_looks_like_file, names), None):
        raise SurnamerError(f"{file} looks like a file. Score it with --csv {file}")
    if options["each_person"]:
        from surnamer.reading.authors import each_person

        names, _ = each_person(names)
    given = list(options["given"]) or None
    if given and len(given) != len(names):
        raise SurnamerError(
            f'Give --given once for each name ({len(names)}), or write whole names: "Robert Lee".'
        )
    scorer, people = scorer_of(predictor_from(options)), People(names, given)
    found = scorer.top(people, k, min_probability=options["min_probability"])
    if options["as_json"]:
        labels = scorer.answer_names if options["country_names"] else scorer.answers
        echo_json(_entries(people, found, labels))
    else:
        _show(_entries(people, found, scorer.titles), scorer.options.level)
    if Status.SEVERAL_PEOPLE in found.status_indices.tolist():
        click.echo("To answer for each of several people, add --each-person.", err=True)


def _looks_like_file(name: str) -> bool:
    """A file that is merely called Rossi does not count."""
    is_path = any(mark in name for mark in "./\\") and os.path.isfile(name)
    return is_path or name.lower().endswith(_FILE_ENDINGS)


def _entries(people: People, found: Predictions, labels: tuple[str, ...]) -> list[dict[str, Any]]:
    columns, probabilities = found.label_indices.tolist(), found.probabilities.tolist()
    return [
        {
            "surname": name,
            **({} if people.given is None else {"given": people.given[row]}),
            "status": found.status[row],
            "predictions": [
                {"nationality": labels[column], "probability": round(probability, 7)}
                for column, probability in zip(columns[row], probabilities[row], strict=True)
                if column >= 0
            ],
        }
        for row, name in enumerate(people.names)
    ]


def _show(entries: list[dict[str, Any]], level: str) -> None:
    rows = []
    for entry in entries:
        name = " ".join(filter(None, (entry.get("given"), entry["surname"])))
        name += " (truncated)" if entry["status"] == Status.TRUNCATED.word else ""
        answers = [(a["nationality"], f"{a['probability']:.1%}") for a in entry["predictions"]]
        for rank, answer in enumerate(answers or [(f"no answer: {entry['status']}", "")]):
            rows.append(("" if rank else name, *answer))
    echo_table(("name", level, "probability"), rows, text_columns=2)


def _score_file(path: str, k: int, options: dict[str, Any]) -> None:
    # Imported here to keep them out of the start-up time of a single name.
    from pathlib import Path

    from surnamer.analysis.scoring import score_table
    from surnamer.tables.answers import NewColumns
    from surnamer.tables.output import open_writer
    from surnamer.tables.reader import open_table

    output = None if options["output"] in (None, "-") else Path(options["output"])
    refuse_same_file(output, options["prior"])
    check_count("threads", options["threads"])
    scorer = scorer_of(predictor_from(options | {"threads": 1}))  # the job has the threads
    labels = scorer.answer_names if options["country_names"] else scorer.answers
    new = NewColumns(labels, scorer.answer_count(k), options["prefix"], options["each_person"])
    source = source_from(path, options)
    with open_table(source) as table, open_writer(output, table, new) as writer:
        tally = score_table(
            scorer,
            table,
            writer,
            new,
            min_probability=options["min_probability"],
            workers=_workers(options["threads"], is_parquet=table.is_parquet),
            progress=show_progress,
        )
    clear_progress()
    say_columns(table)
    if table.given_column is not None and not scorer.uses_given:
        click.echo("This model and level answer from the surname alone.", err=True)
    _report(tally)


def _workers(threads: int, *, is_parquet: bool) -> int:
    """Each scoring thread can take 100 MB, which pyarrow needs too: Parquet gets one by default."""
    origin = click.get_current_context().get_parameter_source("threads")
    if threads == 1:
        return 0
    return 1 if is_parquet and origin is click.core.ParameterSource.DEFAULT else threads


def _report(tally: "Tally") -> None:
    statuses = {word: tally.statuses[word] for word in STATUS_WORDS if word in tally.statuses}
    total = tally.statuses.total()
    lines = [f"{total:,} rows: {counts_line(statuses) or 'none below the header'}."]
    if tally.not_data:
        lines.append(
            f"Rows that are not people, and were not scored: {counts_line(tally.not_data)}."
        )
    if several := statuses.get(Status.SEVERAL_PEOPLE.word):
        lines.append(f"{several:,} cells hold several people. Add --each-person for a row each.")
    if tally.shifted:
        lines.append(
            f"{tally.shifted:,} rows have more cells than the header, from {tally.first_shifted}. "
            "Where that may have moved the name, the status is damaged. "
            "Put quotes around cells that hold the separator."
        )
    click.echo("\n".join(lines), err=True)
