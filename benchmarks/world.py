"""The world data, and how scores on it are computed and published."""

from pathlib import Path

import click
import numpy as np
import pandas as pd

from surnamer import Predictor
from surnamer.analysis.metrics import BINS
from surnamer.predictor import scorer_of
from surnamer_train.world.sources import read_table as read

data_option = click.option(
    "--data",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    default="../shared/data",
    show_default=True,
    help="The folder that holds world/ and book/.",
)

_FEWEST_PEOPLE, _MOST_PEOPLE = 100, 400  # of a country, as in the test files


def people_of(data: Path, source: str) -> pd.DataFrame:
    """A sample of one source's people, a row each, drawn as the test files are."""
    rows = read(data / f"world/sources/{source}.csv.gz")
    rows = rows[rows["nationality"].isin(read(data / "world/countries.csv")["code"])]
    each = rows.loc[rows.index.repeat(rows["count"] * (rows["surname"] != ""))]
    by_country = each.sample(frac=1, random_state=0).groupby("nationality")
    enough = by_country.filter(lambda people: len(people) >= _FEWEST_PEOPLE)
    sample = enough.groupby("nationality").head(_MOST_PEOPLE)
    return sample[["given", "surname", "nationality"]].reset_index(drop=True)


def as_one_string(people: pd.DataFrame) -> pd.DataFrame:
    """Each person's two names as one value, in either order at random."""
    given, surname = people["given"], people["surname"]
    given_first = np.random.default_rng(0).random(len(people)) < 0.5
    names = np.where(given_first, given + " " + surname, surname + " " + given)
    return pd.DataFrame({"surname": names, "nationality": people["nationality"]})


def outcomes(model: Path | str, people: pd.DataFrame, prior: str = "uniform") -> pd.DataFrame:
    """`people`, with how the model did on each. A person with no answer is a miss.

    Given names are used if `people` has that column.
    """
    names, given = people["surname"], people.get("given")
    countries = Predictor(model, prior=prior).predict_batch(names, 5, given=given)
    groups = Predictor(model, prior=prior, level="group").predict_batch(names, 1, given=given)
    hits = countries.nationalities == people["nationality"].to_numpy()[:, None]
    group = people["nationality"].map(group_of(model))
    return people.assign(
        top_1=hits[:, 0],
        top_5=hits.any(axis=1),
        group=group,
        right_group=group == groups.nationalities[:, 0],
        confidence=np.nan_to_num(countries.probabilities[:, 0]),
    )


def scores(model: Path | str, people: pd.DataFrame) -> dict[str, float]:
    """Uniform prior; top-1, top-5 and group as means over countries; calibration over people."""
    found = outcomes(model, people)
    means = 100 * found.groupby("nationality")[["top_1", "top_5", "right_group"]].mean().mean()
    return {
        "top-1": means["top_1"],
        "top-5": means["top_5"],
        "group": means["right_group"],
        "calibration error": calibration_error(found, weights=np.ones(len(found))),
    }


def calibration_error(found: pd.DataFrame, weights: np.ndarray) -> float:
    """The gap between how sure top answers are and how often they are right, in equal bins."""
    bins = np.minimum(found["confidence"] * BINS, BINS - 1).astype(int)
    gaps = np.bincount(bins, weights * (found["confidence"] - found["top_1"]))
    return float(abs(gaps).sum() / weights.sum())


def group_of(model: Path | str) -> dict[str, str]:
    labels = scorer_of(Predictor(model)).labels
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
