"""Exports a training run as a bundle that the runtime opens without torch."""

from typing import Literal, get_args

WeightKind = Literal["float32", "float16", "int8"]
WEIGHT_KINDS: tuple[str, ...] = get_args(WeightKind)
