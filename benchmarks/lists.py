"""Lists of names to time, drawn from the world data in the forms that people have them."""

import unicodedata
from functools import cached_property

import numpy as np
import polars as pl

ODD_SHARE = 5  # one name in this many is double, padded or decomposed
MOST_AUTHORS = 8
AUTHOR_STYLES = (  # what joins the authors, how each is written, and whether with an initial
    (", ", "{surname} {given}.", True),
    ("; ", "{surname}, {given}", False),
    (", ", "{surname} {given}", True),
    (" and ", "{given} {surname}", False),
)


def read_text_table(path):
    """Every cell as text, since NA is Namibia and Null is a surname."""
    table = pl.read_csv(path, infer_schema=False).fill_null("")
    return table.with_columns(pl.col("^count$").cast(pl.Float64))


def as_read(names):
    """Separate string objects, in order in memory and never hashed, as a file gives them."""
    return "\n".join(names).split("\n")


class Lists:
    """Each call draws a new list. The pools that it draws from are kept in the folder `work`."""

    def __init__(self, data, work, seed=None):
        self.world, self._work, self.rng = data / "world", work, np.random.default_rng(seed)

    def _kept(self, name, make):
        path = self._work / f"{name}.parquet"
        if not path.exists():
            make().write_parquet(path)
        return pl.read_parquet(path)

    @cached_property
    def surname_rows(self):
        """The training table: surname, nationality and count."""
        return self._kept("surnames", lambda: read_text_table(self.world / "train.csv.gz"))

    @cached_property
    def people_rows(self):
        """The rows of the sources that have both names: given, surname, nationality and count."""

        def make():
            rows = pl.concat(map(read_text_table, sorted(self.world.glob("sources/*.csv.gz"))))
            countries = read_text_table(self.world / "countries.csv")["code"].to_list()
            return rows.filter(
                pl.col("given") != "",
                pl.col("surname") != "",
                pl.col("nationality").is_in(countries),
            )

        return self._kept("people", make)

    @cached_property
    def _words(self):
        """The distinct surnames that are one word, in any script."""

        def make():
            surnames = self.surname_rows.select("surname").unique(maintain_order=True)
            return surnames.filter(pl.col("surname").str.contains(r"^[\p{L}\p{M}]+$"))

        return self._kept("words", make)["surname"]

    def _some(self, pool, size):
        return pool.gather(self.rng.choice(len(pool), size, replace=False)).to_list()

    def _one_in_five(self, size, odd_ones):
        names = self.surnames(size - len(odd_ones)) + odd_ones
        return [names[row] for row in self.rng.permutation(size)]

    def surnames(self, size):
        """Distinct one-word surnames."""
        return self._some(self._words, size)

    def accented(self, size):
        """Distinct one-word surnames that are not ASCII."""
        return self._some(self._words.filter(self._words.str.contains(r"[^\x00-\x7f]")), size)

    def double(self, size):
        """One in five is two surnames, joined by a space or a hyphen."""
        count = size // ODD_SHARE
        joins = self.rng.choice([" ", "-"], count).tolist()
        parts = zip(self.surnames(count), joins, self.surnames(count), strict=True)
        return self._one_in_five(size, ["".join(three) for three in parts])

    def padded(self, size):
        """One in five has spaces around it."""
        return self._one_in_five(size, [f" {name}  " for name in self.surnames(size // ODD_SHARE)])

    def decomposed(self, size):
        """One in five has its accents as characters of their own, as macOS writes them."""
        pool = self._words.filter(self._words.str.contains("[À-ÅÇ-ÏÑ-ÖÙ-Ýà-åç-ïñ-öù-ýĀ-ď]"))
        names = self._some(pool, size // ODD_SHARE)
        return self._one_in_five(size, [unicodedata.normalize("NFD", name) for name in names])

    def people(self, size):
        """A table with a row for each person, so that common names repeat as they do in life."""
        totals = self.people_rows["count"].cum_sum().to_numpy()
        rows = totals.searchsorted(self.rng.random(size) * totals[-1])
        return self.people_rows.drop("count")[rows]

    def whole_names(self, people):
        """Each person in one string: half with the given name first, half with the surname."""
        pairs = zip(people["given"], people["surname"], self.rng.random(len(people)), strict=True)
        return [f"{g} {s}" if coin < 0.5 else f"{s} {g}" for g, s, coin in pairs]

    def author_cells(self, people):
        """Cells of 1 to 8 authors, in the styles of Scopus, Web of Science, PubMed and BibTeX.

        Returns them with the people, whose given names are cut to initials where the style does.
        """
        persons, cells, start = people.to_dicts(), [], 0
        while start < len(persons):
            join, form, has_initials = AUTHOR_STYLES[self.rng.integers(len(AUTHOR_STYLES))]
            authors = persons[start : start + self.rng.integers(1, MOST_AUTHORS + 1)]
            for author in authors if has_initials else ():
                author["given"] = author["given"][0]
            cells.append(join.join(map(form.format_map, authors)))
            start += len(authors)
        return cells, pl.DataFrame(persons)
