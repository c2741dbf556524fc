"""Every training option, with each model's defaults. Flags and TOML keys come from these fields."""

import math
import tomllib
from collections.abc import Mapping
from dataclasses import Field, asdict, dataclass, field, fields, replace
from pathlib import Path
from typing import Any, Literal, TypeVar, get_args, get_origin

from surnamer.errors import SurnamerError, listed
from surnamer.model.bundle import SHIPPED
from surnamer.names.vectorizer import MAX_LENGTH

T = TypeVar("T")
DEFAULT_RUN = "runs/latest"
PATH_OPTIONS = ("data", "labels", "init")
AUTO = -1  # worked out from the size of the data

Pooling = Literal["average", "max", "sum", "l2", "flatten"]


def option(default: T, help: str, least: float = 0, most: float = 1e9) -> T:
    return field(default=default, metadata={"help": help, "range": (least, most)})


@dataclass(frozen=True)
class Network:
    """The shape of one network."""

    model: Literal["mlp", "cnn", "nin", "book-mlp", "book-cnn"] = option(
        "mlp", "The model, which sets the defaults of the other options."
    )
    hidden: tuple[int, ...] = option((), "Widths of the dense hidden layers, or none.", 1, 65536)
    activation: Literal["relu", "elu", "gelu", "tanh"] = option("relu", "The non-linearity.")
    dropout: float = option(0.0, "Share of features dropped before the last layer.", 0, 0.99)
    embedding: int = option(64, "Numbers for each n-gram or letter; 0 is one-hot letters.", 0, 4096)
    ngrams: tuple[int, ...] = option((1, 2, 3, 4), "mlp: lengths of the n-grams.", 1, 8)
    buckets: int = option(AUTO, "mlp: rows of the n-gram table.", 16, 2**24)
    ngram_dropout: float = option(0.4, "mlp: share of n-grams dropped.", 0, 0.99)
    depth: int = option(3, "Convolution layers.", 1, 64)
    channels: int = option(96, "Channels of each convolution.", 1, 4096)
    kernel: int = option(3, "Width of each convolution.", 1, 64)
    stride: tuple[int, ...] = option((1,), "Stride: one for all layers, or one each.", 1, 64)
    dilation: tuple[int, ...] = option((1,), "Dilation: one for all layers, or one each.", 1, 64)
    padding: Literal["valid", "same", "full"] = option("same", "Padding of each convolution.")
    local_pooling: Literal["none", "max", "average"] = option(
        "none", "Halve the positions between layers."
    )
    separable: bool = option(False, "Use depthwise-separable convolutions.")
    batch_norm: bool = option(False, "Normalise after each convolution.")
    residual: bool = option(True, "Add each layer's input to its output.")
    pointwise: int = option(0, "1x1 layers after each convolution.", 0, 8)
    pooling: tuple[Pooling, ...] = option(("max",), "Global pooling; several are joined.")
    head: Literal["dense", "maps"] = option("dense", "Dense layers, or one feature map a class.")


@dataclass(frozen=True)
class Recipe(Network):
    """One network, and how it is fitted."""

    epochs: int = option(AUTO, "The most passes over the names.", 1)
    patience: int = option(5, "Stop after this many epochs without a better loss.", 1)
    batch_size: int = option(AUTO, "Names in a step.", 2)
    learning_rate: float = option(AUTO, "Adam's peak rate.", 1e-9, 10)
    encoder_rate: float = option(1.0, "The rate below the last layer, as a share of that.", 0, 100)
    schedule: Literal["cycle", "plateau"] = option(
        "cycle", "Raise then lower the rate, or halve it on a plateau."
    )
    weight_decay: float = option(0.3, "Decoupled weight decay.")
    l1: float = option(0.0, "Penalty on the sum of absolute weights.")
    l2: float = option(0.0, "Penalty on the sum of squared weights.")
    draw_power: float = option(0.6, "Draw names by weight to this power; 0 is plain epochs.", 0, 1)
    precision: Literal["float32", "bfloat16"] = option(
        "float32", "bfloat16 trains convolutions faster on hardware that has it."
    )
    vote: float = option(1.0, "This network's weight in an ensemble.", 1e-6)


@dataclass(frozen=True)
class Settings:
    """What the networks of a run share."""

    data: str = option("", "CSV or gzipped CSV with surname and nationality columns.")
    column: str = option("", "Heading of the surname column.")
    label_column: str = option("", "Heading of the label column.")
    encoding: str = option("utf-8", "Text encoding of the data and the labels file.")
    full_names: Literal["", "given-family", "family-given"] = option(
        "", "The names are whole names in this order."
    )
    labels: str = option("", "CSV of label codes with names, populations and levels.")
    init: str = option("", "Start from a shipped model (mlp, cnn), a run or a bundle.")
    max_surname_length: int = option(24, "Letters that the model reads.", 1, MAX_LENGTH)
    keep_case: bool = option(False, "Tell capitals from small letters.")
    ascii_share: float = option(0.5, "Share of a name's weight given to its ASCII form.", 0, 1)
    class_weight: float = option(0.5, "Weigh classes by size to minus this power.", 0, 1)
    memory: int = option(800_000, "Most name-label pairs remembered; 0 for none.", 0, 10**8)
    distil: float = option(0.5, "The teachers' share of each target.", 0, 1)
    refit: float = option(
        AUTO, "Then fit on all rows: 1 afresh, 0 not, between for that share of the epochs.", 0, 1
    )
    seed: int = option(1337, "Seed of everything random.", 0, 2**32 - 1)
    device: Literal["auto", "cpu", "cuda"] = option("auto", "Where to train.")


