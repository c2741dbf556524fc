import pytest

from surnamer import SurnamerError
from surnamer.tables.labelled import read_examples, read_prior
from surnamer.tables.reader import Source


def examples_of(tmp_path, text):
    (tmp_path / "a.csv").write_text(text)
    return read_examples(Source(tmp_path / "a.csv"))


def test_a_messy_file_reads_as_a_clean_one(tmp_path):
    header = "Surname;NATIONALITY;Count;Split\n"
    rows = f"Na;NA;1,5;Train\n;;;\n\nNull; na ;2;dev\n{header}Li;NA;3;TEST\nTotal;;6,5;\n"
    examples = examples_of(tmp_path, f"My data\n{header}{rows}")
    assert (examples.names, examples.labels) == (["Na", "Null", "Li"], ["NA"])
    assert (examples.counts.tolist(), examples.splits.tolist()) == ([1.5, 2, 3], [0, 1, 2])
    assert examples.unlabelled == 0


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("surname,x\nA,B\n", "--label-column"),
        ("surname,nationality\n", "no labelled rows"),
        ("surname,nationality\nA,B\nKing, Jr,US\n", "line 3: more cells"),
        ("surname,nationality,split\nA,B,later\n", "'later'"),
        ("surname,nationality,count\nA,B,-1\n", "'-1'"),
    ],
)
def test_what_cannot_be_read_for_sure_is_refused(tmp_path, text, message):
    with pytest.raises(SurnamerError, match=message):
        examples_of(tmp_path, text)


def test_a_prior_file(tmp_path):
    (tmp_path / "p.csv").write_text("Country;Members\nNA;2,5\n\nDE;1\n")
    assert read_prior(tmp_path / "p.csv") == {"NA": 2.5, "DE": 1}
