"""Other ways in which people write the same name, which the sources seldom have."""

import random
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cache
from typing import NamedTuple

from opencc import OpenCC

from surnamer_train.world.scripts import HAN, LATIN, languages_of
from surnamer_train.world.sources import Counts

_LEAST_SPEAKERS = 0.05  # share of a country's language use, for a language's habits to count
_LEAST_COUNT = 0.05  # people; a rarer respelling is not worth its row
_PERSIAN_LETTERS = ("fa", "ps", "ur", "ckb")  # languages that write ی and ک

_ACUTE, _GRAVE, _DOT_BELOW = "\u0301", "\u0300", "\u0323"


def _replacing(pairs: str) -> Callable[[str], str]:
    """From text such as "ü=ue ö=oe"."""
    table = str.maketrans(dict(pair.split("=") for pair in pairs.split()))
    return lambda name: name.translate(table)


with_arabic_letters = _replacing("ی=ي ک=ك")
with_persian_letters = _replacing("ي=ی ى=ی ك=ک أ=ا إ=ا ة=ه")
without_hamza = _replacing("أ=ا إ=ا")


def with_tone_marks(name: str) -> str:
    """Yoruba and Igbo marks, at random: the sources do not say where they belong."""
    chance = random.Random(name)
    marked = []
    for letter in name:
        dot = _DOT_BELOW if letter in "eos" and chance.random() < 0.4 else ""
        tone = chance.choice(("", _ACUTE, _ACUTE, _GRAVE)) if letter in "aeiou" else ""
        marked.append(letter + dot + tone)
    return unicodedata.normalize("NFC", "".join(marked))


@cache
def _converter(direction: str) -> OpenCC:
    return OpenCC(direction)


def in_other_han(name: str) -> str:
    """Simplified characters for traditional ones, or else the reverse."""
    simplified: str = _converter("t2s").convert(name)
    return simplified if simplified != name else _converter("s2t").convert(name)


class Respelling(NamedTuple):
    script: str
    languages: tuple[str, ...]
    share: float  # of a name's bearers
    respell: Callable[[str], str]


RESPELLINGS = (
    Respelling(LATIN, ("de", "gsw"), 0.2, _replacing("ä=ae ö=oe ü=ue")),
    Respelling(LATIN, ("da", "nb", "no", "fo"), 0.2, _replacing("å=aa ø=oe")),
    Respelling(LATIN, ("sv", "fi", "is"), 0.08, _replacing("å=aa ä=ae ö=oe")),
    Respelling(LATIN, ("sr", "hr", "bs"), 0.4, _replacing("đ=dj")),
    Respelling(LATIN, ("yo", "ig"), 0.1, with_tone_marks),
    Respelling("Cyrl", ("ru", "be"), 0.5, _replacing("ё=е")),
    Respelling("Arab", _PERSIAN_LETTERS, 0.35, with_arabic_letters),
    Respelling("Arab", ("ar",), 0.4, without_hamza),
    Respelling("Arab", ("ar",), 0.1, _replacing("ة=ه ى=ي")),
    Respelling("Arab", ("ar",), 0.03, with_persian_letters),
    Respelling(HAN, ("zh",), 0.1, in_other_han),
)


def in_own_letters(counts: Counts, language: str, known: Iterable[str]) -> Counts:
    """Arabic-script names as `language` writes them, whatever the habits of their source.

    Some sources leave out every hamza. It is put back where a `known` name shows its place.
    """
    if language in _PERSIAN_LETTERS:
        return _respelled(counts, with_persian_letters, share=1.0, least=0.0)
    in_full = {bare: name for name in known if (bare := without_hamza(name)) != name}

    def in_arabic(name: str) -> str:
        name = with_arabic_letters(name)
        return in_full.get(name, name)

    return _respelled(counts, in_arabic, share=1.0, least=0.0)


def with_respellings(counts: Counts, country: str, script: str) -> Counts:
    """A country's names in one script, with a share of each one's count moved to its variants."""
    spoken = {
        language.code
        for language in languages_of(country)
        if language.share >= _LEAST_SPEAKERS or script != LATIN
    }
    for respelling in RESPELLINGS:
        if respelling.script == script and spoken.intersection(respelling.languages):
            counts = _respelled(counts, respelling.respell, respelling.share, _LEAST_COUNT)
    return counts


def _respelled(counts: Counts, respell: Callable[[str], str], share: float, least: float) -> Counts:
    result: Counts = defaultdict(float)
    for name, count in counts.items():
        variant = respell(name.lower())
        moved = count * share if variant != name.lower() and count * share >= least else 0.0
        if moved:
            result[variant] += moved
        if moved < count:
            result[name] += count - moved
    return dict(result)
