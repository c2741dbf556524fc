import pytest

from support import write_csv
from surnamer import Predictor, SurnamerError
from surnamer_export.exporting import export
from surnamer_train.config import Settings
from surnamer_train.label_files import read_labels, read_origin_mix
from surnamer_train.training import train
from trainings import SMALL, split_file


def test_a_labels_file_gives_names_levels_and_populations(tmp_path):
    rows = [("Code", "Name", "Coast", "Population"), ("it", "Italy", "south", 59)]
    rows += [("PL", "Poland", "north", 37), ("FI", "Finland", "North", 0), ("XX", "", "", "")]
    labels = write_csv(tmp_path / "labels.csv", rows, delimiter=";")
    run = train(SMALL | {"data": split_file(tmp_path), "labels": labels}, tmp_path / "run")
    assert run.labels.population == [0, 59, 37]
    export(tmp_path / "run", tmp_path / "b")
    assert Predictor(tmp_path / "b").label_names == ("Finland", "Italy", "Poland")
    assert Predictor(tmp_path / "b", level="coast").labels == ("North", "south")
    with pytest.raises(SurnamerError, match="lacks these labels: DE"):
        read_labels(Settings(labels=str(labels)), ["IT", "DE"], [0.5, 0.5])


def test_a_name_column_beside_a_level_names_its_answers(tmp_path):
    rows = [("code", "group", "group_name", "town_name"), ("IT", "S", "The south", "Rome")]
    path = write_csv(tmp_path / "a.csv", [*rows, ("FI", "N", "", "Oulu")])
    labels = read_labels(Settings(labels=str(path)), ["FI", "IT"], [0.5, 0.5])
    assert list(labels.levels) == ["group", "townname"]
    assert labels.names_at("group") == ("N", "The south")


def origin_mix(folder, *rows):
    path = write_csv(folder / "mix.csv", [("code", "Bantu", "East Slavic"), *rows])
    return read_origin_mix(Settings(origin_mix=str(path)), ["East Slavic", "Bantu"])


def test_an_origin_mix_follows_the_labels_and_sums_to_one(tmp_path):
    assert origin_mix(tmp_path, ("NA", 3, 1), ("RU", 0, 2)) == {"NA": [0.25, 0.75], "RU": [1, 0]}


@pytest.mark.parametrize("row", [("NA", 0, 0), ("NA", -1, 2)])
def test_an_origin_mix_needs_shares(tmp_path, row):
    with pytest.raises(SurnamerError, match=r"mix\.csv"):
        origin_mix(tmp_path, row)
