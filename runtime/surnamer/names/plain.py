"""Sorts values by how much reading they need. Most surnames need none, and so cost nothing more."""

from __future__ import annotations

import unicodedata
from collections.abc import Sequence
from enum import IntEnum
from typing import TYPE_CHECKING, Literal, get_args

import numpy as np

from surnamer.errors import SurnamerError
from surnamer.names.joined import CharacterTable, Joined
from surnamer.names.memo import Translation
from surnamer.names.nonnames import STAND_INS

if TYPE_CHECKING:
    from numpy.typing import NDArray

FullNames = Literal["given-family", "family-given", "never"]
FULL_NAMES: tuple[str, ...] = get_args(FullNames)

LONGEST_NAME = 1000  # characters; a longer value is no one person's name
FIRST_UNSPACED = "\u2e80"  # Han, kana and Hangul, written without spaces, lie above this
# What a wrong encoding makes of a letter's first byte. The next byte may pass for a letter.
_SUSPECT_LETTERS = "ÂÃÄÅÆÈĂÎÏÐÑ"
_FIRST_ACCENT, _LAST_ACCENT = "\u0300", "\u036f"
_JOINING = "'-"  # within a word
_NO_BREAKS = dict.fromkeys(map(ord, " ,'-"))


class Effort(IntEnum):
    """What a value needs, the least first."""

    NONE = 0  # one word of letters
    WORDS = 1  # to be split into words
    TIDYING = 2  # to be checked and cleaned first


def check_full_names(choice: str | None) -> None:
    if choice is not None and choice not in FULL_NAMES:
        raise SurnamerError(f"Unknown name order {choice!r}. Use one of: {', '.join(FULL_NAMES)}.")


def _effort_of(char: str) -> int:
    if char.isalpha() and char not in _SUSPECT_LETTERS:
        return Effort.NONE if char < FIRST_UNSPACED else Effort.WORDS
    if char in _JOINING:
        return Effort.NONE
    if char in " .,":
        return Effort.WORDS
    if (
        unicodedata.category(char).startswith("M") and char < FIRST_UNSPACED
    ):  # an accent typed apart is put on its letter
        return Effort.WORDS if _FIRST_ACCENT <= char <= _LAST_ACCENT else Effort.NONE
    return Effort.TIDYING


_UNLESS_LETTER = Translation(lambda char: char if _effort_of(char) or char in _JOINING else "")
_EFFORTS = CharacterTable(_effort_of, beyond=Effort.TIDYING)


def is_plain(value: str) -> bool:
    """Whether `value` is sure to need no effort. Quicker than `efforts` for one value."""
    if value.isascii():
        return value.isalpha() and value not in STAND_INS
    return not value.translate(_UNLESS_LETTER) and value not in STAND_INS


def is_plain_but_for_breaks(value: str) -> bool:
    """Whether `value` is sure to need no tidying. Quicker than `efforts` for one value."""
    if len(value) > LONGEST_NAME or value.strip() in STAND_INS:
        return False
    letters = value.removesuffix(".").replace(". ", "").replace(".,", "").translate(_NO_BREAKS)
    return is_plain(letters)


def efforts(values: Sequence[str]) -> NDArray[np.uint8]:
    """The Effort that each value needs."""
    joined = Joined(values, spare=2)
    by_character = _EFFORTS.look_up(joined)
    found = np.zeros(len(values), np.uint8)
    positions = (by_character > 0).nonzero()[0]
    if len(positions):
        rows = joined.rows_at(positions)
        found[rows] = Effort.WORDS
        # A dot with a word straight after it: "J.Smith", or "example.org".
        is_letter = (joined.codes >= ord("A")) & (by_character == 0)
        glued = joined.codes[positions] == ord(".")
        glued &= is_letter[positions + 1] & is_letter[positions + 2]
        is_long = (joined.ends - joined.starts)[rows] > LONGEST_NAME
        found[rows[(by_character[positions] == Effort.TIDYING) | glued | is_long]] = Effort.TIDYING
    found[are_stand_ins(values)] = Effort.TIDYING
    return found


def are_stand_ins(values: Sequence[str]) -> NDArray[np.bool_]:
    if STAND_INS.keys().isdisjoint(values):  # the usual case, found without building an answer
        return np.zeros(len(values), bool)
    return np.fromiter(map(STAND_INS.__contains__, values), bool, len(values))
