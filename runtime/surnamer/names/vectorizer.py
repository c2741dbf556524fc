"""Text to character ids, for training and prediction alike. The rules are data: vectorizer.json."""

from __future__ import annotations

import json
import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, TypedDict

import numpy as np

from surnamer.names.statuses import Status

if TYPE_CHECKING:
    from numpy.typing import NDArray

    Encoded = tuple[NDArray[np.int32], NDArray[np.intp], NDArray[np.uint8]]

SEPARATORS = " -'"  # every alphabet starts with these, so they have ids 1 to 3; 0 is padding
MAX_LENGTH = 256
MAX_ID = 50_000  # ids travel as code points, and so must stay below the surrogates

# A name's ids are held as a string of the code points with those numbers, which lets
# str.translate and re do the work.
_SPACE, _HYPHEN, _APOSTROPHE = _BREAKS = "\1\2\3"
_BREAK_RUN = re.compile(f"[{_BREAKS}]{{2,}}")
_UNKNOWN = "\uffff"
_RAW_LIMIT = 1024  # Unicode normalisation is quadratic in a run of combining marks
_IRREGULAR, _UNMET = -1, -2


class Rules(TypedDict):
    """The content of vectorizer.json; docs/bundle-format.md describes each field."""

    max_surname_length: int
    alphabet: str
    fold: dict[str, str]
    fallback: dict[str, str]
    scripts: dict[str, list[list[int]]]
    suffixes: list[str]
    missing: list[str]


class _Memo(dict[int, str]):
    """A str.translate table that works out each character when it first meets it."""

    def __init__(self, rule: Callable[[str], str]) -> None:
        self._rule = rule

    def __missing__(self, code: int) -> str:
        value = self._rule(chr(code))
        if len(self) < 2**16:
            self[code] = value
        return value


