"""Gives each country the share of each script that its people write.

The sources have 30,000 Taiwanese in Han characters and 10,000 Chinese, and no Ethiopian in
Ethiopic. Trained on that, a model learns the sources' habits. Here a country's rows in Latin
letters set its size, CLDR sets how much it has of each other script, and the rows in that script
only say which names are common.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from surnamer_train.corpus import romanised
from surnamer_train.world.counts import added, sampled, scaled_to, total
from surnamer_train.world.respelling import in_own_letters, with_respellings
from surnamer_train.world.scripts import (
    HAN,
    LATIN,
    main_language,
    script_of_name,
    script_shares,
)
from surnamer_train.world.sources import Counts
from surnamer_train.world.transliteration import Speller

ByCountry = Mapping[str, Counts]

NATIVE_SHARE = 0.2  # people in a script that a whole country writes, for each one in Latin letters
_LEAST_IN_A_SCRIPT = 100.0  # people, over all countries: enough to learn the script from
_HALF_TRUSTED = 1000.0  # people: a country with so many in a script has half its names from them
_MOST_SAY = 2000.0  # people
_SPELLED_SHARE = 0.65  # of the rest; the other part is from countries with the same language
_ENOUGH_NAMES = 200  # for the only country that writes a script to need no others
_FEWEST_BORROWED, _MOST_BORROWED = 300, 3000  # romanised names spelled for one country
_ROMANISED_SHARE = 0.5  # what a name in Cyrillic or the like counts for in Latin letters
_NOT_SPELLED = (HAN, "Hang")  # a romanised name does not tell which characters it has


def by_script(table: ByCountry) -> dict[str, dict[str, Counts]]:
    """{script: {country: counts}}"""
    scripts: dict[str, dict[str, Counts]] = defaultdict(lambda: defaultdict(dict))
    for country, counts in table.items():
        for name, count in counts.items():
            scripts[script_of_name(name)][country][name] = count
    return scripts


def spellers_for(tables: Iterable[ByCountry]) -> dict[str, Speller]:
    """A speller for each script of the tables' countries, which knows the names in all of them."""
    known: dict[str, list[Counts]] = defaultdict(list)
    written: set[str] = set()
    for table in tables:
        written.update(script for country in table for script in script_shares(country))
        for script, countries in by_script(table).items():
            known[script] += map(_with_bounded_say, countries.values())
    return {script: Speller(script, added(*known[script])) for script in written - {*_NOT_SPELLED}}


def balanced(table: ByCountry, spellers: Mapping[str, Speller]) -> dict[str, Counts]:
    """`table` with its scripts balanced, and with common respellings."""
    scripts = by_script(table)
    latin = {
        country: _with_romanised(counts, table[country])
        for country, counts in scripts[LATIN].items()
    }
    parts = {country: [with_respellings(latin[country], country, LATIN)] for country in latin}
    for script, due in _people_due(latin).items():
        rows = {country: scripts[script][country] for country in due}
        for country, people in due.items():
            names = rows[country]
            if len(due) > 1 or len(names) < _ENOUGH_NAMES:
                draws = min(max(round(people), _FEWEST_BORROWED), _MOST_BORROWED)
                borrowed = _shared(rows, country, script)
                if script in spellers:
                    spelled = _spelled(sampled(latin[country], draws), spellers[script])
                    borrowed = _mixed(spelled, borrowed, _SPELLED_SHARE)
                names = _blended(names, sampled(borrowed, 2 * draws))
            if script == "Arab":
                language = main_language(country, script).code
                names = in_own_letters(names, language, known=added(*rows.values()))
            parts[country].append(with_respellings(scaled_to(names, people), country, script))
    return {country: added(*counts) for country, counts in parts.items()}


def _people_due(latin: ByCountry) -> dict[str, dict[str, float]]:
    """How many people each country is to have in each script: {script: {country: people}}."""
    due: dict[str, dict[str, float]] = defaultdict(dict)
    for country, counts in latin.items():
        for script, share in script_shares(country).items():
            due[script][country] = NATIVE_SHARE * share * total(counts)
    return {
        script: scaled_to(people, max(total(people), _LEAST_IN_A_SCRIPT))
        for script, people in due.items()
    }


def _with_romanised(latin: Counts, every_script: Counts) -> Counts:
    """Names in other alphabets tell of romanised names too, but do not make a country larger."""
    extra: Counts = defaultdict(float)
    for name, count in every_script.items():
        if name not in latin and (roman := romanised(name)) != name:
            extra[roman] += _ROMANISED_SHARE * count
    return scaled_to(added(latin, extra), total(latin))


def _spelled(latin: Counts, speller: Speller) -> Counts:
    return added(*(scaled_to(speller.spellings(name), count) for name, count in latin.items()))


def _shared(rows: ByCountry, country: str, script: str) -> Counts:
    """The names of the countries that write `script` as `country` does.

    Where names cannot be spelled from their romanised form, those of all its writers fill in.
    """

    def way(writer: str) -> tuple[str, str]:
        language = main_language(writer, script)
        return language.code, language.system

    pools = {writer: _with_bounded_say(counts) for writer, counts in rows.items()}
    alike = added(*(pool for writer, pool in pools.items() if way(writer) == way(country)))
    return _blended(alike, added(*pools.values())) if script in _NOT_SPELLED else alike


def _blended(own: Counts, others: Counts) -> Counts:
    """The more people `own` has, the less `others` counts."""
    return _mixed(own, others, share=total(own) / (total(own) + _HALF_TRUSTED))


def _mixed(first: Counts, second: Counts, share: float) -> Counts:
    """Shares of names, of which `first` gives `share`."""
    return added(scaled_to(first, share), scaled_to(second, 1 - share))


def _with_bounded_say(counts: Counts) -> Counts:
    """When countries are pooled, one with very many rows must not drown the others."""
    return scaled_to(counts, min(total(counts), _MOST_SAY))
