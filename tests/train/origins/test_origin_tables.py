import pandas as pd
import pytest
from click.testing import CliRunner

from support import ROOT, labelled_rows, write_csv
from surnamer import Predictor
from surnamer.predictor import scorer_of
from surnamer_export.exporting import export
from surnamer_train.origins.__main__ import main
from surnamer_train.origins.recipe import read_recipe
from surnamer_train.training import train

COUNTRIES = "code,group\nIT,Italian\nPL,Polish\nFI,Finnish\nNA,Polish\n"
RECIPE = 'settled = ["NA"]\n[group_names]\nPolish = "Poland and Namibia"\n'


@pytest.fixture
def folder(tmp_path):
    """Namibia, whose code reads as a missing value, is here a country of Italian settlers."""
    rows = [(name, country, 5) for name, country in labelled_rows()]
    rows += [(name, "NA", 20) for name, country in labelled_rows(seed=1) if country == "IT"]
    write_csv(tmp_path / "data.csv", [("surname", "nationality", "count"), *rows])
    (tmp_path / "countries.csv").write_text(COUNTRIES)
    (tmp_path / "recipe.toml").write_text(RECIPE)
    return tmp_path


def derive(folder, *more, out="out"):
    files = {"data": "data.csv", "countries": "countries.csv", "recipe": "recipe.toml", "out": out}
    return CliRunner().invoke(main, [*(f"--{k}={folder / v}" for k, v in files.items()), *more])


def test_the_tables_train_a_model_that_tells_origin_from_group(folder):
    assert derive(folder).exit_code == 0
    out, small = folder / "out", {"embedding": 8, "buckets": 1000, "epochs": 12, "refit": 0}
    train({"data": folder / "data.csv", "labels": out / "countries.csv"} | small, folder / "run")
    options = {"data": out / "surnames.csv.gz", "origin_mix": out / "mix.csv"} | small
    train(options | {"label_column": "origin"}, folder / "run/origin")
    export(folder / "run", folder / "bundle")

    settler = next(name for name, country in labelled_rows(seed=1) if country == "IT")
    by_group, by_origin = (Predictor(folder / "bundle", level=at) for at in ("group", "origin"))
    assert by_group.predict(settler)[0].nationality == "Polish"
    assert by_origin.predict(settler)[0].nationality == "Italian"
    assert by_group.label_names == ("Finnish", "Italian", "Poland and Namibia")
    in_namibia = Predictor(folder / "bundle", level="origin", prior={"NA": 1})
    prior = dict(zip(in_namibia.labels, scorer_of(in_namibia).prior_shares, strict=True))
    assert prior["Italian"] > 0.95 and min(prior.values()) > 0


def test_the_same_input_gives_the_same_files_and_old_ones_need_overwrite(folder):
    derive(folder)
    before = {path: path.read_bytes() for path in (folder / "out").iterdir()}
    assert "--overwrite" in derive(folder).output
    assert derive(folder, "--overwrite").exit_code == 0
    assert {path: path.read_bytes() for path in (folder / "out").iterdir()} == before


def test_an_input_is_never_replaced(folder):
    assert "would replace an input" in derive(folder, "--overwrite", out=".").output
    assert (folder / "countries.csv").read_text() == COUNTRIES


@pytest.mark.parametrize(
    ("file", "text", "message"),
    [
        ("recipe.toml", 'settled = ["XX"]', "lacks: XX"),
        ("recipe.toml", 'settled = ["IT"]', "no home country: Italian"),
        ("recipe.toml", 'settled = "NA"', "must be lists"),
        ("recipe.toml", 'setled = ["NA"]', "setled"),
        ("recipe.toml", '[lenders]\nFI = ["Swedish"]', "lacks: Swedish"),
        ("recipe.toml", "[method]\nrounds = 0", "rounds must be a whole number from 1"),
        ("recipe.toml", "[method]\nloan_power = 2", "loan_power must be a number from 0 to 1"),
        ("countries.csv", "code,name\nIT,Italy\n", "lacks these columns: group"),
        ("countries.csv", COUNTRIES + "IT,Polish\n", "one row, with a group: IT"),
        ("countries.csv", COUNTRIES + "SE,\n", "one row, with a group: SE"),
        ("data.csv", "surname,nationality,count\nRossi,SE,1\n", "lacks: SE"),
        ("data.csv", "surname,nationality,count\nRossi,IT,-1\n", "counts such as '-1'"),
        ("data.csv", "surname,nationality,count\nRossi,IT,0\n", "no surname with a count"),
        ("data.csv", "", "Cannot read"),
    ],
)
def test_bad_input_is_named_and_nothing_is_written(folder, file, text, message):
    (folder / file).write_text(text)
    result = derive(folder)
    assert result.exit_code == 1 and message in result.output
    assert not (folder / "out").exists()


def test_the_shipped_recipe_fits_the_shipped_countries_and_names_every_group():
    labels = scorer_of(Predictor()).bundle.labels
    groups = dict(zip(labels.codes, labels.at("group"), strict=True))
    origins = sorted(set(groups.values()))
    recipe = read_recipe(ROOT / "artifacts/origin/labels.toml")
    roles = recipe.roles(groups, origins)
    assert roles["US"].home_of is None and origins[roles["NZ"].home_of] == "Pacific"
    assert "English" in [origins[lender] for lender in roles["NZ"].lenders]
    assert sorted(recipe.group_names) == origins
    assert not pd.Series([*origins, *recipe.group_names.values()]).duplicated().any()
