"""Cell values: numbers as spreadsheets write them, and text that they must not run."""

import math
import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from surnamer.errors import SurnamerError

# What spreadsheets and databases write for a missing value. NA, Null and None are real surnames.
MISSING = [
    *("n/a", "n.a.", "#n/a", "#na", "<na>", "\\n", "(null)", "<null>", "(blank)", "(none)"),
    *("#value!", "#ref!", "#name?", "#null!", "#num!", "#div/0!"),
]
_SPACING = str.maketrans("", "", " \u00a0\u202f'’%")
_NEEDS_QUOTES = re.compile('[,;\t|"\r\n]|^ ')
_FORMULA = re.compile("[\t\r]|\\s*[-=+@＝＋－＠]")


def quoted(text: str) -> str:
    """`text` as one CSV cell, under any separator."""
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def inert(text: str) -> str:
    """`text` as one CSV cell that no spreadsheet takes for a formula."""
    return quoted("'" + text if _FORMULA.match(text) else text)


def _is_grouped(text: str, mark: str) -> bool:
    other = "," if mark == "." else "."
    return bool(re.fullmatch(rf"[1-9]\d{{0,2}}([{mark}]\d{{3}})+([{other}]\d+)?", text))


def parse_weights(cells: Sequence[str], delimiter: str, where: str) -> NDArray[np.float64]:
    """A column of numbers, 0 or more. The column as a whole must show its decimal mark."""
    texts = {cell: cell.strip().translate(_SPACING) for cell in dict.fromkeys(cells)}
    marked = {mark: [text for text in texts.values() if mark in text] for mark in ".,"}
    decimal = "," if delimiter == ";" else "."
    for mark, other in (".,", ",."):
        if not all(_is_grouped(text, mark) for text in marked[mark]) or any(
            text.count(other) > 1 for text in marked[other]
        ):
            decimal = mark
            break
    else:
        if unsure := marked["." if decimal == "," else ","]:
            raise SurnamerError(
                f"{where} holds {unsure[0]}, whose mark may be decimal or part thousands. "
                "Save the numbers without thousands separators."
            )
    grouping = "." if decimal == "," else ","
    values = {}
    for cell, text in texts.items():
        try:
            plain = text.replace(grouping, "") if _is_grouped(text, grouping) else text
            values[cell] = float(plain.replace(decimal, ".")) / (100 if "%" in cell else 1)
        except ValueError:
            values[cell] = math.nan
        if not 0 <= values[cell] < 1e18:
            raise SurnamerError(f"{where} holds {cell[:40]!r}. Give each row a number, 0 or more.")
    return np.fromiter(map(values.__getitem__, cells), np.float64, len(cells))
