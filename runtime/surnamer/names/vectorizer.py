"""Text to character ids, for training and prediction alike. The rules are data: vectorizer.json."""

from __future__ import annotations

import json
import re
import unicodedata
from collections.abc import Sequence
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple, TypedDict

import numpy as np

from surnamer.names.joined import CharacterTable, Joined
from surnamer.names.memo import Translation
from surnamer.names.statuses import Status

if TYPE_CHECKING:
    from numpy.typing import NDArray

SEPARATORS = " -'"  # every alphabet starts with these, so they have ids 1 to 3; 0 is padding
MAX_LENGTH = 256
MAX_ID = 50_000  # ids travel as code points, and so must stay below the surrogates

# A spelling holds ids as code points, which lets str.translate and re do the work.
SPACE, HYPHEN, _APOSTROPHE = _BREAKS = "\1\2\3"
_BREAK_RUN = re.compile(f"[{_BREAKS}]{{2,}}")
_UNKNOWN = "\uffff"
_RAW_LIMIT = 1024  # Unicode normalisation is quadratic in a run of combining marks
_IRREGULAR = -1  # in place of the id of a character that only `spell` can handle


class Rules(TypedDict):
    """The content of vectorizer.json; docs/bundle-format.md describes each field."""

    max_surname_length: int
    alphabet: str
    fold: dict[str, str]
    fallback: dict[str, str]
    scripts: dict[str, list[list[int]]]
    suffixes: list[str]
    missing: list[str]


