"""Which columns of a header hold the names, and the given names that go with them."""

from collections.abc import Sequence

from surnamer.errors import SurnamerError
from surnamer.tables.headings import (
    AUTHORS,
    AUTHORS_IN_FULL,
    GIVEN,
    PERSON,
    PLAIN_NAME,
    SURNAME,
    WHOLE_NAME,
    Role,
    heading_key,
    keys_of,
)
from surnamer.tables.source import Source

Sample = Sequence[Sequence[str]]  # the first rows below the header

_WHOLE_NAMES = (WHOLE_NAME, AUTHORS_IN_FULL, AUTHORS)
_WEB_OF_SCIENCE_TAGS = ("AF", "AU")  # authors in full, and with initials
_OTHER_TAGS = frozenset(("PT", "TI", "SO", "PY", "UT"))
_SURNAME_BESIDE_GIVEN = keys_of("last,family")


def usual_columns(header: Sequence[str], role: Role) -> list[list[int]]:
    """The columns whose headings show `role`, in groups from the surest heading to the least."""
    if role is GIVEN:
        groups = [GIVEN.columns(header), _mentioning(header, GIVEN), PLAIN_NAME.columns(header)]
    elif role is SURNAME:
        groups = _name_groups(header)
    else:
        groups = [role.columns(header)]
    return [group for group in groups if group]


def _name_groups(header: Sequence[str]) -> list[list[int]]:
    plain, whole = PLAIN_NAME.columns(header), WHOLE_NAME.columns(header)
    beside_given = []
    if GIVEN.columns(header):  # Vorname, Name
        keys = enumerate(map(heading_key, header))
        beside_given = [index for index, key in keys if key in _SURNAME_BESIDE_GIVEN] or plain
    return [
        SURNAME.columns(header),
        [index for index in _mentioning(header, SURNAME) if index not in whole],
        beside_given,
        *(role.columns(header) for role in _WHOLE_NAMES),
        *_tagged_authors(header),
        plain,
        PERSON.columns(header),
    ]


def _mentioning(header: Sequence[str], role: Role) -> list[int]:
    return [index for index, cell in enumerate(header) if role.qualifier(cell)]


def _tagged_authors(header: Sequence[str]) -> list[list[int]]:
    """AF and AU are country codes too, so they count only among Web of Science's other tags."""
    tags = [cell.strip().upper() for cell in header]
    if len(_OTHER_TAGS.union(_WEB_OF_SCIENCE_TAGS).intersection(tags)) < 2:
        return []
    return [[tags.index(tag)] for tag in _WEB_OF_SCIENCE_TAGS if tag in tags]


def name_column(header: Sequence[str], sample: Sample, source: Source, role: Role) -> int:
    """The chosen column, or else the surest one that is not blank."""
    if source.column is not None:
        return role.require(header, source.name, source.column)
    groups = usual_columns(header, role)
    filled = (group for group in groups if any(_cells(sample, index) for index in group))
    # Exports leave "Author full names" blank if it was not asked for.
    is_authors = bool(groups) and _holds_whole_names(header, groups[0][0])
    best = next(filled, groups[0]) if is_authors else next(iter(groups), [])
    found = role.only([*best, *_rivals(header, best)], header, source.name)
    if found is None:
        raise SurnamerError(role.absence(header, source.name))
    return found


def _rivals(header: Sequence[str], best: list[int]) -> list[int]:
    """Beside "Teacher last name", "Student name" or "Name" may be whom the rows are about."""
    qualifier = SURNAME.qualifier(header[best[0]]) if best else None
    if not qualifier or _holds_whole_names(header, best[0]):
        return []
    others = [*WHOLE_NAME.columns(header), *PERSON.columns(header)]
    others += [index for index, cell in enumerate(header) if heading_key(cell) == "name"]
    return [
        index
        for index in dict.fromkeys(others)
        if not all(heading_key(word) in heading_key(header[index]) for word in qualifier)
    ]


def given_column(header: Sequence[str], sample: Sample, source: Source, names: int) -> int | None:
    """The column of given names that belong to the surnames in the column `names`."""
    if source.no_given:
        return None
    if source.given_column is not None:
        found = GIVEN.require(header, source.name, source.given_column)
        if found == names:
            raise SurnamerError(
                f"--given-column is the column of surnames in {source.name}. Choose another."
            )
        return found
    groups = usual_columns(header, SURNAME)
    if _holds_whole_names(header, names) or not any(names in group for group in groups):
        return None  # a first name elsewhere in the row may well be another person's
    for index in _given_candidates(header, names, is_only_surname=groups[0] == [names]):
        if index != names and not _overlap(sample, names, index):
            return index
    return None


def _holds_whole_names(header: Sequence[str], index: int) -> bool:
    by_heading = any(role.columns([header[index]]) for role in (*_WHOLE_NAMES, PERSON))
    return by_heading or [index] in _tagged_authors(header)


def _given_candidates(header: Sequence[str], names: int, is_only_surname: bool) -> list[int]:
    """Columns that may hold the given names, likeliest first."""
    qualifier = SURNAME.qualifier(header[names]) or []
    mentions = _mentioning(header, GIVEN)
    # "Member first name" goes with "Member last name".
    alike = [index for index in mentions if GIVEN.qualifier(header[index]) == qualifier]
    if not is_only_surname and qualifier:
        return alike
    rivals = [index for index in _mentioning(header, SURNAME) if index != names]
    unclaimed = mentions if len(mentions) == 1 and not qualifier and not rivals else []
    return [*alike, *GIVEN.columns(header), *unclaimed, *PLAIN_NAME.columns(header)]


def _overlap(sample: Sample, names: int, given: int) -> bool:
    """Whether one column mostly repeats the other with more words, and so holds whole names."""
    pairs = [
        (set(_words(row[names])), set(_words(row[given])))
        for row in sample
        if len(row) > max(names, given) and row[names].strip() and row[given].strip()
    ]
    return 2 * sum(one < other or other < one for one, other in pairs) > len(pairs)


def _words(cell: str) -> list[str]:
    return cell.casefold().replace(",", " ").split()


def _cells(sample: Sample, index: int) -> list[str]:
    return [row[index] for row in sample if len(row) > index and row[index].strip()]
