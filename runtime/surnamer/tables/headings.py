"""What people call the columns that we look for."""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from surnamer.errors import SurnamerError, listed

_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")


def heading_key(heading: str) -> str:
    """A heading without its letter case, accents, spaces and punctuation."""
    text = unicodedata.normalize("NFKD", heading[:200]).casefold().replace("ı", "i")
    return _NOT_ALPHANUMERIC.sub("", text) or heading.strip()


class Role(NamedTuple):
    """A kind of column: what messages call it, its usual headings, and the option that names it."""

    noun: str
    headings: str  # separated by commas
    option: str = ""

    def keys(self, chosen: str | None = None) -> set[str]:
        return set(map(heading_key, self.headings.split(",") if chosen is None else [chosen]))

    def find(self, header: Sequence[str], file: str, chosen: str | None = None) -> int | None:
        """The one column that has this role, or that the user chose for it."""
        keys = self.keys(chosen)
        found = [index for index, cell in enumerate(header) if heading_key(cell) in keys]
        if chosen is not None:
            found = [index for index in found if header[index].strip() == chosen.strip()] or found
        if len(found) > 1:
            names = [header[index].strip() for index in found]
            can_choose = self.option and len(set(names)) > 1
            raise SurnamerError(
                f"{file} has several {self.noun} columns: {listed(names)} (columns: "
                f"{listed(header, 40)}). "
                + (f"Choose one with {self.option}." if can_choose else "Rename all but one.")
            )
        return found[0] if found else None

    def require(self, header: Sequence[str], file: str, chosen: str | None = None) -> int:
        found = self.find(header, file, chosen)
        if found is None:
            raise SurnamerError(self.absence(header, file, chosen))
        return found

    def absence(self, header: Sequence[str], file: str, chosen: str | None = None) -> str:
        wanted = f"{self.noun} column" if chosen is None else f"column {chosen!r}"
        way_out = f"Name it with {self.option}." if self.option else f"Head one {self.noun!r}."
        return f"{file} has no {wanted} (found: {listed(header, 40)}). {way_out}"


SURNAME = Role(
    "surname",
    "surname,surnames,last name,last names,family name,family names,lname,"
    "nachname,familienname,zuname,nom,nom de famille,apellido,apellidos,primer apellido,cognome,"
    "cognom,cognoms,sobrenome,apelido,achternaam,familienaam,efternamn,etternavn,efternavn,"
    "sukunimi,perekonnanimi,pavardė,uzvārds,nazwisko,příjmení,priezvisko,priimek,prezime,"
    "vezetéknév,családnév,nume de familie,soyad,soyadı,soyisim,nama keluarga,nama belakang,"
    "фамилия,прізвище,презиме,επώνυμο,ազգանուն,გვარი,שם משפחה,اسم العائلة,نام خانوادگی,"
    "นามสกุล,उपनाम,姓,姓氏,苗字,성씨",
    "--column",
)
FULL_NAME = Role(
    "name",
    "name,names,full name,author,authors,author name,autor,auteur,naam,nombre,"
    "nombre completo,nom complet,nome,nome completo,фио,姓名,氏名",
    "--column",
)
LABEL = Role("nationality", "nationality,label,country", "--label-column")
CODE = Role("code", "code,nationality,label,country,country code")
COUNT = Role("count", "count")
SPLIT = Role("split", "split")
