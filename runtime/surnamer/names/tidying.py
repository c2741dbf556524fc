"""Leaves only the words of a name in a value, or says why it holds none."""

import re
import unicodedata

from surnamer.names.damage import is_damaged
from surnamer.names.memo import Translation
from surnamer.names.nonnames import STAND_INS
from surnamer.names.plain import LONGEST_NAME
from surnamer.names.statuses import Status

_LETTER = r"[^\W\d_]"
_APOSTROPHES = "`´ʹʻʼʽʾʿˈˊˋ՚׳᾽᾿‘’‚‛′‵"
_PUNCTUATION = str.maketrans(
    {**dict.fromkeys(_APOSTROPHES, "'"), **dict.fromkeys("‐‑‒–—―−⁃˗", "-"), "،": ",", "、": ";"}
)
_ADDRESS = re.compile(
    r"(?<![^\s<(])[^\s@<(]+@[^\s@.]+\.[^\s>)]+|\b\w+://\S+|www\.\S+|^@\w+$"
    r"|(?<![\w-])[\w-]+\.(?:com|org|net|edu|gov|info|io)\b\S*"
)
_STREET = re.compile(
    r"\b(?:street|st|road|rd|avenue|ave|lane|drive|boulevard|blvd|way|square|box|suite|apt|rue|via"
    r"|calle|avenida|rua|ul|ул)\b|(?:strasse|straße|str\.|weg|platz|gasse|straat|gatan|vej) \d",
    re.IGNORECASE,
)
_HOUSE_NUMBER = re.compile(r"(?:^| )\d+[a-zA-Z]?(?:$|[ ,])")
_ASIDE = re.compile(r"""\([^()]*\)|<[^<>]*>|\[[^\[\]]*\]|"[^"]*"|“[^“”]*”|«[^«»]*»""")
_ORDINAL = re.compile(r"\b\d+(?:st|nd|rd|th)\b")  # PubMed writes "Smith J 3rd"
_CHILD_OF = re.compile(r"\b(?:a/[lp]|[sdw]/o)\b", re.IGNORECASE)  # in Malaysia and Singapore
_GLUED_DOT = re.compile(rf"\.(?={_LETTER}{{2}})")
_BETWEEN_PEOPLE = ";|&/+\n\r"

# BibTeX writes accents as commands: M{\"u}ller, Dvo\v{r}\'ak, {\O}stergaard.
_TEX_ACCENTS = dict(
    zip(
        "`'^~=u.\"rHvck",
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328",
        strict=True,
    )
)
_TEX_LETTERS = dict(zip("ss aa AA ae AE oe OE o O l L i".split(), "ßåÅæÆœŒøØłŁi", strict=True))
_TEX_LETTER = re.compile(rf"\\({'|'.join(_TEX_LETTERS)})\b(?:\{{\}}| )?")
_TEX_ACCENT = re.compile(r"""\\([`'^~=."]|[urHvck](?=[ {])) ?\{?([a-zA-Z])""")


def _tidy_character(char: str) -> str:
    """What is not part of a word becomes a space, or nothing if it cannot be seen."""
    category = unicodedata.category(char)
    if category[0] in "LM" or char in "'-.,":
        return char
    if char in _BETWEEN_PEOPLE:
        return " & "
    if category == "Pd":
        return "-"
    return "" if (category in ("Cc", "Cf") and not char.isspace()) or char in "{}" else " "


_CHARACTERS = Translation(_tidy_character)


def tidy(value: str) -> str | Status:
    """Words, commas, and "&" wherever one person may end and another begin.

    Or else the reason to refuse the value; or OK, if the vectorizer is to take it as it stands.
    """
    value = value.strip()
    if value in STAND_INS:
        return STAND_INS[value]
    if len(value) > LONGEST_NAME:  # the vectorizer shortens one endless word
        return Status.OK if len(value.split(maxsplit=1)) == 1 else Status.NOT_A_NAME
    if is_damaged(value):
        return Status.DAMAGED
    text = unicodedata.normalize("NFKC", _without_tex(value).translate(_PUNCTUATION))
    if text in STAND_INS:
        return STAND_INS[text]
    if not any(map(str.isalpha, value)):
        return Status.OK  # the vectorizer tells an empty value from one without letters
    if _HOUSE_NUMBER.search(text) and _STREET.search(text):
        return Status.NOT_A_NAME
    text = _ADDRESS.sub(" ", text)
    if not any(map(str.isalpha, text)):
        return Status.NOT_A_NAME
    without_asides = _ASIDE.sub(" ", text)
    if any(map(str.isalpha, without_asides)):  # otherwise the brackets hold the name itself
        text = without_asides
    text = _GLUED_DOT.sub(". ", _CHILD_OF.sub(" ", _ORDINAL.sub(" ", text)))
    text = " ".join(text.translate(_CHARACTERS).split()).strip("& ")
    return STAND_INS.get(text, text)


def _without_tex(text: str) -> str:
    if "\\" not in text:
        return text
    text = _TEX_LETTER.sub(lambda found: _TEX_LETTERS[found[1]], text)
    return _TEX_ACCENT.sub(lambda found: found[2] + _TEX_ACCENTS[found[1]], text)
