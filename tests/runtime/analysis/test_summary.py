import csv
import json
import os
import subprocess
import sys

import pytest
from matplotlib.figure import Figure

from support import labelled_rows, refusal, succeed, write_csv
from surnamer import Composition, Share
from surnamer.analysis.by_values import Value, value_of
from surnamer.analysis.share_plots import draw_summary
from surnamer.analysis.summary import differences

MADE_UP = [name for name, _ in labelled_rows(400, seed=5)]
ITALIAN, POLISH = MADE_UP[:400], MADE_UP[400:800]


@pytest.fixture
def years(bundle, tmp_path):
    """Options for a file that is 75% Italian in 2009, and 25% in 2016 and 2017."""
    rows = [(name, " 2009") for name in ITALIAN[:300] + POLISH[:100]]
    rows += [(name, 2016 + i % 2) for i, name in enumerate(ITALIAN[300:] + POLISH[100:])]
    path = write_csv(tmp_path / "a.csv", [("Surname", "Year"), *rows, ("Baski", ""), ("?", 2009)])
    return ("--csv", path, "--model", bundle, "--by", "year")


def entries(*options, stdin=None):
    return json.loads(succeed("sn-summary", *options, "--json", stdin=stdin).stdout)


def entry(text, *options):
    (found,) = entries("--csv", "-", *options, stdin=text)
    return found


def test_each_value_is_a_list_and_the_blank_comes_last(years):
    found = entries(*years)
    assert [(one["by"], one["scored"]) for one in found] == [
        ("2009", 400),
        ("2016", 200),
        ("2017", 200),
        ("", 1),
    ]
    assert found[0]["unscorable"] == {"no_letters": 1}
    assert found[0]["shares"][0]["share"] == pytest.approx(0.75, abs=0.03)
    assert not any("differences" in one for one in found)
    assert (
        "Year 2009: 400 names scored; left out 1 no_letters" in succeed("sn-summary", *years).stdout
    )


def test_two_bins_are_compared(years):
    first, second, _ = entries(*years, "--bin", 5)
    assert (first["by"], second["by"], second["scored"]) == ("2005-2009", "2015-2019", 400)
    italy = next(one for one in second["differences"] if one["nationality"] == "IT")
    assert second["compared_with"] == "2005-2009"
    assert italy["low"] < -0.5 < italy["high"] < -0.2
    back = entries(*years, "--bin", 5, "--compare", 2018, "2005-2009")[0]["differences"]
    assert next(one for one in back if one["nationality"] == "IT")["low"] == -italy["high"]
    assert "from Year 2005-2009 to 2015-2019" in succeed("sn-summary", *years, "--bin", 5).stdout


def test_a_difference_has_newcombes_interval():
    base = Composition([Share("IT", 0.2, 0.08, 0.24)], 1, {})
    other = Composition([Share("IT", 0.5, 0.47, 0.55)], 1, {})
    assert differences(base, other)[0][1:] == pytest.approx((0.3, 0.3 - 0.05, 0.3 + 0.13))


@pytest.mark.parametrize(
    ("cell", "width", "expected"),
    [
        (" 2017 ", None, ("2017", 2017)),
        ("2017.0", 1, ("2017", 2017)),
        ("2019-12-31", 5, ("2015-2019", 2017)),
        ("31.12.2020", 10, ("2020-2029", 2024.5)),
        ("-3", 10, ("-10 to -1", -5.5)),
        ("in press", 5, ("in press", None)),
        ("nan", None, ("nan", None)),
    ],
)
def test_values_and_their_bins(cell, width, expected):
    assert value_of(cell, width) == expected


def test_the_tidy_table(years, tmp_path):
    succeed("sn-summary", *years, "--compare", 2009, 2016, "-o", tmp_path / "t.csv")
    with (tmp_path / "t.csv").open(encoding="utf-8-sig") as file:
        rows = {(row["Year"], row["nationality"]): row for row in csv.DictReader(file)}
    assert len(rows) == 4 * 3
    before, after = rows["2009", "IT"], rows["2016", "IT"]
    assert (before["scored"], before["unscored"], before["difference"]) == ("400", "1", "")
    assert float(before["low"]) < 0.75 < float(before["high"])
    assert after["compared_with"] == "2009"
    change = float(after["share"]) - float(before["share"])
    assert float(after["difference"]) == pytest.approx(change, abs=2e-4)


def test_a_value_stays_text_in_the_table_even_with_nobody_scored(tmp_path):
    text = "surname,name\n?,=1+1\nRossi,b\n"
    options = ("--csv", "-", "--by", "name", "--no-given", "-o", tmp_path / "t.csv")
    succeed("sn-summary", *options, stdin=text)
    header, first, *_ = (tmp_path / "t.csv").read_text("utf-8-sig").splitlines()
    assert header.startswith("by_name,nationality,") and first == "'=1+1,,,,,,,0,0,1"


