"""Reads each value for what it is: a surname, a whole name, several people, or no name."""

import numpy as np

from surnamer.names.nonnames import EXACTLY_MISSING
from surnamer.names.people import People
from surnamer.names.plain import FullNames, efforts
from surnamer.reading.readings import Readings

_BLOCK = 2**16  # people read at once, which bounds the memory that reading takes


def readings_of(people: People, full_names: FullNames | None) -> Readings:
    """The modules that read are imported only when a value needs them, to keep start-up short."""
    if people.given is not None:
        from surnamer.names.given import usable_given

        people = People(people.names, usable_given(people.given))
    if full_names == "never":
        if not EXACTLY_MISSING.isdisjoint(map(str.strip, people.names)):
            names = ["" if name.strip() in EXACTLY_MISSING else name for name in people.names]
            people = People(names, people.given)
    elif (needed := efforts(people.names)).any():
        from surnamer.reading.blocks import BlockReader

        return BlockReader(people, needed).read(full_names)
    return Readings(people, np.zeros(len(people), np.uint8), [])


def read_people(people: People, full_names: FullNames | None) -> People:
    """The likeliest reading of each value: its surname and its given names, or "" for either."""
    surnames: list[str] = []
    given: list[str] = []
    for start in range(0, len(people), _BLOCK):
        read = readings_of(people.part(slice(start, start + _BLOCK)), full_names).likeliest
        surnames += read.names
        given += read.given or [""] * len(read)
    return People(surnames, given)
