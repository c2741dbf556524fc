"""How an option is declared, and how a value for it is checked."""

from collections.abc import Collection, Mapping
from dataclasses import Field, field, fields
from typing import Any, Literal, TypeVar, get_args, get_origin

from surnamer.errors import SurnamerError, listed

T = TypeVar("T")
AUTO = -1  # the default of an option that is worked out from the data


def option(default: T, help: str, least: float = 0, most: float = 1e9) -> T:
    """A dataclass field that is also a flag and a TOML key. Numbers must be in the range."""
    return field(default=default, metadata={"help": help, "range": (least, most)})


def names_of(kind: type) -> list[str]:
    return [spec.name for spec in fields(kind)]


def refuse_unknown(options: Mapping[str, Any], known: Collection[str], where: str = "") -> None:
    if unknown := [key for key in options if key not in known]:
        raise SurnamerError(f"Unknown options{where}: {listed(unknown)}. See sn-train --help.")


def build(kind: type[T], values: Mapping[str, Any]) -> T:
    """A `kind` from those of `values` that it declares."""
    specs = [spec for spec in fields(kind) if spec.name in values]  # type: ignore[arg-type]
    return kind(**{spec.name: checked(spec, values[spec.name]) for spec in specs})


def checked(spec: Field[Any], value: Any) -> Any:
    if get_origin(spec.type) is not tuple:
        return _checked_item(spec, spec.type, value)
    items = value if isinstance(value, list | tuple) else [value]
    if not items and spec.default:
        raise SurnamerError(f"{spec.name} is empty. Give it at least one value.")
    return tuple(_checked_item(spec, get_args(spec.type)[0], item) for item in items)


def _checked_item(spec: Field[Any], kind: Any, value: Any) -> Any:
    least, most = spec.metadata["range"]
    if get_origin(kind) is Literal:
        fits, wanted = value in get_args(kind), f"one of: {listed(filter(None, get_args(kind)))}"
    elif kind in (int, float):
        fits = type(value) in (int, kind) and (least <= value <= most or value == spec.default)
        wanted = f"a {'whole ' * (kind is int)}number from {least:,.9g} to {most:,.10g}"
    else:
        fits, wanted = type(value) is kind, "true or false" if kind is bool else "text"
    if not fits:
        raise SurnamerError(f"{spec.name} is {value!r}. Use {wanted}.")
    return float(value) if kind is float else value
