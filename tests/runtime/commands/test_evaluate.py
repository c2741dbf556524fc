import json
import sys

import pandas as pd
import pytest

from support import labelled_rows, output_of, refusal, succeed, write_csv
from surnamer import Predictor
from surnamer_export.exporting import export
from surnamer_train.training import train

GIVEN_NAMES = {"IT": "Giuseppe", "PL": "Krzysztof", "FI": "Juhani"}
ORIGINS = {"IT": "Italian", "PL": "Polish", "FI": "Finnish"}
# Their surnames have no telling end, so only the given name can say where they are from.
PEOPLE = [
    (given, surname, label)
    for label, given in GIVEN_NAMES.items()
    for surname in ("Bako", "Dumo", "Tavero", "Lamuto")
]


@pytest.fixture(scope="module")
def model(tmp_path_factory, data):
    """A bundle that knows given names and origins."""
    folder = tmp_path_factory.mktemp("parts")
    small = {"embedding": 8, "buckets": 500, "epochs": 15, "learning_rate": 0.1, "refit": 0}
    endings = {label: (given[1:].lower(),) for label, given in GIVEN_NAMES.items()}
    given = [("given", "nationality"), *labelled_rows(40, endings=endings)]
    origins = [("surname", "label"), *((name, ORIGINS[code]) for name, code in labelled_rows(40))]
    mix = [("code", *ORIGINS.values()), ("IT", 8, 1, 1), ("PL", 1, 8, 1), ("FI", 1, 1, 8)]
    given_options = {"given_data": write_csv(folder / "given.csv", given), "given": small}
    weights = {"evidence": {"surname": 0.1, "given": 2.0}}
    train({"data": data, **small, **given_options, **weights}, folder / "run")
    origin_data = {"data": write_csv(folder / "origins.csv", origins)}
    origin_mix = {"origin_mix": write_csv(folder / "mix.csv", mix)}
    train(origin_data | origin_mix | small, folder / "run/origin")
    export(folder / "run", folder / "bundle")
    return folder / "bundle"


def evaluated(path, *options):
    result = succeed("sn-eval", "--data", path, "--json", *options)
    return json.loads(result.stdout), result.stderr


def top_1(scores):
    return scores["metrics"]["top_1"]["value"]


def test_given_names_are_found_by_their_heading_and_count(model, tmp_path):
    path = write_csv(tmp_path / "a.csv", [("First name", "Last name", "country"), *PEOPLE])
    scores, said = evaluated(path, "--model", model)
    assert 'column "First name" for given names' in said and '"country" for labels' in said
    assert top_1(scores) == 1

    scores, said = evaluated(path, "--model", model, "--no-given")
    assert "given" not in said
    assert top_1(scores) == pytest.approx(1 / 3)  # each surname has all three labels


def test_one_surname_with_two_given_names_is_two_people(model, tmp_path):
    rows = [("Giuseppe", "Bako", "IT"), ("Juhani", "Bako", "IT")]
    path = write_csv(tmp_path / "a.csv", [("x", "surname", "label"), *rows])
    scores, _ = evaluated(path, "--model", model, "--given-column", "x")
    assert top_1(scores) == 0.5


def test_whole_names_are_scored_as_the_predictor_scores_them(model, tmp_path):
    rows = [(f"{given} {surname}", label) for given, surname, label in PEOPLE]
    others = [("Rossi M., Nowak K.", "IT"), ("NA", "IT")]
    path = write_csv(tmp_path / "a.csv", [("name", "label"), *rows, *others])
    training = write_csv(tmp_path / "b.csv", [("surname", "label"), ("BAKO", "IT")])
    for order in (None, "given-family", "never"):
        options = ("--full-names", order) if order else ()
        scores, _ = evaluated(path, "--model", model, "--train", training, *options)
        predictor = Predictor(model, full_names=order)
        answers = [(predictor.predict(name, 1), label) for name, label in rows + others]
        right = [found[0].nationality == label for found, label in answers if found]
        assert top_1(scores) == pytest.approx(sum(right) / len(right))
        if order != "never":
            assert scores["unscorable"] == {"several_people": 1, "empty": 1}
            assert scores["overlap"] == 1 / 4


def test_origins_are_scored_on_a_file_of_origins(model, tmp_path):
    rows = [("Anna", name, ORIGINS[code].upper()) for name, code in labelled_rows(10, seed=3)]
    path = write_csv(tmp_path / "a.csv", [("given", "surname", "label"), *rows])
    report = tmp_path / "r.html"
    scores, said = evaluated(path, "--model", model, "--level", "origin", "--report", report)
    assert {one["label"]: one["rows"] for one in scores["classes"]} == dict.fromkeys(
        ORIGINS.values(), 10
    )
    assert top_1(scores) > 0.8 and "only the surname is scored" in said
    assert "naming traditions" in report.read_text()


def test_a_file_of_countries_cannot_score_origins(model, data):
    said = refusal("sn-eval", "--data", data, "--model", model, "--level", "origin")
    assert "are countries" in said and "Finnish" in said and "--level country" in said


def test_every_format_gives_the_same_scores(bundle, tmp_path):
    table = pd.DataFrame(labelled_rows(10, seed=3), columns=["surname", "label"]).assign(count=2)
    table.to_csv(tmp_path / "a.csv", index=False)
    table.to_parquet(tmp_path / "a.parquet")
    with pd.ExcelWriter(tmp_path / "a.xlsx") as workbook:
        table[:5].to_excel(workbook, sheet_name="old", index=False)
        table.to_excel(workbook, sheet_name="new", index=False)
    shared = "--model", bundle, "--train", tmp_path / "a.xlsx", "--train-sheet", "old"
    expected, _ = evaluated(tmp_path / "a.csv", *shared)
    assert expected["rows"] == 60 and 0 < expected["overlap"] < 0.5
    assert evaluated(tmp_path / "a.parquet", *shared)[0] == expected
    assert evaluated(tmp_path / "a.xlsx", "--sheet", "new", *shared)[0] == expected


def test_scoring_imports_no_optional_package(data):
    program = (
        "import sys; from surnamer.commands.evaluate import main;"
        "main(sys.argv[1:], standalone_mode=False); print(*sys.modules)"
    )
    imported = output_of(sys.executable, "-c", program, "--data", data).splitlines()[-1].split()
    assert "numpy" in imported
    assert not {"sklearn", "scipy", "pandas", "matplotlib", "jinja2", "torch"} & set(imported)
