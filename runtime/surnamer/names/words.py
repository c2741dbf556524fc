"""The kind of each word in a value. The kinds in order are the value's *shape*.

"Dr Jan van Dijk" has the shape "hNpN". Rules look only at shapes, so each is worked out once,
however many values share it.
"""

import re
import unicodedata

from surnamer.names import lexicon
from surnamer.names.memo import Memo
from surnamer.names.nonnames import STAND_INS
from surnamer.names.plain import FIRST_UNSPACED


class Kind:
    """One character each, so that a shape is a string."""

    NAME = "N"
    CAPITALS = "U"  # ROSSI
    SHORT_CAPITALS = "S"  # up to four: a name (LI) or initials (XY)
    UNSPACED = "Z"  # Han, kana or Hangul
    PATRONYMIC = "Y"  # Ivanovich
    INITIALS = "I"
    SMALL_PARTICLE = "p"  # van
    PARTICLE = "P"  # Van, which may be a name
    CAPITAL_PARTICLE = "Q"  # AL, which may be initials too
    LINK = "y"
    TITLE = "t"
    HONOUR = "h"
    CAPITAL_HONOUR = "H"  # MD or JR, which in a list of authors are initials
    CLOSING = "c"  # Filho or MBA
    COMMA = ","
    JOINER = "&"
    ORGANISATION = "O"
    LIKELY_ORGANISATION = "o"


_MOST_INITIALS = 4
_LETTER = r"[^\W\d_]"
# J, J.P., X.-Y., J-P, and the two-letter Th. and Yu. that stand for one sound.
_INITIAL = rf"(?:{_LETTER}|[BCDGJKPRSTZ]h|Y[ua](?=\.)|Chr|Wm)"
_INITIALS = re.compile(rf"{_INITIAL}(?:(?:\.-?|-){_INITIAL})*\.?")
_LISTED = {
    **dict.fromkeys(lexicon.ORGANISATIONS, Kind.ORGANISATION),
    **dict.fromkeys(lexicon.LIKELY_ORGANISATIONS, Kind.LIKELY_ORGANISATION),
    **dict.fromkeys(lexicon.TITLES, Kind.TITLE),
    **dict.fromkeys(lexicon.HONOURS | lexicon.CHILD_OF, Kind.HONOUR),
    **dict.fromkeys(lexicon.KINSHIP, Kind.CLOSING),
    **dict.fromkeys(lexicon.JOINERS, Kind.JOINER),
    **dict.fromkeys(lexicon.PARTICLES, Kind.PARTICLE),
    ",": Kind.COMMA,
}
_ABBREVIATED = lexicon.HONOURS | lexicon.TITLES | lexicon.DOTTED_TITLES
_ET_AL = re.compile(r" (?:et\.? al|and others|u\. ?a|и др)\b\.?")


def spaced(text: str) -> str:
    """`text` with single words between its spaces. A comma is a word, and a hyphen joins two."""
    text = _ET_AL.sub("", unicodedata.normalize("NFC", text))
    return text.replace(" -", "-").replace("- ", "-").replace(",", " , ")


def _kind_of(word: str) -> str:
    if word in STAND_INS:  # what programs and forms put for a missing half: "FNU Rahul"
        return Kind.CAPITAL_HONOUR if word.isupper() else Kind.HONOUR
    lower = word.lower()
    is_ordinary = len(word) > 2 and word < FIRST_UNSPACED and lower not in _LISTED
    if is_ordinary and word.isalpha() and word[1:].islower():  # nearly every word ends here
        return Kind.PATRONYMIC if lower.endswith(lexicon.PATRONYMIC_ENDINGS) else Kind.NAME
    return _kind_of_other(word)


def _kind_of_other(word: str) -> str:
    lower = word.lower()
    listed = _LISTED.get(lower) or _LISTED.get(lower.rstrip("."))
    is_short = word.isupper() and len(word.rstrip(".")) <= _MOST_INITIALS
    if word in lexicon.CAPITAL_CREDENTIALS:
        return Kind.CLOSING
    if word.rstrip(".") in lexicon.CASED_CREDENTIALS:
        return Kind.HONOUR
    if word in lexicon.LINKS:
        return Kind.LINK
    if listed == Kind.PARTICLE and (len(lower.rstrip(".")) > 1 or "." not in word):
        return (
            Kind.CAPITAL_PARTICLE if is_short else Kind.SMALL_PARTICLE if word == lower else listed
        )
    if listed in (Kind.COMMA, Kind.JOINER) and word != "И" and "." not in word:
        return listed
    if _is_unspaced(word):
        is_company = any(map(word.__contains__, lexicon.UNSPACED_ORGANISATIONS))
        return Kind.ORGANISATION if is_company else Kind.UNSPACED
    if _INITIALS.fullmatch(word) and lower.replace(".", "") != "phd":
        return Kind.INITIALS
    if "." in word and _is_abbreviated_title(lower):
        return Kind.HONOUR
    if is_short and listed == Kind.HONOUR:
        return Kind.CAPITAL_HONOUR
    if listed and not (is_short and len(word) == 2):  # OF is initials
        return listed
    if not any(map(str.isalpha, word)):
        return Kind.HONOUR  # stray punctuation is dropped in the same way
    if lower.endswith(lexicon.PATRONYMIC_ENDINGS):
        return Kind.PATRONYMIC
    return Kind.SHORT_CAPITALS if is_short else Kind.CAPITALS if word.isupper() else Kind.NAME


def _is_unspaced(word: str) -> bool:
    return unicodedata.name(word[0], "").startswith(("CJK", "HANGUL", "HIRAGANA", "KATAKANA"))


def _is_abbreviated_title(lower: str) -> bool:
    """Ph.D., Ing. or Dipl.-Ing."""
    pieces = lower.replace("-", ".").split(".")
    return "".join(pieces) in lexicon.HONOURS or _ABBREVIATED.issuperset(filter(None, pieces))


KINDS = Memo(_kind_of)
kind_of = KINDS.__getitem__


def shape_of(words: list[str]) -> str:
    return "".join(map(kind_of, words))
