"""What people call the columns that we look for."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from surnamer.errors import SurnamerError, listed

_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")
_WORD = re.compile(r"[^\W\d_]+|\d+")
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_LONGEST_HEADING = 200  # characters that are looked at
_MOST_WORDS = 5  # a longer text that mentions a usual heading is a sentence

# With one of these, a heading is about a name, or about another person's: "surname length".
_OTHER_SUBJECTS = frozenset(
    """id ids code count status length type origin rank frequency initial initials letter prefix
    suffix key kana by maiden previous former mother father parent spouse partner guardian
    emergency manager""".split()
)


def heading_words(heading: str) -> list[str]:
    """The words of a heading, without letter case and accents: "PrénomUsuel" is prenom, usuel."""
    text = unicodedata.normalize("NFKD", heading[:_LONGEST_HEADING])
    text = "".join(char for char in text if not unicodedata.combining(char))
    return _WORD.findall(_CAMEL_HUMP.sub(" ", text).casefold().replace("ı", "i"))


def heading_key(heading: str) -> str:
    """A heading without its letter case, accents, spaces and punctuation."""
    text = unicodedata.normalize("NFKD", heading[:_LONGEST_HEADING]).casefold().replace("ı", "i")
    return _NOT_ALPHANUMERIC.sub("", text) or heading.strip()


def keys_of(headings: str) -> frozenset[str]:
    """The keys of headings that are separated by commas."""
    return frozenset(map(heading_key, headings.split(","))) - {""}


@dataclass(frozen=True)
class Role:
    """A kind of column: what messages call it, its usual headings, and the option that names it."""

    noun: str
    headings: str  # separated by commas
    option: str = ""

    @cached_property
    def keys(self) -> frozenset[str]:
        return keys_of(self.headings)

    def columns(self, header: Sequence[str]) -> list[int]:
        """The columns under one of the usual headings."""
        return [index for index, cell in enumerate(header) if heading_key(cell) in self.keys]

    def qualifier(self, heading: str) -> list[str] | None:
        """The words around a usual heading: "Member last name" gives ["member"]. None if none."""
        words = heading_words(heading)
        if len(words) > _MOST_WORDS or not _OTHER_SUBJECTS.isdisjoint(words):
            return None
        for size in range(len(words), 0, -1):
            for start in range(len(words) - size + 1):
                key = heading_key("".join(words[start : start + size]))
                if key in self.keys and key not in _ONLY_ALONE:
                    return words[:start] + words[start + size :]
        return None

    def find(self, header: Sequence[str], file: str, chosen: str | None = None) -> int | None:
        """The one column that has this role, if any. A column that the user chose must exist."""
        found = self.columns(header) if chosen is None else chosen_columns(header, chosen)
        if chosen is not None and not found:
            raise SurnamerError(self.absence(header, file, chosen))
        return self.only(found, header, file)

    def require(self, header: Sequence[str], file: str, chosen: str | None = None) -> int:
        found = self.find(header, file, chosen)
        if found is None:
            raise SurnamerError(self.absence(header, file))
        return found

    def only(self, found: list[int], header: Sequence[str], file: str) -> int | None:
        """The one column among `found`, or None; several are for the user to choose from."""
        if len(found) > 1:
            names = listed(f"{header[index].strip()} (column {index + 1})" for index in found)
            way_out = f"Choose one with {self.option}." if self.option else "Rename all but one."
            raise SurnamerError(f"{file} has several {self.noun} columns: {names}. {way_out}")
        return found[0] if found else None

    def absence(self, header: Sequence[str], file: str, chosen: str | None = None) -> str:
        wanted = f"{self.noun} column" if chosen is None else f"column {chosen[:40]!r}"
        way_out = f"Name it with {self.option}." if self.option else f"Head one {self.noun!r}."
        found = listed((cell for cell in header if cell.strip()), 40)
        return f"{file} has no {wanted} (found: {found}). {way_out}"


def headed(header: Sequence[str], heading: str) -> list[int]:
    """The columns under `heading`: those that spell it exactly, or else those that come close."""
    key = heading_key(heading)
    found = [index for index, cell in enumerate(header) if key and heading_key(cell) == key]
    return [index for index in found if header[index].strip() == heading.strip()] or found


def column_number(chosen: str) -> int | None:
    """The index that a choice such as "3" stands for."""
    is_number = chosen.isdecimal() and len(chosen) < 7 and int(chosen) > 0
    return int(chosen) - 1 if is_number else None


def chosen_columns(header: Sequence[str], chosen: str) -> list[int]:
    """The columns that the user means by a heading, or else by a number."""
    index = column_number(chosen)
    return headed(header, chosen) or ([index] if index is not None and index < len(header) else [])


SURNAME = Role(
    "surname",
    "surname,surnames,last name,last names,family name,family names,lname,last nm,"
    "nachname,familienname,zuname,nom,nom de famille,apellido,apellidos,primer apellido,"
    "apellido paterno,apellido 1,cognome,cognom,cognoms,sobrenome,apelido,achternaam,familienaam,"
    "efternamn,etternavn,efternavn,sukunimi,perekonnanimi,pavardė,uzvārds,nazwisko,příjmení,"
    "priezvisko,priimek,prezime,vezetéknév,családnév,nume de familie,soyad,soyadı,soyisim,"
    "nama keluarga,nama belakang,фамилия,прізвище,презиме,επώνυμο,ազգանուն,გვარი,שם משפחה,"
    "اسم العائلة,نام خانوادگی,นามสกุล,उपनाम,姓,姓氏,苗字,성씨",
    "--column",
)
GIVEN = Role(
    "given-name",
    "given,given name,given names,first,first name,first names,fname,first nm,forename,forenames,"
    "christian name,vorname,vornamen,rufname,prénom,prénoms,nombres,primer nombre,nombre de pila,"
    "primeiro nome,nome próprio,prenome,voornaam,voornamen,förnamn,fornavn,etunimi,etunimet,"
    "eesnimi,vardas,vārds,imię,imiona,"
    "imię pierwsze,pierwsze imię,křestní jméno,keresztnév,utónév,prenume,nama depan,"
    "שם פרטי,الاسم الأول,名",
    "--given-column",
)
# Alone, these head whole names or surnames. Beside a surname column, they head given names.
PLAIN_NAME = Role(
    "name",
    "name,names,naam,nombre,nome,namn,navn,nimi,nume,név,jméno,meno,ime,adı,isim,nama,имя,ім'я,"
    "име,όνομα,անուն,სახელი,שם,الاسم,نام,ชื่อ,नाम,名前,名字,이름",
    "--column",
)
WHOLE_NAME = Role(
    "name",
    "full name,full names,whole name,first and last name,last name first name,name vorname,"
    "nachname vorname,vor- und nachname,nom prénom,apellidos y nombre,apellidos y nombres,"
    "cognome e nome,nazwisko i imię,vollständiger name,nombre completo,nombre y apellidos,"
    "nom complet,nom et prénom,nome completo,nome e cognome,volledige naam,imię i nazwisko,"
    "ad soyad,adı soyadı,nama lengkap,họ và tên,họ tên,фио,піб,姓名,氏名,성명",
    "--column",
)
# Scopus and Web of Science have these beside their "Authors", which holds only initials.
AUTHORS_IN_FULL = Role("author", "author full names,author full name", "--column")
AUTHORS = Role(
    "author",
    "author,authors,author(s),author name,author names,autor,autoren,autores,auteur,auteurs,"
    "autore,autori,автор,авторы,作者,著者",
    "--column",
)
PERSON = Role(
    "name",
    ",".join(
        f"{person}{name}"
        for person in """person member customer client contact employee student participant player
        patient candidate applicant inventor athlete""".split()
        for name in ("", " name")
    ),
    "--column",
)
LABEL = Role("nationality", "nationality,label,country", "--label-column")
CODE = Role("code", "code,nationality,label,country,country code")
COUNT = Role("count", "count", "--count-column")
SPLIT = Role("split", "split")

# Everyday words, which say nothing inside a longer heading: "Nom du fichier", "First seen".
_ONLY_ALONE = keys_of("nom,first,given,nombres")
