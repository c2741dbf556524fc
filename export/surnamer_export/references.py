"""Names whose ids and answers each bundle records, so that any runtime can check itself."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from surnamer.model.metadata import Reference
from surnamer_train.runs import Run

# Public names only: a bundle must not give away whom it was trained on.
REFERENCE_NAMES = (
    *("Smith", "Müller", "MÜLLER", "Mu\u0308ller", "O’Brien", "van  der\tBerg", "al – Farsi"),
    *(
        "Strauß",
        "YILDIZ",
        "ÇELİK",
        "Ștefănescu",
        "Ｔａｎａｋａ",
        "Nguyễn",
        "King Jr.",
        "O",
        "Ŧhuŵ",
    ),
    *("Кузнецов", "ΠΑΠΑΔΌΠΟΥΛΟΣ", "ბერიძე", "כֹּהֵן", "الخطيب", "ทองคำ", "शर्मा", "佐藤", "𠮷田", "김"),
    *("Wolfeschlegelsteinhausenbergerdorff", "", "#N/A", "12345", "ᏣᎳᎩ"),
)


def references(
    run: Run, probabilities_of: Callable[[NDArray[np.int32]], NDArray[np.float32]]
) -> list[Reference]:
    entries = []
    for name in REFERENCE_NAMES:
        spelling, status = run.vectorizer.spell(name)
        answers = {}
        if status.has_answer:
            row = probabilities_of(run.vectorizer.pad([spelling]))[0]
            best = np.argsort(-row, kind="stable")[:3]
            answers = {run.labels.codes[column]: round(float(row[column]), 7) for column in best}
        ids = list(map(ord, spelling))
        entries.append(Reference(name, status.word, ids, answers))
    return entries
