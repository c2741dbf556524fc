"""The speed tables of calls from Python: top-5, strings in and labels out, on one thread."""

from functools import cache, partial
from typing import NamedTuple

import fasttext
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa

import peers
import surnamer
from lists import as_read
from peer_pipeline import as_tokens
from surnamer import Predictor
from surnamer.names.given import CLEANED
from surnamer.names.words import KINDS
from timing import OURS, race, time_call

K = 5
SMALL, LARGE = 6000, 60_000
_WARM_UP = 300  # names that each side scores before it is timed


class Names(NamedTuple):
    """One list, as we are given it and as fastText is."""

    names: list[str]
    given: list[str] | None
    tokens: list[str]

    @classmethod
    def of(cls, names, given=None, *, table=None):
        """fastText reads `table`, if there is one, with its given names and surnames apart."""
        if table is None:
            table = pl.DataFrame({"surname": names} | ({"given": given} if given else {}))
        tokens = table.select(as_tokens("given" in table.columns)).to_series()
        return cls(names, given, tokens.to_list())

    def anew(self, column=list):
        """The same text in new strings, so that no side profits from another's turn."""
        given = self.given and as_read(self.given)
        return Names(column(as_read(self.names)), given, as_read(self.tokens))


class Round(NamedTuple):
    warm_up: Names
    timed: Names


def batch(predictor, names, k=K):
    """The lazy parts of the result are built too."""
    given = {"given": names.given} if names.given else {}
    result = predictor.predict_batch(names.names, k, **given)
    return result.nationalities, result.probabilities, result.status


def author_batch(predictor, cells):
    people = [person for cell in cells.names for person in surnamer.split_people(cell)]
    return batch(predictor, cells._replace(names=people))


def one_by_one(predictor, names):
    if names.given:
        for name, given in zip(names.names, names.given, strict=True):
            predictor.predict(name, K, given=given)
    else:
        for name in names.names:
            predictor.predict(name, K)


def fasttext_batch(model, names):
    return model.predict(names.tokens, K)


def fasttext_batch_without_repeats(model, names):
    distinct = list(dict.fromkeys(names.tokens))
    answers = dict(zip(distinct, zip(*model.predict(distinct, K), strict=True), strict=True))
    return list(map(answers.__getitem__, names.tokens))


def fasttext_one_by_one(model, names):
    for token in names.tokens:
        model.predict(token, K)


def side(make_model, call, column=list):
    """Times `call(model, names)`. Other names go first, so that loading is over on both sides."""

    def timed(drawn):
        model = make_model()
        call(model, drawn.warm_up.anew(column))
        return time_call(partial(call, model, drawn.timed.anew(column)))

    return timed


def ours(model="mlp", call=batch, column=list, **options):
    """A new Predictor each round, so that none remembers an earlier round's names."""

    def loaded():
        KINDS.clear()  # these two belong to the process
        CLEANED.clear()
        predictor = Predictor(model, **options)
        predictor.predict("Ada Lovelace")  # opens the models that load when first needed
        return predictor

    return side(loaded, call, column)


@cache
def _loaded(path):
    return fasttext.load_model(str(path))


