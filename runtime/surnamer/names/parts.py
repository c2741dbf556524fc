"""The parts of a double surname, as spellings (see `Vectorizer.spell`)."""

import re

from surnamer.names.lexicon import PARTICLES
from surnamer.names.vectorizer import HYPHEN, SPACE, Vectorizer

_WORD_AND_BREAK = re.compile(f"([^{SPACE}{HYPHEN}]+)([{SPACE}{HYPHEN}]?)")


class PartFinder:
    def __init__(self, vectorizer: Vectorizer) -> None:
        cases = (str.lower, str.title, str.upper) if vectorizer.keeps_case else (str.lower,)
        self._particles = {vectorizer.spell(case(word))[0] for word in PARTICLES for case in cases}

    def ends(self, spelling: str) -> tuple[str, str] | None:
        """The first part and the last; None unless there are two or more."""
        parts = self.parts(spelling) if SPACE in spelling or HYPHEN in spelling else []
        return (parts[0], parts[-1]) if len(parts) > 1 else None

    def parts(self, spelling: str) -> list[str]:
        """Words between spaces and hyphens. A particle stays with the word after it.

        Words of one character, such as initials and the y of "Ortega y Gasset", are left out.
        """
        parts, particles = [], ""
        for word, after in _WORD_AND_BREAK.findall(spelling):
            if after and word in self._particles:
                particles += word + after
            elif particles or len(word) > 1:
                parts.append(particles + word)
                particles = ""
        return parts
