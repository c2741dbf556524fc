"""The one kind of hash that models use: a weighted sum of a name's ids, modulo a prime."""

import math

from torch import Tensor


def prime_below(limit: int) -> int:
    """The largest prime up to `limit`: a weighted sum spreads evenly only modulo a prime."""
    return next(n for n in range(limit, 1, -1) if all(n % d for d in range(2, math.isqrt(n) + 1)))


def weighted_sums(ids: Tensor, multipliers: Tensor) -> Tensor:
    """(batch, hashes) from `multipliers` (hashes, length), as whole numbers held in doubles.

    Doubles multiply faster than integers, and every device has them. They are exact below 2^53,
    which 256 ids below 2^16 with multipliers below 2^29 cannot reach.
    """
    return ids.double() @ multipliers.double().T
