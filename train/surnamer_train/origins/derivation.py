"""From surnames by country to surnames by origin, and to each country's mix of origins."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from surnamer.errors import SurnamerError, listed
from surnamer_train.corpus import romanised
from surnamer_train.origins.mixture import Bearers, Mixture
from surnamer_train.origins.recipe import Method, Recipe, Role
from surnamer_train.origins.spelling import Matrix

_LEAST_SHARE = 0.03  # of a surname's bearers; an origin with less gets no row
_STRANGERS = 10.0  # people of the world's mix added to each country, since a sample misses some
_LEAST_IN_A_MIX = 1e-4  # so that no country's prior overrules a name that leaves no doubt
_BREAKS = re.compile(r"[\s'-]+")


@dataclass(frozen=True)
class Origins:
    surnames: pd.DataFrame  # surname, origin, count
    mixes: pd.DataFrame  # a row for each country's code, and a column of shares for each origin


def derive(table: pd.DataFrame, groups: Mapping[str, str], recipe: Recipe) -> Origins:
    """`table` has surname, nationality and count; `groups` gives each country's group."""
    if unknown := sorted(set(table["nationality"].unique()) - set(groups)):
        raise SurnamerError(f"The countries file lacks: {listed(unknown)}. Add their rows.")
    origins = sorted(set(groups.values()))
    roles = recipe.roles(groups, origins)
    rows = table.groupby(["surname", "nationality"], as_index=False)[["count"]].sum()
    spellings, surnames = pd.factorize(rows["surname"])
    keys = np.array([key_of(surname) for surname in surnames.tolist()], object)
    has_latin_key = np.array([key.isascii() for key in keys])
    rows = rows.assign(spelling=spellings, key=keys[spellings])

    by_surname = np.zeros((len(surnames), len(origins)), np.float32)
    by_country = pd.DataFrame(0.0, pd.Index(list(groups), name="code"), origins)
    # How much of a country's data is in its own script says nothing about its people, so the
    # names that have no Latin spelling get a mixture of their own.
    for _, part in rows.groupby(has_latin_key[spellings]):
        for residents, shares in _shared_out(part, roles, len(origins), recipe.method):
            people = shares * residents["count"].to_numpy(np.float32)[:, None]
            by_surname[residents["spelling"].to_numpy()] += people
            by_country.loc[residents["nationality"].iloc[0]] += people.sum(0, dtype=np.float64)
    sharpened = _sharpened(by_surname, recipe.method.sharpness)
    return Origins(_long_table(sharpened, surnames, origins), _mixes(by_country))


def key_of(surname: str) -> str:
    """What the spellings of one name have in common: De León and Deleon both give "deleon"."""
    return _BREAKS.sub("", romanised(surname).lower())


def _shared_out(
    rows: pd.DataFrame, roles: Mapping[str, Role], origins: int, method: Method
) -> Iterator[tuple[pd.DataFrame, Matrix]]:
    """Each country's rows, and each row's share in each origin."""
    numbers, names = pd.factorize(rows["key"])
    tables, countries, positions = [], [], []
    for code, residents in rows.assign(number=numbers).groupby("nationality"):
        distinct, position = np.unique(residents["number"], return_inverse=True)
        counts = np.bincount(position, residents["count"]).astype(np.float32)
        tables.append(residents)
        countries.append(Bearers(roles[str(code)], distinct, counts))
        positions.append(position)
    mixture = Mixture(names.tolist(), countries, origins, method)
    mixture.fit()
    for number, residents in enumerate(tables):
        yield residents, mixture.shares(number)[positions[number]]


def _sharpened(people: Matrix, power: float) -> Matrix:
    """Moves bearers from each surname's lesser origins to its greater ones.

    A name mostly has one origin. Its lesser shares are often migrants that a home took for its
    own, such as the Patels of Britain, and a prior that favours that origin would magnify them.
    """
    weights = (people / people.max(1, keepdims=True)) ** np.float32(power)
    sharpened: Matrix = weights * (people.sum(1) / weights.sum(1))[:, None]
    return sharpened


def _long_table(people: Matrix, surnames: "pd.Index[str]", origins: list[str]) -> pd.DataFrame:
    """A row for each main origin of each surname. The main origins take the others' bearers."""
    totals = people.sum(1)
    least = np.minimum(_LEAST_SHARE * totals, people.max(1))
    rows, columns = np.nonzero((people >= least[:, None]) & (people > 0))
    counts = people[rows, columns]
    counts *= totals[rows] / np.bincount(rows, counts)[rows]
    return pd.DataFrame(
        {"surname": surnames[rows], "origin": np.array(origins, object)[columns], "count": counts}
    )


def _mixes(people: pd.DataFrame) -> pd.DataFrame:
    people = people + _STRANGERS * people.sum() / people.to_numpy().sum()
    shares: pd.DataFrame = people.div(people.sum(axis=1), axis=0).clip(lower=_LEAST_IN_A_MIX)
    return shares.div(shares.sum(axis=1), axis=0)
