"""Cell values: typed ones as text, and text that must stay text."""

import datetime
import json
import re

_NEEDS_QUOTES = re.compile('[,;\t|"\r\n]|^ ')
_FORMULA = re.compile("[\t\r]|\\s*[-=+@＝＋－＠]")
_SIGNED_NUMBER = re.compile(r"[-+][\d .,]*")  # -3 and +44 20 compute nothing


def quoted(text: str) -> str:
    """`text` as one CSV cell, under any separator."""
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def inert(text: str) -> str:
    """`text` as one CSV cell that no spreadsheet takes for a formula."""
    is_formula = _FORMULA.match(text) and not _SIGNED_NUMBER.fullmatch(text)
    return quoted("'" + text if is_formula else text)


def csv_cell(value: object) -> str:
    """A value from a format with types as one CSV cell."""
    return inert(value) if isinstance(value, str) else quoted(text_of(value))


def text_of(value: object) -> str:
    """A value from a format with types, as text."""
    match value:
        case str():
            return value
        case None:
            return ""
        case datetime.date() | datetime.time():
            return value.isoformat()
        case bytes():
            return value.decode(errors="backslashreplace")
        case list() | dict():
            return json.dumps(value, ensure_ascii=False, default=text_of)
    return str(value)
