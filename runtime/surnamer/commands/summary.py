"""sn-summary"""

from pathlib import Path
from typing import Any

import click

from surnamer.analysis.summary import summarise_csv
from surnamer.commands.options import (
    no_header_option,
    predictor_from,
    refuse_same_file,
    shared_options,
    source_from,
)
from surnamer.commands.terminal import (
    Command,
    clear_progress,
    counts_line,
    echo_json,
    echo_table,
    printable,
    show_progress,
)
from surnamer.errors import needs_extra
from surnamer.predictor import scorer_of
from surnamer.shares import Composition

_LEAST_SHOWN = 0.005


@click.command("sn-summary", cls=Command)
@click.option("--csv", required=True, metavar="FILE", help="The list; - is standard input.")
@click.option("--by", metavar="COLUMN", help="Estimate apart for each value of this column.")
@click.option("--plot", type=click.Path(path_type=Path), help="Also draw a .png, .svg or .pdf.")
@no_header_option
@shared_options
def main(csv: str, by: str | None, plot: Path | None, **options: Any) -> None:
    """Estimate the make-up of a list of surnames, with 90% intervals.

    Shares at --level group are much surer than those of single countries.
    """
    if plot:
        with needs_extra("eval", "--plot"):
            from surnamer.analysis.share_plots import plot_composition, plot_format
        plot_format(plot)
    refuse_same_file(plot, csv, options["prior"])
    scorer = scorer_of(predictor_from(options))
    groups = summarise_csv(scorer, source_from(csv, options), by, show_progress)
    clear_progress()
    if plot:
        plot_composition(groups, dict(zip(scorer.answers, scorer.answer_names, strict=True)), plot)
    if options["as_json"]:
        entries = [
            {
                "by": None if by is None else value,
                "scored": shares.scored,
                "unscorable": shares.unscorable,
                "shares": [share._asdict() for share in shares],
            }
            for value, shares in groups.items()
        ]
        return echo_json(entries)
    titles = dict(zip(scorer.answers, scorer.titles, strict=True))
    for value, shares in groups.items():
        _show(
            "" if by is None else f"{by} {value or '(blank)'}: ",
            shares,
            titles,
            scorer.options.level,
        )
    return None


def _show(heading: str, shares: Composition, titles: dict[str, str], level: str) -> None:
    left_out = f"; left out {counts_line(shares.unscorable)}" if shares.unscorable else ""
    click.echo(printable(f"{heading}{shares.scored:,} names scored{left_out}"))
    rows = [
        (titles[label], f"{share:.1%}", f"{low:.1%} to {high:.1%}")
        for label, share, low, high in shares
        if share >= _LEAST_SHOWN
    ]
    if rest := shares[len(rows) :]:
        rows.append((f"others ({len(rest)})", f"{sum(one.share for one in rest):.1%}", ""))
    if rows:
        echo_table((level, "share", "90% interval"), rows, text_columns=1)
    click.echo()
