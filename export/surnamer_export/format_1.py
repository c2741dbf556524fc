"""The memory of a format 1 model, whose hash has 31 bits, in arithmetic that needs only 24.

A large number is held in halves, as `high * 65,536 + low`. Only sums of halves are worked out,
and two halves are joined only where the result is either small or wanted for its sign alone.
"""

import numpy as np

from surnamer_export.builder import Builder
from surnamer_export.hashes import Letters, Whole, remainder_of_sum
from surnamer_export.weights import Weights
from surnamer_train.format_1 import MODULUS, STEP, Format1Memory
from surnamer_train.storage import HIGH_HALF

_HALF = 2**16
_FAR = 2**10  # high halves further apart than this cannot be made up by the low ones


def recall_format_1(
    node: Builder, weights: Weights, letters: Letters, memory: Format1Memory, logits: str
) -> str:
    high, low, bucket = _hash(node, letters, memory)
    name, slots = weights.name_of(memory.slots), memory.slots.numpy()

    def difference(stored: str, halves: Whole, own: str) -> str:
        found = node("Gather", node.store(stored, halves.astype(np.uint16)), bucket)
        return node("Sub", node.cast(found, np.int32), own)  # (batch, slots)

    highs = node.clamp(difference(name + HIGH_HALF, slots // _HALF, high), -_FAR, _FAR)
    codes = _joined(node, highs, difference(name, slots % _HALF, low))
    codes = node("Mod", node.clamp(codes, 0, memory.codes), node.whole(memory.codes))
    boosts = node("Mul", node.cast(codes, np.float32), node.real(STEP / memory.classes))
    labels = node("Mod", codes, node.whole(memory.classes))
    return node("ScatterElements", logits, labels, boosts, axis=1, reduction="add")


def _hash(node: Builder, letters: Letters, memory: Format1Memory) -> tuple[str, str, str]:
    """The halves of each name's hash, (batch, 1) each, and its bucket, (batch,).

    The hash is the sum of the letters' codes, less MODULUS times the number of "laps" in it.
    """
    multipliers = memory.multipliers.numpy().astype(np.int64)[:, None]

    def code_of(numbers: Whole) -> Whole:
        codes = numbers * multipliers % MODULUS
        return np.concatenate([*_halves(codes), codes % memory.buckets], axis=-1)

    codes = letters.codes_by_position(code_of, every_position=True)
    high_codes, low_codes = (node("Gather", codes, node.whole([n]), axis=2) for n in (0, 1))
    high, low = node.reduce("Sum", high_codes, 0), node.reduce("Sum", low_codes, 0)
    lap_high, lap_low = _halves(np.array(MODULUS))

    def less(laps: str) -> tuple[str, str]:
        return (
            node("Sub", high, node("Mul", laps, node.whole(lap_high))),
            node("Sub", low, node("Mul", laps, node.whole(lap_low))),
        )

    # The nearest number of laps is right, or one too many. Then what is left is negative.
    nearest = node("Div", node("Add", high, node.whole(lap_high // 2)), node.whole(lap_high))
    laps = node("Add", nearest, node.clamp(_joined(node, *less(nearest)), -1, 0))

    buckets = np.array(memory.buckets)
    bucket_codes = node("Gather", codes, node.whole(2), axis=2)
    bucket_of_sum = remainder_of_sum(node, bucket_codes, 0, letters.length, buckets)
    by_laps = -np.arange(2 * letters.length + 1) * MODULUS % buckets
    shift = node("Gather", node.whole(by_laps), node.reshape(laps, -1))
    return *less(laps), node("Mod", node("Add", bucket_of_sum, shift), node.whole(buckets))


def _halves(numbers: Whole) -> tuple[Whole, Whole]:
    """The low half may be negative, which keeps its sums smaller."""
    high = (numbers + _HALF // 2) // _HALF
    return high, numbers - high * _HALF


def _joined(node: Builder, high: str, low: str) -> str:
    return node("Add", node("Mul", high, node.whole(_HALF)), low)
