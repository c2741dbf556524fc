import numpy as np
import pytest

from support import labelled_rows
from surnamer_train.memory import DISCOUNT
from trainings import HEADER, dataset_of


def people_by_spelling(data, corpus):
    alphabet = ["", *data.vectorizer.rules["alphabet"]]
    spellings = ("".join(alphabet[i] for i in row) for row in corpus.ids.tolist())
    return dict(zip(spellings, corpus.people.tolist(), strict=True))


@pytest.mark.parametrize("keep_case", [False, True])
def test_no_surname_is_on_both_sides_and_the_final_fit_has_all(tmp_path, keep_case):
    rows = labelled_rows() + [(name.upper(), "IT") for name, _ in labelled_rows()]
    data = dataset_of(tmp_path, [HEADER, *rows], keep_case=keep_case)
    for fold in data.folds:
        fitted, held = (
            {name.lower().replace("ä", "a") for name in people_by_spelling(data, data.corpus(side))}
            for side in (fold.train, fold.validation)
        )
        assert held and not fitted & held
    assert data.corpus(data.final_counts).counts.sum() == pytest.approx(len(rows))


@pytest.mark.parametrize(
    ("options", "expected"),
    [({}, (4, 4, 2, 2)), ({"ascii_share": 0.25}, (6, 2, 3, 1)), ({"ascii_share": 0}, (8, 0, 4, 0))],
)
def test_a_name_is_also_learned_in_ascii(tmp_path, options, expected):
    rows = labelled_rows(5) + [("Müller", "DE")] * 8 + [("Иванов", "RU")] * 4 + [("王", "CN")] * 3
    data = dataset_of(tmp_path, [HEADER, *rows], **options)
    found = people_by_spelling(data, data.corpus(data.final_counts))
    assert tuple(found.get(n, 0) for n in ("müller", "muller", "иванов", "ivanov")) == expected
    assert found["王"] == 3  # its script does not spell out the vowels


def test_counts_set_the_prior(tmp_path):
    rows = [(*row, 1) for row in labelled_rows()] + [("Bakini", "FI", 280), ("Bakini", "IT", 1)]
    roots = np.sqrt([400, 121, 120])
    data = dataset_of(tmp_path, [(*HEADER, "count"), *rows])
    np.testing.assert_allclose(data.labels.prior, roots / roots.sum())


def test_flattening_shrinks_common_names_and_keeps_each_label_s_weight(tmp_path):
    rows = [("Rossi", "IT", 100), ("Bruno", "IT", 1), ("Nowak", "PL", 4), ("Wojcik", "PL", 1)]
    data = dataset_of(tmp_path, [(*HEADER, "count"), *rows], class_weight=0)
    flat = data.corpus(data.final_counts).flattened(0.5)
    found = people_by_spelling(data, flat)
    assert found == pytest.approx({"rossi": 10, "bruno": 1, "nowak": 2, "wojcik": 1})
    assert flat.class_weights * [11, 3] == pytest.approx([101, 5])


def test_small_counts_are_discounted_in_latin_letters_only(tmp_path):
    rows = [(name, *row) for name in ("Wang", "王") for row in (("A", 2), ("B", 6))]
    lines = [(*HEADER, "count"), *rows, ("Li", "A", 1), ("Wu", "B", 1)]
    data = dataset_of(tmp_path, lines, class_weight=0, memory_discount=2)
    corpus = data.corpus(data.final_counts)
    shares = corpus.targets(np.arange(len(corpus)), DISCOUNT)[:, 0].tolist()
    found = dict(zip(people_by_spelling(data, corpus), shares, strict=True))
    assert (found["wang"], found["王"]) == pytest.approx((1 / (1 + 36 / 8), 2 / 8))
