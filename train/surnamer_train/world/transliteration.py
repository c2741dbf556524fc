"""Writes romanised names in another script, so that what the Latin rows know carries over.

A spelling that some source has is preferred. Failing that, the name is spelled letter by letter:
seldom as its bearers would, but with the script's own letters in a likely order.
"""

import re
import unicodedata
from collections import Counter, defaultdict
from functools import cache

from anyascii import anyascii

from surnamer_train.world.counts import scaled_to
from surnamer_train.world.scripts import script_of_letter
from surnamer_train.world.sources import Counts

# Scripts that write every vowel. The others leave some out, so only consonants can be compared.
_ALPHABETS = ("Cyrl", "Grek", "Armn", "Geor", "Hira", "Ethi")
_HACEKS = str.maketrans({"š": "sh", "č": "ch", "ž": "zh", "ş": "sh", "ç": "ch"})
_VOWEL_CARRIERS = str.maketrans(dict.fromkeys("اأإآع", "a"))  # alef and ain
# Romanisations that stand for one sound, applied in this order.
_SAME_SOUND = (
    *(("sch", "s"), ("sh", "s"), ("ch", "s"), ("kh", "k"), ("gh", "g"), ("th", "t")),
    *(("dh", "d"), ("bh", "b"), ("ph", "f"), ("dj", "g"), ("j", "g"), ("q", "k"), ("c", "k")),
)
_NEAREST_LETTER = {
    **{"c": "k", "q": "k", "x": "k", "w": "v", "v": "b", "f": "p", "p": "b", "z": "j"},
    **{"j": "y", "g": "k", "d": "t", "b": "p", "h": "kh", "e": "i", "o": "u", "y": "i"},
}
# Arabic writes long vowels only, and a romanisation seldom shows which those are.
_ARABIC_VOWELS = (
    *((r"\b[ae]l ", "ال"), (r"\b[aeiou]", "ا"), (r"ah?\b", "ة")),
    *(("aa", "ا"), ("ee|ei|i", "ي"), ("oo|ou|u", "و"), ("[aeo]", "")),
)
_DOUBLED = re.compile(r"(.)\1+")
_LAST_CODE_POINT = 0x1FFFF
_ENOUGH_TO_KNOW_THE_LETTERS, _LEAST_USES = 2000, 5  # names; the other letters are not in use


def plain(name: str) -> str:
    """Small ASCII letters and single spaces."""
    letters = re.sub("['`]", "", anyascii(name.lower().translate(_HACEKS)).lower())
    return " ".join(re.findall("[a-z]+", letters))


def skeleton(name: str, script: str) -> str:
    """What the spellings of one name in `script` and in Latin letters have in common.

    In Arabic, "Ahmadi" and "أحمدي" are both "ahmdi": the consonants, with an a for any first
    vowel, and a last i.
    """
    text = plain(name.translate(_VOWEL_CARRIERS)).replace(" ", "")
    if script in _ALPHABETS:
        return _DOUBLED.sub(r"\1", re.sub("[yj]", "i", text))
    for written, sound in _SAME_SOUND:
        text = text.replace(written, sound)
    beginning = "a" if text.startswith(tuple("aeiou")) else ""
    ending = "i" if text.endswith(("i", "y", "ee")) else ""
    consonants = re.sub("[aeiouywv]|h$", "", _DOUBLED.sub(r"\1", text))
    return beginning + consonants + ending


class Speller:
    """Spells in one script. `known` has the names that the sources have in it."""

    def __init__(self, script: str, known: Counts) -> None:
        self._script = script
        self._known: dict[str, Counts] = defaultdict(dict)
        uses: Counter[str] = Counter()
        for name, count in known.items():
            self._known[skeleton(name, script)][name] = count
            uses.update(name.lower())
        letters = _letters_of(script)
        if len(known) >= _ENOUGH_TO_KNOW_THE_LETTERS:
            letters = [letter for letter in letters if uses[letter] >= _LEAST_USES]
        # Of the letters with one romanisation, the commonest is used. Failing data, the ordinary
        # one has the shortest name in Unicode: RA, not VOCALIC R.
        letters.sort(key=lambda letter: (-uses[letter], len(unicodedata.name(letter))))
        self._first = _by_romanisation([letter for letter in letters if letter.isalpha()])
        # Inside a word, a vowel is a sign on its consonant where the script has such signs.
        signs = _by_romanisation([sign for sign in letters if "VOWEL" in unicodedata.name(sign)])
        self._inner = self._first | {vowel: signs[vowel] for vowel in "aeiou" if vowel in signs}
        sounds = sorted(self._first | self._inner, key=len, reverse=True)
        self._sound = re.compile("|".join([*sounds, "[a-z]"]))

    def spellings(self, name: str) -> Counts:
        """The ways to write `name`, with shares that sum to 1. There may be none."""
        key = skeleton(name, self._script)
        if len(key) > 1 and key in self._known:
            return scaled_to(self._known[key], 1.0)
        spelled = self._letter_by_letter(plain(name))
        return {spelled: 1.0} if any(map(str.isalpha, spelled)) else {}

    def _letter_by_letter(self, text: str) -> str:
        if self._script == "Arab":
            for pattern, letter in _ARABIC_VOWELS:
                text = re.sub(pattern, letter, text)
            text = _DOUBLED.sub(r"\1", text)
        return self._sound.sub(self._letter, text).strip()

    def _letter(self, match: re.Match[str]) -> str:
        starts_word = match.start() == 0 or match.string[match.start() - 1] == " "
        letters, sound = self._first if starts_word else self._inner, match[0]
        return letters.get(sound) or letters.get(_NEAREST_LETTER.get(sound, ""), "")


def _by_romanisation(letters: list[str]) -> dict[str, str]:
    """The first of `letters` for each romanisation."""
    pairs = ((anyascii(letter).lower(), letter) for letter in reversed(letters))
    return {sound: letter for sound, letter in pairs if sound.isalpha()}


def _letters_of(script: str) -> list[str]:
    return [letter for letter in _small_letters() if script_of_letter(letter) == script]


@cache
def _small_letters() -> list[str]:
    """Letters and marks of every script, without capitals and variant forms."""
    return [
        char
        for char in map(chr, range(0x80, _LAST_CODE_POINT))
        if unicodedata.category(char) in ("Ll", "Lo", "Mc", "Mn")
        and unicodedata.name(char, "") != ""
        if unicodedata.is_normalized("NFKC", char)
    ]
