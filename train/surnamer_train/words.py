"""Writes the table that the `words` model trains on: how often each word has each role in a name.

python -m surnamer_train.words surnames.csv given.csv countries.csv words.csv
"""

import math
from collections import defaultdict
from itertools import product
from pathlib import Path

import click
import numpy as np
import pandas as pd

from surnamer.names.layouts import Role
from surnamer.names.lexicon import PARTICLES
from surnamer.names.plain import FIRST_UNSPACED
from surnamer_train.alphabet import script_of

_ROLE_TOTAL = 2e6  # people in each of the two main roles
_RARE_ROLE_SHARE = 0.15  # the other roles get less of the model, having fewer words
_TWO_SURNAME_GROUPS = ("Spanish", "Portuguese")  # the sources keep one surname of the two
# Surnames are one word here. The sources' "Van Hung" is a given name, cut as if it had a particle.
_ONE_WORD_GROUPS = ("Vietnamese", "Chinese", "Korean")
_ANY_SURNAME_IN_DOUBLE = 0.15  # the share of double surnames' parts that come from anywhere
_INITIALS_BY_LENGTH = {1: 0.4, 2: 0.65, 3: 0.1}
_COMMON_LETTER = 5e-4  # share of given names that start with it
_INITIALS_POWER = 0.7  # below 1, so that rare pairs such as XY are learned too
_UNSPACED_WEIGHT = 3  # these words have few n-grams in common, so each must be learned apart
_OVERRUNS_DRAWN, _LEAST_OVERRUNS = 40_000, 2
_SPACED_SHARE = 0.3
_LEAST_COUNT = 0.2


def _read(path: Path, column: str) -> pd.DataFrame:
    table = pd.read_csv(path, keep_default_na=False, dtype={column: object})
    return table.assign(word=table[column].str.lower())[["word", "nationality", "count"]]


def _levelled(names: pd.DataFrame, sizes: "pd.Series[float]") -> pd.DataFrame:
    """Each country weighs as `sizes` says, so that a word's country tells nothing of its role."""
    # Han and Hangul surnames are few, and the rare ones must be known too to cut a name after them.
    is_unspaced = names["word"] >= FIRST_UNSPACED
    damped = np.sqrt(names["count"][is_unspaced])
    damped *= _UNSPACED_WEIGHT * names["count"][is_unspaced].sum() / max(damped.sum(), 1e-9)
    names = names.assign(count=names["count"].mask(is_unspaced, damped))
    totals = names.groupby("nationality")["count"].transform("sum")
    return names.assign(count=names["count"] / totals * names["nationality"].map(sizes))


def _scaled(rows: pd.DataFrame, total: float) -> pd.DataFrame:
    return rows.assign(count=rows["count"] * (total / max(rows["count"].sum(), 1e-9)))


def _surname_words(surnames: pd.DataFrame) -> pd.DataFrame:
    """A row for each word of a surname of several, with its role there."""
    rows = []
    for text, count in zip(surnames["word"], surnames["count"], strict=True):
        words, role = text.split(), Role.DOUBLE
        for number, word in enumerate(words, 1):
            is_particle = word in PARTICLES and number < len(words)
            rows.append((word, Role.PARTICLE if is_particle else role, count))
            role = Role.ATTACHED if is_particle else Role.DOUBLE
    return pd.DataFrame(rows, columns=["word", "role", "count"])


def _initials(given: pd.DataFrame) -> pd.DataFrame:
    """Every run of up to three common first letters of given names, in one script."""
    letters = given.groupby(given["word"].str[0])["count"].sum()
    shares = (letters / letters.sum()).to_dict()
    by_script = defaultdict(list)
    for letter, share in shares.items():
        if str(letter).islower() and share > _COMMON_LETTER:
            by_script[script_of(str(letter))].append(letter)
    rows = [
        ("".join(run), share * math.prod(map(shares.__getitem__, run)) ** _INITIALS_POWER)
        for own in by_script.values()
        for length, share in _INITIALS_BY_LENGTH.items()
        for run in product(own, repeat=length)
    ]
    return pd.DataFrame(rows, columns=["word", "count"])


