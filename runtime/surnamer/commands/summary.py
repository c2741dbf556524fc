"""sn-summary"""

from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

import click

from surnamer.analysis.share_tables import json_entries, tidy_header, tidy_rows
from surnamer.analysis.summary import Split, Summary, count_column_of, rows_of, summarise
from surnamer.commands.options import (
    no_header_option,
    once_option,
    predictor_from,
    refuse_same_file,
    say_columns,
    shared_options,
    source_from,
)
from surnamer.commands.summary_text import show_summary
from surnamer.commands.terminal import (
    Command,
    clear_progress,
    counts_line,
    echo_json,
    show_progress,
)
from surnamer.errors import SurnamerError, needs_extra
from surnamer.predictor import scorer_of
from surnamer.scorer import Scorer
from surnamer.tables.atomic import descriptor_named
from surnamer.tables.headings import Role
from surnamer.tables.output import format_of, write_table
from surnamer.tables.reader import open_table

_BY = Role("by", "", "--by")
_STANDARD_OUTPUT = 1
_PATH = click.Path(path_type=Path)


@click.command("sn-summary", cls=Command)
@once_option(
    "--csv",
    required=True,
    metavar="FILE",
    help="A CSV, .xlsx or Parquet file; - is standard input.",
)
@click.option(
    "--count-column",
    metavar="COLUMN",
    help="How many people each row stands for, if its heading is not a usual one.",
)
@click.option("--no-count", is_flag=True, help="Count each row once, whatever its columns say.")
@once_option("--by", metavar="COLUMN", help="Estimate apart for each value of this column.")
@click.option(
    "--bin",
    "bin_width",
    type=click.IntRange(1, 10**6),
    metavar="YEARS",
    help="Gather the years, dates or numbers of --by into bins this wide.",
)
@click.option(
    "--compare",
    nargs=2,
    metavar="FROM TO",
    help="Give the difference between these values of --by.  [default: the two, if it has two]",
)
@click.option("-o", "--output", type=_PATH, help="Also write a tidy .csv, .xlsx or .parquet table.")
@click.option("--plot", type=_PATH, help="Also draw a .png, .svg or .pdf.")
@no_header_option
@shared_options
def main(csv: str, plot: Path | None, **options: Any) -> None:
    """Estimate the make-up of a list of people, with 90% intervals.

    --level origin says where their surnames come from; the other levels, where they live. Shares
    at --level group are much surer than those of single countries.
    """
    _check_options(options)
    output = options["output"]
    if plot:
        with needs_extra("eval", "--plot"):
            from surnamer.analysis.share_plots import plot_format, plot_summary
        plot_format(plot)
    format_of(output)
    refuse_same_file(plot, csv, options["prior"])
    refuse_same_file(output, csv, options["prior"])

    scorer = scorer_of(predictor_from(options))
    summary = _summarise_file(scorer, csv, options)
    names = dict(zip(scorer.answers, scorer.answer_names, strict=True))
    if plot:
        plot_summary(summary, names, plot)
    if output:
        path = None if str(output) == "-" else output
        write_table(path, tidy_header(summary), tidy_rows(summary, names))
        if path is None or descriptor_named(path) == _STANDARD_OUTPUT:
            return  # the table takes the place of the text
    if options["as_json"]:
        echo_json(list(json_entries(summary)))
    else:
        titles = dict(zip(scorer.answers, scorer.titles, strict=True))
        show_summary(summary, titles, scorer.options.level)


def _check_options(options: dict[str, Any]) -> None:
    if options["as_json"] and str(options["output"]) == "-":
        raise SurnamerError("--json and -o - both go to standard output. Give one of them.")
    for key, option in (("bin_width", "--bin"), ("compare", "--compare")):
        if options[key] and options["by"] is None:
            raise SurnamerError(f"{option} works on the values of a column. Name it with --by.")
    if options["no_count"] and options["count_column"] is not None:
        raise SurnamerError("Give either --count-column or --no-count.")


def _summarise_file(scorer: Scorer, csv: str, options: dict[str, Any]) -> Summary:
    with open_table(source_from(csv, options | {"output": None})) as table:
        by = split = count = None
        if options["by"] is not None:
            by = table.require(_BY, options["by"])
            heading = table.header[by].strip() or options["by"]
            split = Split(heading, bin_width=options["bin_width"], compare=options["compare"])
        if not options["no_count"]:
            count = count_column_of(table, options["count_column"], by)
        blocks = rows_of(table, count_column=count, by_column=by, progress=show_progress)
        summary = summarise(scorer, blocks, split)
    clear_progress()
    say_columns(table, counts=count, the_lists=by)
    _say_statuses(summary, table.skipped)
    return summary


def _say_statuses(summary: Summary, skipped: Counter[str]) -> None:
    """The closing line of sn-predict, for all the lists together."""
    totals: defaultdict[str, float] = defaultdict(int)
    for shares in summary.lists.values():
        scored = {"ok": shares.scored - shares.truncated, "truncated": shares.truncated}
        for status, count in (scored | shares.unscorable).items():
            totals[status] += count
    found = {status: round(count, 2) for status, count in totals.items() if count}
    line = f"{round(sum(totals.values()), 2):,} names: {counts_line(found) or 'none'}."
    if skipped:
        line += f"\nRows that are not people, and were not scored: {counts_line(skipped)}."
    click.echo(line, err=True)
