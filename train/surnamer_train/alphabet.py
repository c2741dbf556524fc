"""Works out a vectorizer's rules from Unicode's tables and the training names."""

import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from itertools import groupby
from string import ascii_letters, ascii_lowercase

import numpy as np
from anyascii import anyascii
from numpy.typing import NDArray

from surnamer.names.lexicon import SUFFIXES
from surnamer.names.nonnames import MISSING
from surnamer.names.vectorizer import MAX_ID, SEPARATORS, Rules, Vectorizer

MIN_LETTER_WEIGHT = 2.0  # rarer letters train their base letter, or their script's stand-in

_APOSTROPHES = "`´ʹʻʼʽʾʿˈˊˋ՚׳᾽᾿‘’‚‛′‵Ꞌꞌ"
_DASHES = "−⁃˗"
_BLANKS = (
    "\u034f\u0640\u115f\u1160\u2800\u3164\uffa0"  # fillers that Unicode does not class as format
)
_COMMA_BELOW = str.maketrans("șțȘȚ", "şţŞŢ")  # Romanian is typed with either
# Marks that writers add or leave out at will. Greek drops its accents in capitals.
_OPTIONAL_MARKS = ("COMBINING", "HEBREW", "ARABIC", "VARIATION")


@cache
def _characters() -> list[tuple[str, str]]:
    """Every assigned character, with its general category."""
    codes = (*range(0x32400), *range(0xE0000, 0xE01F0))
    pairs = ((chr(code), unicodedata.category(chr(code))) for code in codes)
    return [pair for pair in pairs if pair[1] not in ("Cn", "Co", "Cs")]


def script_of(char: str) -> str:
    return unicodedata.name(char, "UNNAMED").split()[0]


def scripts_of_ids(vectorizer: Vectorizer) -> list[str]:
    """Each id's script. Padding and separators count as Latin."""
    rules = vectorizer.rules
    stood_for = {stand_in: chr(spans[0][0]) for stand_in, spans in rules["scripts"].items()}
    letters = (stood_for.get(char, char) for char in "\0" + rules["alphabet"])
    return ["LATIN" if letter.isascii() else script_of(letter) for letter in letters]


@cache
def _letters_by_script() -> dict[str, list[str]]:
    scripts = defaultdict(list)
    for char, category in _characters():
        if category.startswith("L"):
            scripts[script_of(char)].append(char)
    return scripts


@cache
def _fold_table(keep_case: bool) -> dict[str, str]:
    table = {}
    for char, category in _characters():
        if char.isspace():
            folded = " "
        elif category in ("Cc", "Cf") or char in _BLANKS:
            folded = ""
        elif char in _APOSTROPHES:
            folded = "'"
        elif category == "Pd" or char in _DASHES:
            folded = "-"
        elif "ァ" <= char <= "ヶ":  # forms ask for a name's reading in either kind of kana
            folded = chr(ord(char) - ord("ァ") + ord("ぁ"))
        elif category == "Lo":
            continue
        elif char in "İı" and not keep_case:  # capitals cannot tell Turkish ı from i
            folded = "i"
        else:
            folded = (char if keep_case else char.casefold()).translate(_COMMA_BELOW)
        if folded != char:
            table[char] = folded
    return table


def _is_evidence(char: str) -> bool:
    if char.isalpha():
        return script_of(char) != "GREEK" or unicodedata.is_normalized("NFD", char)
    return unicodedata.category(char).startswith("M") and script_of(char) not in _OPTIONAL_MARKS


def _base_letters(char: str, known: set[str], keep_case: bool) -> str | None:
    """The nearest known spelling of a letter: it loses its accents one at a time."""
    parts = unicodedata.normalize("NFD", char)
    while parts := parts[:-1]:
        if (base := unicodedata.normalize("NFC", parts)) in known:
            return base
    if script_of(char) == "LATIN" and (plain := anyascii(char)).isalpha():
        return plain if keep_case else plain.lower()
    return None


def _ranges(chars: list[str]) -> list[list[int]]:
    runs = groupby(enumerate(map(ord, chars)), key=lambda pair: pair[1] - pair[0])
    return [[run[0][1], run[-1][1]] for run in (list(pairs) for _, pairs in runs)]


def _letter_weights(
    vectorizer: Vectorizer, names: Sequence[str], weights: NDArray[np.float64]
) -> dict[str, float]:
    rows = [row for row, name in enumerate(names) if not name.isascii()]
    texts = [vectorizer.normalise(names[row][:1000]) for row in rows]
    codes = np.frombuffer("".join(texts).encode("utf-32-le"), "<u4")
    totals = np.bincount(codes, np.repeat(weights[rows], np.fromiter(map(len, texts), int)))
    chars = (chr(code) for code in np.flatnonzero(totals))
    return {char: totals[ord(char)] for char in chars if not char.isascii() and _is_evidence(char)}


def fit_vectorizer(
    names: Sequence[str], weights: NDArray[np.float64], max_length: int, keep_case: bool
) -> Vectorizer:
    """A vectorizer whose alphabet is a to z and the other letters that `names` use."""
    cases = (str.lower, str.upper, str.title) if keep_case else (str.lower,)
    rules = Rules(
        max_surname_length=max_length,
        alphabet=SEPARATORS + (ascii_letters if keep_case else ascii_lowercase),
        fold=_fold_table(keep_case),
        fallback={},
        scripts={},
        suffixes=[case(suffix) for suffix in SUFFIXES for case in cases],
        missing=MISSING,
    )
    return extend_vectorizer(Vectorizer(rules), names, weights)


def extend_vectorizer(
    vectorizer: Vectorizer, names: Sequence[str], weights: NDArray[np.float64]
) -> Vectorizer:
    """Add the letters of `names` that `vectorizer` lacks. Known ids keep their meaning."""
    rules = vectorizer.rules.copy()
    met = _letter_weights(vectorizer, names, weights)
    new = [char for char in met if met[char] >= MIN_LETTER_WEIGHT and char not in rules["alphabet"]]
    rules["alphabet"] += "".join(sorted(new, key=lambda char: -met[char]))
    rules["alphabet"] = rules["alphabet"][: MAX_ID - 1000]
    scripts = sorted({script_of(char) for char in met if char.isalpha()} | {"LATIN"})
    letters = _letters_by_script()
    known = set(rules["alphabet"])
    rules["fallback"] = rules["fallback"] | {
        char: base
        for script in scripts
        if script not in ("CJK", "HANGUL")
        for char in letters[script]
        if char not in known and char not in rules["fold"]
        if (base := _base_letters(char, known, vectorizer.keeps_case))
    }
    # Every letter of a script that training has met can be read: one without an id or a base
    # letter is read as its script's stand-in. Latin letters all have a base letter.
    stand_ins = dict(rules["scripts"])
    for script in scripts:
        if script != "LATIN" and _ranges(letters[script]) not in stand_ins.values():
            stand_in = chr(0xE000 + len(stand_ins))
            stand_ins[stand_in] = _ranges(letters[script])
            rules["alphabet"] += stand_in
    rules["scripts"] = stand_ins
    return Vectorizer(rules)
