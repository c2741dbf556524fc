"""Who writes what: each country's languages and scripts, from CLDR.

Scripts go by their four-letter ISO 15924 codes, such as Cyrl.
"""

from collections import Counter, defaultdict
from functools import cache
from typing import Any, NamedTuple

from babel.core import get_global
from fontTools import unicodedata as ucd

LATIN, HAN = "Latn", "Hani"
_SHARED = ("Zyyy", "Zinh", "Zzzz")  # punctuation, marks and letters that belong to no one script

# CLDR counts everyone who can use a language, second languages included. One that is not
# official is seldom how a name is written down.
_UNOFFICIAL_WEIGHT = 0.2
_LEAST_UNOFFICIAL_SHARE = 0.05

# CLDR names some writing systems that Unicode sees as a mix of scripts. Kana stand for both kinds,
# which the vectorizer reads alike.
_MIXES = {
    "Hans": {HAN: 1.0},
    "Hant": {HAN: 1.0},
    "Jpan": {HAN: 1.0, "Hira": 0.2},
    "Kore": {"Hang": 1.0, HAN: 0.1},
}


class Language(NamedTuple):
    code: str  # such as "zh"
    system: str  # its writing system in this country, such as "Hant"
    share: float  # of the use of all the country's languages


@cache
def languages_of(country: str) -> tuple[Language, ...]:
    """The official languages of a country, and the others that many there use.

    Many people have two languages, so CLDR's shares are scaled to sum to 1.
    """
    spoken: dict[str, Any] = get_global("territory_languages").get(country, {})
    languages = []
    for tag, facts in spoken.items():
        share, official = facts["population_percent"] / 100, bool(facts["official_status"])
        if (official or share >= _LEAST_UNOFFICIAL_SHARE) and (system := _system(tag)):
            weight = 1.0 if official else _UNOFFICIAL_WEIGHT
            languages.append(Language(tag.split("_")[0], system, share * weight))
    in_all = sum(language.share for language in languages)
    return tuple(one._replace(share=one.share / in_all) for one in languages if one.share)


def _system(tag: str) -> str | None:
    """A tag without a script, such as "sr", has that of its likeliest full form, "sr_Cyrl_RS"."""
    subtags = f"{tag}_{get_global('likely_subtags').get(tag, '')}".split("_")
    return next((subtag for subtag in subtags[1:] if len(subtag) == 4), None)


def script_shares(country: str) -> dict[str, float]:
    """The share of a country's writing that is in each script other than Latin."""
    shares: dict[str, float] = defaultdict(float)
    for language in languages_of(country):
        for script, part in _scripts_of(language).items():
            shares[script] += language.share * part
    return {script: share for script, share in shares.items() if script != LATIN}


def main_language(country: str, script: str) -> Language:
    """The language that most of a country's writers of `script` use."""
    writers = [language for language in languages_of(country) if script in _scripts_of(language)]
    return max(writers, key=lambda language: language.share)


def _scripts_of(language: Language) -> dict[str, float]:
    return _MIXES.get(language.system, {language.system: 1.0})


@cache
def script_of_letter(char: str) -> str:
    script: str = ucd.script(char)
    return "Hira" if script == "Kana" else script


def script_of_name(name: str) -> str:
    """The script of most of its letters."""
    if name.isascii():
        return LATIN
    scripts = Counter(script for script in map(script_of_letter, name) if script not in _SHARED)
    return max(scripts, key=scripts.__getitem__, default=LATIN)
