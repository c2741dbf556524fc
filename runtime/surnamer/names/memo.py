"""Remembers what a rule gives for the first texts met. The commonest names turn up early."""

from collections.abc import Callable

_MOST_KEPT = 2**15
_LONGEST_KEPT = 40  # characters


class Memo(dict[str, str]):
    """A text that is known costs one look-up, with no Python code run."""

    def __init__(self, rule: Callable[[str], str]) -> None:
        self._rule = rule

    def __missing__(self, text: str) -> str:
        value = self._rule(text)
        if len(self) < _MOST_KEPT and len(text) <= _LONGEST_KEPT:
            self[text] = value
        return value


class Translation(dict[int, str]):
    """The same for single characters, as a table for str.translate."""

    def __init__(self, rule: Callable[[str], str]) -> None:
        self._rule = rule

    def __missing__(self, code: int) -> str:
        value = self._rule(chr(code))
        if len(self) < _MOST_KEPT:
            self[code] = value
        return value
