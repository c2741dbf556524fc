"""Each country as a mixture of origins, fitted by expectation-maximisation.

An origin is a distribution over names: its *lexicon*, the bearers of each name that it has in its
home countries, smoothed by its spelling model. A round shares each country's bearers of a name
between the origins by Bayes' rule, and then recounts the lexicons and each country's mix.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from surnamer_train.origins.recipe import Method, Role
from surnamer_train.origins.spelling import Matrix, SpellingModels

_FIRST_OWN_SHARE = 0.8  # of a country's mix, before the first round
_STEADYING = 0.05  # people of each origin added to each country, so that none is lost for good
# Floors that keep likelihoods within float32: of a name's likeliest origin, and of any origin.
_LEAST_BEST_LOG, _LEAST_LOG = -40.0, -60.0


@dataclass(frozen=True)
class Bearers:
    """One country's people."""

    role: Role
    names: NDArray[np.intp]  # distinct, as positions in the list of all names
    counts: NDArray[np.float32]


class Mixture:
    """Call `fit`, then read `shares` for each country by its position in `countries`."""

    def __init__(
        self, names: Sequence[str], countries: Sequence[Bearers], origins: int, method: Method
    ) -> None:
        self._countries, self._method = countries, method
        self._spelling = SpellingModels(names, method.letters, method.back_off)
        self._lexicons: Matrix = np.zeros((len(names), origins), np.float32)
        self.mixes = np.full((len(countries), origins), (1 - _FIRST_OWN_SHARE) / origins)
        # For each country, the share of each name's bearers that its home origin has.
        self._kept: list[NDArray[np.float32]] = []
        for mix, country in zip(self.mixes, countries, strict=True):
            mix[country.role.group] += _FIRST_OWN_SHARE
            is_own = country.role.home_of == country.role.group
            self._kept.append(np.full(len(country.names), is_own, np.float32))
        self._abroad = _frequencies_abroad(countries, len(names))
        self._recount(respell=True)

    def fit(self) -> None:
        for done in range(1, self._method.rounds + 1):
            for number, country in enumerate(self._countries):
                odds = self._odds(number)
                totals = odds.sum(1)
                people = (country.counts / totals) @ odds + _STEADYING
                self.mixes[number] = people / people.sum()
                if (home := country.role.home_of) is not None:
                    # People also move the other way. One American in a small country's team must
                    # not make a name that is common in America that country's own.
                    newcomers = self._method.newcomers * self._abroad[number]
                    self._kept[number] = odds[:, home] / (totals + newcomers)
            self._recount(respell=done % self._method.respell_every == 0)

    def shares(self, number: int) -> Matrix:
        """P(origin | name, country) for one country's names: (names, origins)."""
        odds = self._odds(number)
        odds /= odds.sum(1, keepdims=True)
        return odds

    def _odds(self, number: int) -> Matrix:
        """P(name, origin | country) for one country's names: (names, origins)."""
        country = self._countries[number]
        odds: Matrix = (self._lexicons[country.names] + self._novel[country.names]) / self._sizes
        if (home := country.role.home_of) is not None:
            # A few bearers are no proof that a name is native: they may be one family of migrants.
            family = self._kept[number] * np.minimum(country.counts, self._method.family)
            others = np.maximum(self._lexicons[country.names, home] - family, 0)
            novel = self._novel[country.names, home]
            odds[:, home] = (others + novel) / self._sizes[home]
            odds[:, country.role.lenders] = self._as_loans(country, lift=1 + others / novel)
        odds *= self.mixes[number].astype(np.float32)
        return odds

    def _as_loans(self, country: Bearers, lift: NDArray[np.float32]) -> Matrix:
        """P(name | origin) for a country's lenders, raised so that they can claim common names.

        A borrowed name can be far commoner where it was taken up than where it came from, and may
        have died out there. `lift` is how many times likelier its bearers make it as a native name.
        """
        lenders = np.array(country.role.lenders, np.intp)
        cells = np.ix_(country.names, lenders)
        attested = self._lexicons[cells] * self._method.loan_factor
        by_spelling = self._novel[cells] * lift[:, None] ** self._method.loan_power
        likelihoods: Matrix = (attested + by_spelling) / self._sizes[lenders]
        return likelihoods

    def _recount(self, respell: bool) -> None:
        self._lexicons[:] = 0
        for country, kept in zip(self._countries, self._kept, strict=True):
            if country.role.home_of is not None:
                self._lexicons[country.names, country.role.home_of] += country.counts * kept
        if respell:
            # Spelling is learned from each name once, however many bear it.
            distinct = np.minimum(self._lexicons, 1)
            # An origin with many distinct names for its size has more that are yet to be met.
            self._unmet = distinct.sum(0, dtype=np.float64).astype(np.float32) + 1
            # (names, origins): those bearers yet to be met, spread over the names by spelling
            self._novel = self._unmet * self._by_spelling(distinct)
        self._sizes = self._lexicons.sum(0, dtype=np.float64).astype(np.float32) + self._unmet

    def _by_spelling(self, distinct: Matrix) -> Matrix:
        """P(name | origin) by its letters alone: (names, origins)."""
        logs = self._spelling.log_likelihoods(distinct)
        logs += np.maximum(_LEAST_BEST_LOG - logs.max(1, keepdims=True), 0)
        return np.exp(np.maximum(logs, _LEAST_LOG, out=logs), out=logs)


def _frequencies_abroad(countries: Sequence[Bearers], names: int) -> list[NDArray[np.float32]]:
    """How common each country's names are in the settled countries outside its origin's group."""
    by_group: dict[int, NDArray[np.float32]] = {}
    for country in countries:
        if country.role.home_of is None:
            people = by_group.setdefault(country.role.group, np.zeros(names, np.float32))
            people[country.names] += country.counts
    settled = sum(float(people.sum()) for people in by_group.values())
    frequencies = [np.zeros_like(country.counts) for country in countries]
    for frequency, country in zip(frequencies, countries, strict=True):
        for group, people in by_group.items():
            if group != country.role.home_of:
                frequency += people[country.names] / settled
    return frequencies
