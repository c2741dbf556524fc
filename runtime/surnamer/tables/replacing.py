"""Guards a workbook against being replaced by one that lacks some of what it holds."""

import re
import zipfile
from pathlib import Path

from surnamer.errors import SurnamerError

CREATOR = "surnamer"  # in the properties of the workbooks that we write

_PLAIN_PART = re.compile(
    r"\[Content_Types\]\.xml|_rels/\.rels|docProps/(app|core)\.xml|.*/"
    r"|xl/(_rels/workbook\.xml\.rels|workbook\.xml|styles\.xml|sharedStrings\.xml|theme/[^/]+)"
)
_SHEET_PART = re.compile(r"xl/worksheets/[^/]+\.xml")
# The XML elements of cells, and those that every sheet has. Any other is something we would drop.
_PLAIN_ELEMENTS = frozenset(
    b"""worksheet sheetPr outlinePr pageSetUpPr dimension sheetViews sheetView selection
    sheetFormatPr sheetData row c v is t pageMargins sst si""".split()
)
_ELEMENT = re.compile(rb"<(?:\w+:)?(\w+)")
_ROW_SETTING = re.compile(rb'<row [^>]*(hidden|customHeight|customFormat)="(1|true)"')
_WORKBOOK_SETTING = re.compile(rb"<(\w+:)?(definedName |workbookProtection \w)")
_FAMILIAR = {
    b"f": "formulas",
    b"cols": "column widths",
    b"mergeCells": "merged cells",
    b"r": "formatted text",
    b"pane": "frozen panes",
    b"autoFilter": "a filter",
    b"hyperlinks": "links",
    b"drawing": "a chart or picture",
    b"legacyDrawing": "comments",
}
_PIECE = 2**20  # bytes


def check_replaceable(path: Path, *, by_its_cells: bool, by_workbook: bool) -> None:
    """Refuse if `path` is a workbook with anything that would be lost.

    Args:
        by_its_cells: whether the new file holds the cells of this very file.
        by_workbook: whether the new file is a workbook.
    """
    if not path.is_file() or not zipfile.is_zipfile(path):
        return
    try:
        with zipfile.ZipFile(path) as archive:
            if "xl/workbook.xml" not in archive.namelist():
                return
            lost = _beyond_cells(archive)
            if not lost and not (by_workbook and (by_its_cells or _is_ours(archive))):
                lost = "other data"
    except Exception:  # what cannot be read cannot be shown to be safe
        lost = "parts that cannot be read"
    if lost:
        raise SurnamerError(
            f"{path} is a workbook with {lost}, which would be lost. Write to a new file."
        )


def _is_ours(archive: zipfile.ZipFile) -> bool:
    """Whether we wrote the workbook, and no spreadsheet program has saved it since."""
    if "docProps/core.xml" not in archive.namelist():
        return False
    properties = archive.read("docProps/core.xml")
    return f">{CREATOR}</".encode() in properties and b"lastModifiedBy" not in properties


def _beyond_cells(archive: zipfile.ZipFile) -> str:
    """Something that the workbook holds besides one sheet of cells and their styles, or ""."""
    parts = archive.namelist()
    sheets = list(filter(_SHEET_PART.fullmatch, parts))
    if len(sheets) > 1:
        return "several sheets"
    for part in [*sheets, *(part for part in parts if part == "xl/sharedStrings.xml")]:
        if lost := _beyond_plain_elements(archive, part):
            return lost
    if _WORKBOOK_SETTING.search(archive.read("xl/workbook.xml")):
        return "named ranges or protection"
    others = (part for part in parts if part not in sheets and not _PLAIN_PART.fullmatch(part))
    return next((f"the part {part[:60]}" for part in others), "")


def _beyond_plain_elements(archive: zipfile.ZipFile, part: str) -> str:
    with archive.open(part) as xml:
        rest = b""
        while piece := xml.read(_PIECE):
            text, bracket, rest = (rest + piece).rpartition(b">")
            if _ROW_SETTING.search(text + bracket):
                return "hidden or resized rows"
            if unknown := set(_ELEMENT.findall(text)) - _PLAIN_ELEMENTS:
                familiar = (words for element, words in _FAMILIAR.items() if element in unknown)
                return next(familiar, f"settings ({min(unknown).decode()[:40]})")
    return ""