def _overruns(family: pd.DataFrame, given: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    """Han and Hangul surnames, run on into a given name of their country by 1, 2 or 3 characters.

    Each length has the surnames' own weight, so the two roles compare directly.
    """
    family, given = (rows[rows["word"] >= FIRST_UNSPACED] for rows in (family, given))
    tables, per_draw = [], family["count"].sum() / _OVERRUNS_DRAWN
    for country, surnames in family.groupby("nationality"):
        own = given[given["nationality"] == country]
        if len(pool := own if len(own) else given):
            # Every surname gets a few draws, or a rare one would pass for one however it went on.
            draws = _LEAST_OVERRUNS + (surnames["count"] / per_draw).astype(int)
            drawn = surnames.assign(count=surnames["count"] / draws).loc[draws.index.repeat(draws)]
            names = pool.sample(len(drawn), replace=True, weights="count", random_state=rng)
            rows = [
                (surname + name[:length], count)
                for surname, count, name in zip(
                    drawn["word"], drawn["count"], names["word"], strict=True
                )
                for length in range(1, min(len(name), 3) + 1)
            ]
            tables.append(pd.DataFrame(rows, columns=["word", "count"]))
    return pd.concat(tables)


def word_table(
    surnames: pd.DataFrame, given: pd.DataFrame, countries: pd.DataFrame
) -> pd.DataFrame:
    """Columns word, role and count. `countries` has a group and a population for each code."""
    rng = np.random.default_rng(0)
    # Lists hold people from well-recorded countries, and from large ones.
    recorded = surnames.groupby("nationality")["count"].sum() ** 0.5
    large = countries["population"] ** 0.5
    sizes = recorded / recorded.sum() + large / large.sum()
    surnames, given = (_scaled(_levelled(rows, sizes), _ROLE_TOTAL) for rows in (surnames, given))
    group = surnames["nationality"].map(countries["group"])
    has_several = surnames["word"].str.contains(" ")
    is_miscut = has_several & group.isin(_ONE_WORD_GROUPS)
    given = pd.concat([given, surnames[is_miscut]])
    given = given.assign(word=given["word"].str.split()).explode("word").dropna()
    # "O'Brien" and "d'Angelo" are also written with a space.
    apart = surnames[surnames["word"].str.match("[od]'")]
    apart = apart.assign(
        word=apart["word"].str.replace("'", " "), count=apart["count"] * _SPACED_SHARE
    )
    family = surnames[~has_several]
    pieces = _surname_words(pd.concat([surnames[has_several & ~is_miscut], apart]))
    rare_total = _RARE_ROLE_SHARE * _ROLE_TOTAL
    customary = (1 - _ANY_SURNAME_IN_DOUBLE) / 2 * rare_total
    by_role = {
        Role.GIVEN: given,
        Role.FAMILY: family,
        Role.DOUBLE: pd.concat(
            [
                _scaled(pieces[pieces["role"] == Role.DOUBLE], customary),
                _scaled(family[group[~has_several].isin(_TWO_SURNAME_GROUPS)], customary),
                _scaled(family, _ANY_SURNAME_IN_DOUBLE * rare_total),
            ]
        ),
        Role.PARTICLE: _scaled(pieces[pieces["role"] == Role.PARTICLE], rare_total / 3),
        Role.ATTACHED: _scaled(pieces[pieces["role"] == Role.ATTACHED], rare_total / 3),
        Role.INITIALS: _scaled(_initials(given), rare_total / 3),
        Role.OVERRUN: _overruns(family, given, rng),
    }
    rows = pd.concat([table.assign(role=role.value) for role, table in by_role.items()])
    table = rows.groupby(["word", "role"], as_index=False).agg(count=("count", "sum"))
    return table[table.groupby("word")["count"].transform("sum") >= _LEAST_COUNT]


@click.command(help=__doc__)
@click.argument("files", nargs=4, type=click.Path(path_type=Path))
def main(files: tuple[Path, Path, Path, Path]) -> None:
    surnames, given, countries, out = files
    known = pd.read_csv(countries, keep_default_na=False, index_col="code")
    table = word_table(_read(surnames, "surname"), _read(given, "given"), known)
    table.to_csv(out, index=False, float_format="%.4g")


if __name__ == "__main__":
    main()
