"""The usable words of a given name that stands in a column of its own."""

import re
import unicodedata

from surnamer.names import lexicon
from surnamer.names.damage import is_damaged
from surnamer.names.memo import Memo
from surnamer.names.nonnames import STAND_INS
from surnamer.names.plain import FIRST_UNSPACED, LONGEST_NAME, is_plain

_ASIDE = re.compile(r"\([^()]*\)")
_BETWEEN_WORDS = re.compile(r"[\s.,;/&]+")
_NO_VOWEL = re.compile("[b-df-hj-np-tv-xz]{1,4}", re.IGNORECASE | re.ASCII)
_NEVER_GIVEN = lexicon.HONOURS | lexicon.TITLES | lexicon.JOINERS | lexicon.CHILD_OF
_ADDRESS_MARKS = ("@", "://")


def usable_given(texts: list[str]) -> list[str]:
    """Each given name with only its usable words; "" if it has none."""
    return list(map(CLEANED.__getitem__, texts))


CLEANED = Memo(lambda text: " ".join(given_words(text)))


def given_words(text: str) -> list[str]:
    """Without initials, titles, later particles and patronymics; none if it is no given name."""
    if 2 < len(text) <= LONGEST_NAME and is_plain(text):  # nearly all, in a tenth of the time
        return [] if text.lower() in _NEVER_GIVEN or _NO_VOWEL.fullmatch(text) else [text]
    text = text.strip()
    if len(text) > LONGEST_NAME or text in STAND_INS or is_damaged(text):
        return []
    if any(mark in text for mark in _ADDRESS_MARKS):
        return []
    text = _ASIDE.sub(" ", unicodedata.normalize("NFC", text))
    words: list[str] = []
    for word in _BETWEEN_WORDS.split(text):
        lower = word.lower()
        is_title = lower in _NEVER_GIVEN or (lower in lexicon.DOTTED_TITLES and f"{word}." in text)
        is_addition = lower in lexicon.PARTICLES or lower.endswith(lexicon.PATRONYMIC_ENDINGS)
        if not (is_title or _is_initials(word) or (words and is_addition)):
            words.append(word)
    return words


def _is_initials(word: str) -> bool:
    """J, J-P, JA or JRR; also what has no letter. One Han or Hangul character is a name."""
    letters = ["".join(filter(str.isalpha, piece)) for piece in word.split("-")]
    if all(len(piece) <= 1 and piece < FIRST_UNSPACED for piece in letters):
        return True
    return (len(word) == 2 and word.isupper()) or _NO_VOWEL.fullmatch(word) is not None
