import subprocess
import sys

import pandas as pd
import pytest

from surnamer.errors import SurnamerError
from surnamer_train.world.preparing import prepare
from surnamer_train.world.sources import read_sources, read_table, summed

SOURCES = {
    "census": [("", "Rossi", "IT", 900), ("", "Bianchi", "IT", 100), ("", "Null", "NA", 5)],
    "club": [("Ugo", "Rossi", "IT", 4), ("Ada", "", "IT", 2), ("Pim", "Nowhere", "ZZ", 9)],
}


@pytest.fixture
def world(tmp_path):
    (tmp_path / "sources").mkdir()
    for source, rows in SOURCES.items():
        table = pd.DataFrame(rows, columns=["given", "surname", "nationality", "count"])
        table.to_csv(tmp_path / f"sources/{source}.csv.gz", index=False)
    (tmp_path / "mix.csv").write_text("source,weight,cap\ncensus,1,100\nclub,0.5,1000\n")
    (tmp_path / "countries.csv").write_text("code\nIT\nNA\n")
    return tmp_path


def test_a_source_counts_by_its_weight_up_to_its_cap_for_each_country(world):
    rows, mix = read_sources(world), read_table(world / "mix.csv")
    assert summed(rows, "surname", mix) == {
        "IT": {"Rossi": 90 + 2, "Bianchi": 10},
        "NA": {"Null": 5},
    }
    assert summed(rows, "given", mix) == {"IT": {"Ugo": 2, "Ada": 1}}


def test_the_command_writes_both_tables(world):
    command = [sys.executable, "-m", "surnamer_train.world", world, "--out", world / "out"]
    subprocess.run(command, check=True, capture_output=True)
    surnames, given = ((world / "out" / name).read_text() for name in ("surnames.csv", "given.csv"))
    assert surnames == "surname,nationality,count\nBianchi,IT,10\nRossi,IT,92\nNull,NA,5\n"
    assert given == "given,nationality,count\nAda,IT,1\nUgo,IT,2\n"


def test_a_held_out_source_takes_no_part(world):
    prepare(world, world / "out", held_out=["census"])
    assert read_table(world / "out/surnames.csv").to_numpy().tolist() == [["Rossi", "IT", 2]]


def test_holding_out_an_unknown_source_is_refused(world):
    with pytest.raises(SurnamerError, match="no source called censos"):
        prepare(world, world / "out", held_out=["censos"])
    assert not (world / "out").exists()
