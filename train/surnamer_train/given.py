"""The rows of the given-name model: one for each word that a prediction would look up."""

from dataclasses import dataclass, replace

import numpy as np

from surnamer.names.given import given_words
from surnamer_train.corpus import Indices, Weights
from surnamer_train.rows import Rows
from surnamer_train.split import Fold

FEWEST_GIVEN_NAMES = 10
_MOST_BORROWED, _LEAST_BORROWED_A_LABEL = 200_000, 200


@dataclass(frozen=True)
class GivenRows:
    """Words, and how each came from the people that they were taken from."""

    words: Rows
    people: Indices  # the row of each word's bearers
    shares: Weights  # the word's count as a share of that row's

    def fold(self, fold: Fold) -> Fold:
        """Holds out the words of the same people."""
        return fold.take(self.people).scaled(self.shares)


def end_words(texts: list[str]) -> tuple[list[str], list[str]]:
    """The first and the last usable word of each given name, or "" where there is none."""
    usable = {text: given_words(text) or [""] for text in set(texts)}
    return [usable[text][0] for text in texts], [usable[text][-1] for text in texts]


def given_rows(people: Rows, texts: list[str], rng: np.random.Generator) -> GivenRows | None:
    """`texts` has a given name for each row of `people`. None if too few are of use."""
    firsts, lasts = end_words(texts)
    named = np.flatnonzero(np.fromiter(map(bool, firsts), bool, len(firsts)) * people.counts)
    if len({firsts[row] for row in named[~people.is_validation[named]]}) < FEWEST_GIVEN_NAMES:
        return None
    # A prediction averages the first word and the last, so each has half of such a person.
    has_two = np.array([firsts[row] != lasts[row] for row in named])
    rows = np.concatenate([named, named[has_two]])
    shares = np.where(np.concatenate([has_two, has_two[has_two]]), 0.5, 1.0)
    words = replace(
        people.take(rows),
        names=[firsts[row] for row in named] + [lasts[row] for row in named[has_two]],
        given=None,
        counts=people.counts[rows] * shares,
        left_out=people.left_out + len(people) - len(named),
        made_up=len(rows) - len(named),
    )
    return _with_every_label(GivenRows(words, rows, shares), rng)


def _with_every_label(own: GivenRows, rng: np.random.Generator) -> GivenRows:
    """A label without given names borrows those of all the others, in equal parts.

    Any given name is then as likely under it as on average, so it counts neither for that label
    nor against it. Left empty, the label would be ruled out for everyone who has a given name.
    """
    words = own.words
    sizes = np.bincount(words.labels, words.counts * ~words.is_validation, len(words.codes))
    lacking = np.flatnonzero(sizes == 0)
    if not len(lacking):
        return own
    odds = words.counts / np.where(sizes > 0, sizes, np.inf)[words.labels]
    odds /= odds.sum()
    most = max(_MOST_BORROWED // len(lacking), _LEAST_BORROWED_A_LABEL)
    if len(words) > most:
        odds = rng.multinomial(most, odds) / most
    lent = np.flatnonzero(odds)
    counts = odds[lent] * np.median(sizes[sizes > 0])

    rows = np.concatenate([np.arange(len(words)), np.tile(lent, len(lacking))])
    completed = replace(
        words.take(rows),
        labels=np.concatenate([words.labels, np.repeat(lacking, len(lent))]),
        counts=np.concatenate([words.counts, np.tile(counts, len(lacking))]),
        made_up=words.made_up + len(lacking) * len(lent),
    )
    shares = own.shares[rows] * completed.counts / words.counts[rows]
    return GivenRows(completed, own.people[rows], shares)
