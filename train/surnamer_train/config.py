"""Every training option. Flags and TOML keys come from these fields."""

import tomllib
from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields, replace
from pathlib import Path
from typing import Any, Literal, TypeVar

from surnamer.errors import SurnamerError
from surnamer.model.bundle import SHIPPED
from surnamer.names.vectorizer import MAX_LENGTH
from surnamer_train.options import AUTO, build, checked, names_of, option, refuse_unknown
from surnamer_train.presets import PRESETS, drop_idle, sizes_for

T = TypeVar("T")
DEFAULT_RUN = "runs/latest"
PATH_OPTIONS = ("data", "given_data", "people_data", "labels", "origin_mix", "init")
NETWORK_TABLES = ("ensemble", "teachers")
# Decay would wear away what a pretrained network knows of names that the new data lacks.
FINE_TUNING = {
    **{"weight_decay": 0.0, "learning_rate": 1e-2, "encoder_rate": 0.1},
    **{"dropout": 0.1, "ngram_dropout": 0.3, "class_weight": 0.2},
}

_FORMAT_1_MARKS = {"distil", "refit", "vote"}  # with every option of a Network

Pooling = Literal["average", "max", "sum", "l2", "flatten"]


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
    buckets: int = option(AUTO, "mlp: rows of the n-gram table.", 16, 2**23)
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
    count_power: float = option(
        1.0, "Learn a name with n bearers as if it had n to this power.", 0, 1
    )
    precision: Literal["float32", "bfloat16"] = option(
        "float32", "bfloat16 trains convolutions faster on hardware that has it."
    )
    vote: float = option(1.0, "This network's weight in an ensemble.", 1e-6)


@dataclass(frozen=True)
class RunSettings:
    """What the surname model and the given-name model share."""

    data: str = option("", "Table of surnames or whole names, with their labels.")
    column: str = option("", "Heading or number of the name column.")
    label_column: str = option("", "The same for the label column.")
    given_column: str = option("", "The same for the given names, in --given-data if there is one.")
    no_given: bool = option(False, "Learn from surnames alone.")
    given_data: str = option("", "A separate table of given names, with their labels.")
    people_data: str = option("", "Other people with both names, on whom the two are weighed.")
    sheet: str = option("", "The sheet of --data, if that is a workbook.")
    decimal: Literal["", ".", ","] = option("", "The decimal mark of counts.")
    quotes: Literal["auto", "strict", "none"] = option(
        "auto", "Whether quotes enclose cells, as in CSV (strict), or are plain text (none)."
    )
    encoding: str = option("utf-8", "Text encoding of the files.")
    full_names: Literal["", "given-family", "family-given", "never"] = option(
        "", "The order of whole names, or never to take each value as a surname."
    )
    labels: str = option("", "Table of label codes with names, populations and levels.")
    origin_mix: str = option("", "For an origin model: each country's share of each label.")
    init: str = option("", "Start from a shipped model (mlp, cnn, tiny), a run or a bundle.")
    licence: str = option("", "The model's licence, as an SPDX expression.")
    seed: int = option(1337, "Seed of everything random.", 0, 2**32 - 1)
    device: Literal["auto", "cpu", "cuda"] = option("auto", "Where to train.")
    threads: int = option(AUTO, "CPU threads.", 1, 1024)


@dataclass(frozen=True)
class Settings(RunSettings):
    """Those, and what the networks of one model share."""

    max_surname_length: int = option(24, "Letters that the model reads.", 1, MAX_LENGTH)
    keep_case: bool = option(False, "Tell capitals from small letters.")
    ascii_share: float = option(0.5, "Share of a name's weight given to its ASCII form.", 0, 1)
    class_weight: float = option(0.5, "Weigh classes by size to minus this power.", 0, 1)
    memory: int = option(
        0, "Most name-label pairs remembered. Whoever has the model can look them up.", 0, 2**26
    )
    memory_discount: float = option(8.0, "The memory trusts counts below about this less.", 0, 1000)
    memory_share: float = option(AUTO, "The memory's part of a known name's answer.", 0.01, 0.99)
    sharpness: float = option(AUTO, "Multiplies the logits before the memory is added.", 0.1, 10)
    distil: float = option(0.5, "The teachers' share of each target.", 0, 1)
    refit: float = option(
        AUTO, "Then fit on all rows: 1 afresh, 0 not, between for that share of the epochs.", 0, 1
    )


@dataclass(frozen=True)
class FixedEvidence:
    """The [evidence] table. A weight that it leaves out is fitted."""

    surname: float = option(AUTO, "A surname, beside a given name.", 0, 10)
    given: float = option(AUTO, "A given name.", 0, 10)
    whole: float = option(AUTO, "A double surname as it stands.", 0, 10)
    part: float = option(AUTO, "Each end of a double surname.", 0, 10)

    def weights(self) -> dict[str, float]:
        return {name: weight for name, weight in asdict(self).items() if weight != AUTO}