class Encoded(NamedTuple):
    ids: NDArray[np.int32]  # (names, max_surname_length)
    lengths: NDArray[np.intp]  # 0 for a name that cannot be scored
    statuses: NDArray[np.uint8]

    def may_have_parts(self) -> NDArray[np.bool_]:
        """Which rows hold a space or a hyphen, or may have lost one in being shortened."""
        found: NDArray[np.bool_] = self.statuses == Status.TRUNCATED.value
        is_break = (self.ids == ord(SPACE)) | (self.ids == ord(HYPHEN))
        found[is_break.ravel().nonzero()[0] // self.ids.shape[1]] = True  # quicker than any(axis=1)
        return found


class Vectorizer:
    """Turns names into rows of `max_surname_length` ids, and says which cannot be scored."""

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.max_length = rules["max_surname_length"]
        self.size = 1 + len(rules["alphabet"])
        self.keeps_case = "A" not in rules["fold"]
        self._fold = Translation(lambda char: rules["fold"].get(char, char))
        self._spelling = Translation(self._spell)
        self._folded_spelling = Translation(
            lambda char: self.normalise(char).translate(self._spelling)
        )
        self._suffixes = {suffix.translate(self._spelling) for suffix in rules["suffixes"]}
        self._longest_suffix = max(map(len, self._suffixes), default=0)
        self._missing = frozenset(rules["missing"])
        # The usual markers, such as "n/a", hold a character that takes them off every shortcut.
        self._has_word_markers = any(
            all(char.isalpha() or char in SEPARATORS for char in text) for text in self._missing
        )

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
        if (place := alphabet.find(char)) >= 0:
            return chr(place + 1)
        letters = self.rules["fallback"].get(char)
        if letters is None and kind == "L":
            letters = self._stand_in_for(ord(char))
        if letters is None:
            return _UNKNOWN if kind == "L" else ""
        return "".join(chr(alphabet.index(one) + 1) for one in letters if one in alphabet)

    def _stand_in_for(self, code: int) -> str | None:
        stand_ins, firsts, lasts = self._script_ranges
        holding = ((firsts <= code) & (code <= lasts)).nonzero()[0]
        return stand_ins[holding[0]] if len(holding) else None

    @cached_property
    def _script_ranges(self) -> tuple[list[str], NDArray[np.float64], NDArray[np.float64]]:
        scripts = self.rules["scripts"]
        firsts, lasts = np.array([*chain(*scripts.values())], np.float64).reshape(-1, 2).T
        return [stand_in for stand_in, spans in scripts.items() for _ in spans], firsts, lasts

    def spell(self, name: str) -> tuple[str, Status]:
        """One name's spelling and its status. This defines the encoding.

        A spelling is the name's ids, held as a string of the code points with those numbers.
        """
        spelling, status = self.spell_in_full(name)
        if len(spelling) > self.max_length:
            return self.shortened(spelling), Status.TRUNCATED
        return spelling, status

    def shortened(self, spelling: str) -> str:
        return spelling if len(spelling) <= self.max_length else _ends(spelling, self.max_length)

    def spell_in_full(self, name: str) -> tuple[str, Status]:
        """As `spell`, but not shortened to `max_surname_length`."""
        status = Status.OK
        is_simple = name.isascii() and name.isalpha() and len(name) <= _RAW_LIMIT
        if is_simple and not self._has_word_markers:
            # Nothing here to trim or compose, so one table does it: a third of the time.
            ids = name.translate(self._folded_spelling)
            if ids and min(ids) > _APOSTROPHE and _UNKNOWN not in ids:
                return ids, status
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
        while SPACE in ids and (words := ids.rpartition(SPACE))[2] in self._suffixes:
            ids = words[0]
        return (ids, status) if ids else ("", Status.NO_LETTERS)

    def pad(self, spellings: Sequence[str]) -> NDArray[np.int32]:
        """Spellings as rows of ids: (names, max_surname_length)."""
        return (
            np.array(spellings, f"U{self.max_length}").view(np.int32).reshape(-1, self.max_length)
        )

    def spellings(self, ids: NDArray[np.int32]) -> list[str]:
        """The reverse of `pad`."""
        spellings: list[str] = ids.view(f"U{self.max_length}")[:, 0].tolist()
        return spellings

    def encode(self, names: Sequence[str]) -> Encoded:
        """What `spell` gives, in bulk.

        Ordinary names take one table look-up a character. The rest are found and left to `spell`.
        """
        joined = Joined(names, spare=self.max_length)
        flat = self._plain_ids.look_up(joined)
        lengths = joined.ends - joined.starts
        ids = self._rows_of(flat, joined.starts, lengths)
        statuses = np.zeros(len(names), np.uint8)
        is_irregular = (lengths == 0) | (lengths > self.max_length)
        is_irregular[self._with_irregular_characters(joined, flat)] = True
        if self._has_word_markers:
            is_irregular |= np.isin(lengths, list(map(len, self._missing)))
        rows = is_irregular.nonzero()[0].tolist()
        if rows:
            spellings, statuses[rows] = zip(*[self.spell(names[row]) for row in rows], strict=True)
            ids[rows] = self.pad(spellings)
            lengths[rows] = list(map(len, spellings))
        return Encoded(ids, lengths, statuses)

    def _rows_of(
        self, flat: NDArray[np.int32], starts: NDArray[np.intp], lengths: NDArray[np.intp]
    ) -> NDArray[np.int32]:
        """The ids from each start on, with zeros in place of those that are past the name's end."""
        width = self.max_length
        # Each window of `width` ids is viewed as one item, so that a row is one memory copy.
        windows: NDArray[np.void] = np.ndarray(
            len(flat) - width + 1, f"V{width * flat.itemsize}", flat, strides=flat.strides
        )
        ids = windows[starts].view(np.int32).reshape(len(starts), width)
        ids &= self._masks.take(lengths, axis=0, mode="clip")
        return ids

    def _with_irregular_characters(
        self, joined: Joined, flat: NDArray[np.int32]
    ) -> NDArray[np.intp]:
        """Rows with a character or a separator that `spell` would not leave as it is."""
        is_no_letter = flat <= len(SEPARATORS)
        positions: NDArray[np.intp] = (is_no_letter & (flat != 0)).nonzero()[0]
        if not len(positions):
            return positions
        rows, found = joined.rows_at(positions), flat[positions]
        in_run_or_at_end = is_no_letter[positions - 1] | is_no_letter[positions + 1]
        last_word = joined.ends[rows] - positions - 1
        may_open_suffix = (found == ord(SPACE)) & (last_word <= self._longest_suffix)
        return rows.compress((found == _IRREGULAR) | in_run_or_at_end | may_open_suffix)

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
    def _plain_ids(self) -> CharacterTable:
        return CharacterTable(self._plain_id, beyond=_IRREGULAR)

    @cached_property
    def _masks(self) -> NDArray[np.int32]:
        """Row n has all bits set in its first n places."""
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
    return HYPHEN if HYPHEN in run[0] else _APOSTROPHE if _APOSTROPHE in run[0] else SPACE