class Calls:
    """Each public method yields the rows of one table."""

    def __init__(self, lists, work, scale):
        self._lists, self._work, self._scale = lists, work, scale

    def _race(self, path, size, draw, sides, rounds=None):
        rounds = rounds or (15 if size < 1000 else 7 if size <= LARGE else 3)
        size = max(round(size * self._scale), 20)

        def new_round():
            return Round(draw(_WARM_UP), draw(size))

        return race(path, size, sides, rounds=rounds, draw=new_round, per=size)

    def _fasttexts(self, call=fasttext_batch, *, both_names=False):
        def loader(size):
            name = f"{size}-both" if both_names else size
            return partial(_loaded, peers.model_path(name, self._lists, self._work))

        return {f"{size} fastText": side(loader(size), call) for size in ("small", "large")}

    def _one_word(self, size):
        return Names.of(self._lists.surnames(size))

    def _surnames_of_people(self, size):
        return Names.of(self._lists.people(size)["surname"].to_list())

    def _both_columns(self, size):
        people = self._lists.people(size)
        return Names.of(people["surname"].to_list(), people["given"].to_list())

    def _whole_names(self, size):
        people = self._lists.people(size)
        return Names.of(self._lists.whole_names(people), table=people)

    def _author_cells(self, size):
        cells, people = self._lists.author_cells(self._lists.people(size))
        return Names.of(cells, table=people)

    def surnames(self):
        for model, sizes in (("mlp", (100, SMALL, LARGE, 300_000)), ("tiny", (SMALL, LARGE))):
            sides = {OURS: ours(model), **self._fasttexts()}
            for size in sizes:
                yield self._race(
                    f"`{model}`, distinct one-word surnames", size, self._one_word, sides
                )
        sides = {OURS: ours(), **self._fasttexts(fasttext_batch_without_repeats)}
        yield self._race("`mlp`, with real repeats", 500_000, self._surnames_of_people, sides)

    def spellings(self):
        sides = {OURS: ours(), **self._fasttexts()}
        for path, make in (
            ("one in five double", self._lists.double),
            ("one in five padded with spaces", self._lists.padded),
            ("one in five in decomposed Unicode", self._lists.decomposed),
            ("all accented or non-Latin", self._lists.accented),
        ):
            for size in (SMALL, LARGE):
                yield self._race(path, size, lambda n, make=make: Names.of(make(n)), sides)

    def people(self):
        for path, draw, call in (
            ("given-name and surname columns", self._both_columns, batch),
            ("whole names, in either order", self._whole_names, batch),
            ("author cells, by the person", self._author_cells, author_batch),
        ):
            sides = {OURS: ours(call=call), **self._fasttexts(both_names=True)}
            for size in (SMALL, LARGE):
                yield self._race(path, size, draw, sides)

    def single(self):
        def repeated(size):
            return Names.of(self._lists.surnames(size // 20) * 20)

        for path, draw, both_names, sizes in (
            ("a new surname", self._one_word, False, (300, SMALL)),
            ("a new person, with `given=`", self._both_columns, True, (1000,)),
            ("a new whole name", self._whole_names, True, (1000,)),
            ("each surname 20 times", repeated, False, (SMALL,)),
        ):
            fasttexts = self._fasttexts(fasttext_one_by_one, both_names=both_names)
            for size in sizes:
                yield self._race(path, size, draw, {OURS: ours(call=one_by_one), **fasttexts})

    def options(self):
        def against_plain(path, size, with_option):
            sides = {OURS: with_option, "our plain call": ours()}
            return self._race(path, size, self._one_word, sides)

        for size in (SMALL, LARGE):
            yield against_plain('`level="origin"`', size, ours(level="origin"))
        yield against_plain('`level="group"`', LARGE, ours(level="group"))
        yield against_plain('`prior="population"`', LARGE, ours(prior="population"))
        yield against_plain("`threads=2`", 300_000, ours(threads=2))
        for library, column in (("pandas", pd.Series), ("Polars", pl.Series), ("Arrow", pa.array)):
            yield against_plain(f"{library} column", LARGE, ours(column=column))

    def cnn(self):
        book = peers.eager_book_cnn(np.array(Predictor("cnn").labels, object))

        def book_batch(network, names):
            return network(names.names)

        def book_one_by_one(network, names):
            for name in names.names:
                network([name])

        for path, size, our_call, its_call in (
            ("`predict_batch`", 600, batch, book_batch),
            ("`predict_batch`", 20_000, batch, book_batch),
            ("`predict`, a new surname", 500, one_by_one, book_one_by_one),
        ):
            sides = {OURS: ours("cnn", our_call), "the book's CNN": side(lambda: book, its_call)}
            yield self._race(path, size, self._one_word, sides, rounds=3)
