"""The ways in which a value of some shape can be laid out, and how common each way is.

A layout gives every name-like word a role. Its weight for a value is its `prior` times, for each
such word, how likely the word is in that role. The priors are rough shares of what lists hold; a
factor of two in any of them changes few readings.
"""

import re
from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple

from surnamer.names.words import Kind

MOST_WORDS = 14  # commas and titles included; a longer value is not one person's name


class Role(StrEnum):
    """The labels of the `words` model."""

    GIVEN = "given"
    FAMILY = "family"  # a surname of one word
    DOUBLE = "double"  # one part of a double surname
    PARTICLE = "particle"
    ATTACHED = "attached"  # the word after a particle
    INITIALS = "initials"
    OVERRUN = "overrun"  # a Han or Hangul surname with the start of a given name


class Order(StrEnum):
    """What is known about the values beforehand."""

    ANY = "any"
    GIVEN_FIRST = "given-family"
    FAMILY_FIRST = "family-given"
    LISTED = "listed"  # one of a list of people, who seldom go by a surname alone
    NO_GIVEN = "no-given"  # the given name stands in another column


class Layout(NamedTuple):
    """Words are counted from the start of the value."""

    surname: tuple[int, ...]
    given: tuple[int, ...]
    roles: dict[int, Role]
    prior: float


class _Beside(NamedTuple):
    """Shares of values by what stands on one side of the surname."""

    given: float
    initials: float
    both: float


_ALONE, _ALONE_IN_LIST = 0.4, 0.02
_BEFORE = _Beside(given=0.25, initials=0.05, both=0.05)
_AFTER = _Beside(given=0.1, initials=0.1, both=0.004)
_AFTER_COMMA = _Beside(given=0.05, initials=0.05, both=0.02)
# Each of these multiplies a layout's prior.
_ANOTHER_GIVEN_NAME = 0.25
_ANOTHER_SURNAME = 0.08
_FIRST_PARTICLE, _ANOTHER_PARTICLE = 0.04, 0.5
_PATRONYMIC = 0.5
_UNDOTTED_INITIALS_FIRST = 0.1  # "JK Rowling" is rarer than "Rowling JK"
_CREDENTIALS = 0.01  # letters after a whole name that look like initials
_CAPITAL_SURNAME = 0.15  # "Wei LI", where the rest is not in capitals
_AGAINST_CUSTOM = 0.01  # such as "MARCO Rossi", or a Han given name first

_PARTICLES = Kind.SMALL_PARTICLE + Kind.PARTICLE + Kind.CAPITAL_PARTICLE
_MAYBE_INITIALS = Kind.SHORT_CAPITALS + Kind.CAPITAL_PARTICLE
_NEVER_NAMES = Kind.INITIALS + Kind.LINK
_FULL_WORDS = Kind.NAME + Kind.CAPITALS + Kind.SHORT_CAPITALS + Kind.JOINER
_AS_NAMES = str.maketrans(
    dict.fromkeys(Kind.TITLE + Kind.CLOSING + Kind.LIKELY_ORGANISATION, Kind.NAME)
)
_NAME = f"[^{_NEVER_NAMES}{Kind.TITLE}{Kind.HONOUR}{Kind.COMMA}{Kind.JOINER}]"
_DROPPED = re.compile(
    f"{Kind.HONOUR}|{Kind.JOINER}"
    f"|(?<!{_NAME}){Kind.TITLE}(?=[^,]*{_NAME})"  # a title opens a name
    f"|(?<={_NAME}{_NAME}){Kind.CLOSING}(?!{Kind.NAME})"  # Filho closes one
)


def is_organisation(shape: str) -> bool:
    if Kind.ORGANISATION in shape:
        return True
    return Kind.LIKELY_ORGANISATION in shape and sum(map(shape.count, _FULL_WORDS)) >= 2


def layouts_of(shape: str, order: Order) -> tuple[Layout, ...]:
    """Every layout that fits; none if the value is no person's name."""
    if len(shape) > MOST_WORDS or is_organisation(shape):
        return ()
    kinds = _DROPPED.sub(" ", shape.replace(Kind.CAPITAL_HONOUR, Kind.HONOUR)).translate(_AS_NAMES)
    # The positions of the words that are left, between the commas.
    segments = [
        words
        for found in re.finditer("[^,]+", kinds)
        if (words := [at for at in range(*found.span()) if kinds[at] != " "])
    ]
    if not segments:
        return ()
    value = _Value(kinds, order)
    if len(segments) == 1:
        return tuple(value.without_comma(segments[0]))
    return tuple(value.with_comma(segments[0], segments[1]))


