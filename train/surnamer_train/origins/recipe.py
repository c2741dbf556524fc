"""The recipe of a derivation: where each origin is at home, and the constants of the method."""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path

from surnamer.errors import SurnamerError, listed


@dataclass(frozen=True)
class Method:
    rounds: int = 8
    respell_every: int = 2  # rounds between fits of the spelling models, which are the slow part
    letters: int = 4  # the spelling models' longest n-gram
    back_off: int = 6  # how strongly those models lean on shorter n-grams
    family: float = 4.0  # bearers in a home country who do not count as proof that a name is native
    newcomers: float = 0.03  # share of a home country's people who came from settled countries
    loan_factor: float = 12.0  # how many times commoner than at home a lender's name may be
    loan_power: float = 0.75  # against a lender: 0 judges a name by its bearers, 1 by its spelling
    sharpness: float = 1.7  # the power to which a name's shares are raised at the end

    def __post_init__(self) -> None:
        for spec in fields(self):
            value, least = getattr(self, spec.name), int(spec.type is int)
            most = 1 if spec.name in ("newcomers", "loan_power") else 100
            if type(value) not in (int, spec.type) or not least <= value <= most:
                kind = "whole number" if spec.type is int else "number"
                raise ValueError(f"{spec.name} must be a {kind} from {least} to {most}")


@dataclass(frozen=True)
class Role:
    """What one country does in the derivation. Origins are positions in the list of origins."""

    group: int
    home_of: int | None  # the origin that learns from this country's names
    lenders: list[int]  # origins whose names the country took up wholesale


@dataclass(frozen=True)
class Recipe:
    """Unless it says otherwise, a country is a home of its group's origin and has no lenders."""

    method: Method = Method()
    settled: list[str] = field(default_factory=list)  # countries that are no origin's home
    homes: dict[str, str] = field(default_factory=dict)  # country: an origin other than its group
    lenders: dict[str, list[str]] = field(default_factory=dict)  # country or origin: lenders
    group_names: dict[str, str] = field(default_factory=dict)  # group: display name

    def roles(self, groups: Mapping[str, str], origins: Sequence[str]) -> dict[str, Role]:
        """The role of each country in `groups`, which gives each country's group."""
        lent = [origin for lenders in self.lenders.values() for origin in lenders]
        _refuse_unknown([*self.settled, *self.homes], groups, "countries")
        _refuse_unknown([*self.homes.values(), *lent, *self.group_names], origins, "groups")
        _refuse_unknown(list(self.lenders), [*groups, *origins], "countries or groups")
        roles = {}
        for code, group in groups.items():
            origin = self.homes.get(code, group)
            lenders = {*self.lenders.get(code, ()), *self.lenders.get(origin, ())} - {origin}
            roles[code] = Role(
                group=origins.index(group),
                home_of=None if code in self.settled else origins.index(origin),
                lenders=sorted(map(origins.index, lenders)),
            )
        homes = {origins[role.home_of] for role in roles.values() if role.home_of is not None}
        if homeless := sorted(set(origins) - homes):
            raise SurnamerError(
                f"The recipe leaves these origins no home country: {listed(homeless)}. "
                "Take one of each origin's countries out of `settled`."
            )
        return roles


def read_recipe(path: Path) -> Recipe:
    try:
        values = tomllib.loads(path.read_text("utf-8-sig"))
        recipe = Recipe(method=Method(**values.pop("method", {})), **values)
        lists = [recipe.settled, *dict.values(recipe.lenders)]
        if not all(isinstance(items, list) for items in lists):
            raise ValueError("`settled` and each entry of `lenders` must be lists")
        texts = [*dict.values(recipe.homes), *dict.values(recipe.group_names)]
        if not all(isinstance(text, str) for items in [texts, *lists] for text in items):
            raise ValueError("countries, origins and display names must be text")
    except (OSError, ValueError, TypeError) as error:
        raise SurnamerError(
            f"Cannot read the recipe {path}: {error}. See artifacts/origin/labels.toml."
        ) from None
    return recipe


def _refuse_unknown(named: list[str], known: Mapping[str, str] | Sequence[str], kind: str) -> None:
    if unknown := [name for name in dict.fromkeys(named) if name not in known]:
        raise SurnamerError(
            f"The recipe names {kind} that the countries file lacks: {listed(unknown)}. "
            "Correct one of the two."
        )
