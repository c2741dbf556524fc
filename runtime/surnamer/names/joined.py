"""Many texts as one array of code points, so that numpy can look at them all at once."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from numpy.typing import NDArray

_JOINT = "\0"
_INVISIBLE = "\u200b"  # stands in for a joint inside a text; neither counts in a name
_TABLE_SIZE = 2**16
_UNMET = -(2**31)


class Joined:
    """`codes` has a zero before and after each text, then `spare` more zeros.

    For ["Li", "Ng"] it is 0 L i 0 N g 0, with `starts` [1, 4] and `ends` [3, 6].
    """

    def __init__(self, texts: Sequence[str], spare: int = 0) -> None:
        text = _JOINT.join(texts)
        if text.count(_JOINT) >= len(texts):
            text = _JOINT.join([one.replace(_JOINT, _INVISIBLE) for one in texts])
        framed = f"{_JOINT}{text}{_JOINT * (1 + spare)}"
        self.codes = np.frombuffer(framed.encode("utf-32-le", "surrogatepass"), "<u4")
        joints = (self.codes == 0).nonzero()[0]
        self.starts, self.ends = joints[: len(texts)] + 1, joints[1 : len(texts) + 1]

    def rows_at(self, positions: NDArray[np.intp]) -> NDArray[np.intp]:
        """Which text each position in `codes` belongs to."""
        rows: NDArray[np.intp] = self.ends.searchsorted(positions)
        return rows


class CharacterTable:
    """A number for each character, which `rule` works out when the character is first met.

    The joint gets 0, and the rare characters past U+FFFE all get `beyond`.
    """

    def __init__(self, rule: Callable[[str], int], beyond: int) -> None:
        self._rule = rule
        self._numbers = np.full(_TABLE_SIZE, _UNMET, np.int32)
        self._numbers[0], self._numbers[-1] = 0, beyond

    def look_up(self, joined: Joined) -> NDArray[np.int32]:
        numbers = self._numbers.take(joined.codes, mode="clip")
        if numbers.min() == _UNMET:
            for code in set(joined.codes[numbers == _UNMET].tolist()):
                self._numbers[code] = self._rule(chr(code))
            numbers = self._numbers.take(joined.codes, mode="clip")
        return numbers