class _Value:
    def __init__(self, kinds: str, order: Order) -> None:
        self._kinds, self._order = kinds, order
        self._has_small_letters = Kind.NAME in kinds

    def without_comma(self, words: list[int]) -> Iterator[Layout]:
        for start in range(len(words)):
            for end in range(start + 1, len(words) + 1):
                if surname := self._surname(words[start:end]):
                    yield from self._around(surname, words[:start], words[end:])

    def with_comma(self, first: list[int], second: list[int]) -> Iterator[Layout]:
        """ "Family, Given" under any order; or a whole name and then credentials."""
        moved = len(second)  # catalogues write "Beethoven, Ludwig van"
        while moved and self._kinds[second[moved - 1]] == Kind.SMALL_PARTICLE:
            moved -= 1
        is_bare_initial = all(self._kinds[at] in _NEVER_NAMES for at in first)
        surname = self._surname(second if is_bare_initial else second[moved:] + self._names(first))
        if surname:
            for side in self._sides([] if is_bare_initial else second[:moved], _AFTER_COMMA):
                yield _joined(surname, side)
        if len(first) > 1 and self._order != Order.LISTED and (letters := self._initials(second)):
            for layout in self.without_comma(first):
                yield _joined(layout, letters, _CREDENTIALS)

    def _names(self, words: list[int]) -> list[int]:
        return [at for at in words if self._kinds[at] != Kind.INITIALS]

    def _around(self, surname: Layout, before: list[int], after: list[int]) -> Iterator[Layout]:
        if not before and not after:
            is_fixed = self._order in (Order.GIVEN_FIRST, Order.FAMILY_FIRST)
            if not is_fixed or Role.DOUBLE not in surname.roles.values():
                share = _ALONE_IN_LIST if self._order == Order.LISTED else _ALONE
                if is_fixed and self._kinds[surname.surname[0]] != Kind.SMALL_PARTICLE:
                    share *= _AGAINST_CUSTOM  # "Du Weijia" is then a whole name
                yield surname._replace(prior=surname.prior * share)
        elif not before:
            for side in self._sides(after, _AFTER):
                if not side.given or self._order not in (Order.NO_GIVEN, Order.GIVEN_FIRST):
                    yield _joined(surname, side)
        elif letters := self._initials(after):
            factor = _CREDENTIALS if after else 1.0
            if self._kinds[before[0]] == Kind.UNSPACED:
                factor *= _AGAINST_CUSTOM
            for side in self._sides(before, _BEFORE):
                if not side.given or self._order not in (Order.NO_GIVEN, Order.FAMILY_FIRST):
                    yield _joined(_joined(surname, side), letters, factor)

    def _surname(self, words: list[int]) -> Layout | None:
        """`words` as a surname, if they can be one."""
        kinds = [self._kinds[at] for at in words]
        if not kinds or kinds[0] in _NEVER_NAMES or kinds[-1] in _NEVER_NAMES:
            return None
        roles: dict[int, Role] = {}
        prior, parts, follows_particle = 1.0, 0, False
        for at, kind in zip(words, kinds, strict=True):
            if kind in _NEVER_NAMES:
                prior *= _AGAINST_CUSTOM if kind == Kind.INITIALS else 1.0
            elif kind in _PARTICLES and at != words[-1]:
                roles[at] = Role.PARTICLE
                prior *= _ANOTHER_PARTICLE if follows_particle else _FIRST_PARTICLE
                follows_particle = True
            else:
                roles[at] = Role.ATTACHED if follows_particle else Role.DOUBLE
                parts, follows_particle = parts + 1, False
        if len(words) == 1:
            roles[words[0]] = Role.FAMILY
        if self._has_small_letters and kinds[-1] in _MAYBE_INITIALS:
            prior *= _AGAINST_CUSTOM**2 if Kind.NAME in kinds else _CAPITAL_SURNAME
        elif Kind.NAME in kinds and Kind.CAPITALS in self._kinds:
            prior *= _AGAINST_CUSTOM
        return Layout(tuple(words), (), roles, prior * _ANOTHER_SURNAME ** (parts - 1))

    def _initials(self, words: list[int]) -> Layout | None:
        """`words` as nothing but initials, if they can be."""
        if any(self._kinds[at] not in _NEVER_NAMES + _MAYBE_INITIALS for at in words):
            return None
        unsure = [at for at in words if self._kinds[at] in _MAYBE_INITIALS]
        return Layout((), (), dict.fromkeys(unsure, Role.INITIALS), 1.0)

    def _sides(self, words: list[int], shares: _Beside) -> Iterator[Layout]:
        """`words` as given names and initials. Short capitals are tried as both."""
        yield self._side(words, shares, initials=_NEVER_NAMES + _MAYBE_INITIALS)
        if any(self._kinds[at] in _MAYBE_INITIALS for at in words):
            yield self._side(words, shares, initials=_NEVER_NAMES)

    def _side(self, words: list[int], shares: _Beside, initials: str) -> Layout:
        given: list[int] = []
        roles: dict[int, Role] = {}
        prior, has_initials = 1.0, False
        for at in words:
            kind = self._kinds[at]
            if kind in initials:
                has_initials = True
                prior *= _AGAINST_CUSTOM if kind == Kind.LINK and len(words) > 1 else 1.0
                if kind in _MAYBE_INITIALS:
                    roles[at] = Role.INITIALS
                    prior *= _UNDOTTED_INITIALS_FIRST if shares is _BEFORE else 1.0
            elif kind == Kind.PATRONYMIC and given:  # it looks like a surname, and is left out
                roles[at] = Role.FAMILY
                prior *= _PATRONYMIC
            else:
                roles[at] = Role.GIVEN
                prior *= _ANOTHER_GIVEN_NAME if given else 1.0
                if self._has_small_letters and kind in Kind.CAPITALS + _MAYBE_INITIALS:
                    prior *= _AGAINST_CUSTOM
                given.append(at)
        share = shares.initials if not given else shares.both if has_initials else shares.given
        return Layout((), tuple(given), roles, prior * share)


def _joined(first: Layout, second: Layout, factor: float = 1.0) -> Layout:
    return Layout(
        surname=first.surname + second.surname,
        given=first.given + second.given,
        roles=first.roles | second.roles,
        prior=first.prior * second.prior * factor,
    )