@dataclass(frozen=True)
class Config:
    settings: Settings
    members: tuple[Recipe, ...]  # their logits are averaged; the first has the top-level keys
    teachers: tuple[Recipe, ...]

    def as_dict(self) -> dict[str, Any]:
        first, *others = map(asdict, self.members)
        tables = {"ensemble": others, "teachers": list(map(asdict, self.teachers))}
        return asdict(self.settings) | first | {key: rows for key, rows in tables.items() if rows}

    def sized_for(self, names: int, refit: float) -> "Config":
        """Fill in the options that depend on the data."""
        return Config(
            replace(self.settings, refit=refit),
            tuple(_sized(recipe, names, bool(self.settings.init)) for recipe in self.members),
            tuple(_sized(recipe, names, False) for recipe in self.teachers),
        )


_CONVOLUTION_OPTIONS = (
    "depth channels kernel stride dilation padding local_pooling separable batch_norm residual "
    "pointwise pooling head"
).split()
_BOOK = {
    **{"keep_case": True, "ascii_share": 0.0, "class_weight": 1.0, "memory": 0, "embedding": 0},
    **{"epochs": 100, "learning_rate": 1e-3, "schedule": "plateau"},
    **{"weight_decay": 0.0, "draw_power": 0.0},
}
_CONVOLUTIONAL = {"embedding": 32, "dropout": 0.2, "learning_rate": 4e-3, "weight_decay": 0.1}
PRESETS: dict[str, dict[str, Any]] = {
    "mlp": {},
    "cnn": _CONVOLUTIONAL,
    "nin": _CONVOLUTIONAL
    | {"pointwise": 1, "batch_norm": True, "residual": False, "memory": 0}
    | {"pooling": ("average",), "head": "maps"},
    "book-mlp": _BOOK | {"hidden": (300,), "batch_size": 64},
    "book-cnn": _BOOK
    | {"depth": 4, "channels": 256, "stride": (1, 2, 2, 1), "padding": "valid", "residual": False}
    | {"activation": "elu", "pooling": ("flatten",), "dropout": 0.1, "batch_size": 128},
}
# Decay would wear away what a pretrained network knows of names that the new data lacks.
FINE_TUNING = {
    **{"weight_decay": 0.0, "learning_rate": 1e-2, "encoder_rate": 0.1},
    **{"dropout": 0.1, "ngram_dropout": 0.3, "class_weight": 0.2},
}


def _sized(recipe: Recipe, names: int, pretrained: bool) -> Recipe:
    batch_size = min(max(2 ** round(math.log2(names / 100)), 32), 4096)
    automatic = {
        "batch_size": batch_size,
        "learning_rate": round(2e-3 * (batch_size / 64) ** 0.4, 4),
        "epochs": (12 if names > 2000 else 40) // (2 if pretrained else 1),
        "buckets": min(max(8 * names, 4096), 70_000),
    }
    chosen: dict[str, Any] = {k: v for k, v in automatic.items() if getattr(recipe, k) == AUTO}
    return replace(recipe, **chosen)


def make_config(options: Mapping[str, Any]) -> Config:
    """A checked Config from flat options, as a TOML file holds them."""
    own = {key: value for key, value in options.items() if key not in ("ensemble", "teachers")}
    _refuse_unknown(own, Settings, Recipe)
    tables: dict[str, list[Recipe]] = {}
    for key in ("ensemble", "teachers"):
        rows = options.get(key, [])
        if not isinstance(rows, list | tuple) or not all(isinstance(row, dict) for row in rows):
            raise SurnamerError(f"{key} must be a list of tables. Head each one [[{key}]].")
        for row in rows:
            _refuse_unknown(row, Recipe)
        tables[key] = [_build(Recipe, row) for row in rows]
    members = (_build(Recipe, own), *tables["ensemble"])
    for recipe in (*members, *tables["teachers"]):
        unused = _CONVOLUTION_OPTIONS if recipe.model.endswith("mlp") else ["ngrams"]
        if idle := [key for key in unused if getattr(recipe, key) != getattr(Network, key)]:
            raise SurnamerError(f"{recipe.model} has no use for: {listed(idle)}. Check --model.")
    return Config(_build(Settings, own), members, tuple(tables["teachers"]))


def make_network(options: Mapping[str, Any]) -> Network:
    return _build(Network, options)


def _refuse_unknown(options: Mapping[str, Any], *kinds: type) -> None:
    known = {spec.name for kind in kinds for spec in fields(kind)}
    if unknown := [key for key in options if key not in known]:
        raise SurnamerError(f"Unknown options: {listed(unknown)}. See sn-train --help.")


def _build(kind: type[T], options: Mapping[str, Any]) -> T:
    model = _checked(fields(Network)[0], options.get("model", "mlp"))
    values = PRESETS[model] | dict(options)
    specs = [spec for spec in fields(kind) if spec.name in values]  # type: ignore[arg-type]
    return kind(**{spec.name: _checked(spec, values[spec.name]) for spec in specs})


def _checked(spec: Field[Any], value: Any) -> Any:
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


def read_options(path: Path) -> dict[str, Any]:
    """The options in a TOML file, whose paths are relative to it."""
    try:
        options = tomllib.loads(path.read_text("utf-8-sig"))
    except (OSError, ValueError) as error:
        raise SurnamerError(f"Cannot read {path}: {error}. Give a TOML file of options.") from None
    return with_absolute_paths(options, path.parent)


def with_absolute_paths(options: Mapping[str, Any], folder: Path) -> dict[str, Any]:
    paths = {
        key: str((folder / value).resolve())
        for key in PATH_OPTIONS
        if (value := options.get(key)) and isinstance(value, str | Path)
        if value != "-" and not (key == "init" and value in SHIPPED)
    }
    return {**options, **paths}
