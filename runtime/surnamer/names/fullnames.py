"""Takes the surname out of a full name."""

import re
import unicodedata
from typing import Literal, get_args

from surnamer.errors import SurnamerError

NameOrder = Literal["given-family", "family-given"]
NAME_ORDERS: tuple[str, ...] = get_args(NameOrder)

SUFFIXES = ("jr", "jnr", "sr", "snr", "ii", "iii", "iv", "phd", "esq")
_DEGREES = ("md", "msc", "bsc", "mba", "mph", "dds", "dphil", "rn")
_TITLES = ("dr", "prof", "mr", "mrs", "ms", "mme", "mlle")
_PARTICLES = frozenset(
    "'t abd abdel abdul abu af al ap av ben bin bint binti d' da dal dalla das de degli dei del "
    "dela della delle dello den der des di do dos du el ibn la las le lo los mac mc ní nic o o' op "
    "ould saint san st te ten ter uí van vanden vander vom von zu zum zur ó".split()
)
# Family names in their own right, in the languages that put the family name first.
_ALSO_FAMILY_NAMES = frozenset(("do", "du", "la", "le", "lo", "mac", "das", "di", "san", "o", "ó"))
_LINKS = frozenset(("y", "i", "e"))  # Ortega y Gasset
_KINSHIP = frozenset(("filho", "neto", "junior", "júnior", "sobrinho"))  # Silva Filho
_ASIDE = re.compile(r"\([^()]*\)|<[^<>]*>|\[[^\[\]]*\]|\bet al\b\.?")
_INITIALS = re.compile(r"(?:[^\W\d_]\.-?)+|[^\W\d_]\.-?[^\W\d_]|[A-NP-Z]")  # O is a particle
# Left uncompiled: ranges this wide would add a millisecond to every start.
_KOREAN_NAME, _HAN_NAME = "[\uac00-\ud7a3]{3}", "[\u3005\u3400-\u9fff\uac00-\ud7a3]{2,3}"


def check_order(order: str | None) -> None:
    if order is not None and order not in NAME_ORDERS:
        raise SurnamerError(f"Unknown name order {order!r}. Use {' or '.join(NAME_ORDERS)}.")


def surname_of(full_name: str, order: NameOrder = "given-family") -> str:
    """The family name with its particles. `Family, Given` is recognised under either order."""
    text = _ASIDE.sub(" ", unicodedata.normalize("NFKC", full_name[:1000])).replace("’", "'")
    parts = [words for part in text.split(",") if (words := _words(part))]
    parts[1:] = [words for words in parts[1:] if _key(" ".join(words)) not in SUFFIXES + _DEGREES]
    if not parts:
        return full_name
    words = parts[0]
    while len(words) > 1 and _key(words[0]) in _TITLES:
        words = words[1:]
    if len(parts) > 1:  # catalogues write "Beethoven, Ludwig van"
        given = parts[1]
        moved = 0
        while moved < len(given) - 1 and given[-1 - moved] in _PARTICLES:
            moved += 1
        return " ".join(given[len(given) - moved :] + words)
    while len(words) > 1 and _key(words[-1]) in SUFFIXES + (_DEGREES if len(words) > 2 else ()):
        words = words[:-1]
    # An initial stands for a given name: "J. Smith" and "Smith J." are the same under any order.
    spelled = [word for word in words if not _INITIALS.fullmatch(word)] or words
    had_initial_first, words = spelled[0] != words[0], spelled
    # Korean and Chinese names are written as one word, but so is a Japanese surname alone.
    unspaced = _KOREAN_NAME if order == "given-family" else _HAN_NAME
    if len(words) == 1 and re.fullmatch(unspaced, words[0]):
        return words[0][0]
    if order == "given-family":
        return " ".join(words[_family_start(words, had_initial_first) :])
    return " ".join(words[: _family_end(words)])


def _words(part: str) -> list[str]:
    return [word for word in part.split() if any(map(str.isalpha, word))]


def _key(word: str) -> str:
    return word.casefold().replace(".", "").rstrip("-")


def _family_start(words: list[str], given_name_dropped: bool) -> int:
    start = len(words) - 1
    if start > 1 and _key(words[start]) in _KINSHIP:
        start -= 1
    if start > 2 and _key(words[start - 1]) in _LINKS:
        start -= 2
    # A first word is a given name (Van Morrison, Ben Okri) unless it is written as a particle.
    is_particle = words[0].islower() and not words[-1].islower()
    first = 0 if given_name_dropped or is_particle else 1
    while start > first and _key(words[start - 1]) in _PARTICLES:
        start -= 1
    return start


def _family_end(words: list[str]) -> int:
    if _key(words[0]) in _ALSO_FAMILY_NAMES and not (
        words[0].islower() and not words[-1].islower()
    ):
        return 1
    end = 1
    while end < len(words) - 1 and _key(words[end - 1]) in _PARTICLES:
        end += 1
    return end
