"""JavaScript answers as Python's Predictor(full_names="never") does."""

import random
import runpy

import numpy as np
import pytest

from support import ROOT
from surnamer import Predictor
from surnamer.model.bundle import load_bundle
from surnamer.names import lexicon
from surnamer.names.given import given_words
from surnamer.names.vectorizer import Vectorizer

CHARACTERS = (
    "aAbBIıİßΣςéẅ\u0301\u0307  --'’´.,;/&()@?\0\n\x1c\x85\xa0\ufeff"
    "Ａ가\u1100\u1161ำั่ｶﾞ李𠮷Ꮳ1²Ⅲǅ™\ue000\ud800"
)
WORDS = [
    *("Bodini", "Kawicz", "Lumäki", "Mikko", "Dorek", "Bella", "García", "LÓPEZ", "Кузнецов", "김"),
    *("van", "Der", "AL", "d'", "y", "e", "Jr", "III", "Dr", "Ing", "Herr", "Ivanovich", "oglu"),
    *("J", "J.", "JP", "J-P", "jrr", "Al", "NA", "Na", "nan", "None", "NULL", "N/A", "Unknown"),
    *("MÃ¼ller", "M?ller", "&#39;", "a@b.c", "(Bob)", "ᏣᎳᎩ", "constructor", "Wolfeschlegelstein"),
]
EDGES = ["", "a" * 1024, "𠮷" * 1024, "𠮷a" * 513, "a" + "\u0301" * 2000, "ab " * 400, "Abc" * 400]


def texts(count, seed):
    """Names and near-names: a few words or odd characters, with assorted things between them."""
    rng = random.Random(seed)

    def piece():
        return rng.choice(WORDS if rng.random() < 0.7 else CHARACTERS)

    def text():
        pieces = [piece() + rng.choice(["", " ", " ", "-", ". "]) for _ in range(rng.randrange(4))]
        return "".join(pieces) + piece()

    return rng.sample([*EDGES, *WORDS, *(text() for _ in range(count))], count + len(EDGES))


def random_rules(rng):
    letters = sorted({char for char in "".join(WORDS) + CHARACTERS if char.isalpha()})
    alphabet = [*rng.sample(letters, rng.randrange(20, len(letters))), "\u0301", "\ue000", "\ue001"]
    fold = (
        {char: char.lower() for char in letters if rng.random() < 0.9} if rng.randrange(3) else {}
    )
    fold |= {char: rng.choice(["", " ", "-", "ab", "Ａ"]) for char in rng.sample(CHARACTERS, 5)}
    fold |= {char: rng.choice(["", " ", "'"]) for char in rng.sample("aBdIn", rng.randrange(2))}
    return {
        "max_surname_length": rng.choice([1, 2, 7, 24, 256]),
        "alphabet": " -'" + "".join(alphabet),
        "fold": fold,
        "fallback": {
            char: "".join(rng.sample(alphabet, rng.randrange(3)))
            for char in rng.sample(letters, 20)
        },
        "scripts": {"\ue000": [[0x400, 0x4FF], [0x20000, 0x2A6DF]], "\ue001": [[0xAC00, 0xD7A3]]},
        "suffixes": [word.lower() for word in rng.sample(WORDS, 6)],
        "missing": [word.lower() for word in rng.sample(WORDS, rng.randrange(6))],
    }


def assert_same_answers(node, folder, surnames, given=None, **options):
    code = "return (await open(folder)).predictBatch(surnames, { ...options, given, k: Infinity })"
    answers = node(code, folder=folder, surnames=surnames, given=given, options=options)
    python = Predictor(folder, full_names="never", **options)
    statuses = python.predict_batch(surnames, given=given).status
    rows = python.predict_proba(surnames, given=given)
    names = dict(zip(python.labels, python.label_names, strict=True))
    people = zip(surnames, given or surnames, strict=True)
    for person, answer, status, row in zip(people, answers, statuses, rows, strict=True):
        assert answer["status"] == status, person
        found = {one["nationality"]: one["probability"] for one in answer["predictions"]}
        expected = np.nan_to_num(row)
        assert abs([found.get(code, 0) for code in python.labels] - expected).max() < 1e-4, person
        assert list(found.values()) == sorted(found.values(), reverse=True)
        assert all(one["name"] == names[one["nationality"]] for one in answer["predictions"])
    return answers


def test_the_word_lists_are_pythons():
    script = runpy.run_path(ROOT / "js/write_lexicon.py")
    written = script["TARGET"].read_text(encoding="utf-8")
    assert written == script["lexicon_source"](), "Run: python js/write_lexicon.py"


