"""Exports a training run as a bundle that the runtime opens without torch."""

from typing import Literal, get_args

WeightKind = Literal["float32", "float16", "int8", "int4"]  # from largest to smallest
WEIGHT_KINDS: tuple[WeightKind, ...] = get_args(WeightKind)
