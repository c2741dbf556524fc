"""Writes the table that the `words` model trains on: how often each word has each role in a name.

python -m surnamer_train.words train.csv.gz train-given.csv.gz countries.csv words.csv
"""

from pathlib import Path

import click
import numpy as np
import pandas as pd

from surnamer.names.layouts import Role
from surnamer.names.lexicon import PARTICLES
from surnamer.names.plain import FIRST_UNSPACED

_ROLE_TOTAL = 2e6  # people in each of the two main roles
_RARE_ROLE_SHARE = 0.15  # the other roles get less of the model, having fewer words
_TWO_SURNAME_GROUPS = ("Spanish", "Portuguese")  # the sources keep one surname of the two
# Surnames are one word here. The sources' "Van Hung" is a given name, cut as if it had a particle.
_ONE_WORD_GROUPS = ("Vietnamese", "Chinese", "Korean")
_ANY_SURNAME_IN_DOUBLE = 0.15  # the share of double surnames' parts that come from anywhere
_INITIALS_BY_LENGTH = {1: 0.2, 2: 0.65, 3: 0.13, 4: 0.02}
_INITIALS_DRAWN = 40_000
_OVERRUNS_DRAWN = 60_000
_LEAST_COUNT = 0.15


def _read(path: Path, column: str) -> pd.DataFrame:
    table = pd.read_csv(path, keep_default_na=False, dtype={column: object})
    return table.assign(word=table[column].str.lower())[["word", "nationality", "count"]]


def _levelled(names: pd.DataFrame, sizes: "pd.Series[float]") -> pd.DataFrame:
    """Each country weighs as `sizes` says, so that a word's country tells nothing of its role."""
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


def _initials(given: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    """Runs of the first letters of given names."""
    letters = given.groupby(given["word"].str[0])["count"].sum()
    letters = letters[[letter.islower() for letter in letters.index]]
    lengths = rng.choice(
        list(_INITIALS_BY_LENGTH), _INITIALS_DRAWN, p=list(_INITIALS_BY_LENGTH.values())
    )
    odds = letters.to_numpy()
    drawn = rng.choice(letters.index.to_numpy(), (len(lengths), lengths.max()), p=odds / odds.sum())
    words = ["".join(row[:length]) for row, length in zip(drawn, lengths, strict=True)]
    return pd.DataFrame({"word": words, "count": 1.0})


def _overruns(family: pd.DataFrame, given: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    """Han and Hangul surnames, run on into a given name of their country by 1, 2 or 3 characters.

    Each length has the surnames' own weight, so the two roles compare directly.
    """
    family, given = (rows[rows["word"] >= FIRST_UNSPACED] for rows in (family, given))
    tables = []
    for country, surnames in family.groupby("nationality"):
        own = given[given["nationality"] == country]
        if len(pool := own if len(own) else given):
            size = 1 + int(_OVERRUNS_DRAWN * surnames["count"].sum() / family["count"].sum())
            first, second = (
                rows.sample(size, replace=True, weights="count", random_state=rng)["word"].tolist()
                for rows in (surnames, pool)
            )
            words = [
                surname + name[:length]
                for surname, name in zip(first, second, strict=True)
                for length in range(1, min(len(name), 3) + 1)
            ]
            tables.append(pd.DataFrame({"word": words, "count": surnames["count"].sum() / size}))
    return pd.concat(tables)


def word_table(surnames: pd.DataFrame, given: pd.DataFrame, groups: dict[str, str]) -> pd.DataFrame:
    """Columns word, role and count. `groups` has the group of each country."""
    rng = np.random.default_rng(0)
    sizes = np.sqrt(surnames.groupby("nationality")["count"].sum())
    surnames, given = (_scaled(_levelled(rows, sizes), _ROLE_TOTAL) for rows in (surnames, given))
    group = surnames["nationality"].map(groups)
    has_several = surnames["word"].str.contains(" ")
    is_miscut = has_several & group.isin(_ONE_WORD_GROUPS)
    given = pd.concat([given, surnames[is_miscut]])
    given = given.assign(word=given["word"].str.split()).explode("word").dropna()
    family, pieces = surnames[~has_several], _surname_words(surnames[has_several & ~is_miscut])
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
        Role.INITIALS: _scaled(_initials(given, rng), rare_total / 3),
        Role.OVERRUN: _overruns(family, given, rng),
    }
    rows = pd.concat([table.assign(role=role.value) for role, table in by_role.items()])
    table = rows.groupby(["word", "role"], as_index=False).agg(count=("count", "sum"))
    return table[table.groupby("word")["count"].transform("sum") >= _LEAST_COUNT]


@click.command(help=__doc__)
@click.argument("files", nargs=4, type=click.Path(path_type=Path))
def main(files: tuple[Path, Path, Path, Path]) -> None:
    surnames, given, countries, out = files
    known = pd.read_csv(countries, keep_default_na=False)
    groups = dict(zip(known["code"], known["group"], strict=True))
    table = word_table(_read(surnames, "surname"), _read(given, "given"), groups)
    table.to_csv(out, index=False, float_format="%.4g")


if __name__ == "__main__":
    main()