class Vectorizer:
    """Turns names into rows of `max_surname_length` ids, and says which cannot be scored."""

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.max_length = rules["max_surname_length"]
        self.size = 1 + len(rules["alphabet"])
        self.keeps_case = "A" not in rules["fold"]
        self._fold = _Memo(lambda char: rules["fold"].get(char, char))
        self._spelling = _Memo(self._spell)
        self._folded_spelling = _Memo(lambda char: self.normalise(char).translate(self._spelling))
        self._suffixes = {suffix.translate(self._spelling) for suffix in rules["suffixes"]}
        self._longest_suffix = max(map(len, self._suffixes), default=0)
        self._missing = frozenset(rules["missing"])

    @classmethod
    def from_json(cls, data: bytes) -> Vectorizer:
        """Raises ValueError, TypeError or KeyError unless `data` holds usable rules."""
        rules: Rules = json.loads(data)
        length, alphabet = rules["max_surname_length"], rules["alphabet"]
        if type(length) is not int or not 1 <= length <= MAX_LENGTH:
            raise ValueError(f"max_surname_length must be between 1 and {MAX_LENGTH}")
        if not isinstance(alphabet, str) or not alphabet.startswith(SEPARATORS):
            raise ValueError("the alphabet must start with a space, a hyphen and an apostrophe")
        spans = [span for script in dict.values(rules["scripts"]) for span in script]
        if len(alphabet) >= MAX_ID or len(spans) > 5000:
            raise ValueError("it has too many characters")
        if not all(type(first) is type(last) is int for first, last in spans):
            raise ValueError("script ranges must be pairs of code points")
        texts = [*dict.values(rules["fold"]), *dict.values(rules["fallback"])]
        texts += [*rules["suffixes"], *rules["missing"]]
        if set(map(type, texts)) - {str} or max(map(len, texts), default=0) > 16:
            raise ValueError("replacements must be strings of at most 16 characters")
        return cls(rules)

    def to_json(self) -> bytes:
        return json.dumps(self.rules, ensure_ascii=False, separators=(",", ":")).encode()

    def normalise(self, text: str) -> str:
        # Twice: NFKC uncovers letters to fold, and folding leaves some to compose.
        for _ in range(2):
            text = unicodedata.normalize("NFKC", text.translate(self._fold))
        return text

    def _spell(self, char: str) -> str:
        alphabet, kind = self.rules["alphabet"], unicodedata.category(char)[0]
        if kind not in "LM":
            return chr(max(SEPARATORS.find(char), 0) + 1)
        letters = char if char in alphabet else self.rules["fallback"].get(char)
        if letters is None and kind == "L":
            for stand_in, script in self.rules["scripts"].items():
                if any(first <= ord(char) <= last for first, last in script):
                    letters = stand_in
        if letters is None:
            return _UNKNOWN if kind == "L" else ""
        return "".join(chr(alphabet.index(one) + 1) for one in letters if one in alphabet)

    def spell(self, name: str) -> tuple[str, Status]:
        """One name's ids, as a string of code points, and its status. This defines the encoding."""
        status = Status.OK
        if name.isascii() and name.isalpha():
            ids = name.translate(self._folded_spelling)
            if 0 < len(ids) <= self.max_length and _UNKNOWN not in ids:
                return ids, Status.OK
        else:
            name = name.strip()
            if len(name) > _RAW_LIMIT:
                name, status = _ends(name, _RAW_LIMIT), Status.TRUNCATED
            text = self.normalise(name).strip()
            if not text or text.lower() in self._missing:
                return "", Status.EMPTY
            if not any(map(str.isalpha, name)) or not any(map(str.isalpha, text)):
                return "", Status.NO_LETTERS
            ids = text.translate(self._spelling)
        if _UNKNOWN in ids:
            if 2 * ids.count(_UNKNOWN) >= len(ids) - sum(map(ids.count, _BREAKS)):
                return "", Status.UNKNOWN_SCRIPT
            ids = ids.replace(_UNKNOWN, "")
        ids = _BREAK_RUN.sub(_strongest_break, ids).strip(_BREAKS)
        while _SPACE in ids and (words := ids.rpartition(_SPACE))[2] in self._suffixes:
            ids = words[0]
        if len(ids) > self.max_length:
            return _ends(ids, self.max_length), Status.TRUNCATED
        return (ids, status) if ids else ("", Status.NO_LETTERS)

    def pad(self, spellings: Sequence[str]) -> NDArray[np.int32]:
        """Spellings as rows of ids: (names, max_surname_length)."""
        return (
            np.array(spellings, f"U{self.max_length}").view(np.int32).reshape(-1, self.max_length)
        )

    def encode(self, names: Sequence[str]) -> Encoded:
        """Ids (names, max_surname_length), lengths and statuses: what `spell` gives, in bulk.

        Ordinary names take one table look-up a character. The rest are found and left to `spell`.
        """
        count, width = len(names), self.max_length
        text = "\0".join(names)
        flat = self._look_up(f"\0{text}" + "\0" * width)
        edges = (flat == 0).nonzero()[0]
        if count and len(edges) != count + width:  # a name holds the joining character
            return self.encode([name.replace("\0", "\u200b") for name in names])
        starts, ends = edges[:count] + 1, edges[1 : count + 1]
        lengths = ends - starts

        odd = (lengths == 0) | (lengths > width)
        breaks = flat[: len(text) + 2] <= len(SEPARATORS)
        inner = (breaks & (flat[: len(breaks)] != 0)).nonzero()[0]
        if len(inner):
            rows, found = ends.searchsorted(inner), flat[inner]
            may_be_suffix = (found == 1) & (ends[rows] - inner <= self._longest_suffix + 1)
            odd[rows[(found < 0) | breaks[inner - 1] | breaks[inner + 1] | may_be_suffix]] = True

        # Each window is one item, so that a row is one memory copy.
        windows: NDArray[np.void] = np.ndarray(
            len(flat) - width + 1, f"V{4 * width}", flat, strides=(4,)
        )
        ids = windows[starts].view(np.int32).reshape(count, width)
        ids &= self._masks.take(lengths, axis=0, mode="clip")
        status = np.zeros(count, np.uint8)
        rows = odd.nonzero()[0]
        if len(rows):
            spellings, status[rows] = zip(
                *[self.spell(names[row]) for row in rows.tolist()], strict=True
            )
            ids[rows] = self.pad(spellings)
            lengths[rows] = list(map(len, spellings))
        return ids, lengths, status

    def _look_up(self, text: str) -> NDArray[np.int32]:
        codes = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")
        flat = self._plain_ids.take(codes, mode="clip")
        if flat.min() == _UNMET:
            for code in set(codes[flat == _UNMET].tolist()):
                self._plain_ids[code] = self._plain_id(chr(code))
            flat = self._plain_ids.take(codes, mode="clip")
        return flat

    def _plain_id(self, char: str) -> int:
        """The id of a character that means the same whatever stands beside it."""
        text = self.normalise(char)
        ids = text.translate(self._spelling)
        if len(text) != 1 or len(ids) != 1 or ids == _UNKNOWN:
            return _IRREGULAR
        composes = "\u1100" <= text <= "\u11ff"  # Hangul jamo: the only letters that do
        is_letter = char.isalpha() and text.isalpha() and not composes
        return ord(ids) if is_letter or text in SEPARATORS else _IRREGULAR

    @cached_property
    def _plain_ids(self) -> NDArray[np.int32]:
        table = np.full(2**16, _UNMET, np.int32)
        table[0], table[-1] = 0, _IRREGULAR  # code points past the table clip to its last entry
        return table

    @cached_property
    def _masks(self) -> NDArray[np.int32]:
        return -np.tri(self.max_length + 1, self.max_length, -1, np.int32)


def row_keys(ids: NDArray[np.int32]) -> NDArray[np.uint64]:
    """A 64-bit hash of each row, which stands in for the row when sorting and matching."""
    multipliers = np.random.default_rng(0).integers(2**64, size=ids.shape[1], dtype=np.uint64)
    blocks = np.array_split(ids, 1 + len(ids) // 2**14)
    return np.concatenate([block.astype(np.uint64) @ multipliers for block in blocks])


def _ends(text: str, length: int) -> str:
    """The first third and the last two thirds: a surname's ending tells more than its start."""
    head = length // 3
    return text[:head] + text[head - length :]


def _strongest_break(run: re.Match[str]) -> str:
    return _HYPHEN if _HYPHEN in run[0] else _APOSTROPHE if _APOSTROPHE in run[0] else _SPACE
