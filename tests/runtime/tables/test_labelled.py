import pytest

from surnamer import SurnamerError
from surnamer.names.people import People
from surnamer.tables import reader
from surnamer.tables.headings import GIVEN
from surnamer.tables.labelled import example_blocks, read_examples, read_prior
from surnamer.tables.reader import Source
from table_files import parquet_file, text_file, workbook_file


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
        ("surname,nationality,count\nA,B,1\nC,,x\n\nD,B,-1\n", "'-1'.* line 5"),
    ],
)
def test_what_cannot_be_read_for_sure_is_refused(tmp_path, text, message):
    with pytest.raises(SurnamerError, match=message):
        examples_of(tmp_path, text)


def test_a_prior_file(tmp_path):
    (tmp_path / "p.csv").write_text("Country;Members\nNA;2,5\n\nDE;1\n")
    assert read_prior(tmp_path / "p.csv") == {"NA": 2.5, "DE": 1}


def test_a_prior_that_may_be_a_thousand_times_off_needs_its_decimal_mark(tmp_path):
    path = text_file(tmp_path, "code,weight\nIT,1.234\nJP,950\nTotal,2.184\n")
    with pytest.raises(SurnamerError, match="--decimal"):
        read_prior(path)
    assert read_prior(path, ",") == {"IT": 1234, "JP": 950}
    book = workbook_file(tmp_path, [["code", "weight"], ["IT", 1.234], ["JP", 950]])
    assert read_prior(book) == {"IT": 1.234, "JP": 950}


def test_given_names_stay_with_their_rows(tmp_path):
    text = "Prénom,Nom,label\nAnna,Rossi,IT\nJo,Doe,\nKen,Sato,JP\n"
    examples = examples_of(tmp_path, text)
    assert (examples.given, examples.unlabelled) == (["Anna", "Ken"], 1)
    assert examples.where(examples.label_ids == 1).people() == People(["Sato"], ["Ken"])
    given = read_examples(Source(tmp_path / "a.csv"), role=GIVEN)
    assert (given.names, given.given) == (["Anna", "Ken"], None)


def test_labels_keep_one_spelling_over_blocks(tmp_path, monkeypatch):
    monkeypatch.setattr(reader, "rows_per_block", lambda width: 2)
    labels = ["jp", "IT", "", "", "JP", "JP", "de"]
    path = parquet_file(
        tmp_path, {"surname": list("abcdefg"), "label": labels, "count": [1.234] * 7}
    )
    whole = read_examples(Source(path))
    assert (whole.labels, whole.label_ids.tolist()) == (["IT", "JP", "de"], [1, 0, 1, 1, 2])
    assert (whole.counts.tolist(), whole.unlabelled) == ([1.234] * 5, 2)
    with reader.open_table(Source(path)) as table:
        streamed = [part.labels[i] for part in example_blocks(table) for i in part.label_ids]
    assert streamed == ["jp", "IT", "jp", "jp", "de"]