@pytest.mark.parametrize("seed", range(25))
def test_any_rules_spell_any_text_alike(node, seed):
    shipped = load_bundle("mlp").vectorizer.rules
    rules, names = random_rules(random.Random(seed)) if seed else shipped, texts(400, seed)
    code = "const vectorizer = new Vectorizer(rules); return names.map((n) => vectorizer.encode(n))"
    spell = Vectorizer(rules).spell
    for name, found in zip(names, node(code, rules=rules, names=names), strict=True):
        spelling, status = spell(name)
        assert found == {"status": status.word, "ids": list(map(ord, spelling))}, name


def test_the_same_words_of_a_given_name_are_usable(node):
    listed = sorted(lexicon.PARTICLES | lexicon.HONOURS | lexicon.TITLES | lexicon.DOTTED_TITLES)
    names = [*texts(5000, 0), *listed, *(f"{word.title()}. Ann {word}" for word in listed)]
    code = "return names.map((await import(module)).givenWords)"
    found = node(code, names=names, module=(ROOT / "js/src/given.js").as_uri())
    for name, words in zip(names, found, strict=True):
        assert words == given_words(name), name


@pytest.mark.parametrize("level", ["country", "sea", "origin"])
@pytest.mark.parametrize("prior", ["default", "uniform", "population", {"it": 3, "Poland": 1}])
def test_every_level_and_prior_gives_pythons_answers(node, with_parts, level, prior):
    assert_same_answers(node, with_parts, texts(500, 1), texts(500, 2), level=level, prior=prior)


def test_a_prior_may_weigh_origins_themselves(node, with_parts):
    options = {"level": "origin", "prior": {"norse": 1, "Slavic": 4}}
    answers = assert_same_answers(node, with_parts, ["Bodini"], **options)
    assert {one["name"] for one in answers[0]["predictions"]} == {"Norse", "Slavic"}


def test_a_model_that_keeps_case_finds_the_same_parts(node, keeping_case):
    assert_same_answers(node, keeping_case, texts(1000, 3), texts(1000, 4))


def test_a_list_longer_than_a_block_keeps_its_order(node, with_parts):
    given = [None] * 4500 + texts(500, 6)  # so the given part is not needed until the second block
    assert_same_answers(node, with_parts, texts(5000, 5), given)


@pytest.mark.parametrize(
    ("model", "options"),
    [
        ("tiny", {"level": "group"}),
        ("mlp", {}),
        ("mlp", {"prior": {"IS": 1, "KR": 1}}),
        ("mlp", {"level": "origin", "prior": "population"}),
        ("cnn", {}),
    ],
)
def test_the_shipped_models_give_pythons_answers(node, model, options):
    assert_same_answers(node, ROOT / "artifacts" / model, texts(150, 7), texts(150, 8), **options)


@pytest.mark.parametrize("version", [1, 2])
def test_each_formats_fixture_gives_pythons_answers(node, version):
    assert_same_answers(
        node, ROOT / f"tests/format-{version}/bundle", texts(200, 9), texts(200, 10)
    )


def test_one_name_gets_the_head_of_its_batch_answer_and_weak_answers_are_withheld(node, with_parts):
    surnames, given = texts(60, 11), texts(60, 12)
    whole = assert_same_answers(node, with_parts, surnames, given, prior="uniform")
    tops = sorted({one["probability"] for full in whole for one in full["predictions"][:1]})
    bar = np.mean(tops[len(tops) // 2 :][:2])  # between two answers, so that rounding cannot matter
    code = """
        const predictor = await Predictor.load(ort, folder, { prior: new Map(even) });
        const ask = (name, row) => predictor.predict(name, { ...options, given: given[row] });
        return Promise.all(surnames.map(ask));
    """
    variables = {
        "options": {"k": 2, "minProbability": bar},
        "even": [["FI", 2], ["IT", 2], ["PL", 2]],
    }
    singles = node(code, folder=with_parts, surnames=surnames, given=given, **variables)
    for single, full in zip(singles, whole, strict=True):
        best = full["predictions"][:2]
        if best and best[0]["probability"] < bar:
            assert single == {"status": "uncertain", "predictions": []}
        else:
            assert single["predictions"] == [pytest.approx(one, abs=1e-5) for one in best]
    assert {"ok", "uncertain"} <= {single["status"] for single in singles}


def test_values_that_are_not_text_get_pythons_statuses(node, with_parts):
    code = "return (await open(folder)).predictBatch(new Set([null, undefined, NaN, 42, 'Na']))"
    statuses = [answer["status"] for answer in node(code, folder=with_parts)]
    assert statuses == ["empty", "empty", "empty", "no_letters", "ok"]
    assert node("return (await open(folder)).predictBatch([])", folder=with_parts) == []
