"""Cuts Han and Hangul names, which are written surname first and without a space."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from surnamer.names.columns import factorize
from surnamer.names.lexicon import UNSPACED_TITLES
from surnamer.reading.readings import Ranked, likeliest_columns
from surnamer.reading.roles import role_model

if TYPE_CHECKING:
    from numpy.typing import NDArray

_SURNAME_LENGTHS = np.arange(1, 5)
# These multiply the model's odds that a beginning is a surname, by its length. Long surnames are
# rare, a value that is all surname is common, and Korean surnames are nearly all of one character.
_ODDS_IF_MORE_FOLLOWS = np.array([1, 0.5, 0.1, 0.02])
_ODDS_IF_WHOLE = np.array([1, 8, 0.5, 0.1])
_ODDS_IN_HANGUL = 0.1
_FIRST_HANGUL, _PAST_HANGUL = "\uac00", "\ud7a4"
_LONGEST_NAME = 9  # characters
_USUAL_GIVEN_LENGTH = 2  # not counting kana
_EACH_FURTHER_CHARACTER = 0.02  # multiplies the weight of a cut that leaves a longer given name
_FIRST_KANA, _PAST_KANA = "\u3040", "\u3100"
_WITHOUT_KANA = dict.fromkeys(range(ord(_FIRST_KANA), ord(_PAST_KANA)))


def unspaced_readings(rows: NDArray[np.intp], names: NDArray[np.object_]) -> Iterator[Ranked]:
    names = np.array(list(map(_without_title, names)), object)
    # Kana spell out a sound, which gives no hint of where a surname ends.
    stays_whole = np.array(
        [_FIRST_KANA <= name < _PAST_KANA or not 1 < len(name) <= _LONGEST_NAME for name in names]
    )
    if count := np.count_nonzero(stays_whole):
        certain, no_given = np.ones(count, np.float32), np.full(count, "", object)
        yield Ranked(0, rows[stays_whole], certain, names[stays_whole], no_given)
    if count < len(rows):
        rows, names = rows[~stays_whole], names[~stays_whole]
        for choice in likeliest_columns(_cut_weights(names.tolist())):
            ends = _SURNAME_LENGTHS[choice.columns].tolist()
            cuts = [(n[:end], n[end:]) for n, end in zip(names[choice.rows], ends, strict=True)]
            surnames, given = np.array(cuts, object).T
            yield Ranked(choice.rank, rows[choice.rows], choice.shares, surnames, given)


def _without_title(name: str) -> str:
    title = next(filter(name[1:].endswith, UNSPACED_TITLES), "")
    return name.removesuffix(title)


def _cut_weights(names: list[str]) -> NDArray[np.float64]:
    """(names, surname lengths). The surname is the longest beginning that is one.

    田中翔 is cut after 田中 with the chance that 田中 is a surname and 田中翔 is not.
    """
    longer = _SURNAME_LENGTHS[1:].tolist()
    beginnings, positions = factorize([name[:length] for name in names for length in longer])
    chances = np.ones((len(names), len(_SURNAME_LENGTHS)))  # any one character can be a surname
    chances[:, 1:] = role_model().surname_chances(beginnings)[positions].reshape(len(names), -1)
    lengths = np.array([[len(name)] for name in names])
    odds = np.where(lengths == _SURNAME_LENGTHS, _ODDS_IF_WHOLE, _ODDS_IF_MORE_FOLLOWS)
    odds[[_FIRST_HANGUL <= name < _PAST_HANGUL for name in names]] *= _ODDS_IN_HANGUL
    chances = chances * odds / (chances * odds + 1 - chances)
    chances[lengths < _SURNAME_LENGTHS] = 0
    none_longer = np.ones_like(chances)
    none_longer[:, :-1] = (1 - chances[:, :0:-1]).cumprod(axis=1)[:, ::-1]
    sizes = np.array([[len(name.translate(_WITHOUT_KANA))] for name in names])
    further = np.maximum(sizes - _SURNAME_LENGTHS - _USUAL_GIVEN_LENGTH, 0)
    weights: NDArray[np.float64] = chances * none_longer * _EACH_FURTHER_CHARACTER**further
    return weights
