"""The world data, its sources, and how scores on it are computed."""

from pathlib import Path

import click
import numpy as np
import pandas as pd

from surnamer import Predictor
from surnamer.analysis.evaluation import evaluate
from surnamer.predictor import scorer_of
from surnamer.tables.labelled import Examples

data_option = click.option(
    "--data",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    default="../shared/data",
    show_default=True,
    help="The folder that holds world/ and book/.",
)

HELD_OUT_SOURCES = ("openpowerlifting", "olympics")
_PER_ENTRY = {"fakers": 0.3, "wiktionary": 0.3, "list_th": 0.3}
# Many residents of Spain from these countries bear Spanish surnames.
_NOT_FROM_INE = "IT FR DE CH US PT BE NL GB SE AD CA AU IL".split()


def read(path: Path) -> pd.DataFrame:
    return pd.read_csv(
        path, keep_default_na=False, dtype={"surname": object, "nationality": object}
    )


def read_sources(data: Path) -> pd.DataFrame:
    """Every source's rows, weighted as they are in train.csv.gz."""
    countries = read(data / "world/countries.csv")["code"]
    tables = []
    for path in sorted((data / "world/sources").glob("*.csv.gz")):
        table, source = read(path), path.name.removesuffix(".csv.gz")
        count = table["count"] * _PER_ENTRY.get(source, 1.0)
        if source.startswith("census"):
            count *= (3000 if source == "census_il" else 30_000) / count.sum()
        elif source == "sigpwned":
            count[:] = 3.0
        elif source == "ine_by_nationality":
            count *= (8000 / count.groupby(table["nationality"]).transform("sum")).clip(upper=0.2)
            count *= ~table["nationality"].isin(_NOT_FROM_INE)
        tables.append(table.assign(count=count, source=source))
    rows = pd.concat(tables, ignore_index=True)
    return rows[rows["nationality"].isin(countries) & (rows["count"] > 0)].reset_index(drop=True)


def people(rows: pd.DataFrame) -> pd.DataFrame:
    """A row a person, 100 to 400 a country, as in the test files."""
    each = rows.loc[
        rows.index.repeat(rows["count"].round().astype(int)), ["surname", "nationality"]
    ]
    each = each[each.groupby("nationality")["surname"].transform("size").to_numpy() >= 100]
    return (
        each.sample(frac=1, random_state=0).groupby("nationality").head(400).reset_index(drop=True)
    )


def scores(model: Path | str, table: pd.DataFrame) -> dict[str, float]:
    """Uniform prior; top-1, top-5 and group as means over countries; calibration over people."""
    label_ids, labels = pd.factorize(table["nationality"])
    names = table["surname"].tolist()
    examples = Examples("", names, list(labels), label_ids, np.ones(len(table)), None, 0)
    metrics = evaluate(scorer_of(Predictor(model, prior="uniform")), examples).scores["metrics"]
    return {
        "top-1": 100 * metrics["class_mean_top_1"]["value"],
        "top-5": 100 * metrics["class_mean_top_k"]["value"],
        "group": 100 * right_group(model, table).groupby(label_ids).mean().mean(),
        "calibration error": metrics["calibration_error"]["value"],
    }


def right_group(model: Path | str, table: pd.DataFrame) -> pd.Series:
    predictor = Predictor(model, prior="uniform", level="group")
    answers = predictor.predict_batch(table["surname"], 1).nationalities[:, 0]
    return table["nationality"].map(group_of(predictor)) == answers


def group_of(predictor: Predictor) -> dict[str, str]:
    labels = scorer_of(predictor).bundle.labels
    return dict(zip(labels.codes, labels.at("group"), strict=True))


def markdown(rows: list[dict[str, object]]) -> str:
    """A table with the rows' keys as headings. Percentages get one decimal, shares three."""

    def cell(value: object) -> str:
        if isinstance(value, float):
            return f"{value:.3f}" if 0 < value < 1 else f"{value:.1f}"
        return f"{value:,}" if isinstance(value, int) else str(value)

    lines = [list(rows[0]), ["---"] * len(rows[0]), *(map(cell, row.values()) for row in rows)]
    return "\n".join("| " + " | ".join(line) + " |" for line in lines)


def publish(page: Path, name: str, text: str) -> None:
    """Print `text`, and put it between the page's `<!-- name -->` and `<!-- end -->`."""
    click.echo(text)
    before, rest = page.read_text("utf-8").split(f"<!-- {name} -->\n")
    page.write_text(
        f"{before}<!-- {name} -->\n{text}\n{rest[rest.index('<!-- end -->') :]}", "utf-8"
    )