def test_a_count_column_is_found_or_named():
    text = "surname,{}\nRossi,990\nTanaka,5\nSuzuki,5\n"
    found = entry(text.format("Count"))
    assert (found["scored"], found["shares"][0]["nationality"]) == (1000, "IT")
    assert found["shares"][0]["share"] == pytest.approx(0.99, abs=0.03)
    assert entry(text.format("n")) == entry(text.format("size"), "--count-column", "size") == found
    for heading in ("N°", "Page count"):
        assert entry(text.format(heading))["scored"] == 3
    assert entry(text.format("count"), "--no-count")["scored"] == 3
    assert entry('surname,count\nRossi,"1,234"\nSato,950\n')["scored"] == 2184


def test_authors_are_counted_one_by_one():
    text = 'Authors,Year\n"Rossi M.G., Bianchi L.",1\nAnna Kowalska and Jan Nowak,1\n'
    found = entry(text + "[No author name available],2\n")
    assert (found["scored"], found["unscorable"]) == (4, {"not_a_name": 1})


def test_rows_that_are_not_data_are_nobody():
    text = "surname,year\nRossi,2020\nsurname,year\nSato,2021\n,\nTotal,2\n# exported 2020\n"
    found = entries("--csv", "-", "--by", "year", stdin=text)
    assert [(one["by"], one["scored"]) for one in found] == [("2020", 1), ("2021", 1)]


def test_statuses_and_alike_labels_are_reported():
    result = succeed("sn-summary", "--csv", "-", stdin=f"surname\nSmith\n{'Smith' * 20}\n42\n")
    assert "3 names: 1 ok, 1 truncated, 1 no_letters." in result.stderr
    assert "2 names scored (1 truncated); left out 1 no_letters" in result.stdout
    assert "cannot tell apart" in result.stdout


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("surname,note,year\nLi,a,1\nWu,a, b,2\n", ("--by", "year"), "line 3"),
        ("id,city,surname\n1,Rome, Italy,Rossi\n", (), "line 2"),
        ("surname,year\nLi,1\n", ("--by", "month"), "found: surname, year"),
        ("surname,year\nLi,1\n", ("--bin", 5), "--by"),
        ("surname,sex\nLi,f\n", ("--by", "sex", "--bin", 5), "Leave out --bin"),
        ("surname,year\nLi,1\nWu,2\n", ("--by", "year", "--compare", 1, 3), "no value '3'"),
        ("surname,year\nLi,1\nWu,2\n", ("--by", "year", "--compare", 1, 1), "twice"),
        ("surname,year\nLi,1\n?,2\n", ("--by", "year", "--compare", 1, 2), "could be scored"),
        ("surname,count\nLi,1.234\nWu,950\n", (), "--decimal"),
        ("surname,count\nLi,-1\n", (), "0 or more"),
        ("surname\n", (), "no rows"),
        ("surname,id\n" + "".join(f"Li,{i}\n" for i in range(1001)), ("--by", "id"), "1,000"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_bad_input_is_refused(text, options, message):
    assert message in refusal("sn-summary", "--csv", "-", *options, stdin=text)


def test_the_input_is_never_replaced(years):
    assert "would be lost" in refusal("sn-summary", *years, "-o", years[1])


def test_values_that_the_terminal_cannot_show(tmp_path):
    path = write_csv(tmp_path / "a.csv", [("surname", "城市"), ("Nowak", "Łódź"), ("Li", "北京")])
    program = "from surnamer.commands.summary import main; main()"
    command = [sys.executable, "-c", program, "--csv", path, "--by", "2"]
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    done = subprocess.run(command, capture_output=True, env=environment)
    assert done.returncode == 0 and "ód" in done.stdout.decode("cp1252")


def test_the_plot_is_written(years, tmp_path):
    succeed("sn-summary", *years, "--plot", tmp_path / "p.png")
    assert (tmp_path / "p.png").read_bytes().startswith(b"\x89PNG")


def panels(values, heading):
    shares = [Share("IT", 0.7, 0.6, 0.8), Share("PL", 0.299, 0.2, 0.4), Share("FI", 0.001, 0, 0.1)]
    lists = {value: Composition(shares, 10 * (i + 1), {}) for i, value in enumerate(values)}
    figure = Figure()
    draw_summary(figure, lists, heading, {"IT": "Italy", "PL": "Poland", "FI": "Finland"})
    return {axes.get_title("left"): axes for axes in figure.axes}


def test_years_are_drawn_at_true_distances_with_the_blank_apart():
    drawn = panels(map(value_of, ("2000", "2001", "2010", "")), "year")
    assert list(drawn) == ["Italy", "Poland", "Number of people"]
    joined = [
        line.get_xdata().tolist() for line in drawn["Italy"].lines if line.get_marker() == "o"
    ]
    assert joined[:2] == [[2000, 2001], [2010]] and joined[2][0] > 2011
    assert [bar.get_height() for bar in drawn["Number of people"].patches] == [10, 20, 30, 40]


def test_words_are_drawn_as_rows_with_their_number_of_people():
    drawn = panels([Value("North", None), Value("", None)], "branch")
    rows = [text.get_text() for text in drawn["Italy"].get_yticklabels()]
    assert rows == ["North (n = 10)", "(blank) (n = 20)"]


def test_ways_to_write_one_year_make_one_list():
    assert value_of("2020.0") == value_of("2020") == Value("2020", 2020)
    assert value_of("20200115", 5).text == "2020-2024"