@dataclass(frozen=True)
class Config:
    settings: Settings
    members: tuple[Recipe, ...]  # their logits are averaged; the first has the top-level keys
    teachers: tuple[Recipe, ...]
    evidence: FixedEvidence
    given: "Config | None" = None  # of the given-name model

    def as_dict(self) -> dict[str, Any]:
        """The options that have an effect, laid out as a TOML file has them."""
        options = self.networks()
        drop_idle(options, self.networks())
        if weights := self.evidence.weights():
            options["evidence"] = weights
        if self.given:
            shared = names_of(RunSettings)
            options["given"] = {k: v for k, v in self.given.as_dict().items() if k not in shared}
        return options

    def networks(self) -> dict[str, Any]:
        """The settings and every option of every network, in the same layout."""
        first, *others = map(asdict, self.members)
        tables = {"ensemble": others, "teachers": list(map(asdict, self.teachers))}
        return asdict(self.settings) | first | {key: rows for key, rows in tables.items() if rows}

    def sized_for(self, names: int, refit: float) -> "Config":
        """Fill in the options that depend on the data."""
        return replace(
            self,
            settings=replace(self.settings, refit=refit),
            members=tuple(_sized(one, names, bool(self.settings.init)) for one in self.members),
            teachers=tuple(_sized(one, names, False) for one in self.teachers),
        )


def _sized(recipe: Recipe, names: int, pretrained: bool) -> Recipe:
    sizes = sizes_for(names, pretrained)
    return replace(recipe, **{key: sizes[key] for key in sizes if getattr(recipe, key) == AUTO})


def make_config(options: Mapping[str, Any]) -> Config:
    """A checked Config from options as a TOML file holds them."""
    model_options = [*names_of(Settings), *names_of(Recipe), *NETWORK_TABLES]
    refuse_unknown(options, [*model_options, "given", "evidence"])
    fixed = _table(options, "evidence")
    refuse_unknown(fixed, names_of(FixedEvidence), " in [evidence]")
    given = None
    if "given" in options:
        own = set(model_options) - set(names_of(RunSettings))
        refuse_unknown(_table(options, "given"), own, " in [given]")
        given = make_config(options["given"])
    return Config(
        settings=_with_preset(Settings, options),
        members=(_with_preset(Recipe, options), *_recipes(options, "ensemble")),
        teachers=_recipes(options, "teachers"),
        evidence=build(FixedEvidence, fixed),
        given=given,
    )


def make_network(options: Mapping[str, Any]) -> Network:
    return _with_preset(Network, options)


def _with_preset(kind: type[T], options: Mapping[str, Any]) -> T:
    model = checked(fields(Network)[0], options.get("model", "mlp"))
    return build(kind, PRESETS[model] | dict(options))


def _table(options: Mapping[str, Any], key: str) -> dict[str, Any]:
    table = options.get(key, {})
    if not isinstance(table, dict):
        raise SurnamerError(f"{key} must be a table of options. Head it [{key}].")
    return table


def _recipes(options: Mapping[str, Any], key: str) -> tuple[Recipe, ...]:
    rows = options.get(key, [])
    if not isinstance(rows, list | tuple) or not all(isinstance(row, dict) for row in rows):
        raise SurnamerError(f"{key} must be a list of tables. Head each one [[{key}]].")
    for row in rows:
        refuse_unknown(row, names_of(Recipe), f" in [[{key}]]")
    return tuple(_with_preset(Recipe, row) for row in rows)


def read_options(path: Path) -> dict[str, Any]:
    """The options in a TOML file, whose paths are relative to it."""
    try:
        options = tomllib.loads(path.read_text("utf-8-sig"))
    except (OSError, ValueError) as error:
        raise SurnamerError(f"Cannot read {path}: {error}. Give a TOML file of options.") from None
    if set(names_of(Network)) | _FORMAT_1_MARKS <= set(options):
        _upgrade(options)
    return with_absolute_paths(options, path.parent)


def _upgrade(saved: dict[str, Any]) -> None:
    """A format 1 run's config.toml lists every option of every model. It read no whole names."""
    drop_idle(saved, make_config(saved).networks())
    saved["full_names"] = saved.get("full_names") or "never"


def with_absolute_paths(options: Mapping[str, Any], folder: Path) -> dict[str, Any]:
    paths = {
        key: str((folder / value).resolve())
        for key in PATH_OPTIONS
        if (value := options.get(key)) and isinstance(value, str | Path)
        if value != "-" and not (key == "init" and value in SHIPPED)
    }
    return {**options, **paths}
