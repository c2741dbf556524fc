"""Writes src/lexicon.js from the Python package's word lists: python js/write_lexicon.py"""

import json
import textwrap
from collections.abc import Iterable
from pathlib import Path

from surnamer.names import damage, given, lexicon, nonnames, plain

TARGET = Path(__file__).parent / "src/lexicon.js"
HEADING = (
    "// Written by js/write_lexicon.py from the lists in runtime/surnamer/names. Edit those.\n"
)
# Python's classes cover all of Unicode, where JavaScript's namesakes cover only ASCII.
CLASSES = {r"[^\W\d_]": r"[\p{L}\p{Nl}\p{No}]", r"\d": r"\p{Nd}"}


def _constant(name: str, texts: Iterable[str]) -> str:
    # Inner spaces hide as NULs, so that no line breaks inside a string.
    items = [json.dumps(text, ensure_ascii=False).replace(" ", "\0") for text in sorted(texts)]
    lines = textwrap.wrap(", ".join(items), 98, break_long_words=False, break_on_hyphens=False)
    body = "".join(f"  {line}\n" for line in lines).replace("\0", " ")
    return f"export const {name} = new Set([\n{body}]);\n"


def _pattern(name: str, alternatives: Iterable[str]) -> str:
    body = ""
    for pattern in alternatives:
        for python, javascript in CLASSES.items():
            pattern = pattern.replace(python, javascript)
        body += f"  {json.dumps(pattern)},\n"
    return f'export const {name} = new RegExp([\n{body}].join("|"), "u");\n'


def lexicon_source() -> str:
    lists = {
        "EXACTLY_MISSING": nonnames.EXACTLY_MISSING,
        "STAND_INS": nonnames.STAND_INS,
        "PARTICLES": lexicon.PARTICLES,
        "NEVER_GIVEN": given._NEVER_GIVEN,
        "DOTTED_TITLES": lexicon.DOTTED_TITLES,
        "PATRONYMIC_ENDINGS": lexicon.PATRONYMIC_ENDINGS,
    }
    limits = (
        f"export const LONGEST_NAME = {plain.LONGEST_NAME};\n"
        f"export const FIRST_UNSPACED = {json.dumps(plain.FIRST_UNSPACED)};\n"
    )
    constants = [_constant(name, texts) for name, texts in lists.items()]
    return "\n".join([HEADING, limits, *constants, _pattern("DAMAGE", damage._SIGNS)])


if __name__ == "__main__":
    TARGET.write_text(lexicon_source(), encoding="utf-8")
