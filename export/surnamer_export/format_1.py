"""The memory of a format 1 model, whose hash has 31 bits, in arithmetic that needs only 24.

A large number is held in halves, as `high * 65,536 + low`. Only sums of halves are worked out,
and two halves are joined only where the result is either small or wanted for its sign alone.
"""

import numpy as np

from surnamer_export.builder import Builder
from surnamer_export.hashes import remainder
from surnamer_export.letters import Letters, Whole
from surnamer_export.weights import Weights
from surnamer_train.format_1 import MODULUS, STEP, Format1Memory

_HALF = 2**16
_FAR = 2**10  # high halves further apart than this cannot be made up by the low ones


def recall_format_1(
    node: Builder, weights: Weights, letters: Letters, memory: Format1Memory, logits: str
) -> str:
    high, low, bucket = _hash(node, letters, memory)
    slot_highs, slot_lows = weights.slot_halves(memory, memory.slots, bucket)
    highs = node.clamp(node("Sub", slot_highs, high), -_FAR, _FAR)
    codes = _joined(node, highs, node("Sub", slot_lows, low))  # each slot minus the hash
    codes = node("Mod", node.clamp(codes, 0, memory.codes), node.whole(memory.codes))
    boosts = node("Mul", node.cast(codes, np.float32), node.real(STEP / memory.classes))
    labels = node("Mod", codes, node.whole(memory.classes))
    return node("ScatterElements", logits, labels, boosts, axis=1, reduction="add")


def _hash(node: Builder, letters: Letters, memory: Format1Memory) -> tuple[str, str, str]:
    """The halves of each name's hash, (batch, 1) each, and its bucket, (batch,).

    The hash is the sum of the letters' codes, less MODULUS times the number of "laps" in it.
    """
    multipliers = memory.multipliers.numpy().astype(np.int64)[:, None, None]
    digits = np.arange(letters.base)

    def codes_of(numbers: Whole) -> str:
        codes = numbers * multipliers % MODULUS
        return node.whole(np.concatenate([*_halves(codes), codes % memory.buckets], axis=-1))

    tables = codes_of(digits[:, None, None] * letters.base), codes_of(digits[:, None])
    totals = node("CumSum", letters.codes(*tables, columns=3), node.whole(0))
    sums = node("Gather", totals, node.whole(-1))  # (batch, 3)
    high, low, for_bucket = (node("Gather", sums, node.whole([n]), axis=1) for n in range(3))
    lap_high, lap_low = _halves(np.array(MODULUS))

    def less(laps: str) -> tuple[str, str]:
        return (
            node("Sub", high, node("Mul", laps, node.whole(lap_high))),
            node("Sub", low, node("Mul", laps, node.whole(lap_low))),
        )

    # The nearest number of laps is right, or one too many. Then what is left is negative.
    nearest = node("Div", node("Add", high, node.whole(lap_high // 2)), node.whole(lap_high))
    laps = node("Add", nearest, node.clamp(_joined(node, *less(nearest)), -1, 0))

    by_laps = -np.arange(2 * letters.length + 1) * MODULUS % memory.buckets
    for_bucket = node("Add", for_bucket, node("Gather", node.whole(by_laps), laps))
    bucket = remainder(node, for_bucket, memory.buckets, letters.length + 1)
    return *less(laps), node.reshape(bucket, -1)


def _halves(numbers: Whole) -> tuple[Whole, Whole]:
    """The low half may be negative, which keeps its sums smaller."""
    high = (numbers + _HALF // 2) // _HALF
    return high, numbers - high * _HALF


def _joined(node: Builder, high: str, low: str) -> str:
    return node("Add", node("Mul", high, node.whole(_HALF)), low)
