import csv
import gzip
import io
import json
import os
import signal
import subprocess
import time

import numpy as np
import pytest

from support import BIN, labelled_rows, refusal, succeed, write_csv
from surnamer.analysis import scoring
from table_files import parquet_file, rows_of, text_file

NEW = "nationality_1,probability_1,surname_status"
SURE = ("-k", 1, "--prior")


@pytest.fixture
def score(tmp_path):
    """Output for some input, under a prior that makes every answer IT with probability 1."""
    prior = write_csv(tmp_path / "prior.csv", [("code", "weight"), ("IT", 1)])

    def scored(content, *options):
        data = content.encode() if isinstance(content, str) else content
        result = succeed("sn-predict", "--csv", "-", *SURE, prior, *options, stdin=data)
        return result.stdout_bytes.decode() if isinstance(content, str) else result.stdout_bytes

    return scored


def test_cells_pass_through_as_they_were_written(score):
    assert score('id,surname,note\n007,Null,"a\r\nb"\n"8",,=1+1\n9,12,"say ""x"""') == (
        f'id,surname,note,{NEW}\n007,Null,"a\r\nb",IT,1.0000,ok\n"8",,=1+1,,,empty\n'
        '9,12,"say ""x""",,,no_letters\n'
    )


def test_a_spreadsheet_gets_its_dialect_back(score):
    text = "\ufeffMembers, 2026;\r\n;\r\nNr; LAST_NAME \r\n1;Rossi\r\n\r\n"
    head = f"\ufeffMembers, 2026;\r\n;\r\nNr; LAST_NAME ;{NEW.replace(',', ';')}\r\n"
    assert score(text) == f"{head}1;Rossi;IT;1,0000;ok\r\n\r\n"
    assert (
        score(text, "--decimal", ".", "--country-names") == f"{head}1;Rossi;Italy;1.0000;ok\r\n\r\n"
    )
    assert score("surname\nRossi\n", "--decimal", ",").endswith('Rossi,IT,"1,0000",ok\n')


def test_short_and_long_rows_keep_our_cells_under_our_headings(score):
    assert score('surname,a\nRossi\nRossi,1,"x,y"\n').splitlines()[1:] == [
        "Rossi,,IT,1.0000,ok",
        'Rossi,1,IT,1.0000,ok,"x,y"',
    ]


def test_a_long_row_keeps_its_spaces(score):
    assert score("surname\nRossi, Anna\n").endswith("Rossi,IT,1.0000,ok, Anna\n")


def test_a_blank_line_in_one_column_is_an_empty_name(score):
    assert score("Apellido\r\rRossi\r") == f"Apellido,{NEW}\r,,,empty\rRossi,IT,1.0000,ok\r"


def test_a_title_that_is_one_of_our_words_is_still_a_title(score):
    assert score("Surnames\nid,surname\n1,Rossi\n").startswith(f"Surnames\nid,surname,{NEW}\n")


def test_a_plain_list_cannot_become_formulas(score):
    assert score("=cmd()\nKing, Jr\n@Rossi;=1\n", "--no-header").splitlines() == [
        f"surname,{NEW}",
        "'=cmd(),IT,1.0000,ok",
        '"King, Jr",IT,1.0000,ok',
        '"\'@Rossi;=1",IT,1.0000,ok',
    ]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-be"])
def test_a_named_encoding_is_read_and_kept(score, encoding):
    output = score("surname\nMuñoz\n".encode(encoding), "--encoding", encoding)
    assert output.decode(encoding) == f"surname,{NEW}\nMuñoz,IT,1.0000,ok\n"


def test_gzip_in_and_out_over_the_input(tmp_path):
    path = tmp_path / "a.csv.gz"
    path.write_bytes(gzip.compress(b"surname\nRossi\n\n"))
    path.chmod(0o600)
    assert succeed("sn-predict", "--csv", path, "-o", path).stderr.endswith(
        "\n2 rows: 1 ok, 1 empty.\n"
    )
    assert b"\nRossi,IT," in gzip.decompress(path.read_bytes())
    assert path.stat().st_mode & 0o777 == 0o600


def test_a_prefix_gets_round_a_clash(score):
    text = "surname,Surname_Status\nRossi,x\n"
    assert "--prefix" in refusal("sn-predict", "--csv", "-", stdin=text)
    assert "new_surname_status\n" in score(text, "--prefix", "new_")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b"id;email\n1;a\n", "no surname column (found: id, email). Name it with --column."),
        (b"Rossi\nSmith\n", "--no-header"),
        (b"Rossi\nSmith\nLee\nNom\nSato\n", "look like data"),
        (b"id,word,kind\n1,Rossi,surname\n2,Sato,surname\n", "found: id, word, kind"),
        (b"surname,Last name\nA,B\n", "several surname columns: surname (column 1), Last name"),
        (b"surname\nMu\xf1oz\n", "--encoding"),
        ("surname\nRossi\n".encode("utf-16"), "utf-16"),
        (b"PK\x03\x04rest", "workbook"),
        (gzip.compress(b"surname\nRossi\n")[:-6], "Cannot read"),
        (b'id,surname\n1,"a\nb"\n2,"Jones\n3,Rossi\n', "line 4"),
        (b'id,surname\n2,"Jones\n3,"Rossi"\n', "line 2"),
        (b"surname\n" + b"a" * 9_000_000, "past the limit"),
        (b'surname\n"' + b"a\n" * 2_100_000, "line 2"),
        (b"surname\n" + b"," * 20_000, "20,000 columns"),
    ],
    ids=range(15),
)
def test_a_bad_file_gets_one_message_and_no_output(tmp_path, content, message):
    (tmp_path / "in.csv").write_bytes(content)
    assert message in refusal(
        "sn-predict", "--csv", tmp_path / "in.csv", "-o", tmp_path / "out.csv"
    )
    assert [path.name for path in tmp_path.iterdir()] == ["in.csv"]


def test_a_large_cell_is_within_the_limits(score):
    cell = '"' + "line\n" * 200_000 + '"'
    assert score(f"surname,text\nRossi,{cell}\n").endswith(f"Rossi,{cell},IT,1.0000,ok\n")


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_stopped_job_leaves_the_old_output(tmp_path, stop):
    out = tmp_path / "out.csv"
    out.write_text("old")
    command = [BIN / "sn-predict", "--csv", "-", "-o", out]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as job:
        job.stdin.write(b"surname\n" + b"Rossi\n" * 400_000)
        job.stdin.flush()
        time.sleep(0.2)
        job.send_signal(stop)
        assert job.wait(30) != 0
        assert b"Traceback" not in job.stderr.read()
    assert out.read_text() == "old"
    assert stop == signal.SIGKILL or list(tmp_path.iterdir()) == [out]


def test_a_failed_write_leaves_the_input_whole(tmp_path):
    path, text = tmp_path / "a.csv", "surname\n" + "Rossi\n" * 5000
    path.write_text(text)
    script = f'ulimit -f 50; exec "{BIN}/sn-predict" --csv a.csv -o a.csv'
    done = subprocess.run(["sh", "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 1 and done.stderr.startswith("Error: Cannot write a.csv")
    assert path.read_text() == text and list(tmp_path.iterdir()) == [path]


def test_a_closed_pipe_ends_quietly(tmp_path):
    (tmp_path / "a.csv").write_text("surname\n" + "Rossi\n" * 100_000)
    script = f'"{BIN}/sn-predict" --csv a.csv | head -n 1'
    done = subprocess.run(["sh", "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert (done.stdout[:8], done.stderr) == ("surname,", "")


def test_slips_are_caught(tmp_path):
    prior = write_csv(tmp_path / "p.csv", [("code", "weight"), ("IT", 1)])
    assert "--csv members.csv" in refusal("sn-predict", "members.csv")
    for out, message in ((prior, "would be lost"), (tmp_path / "a.ods", "End the name in")):
        options = ("--csv", "-", "--prior", prior, "-o", out)
        assert message in refusal("sn-predict", *options, stdin="surname\nRossi\n")


def test_names_as_a_table_and_as_json():
    lines = succeed("sn-predict", "Müller", "42\x1b", "-k", 1).stdout.splitlines()
    assert lines[1].split()[:3] == ["Müller", "Germany", "(DE)"]
    assert lines[2].split() == ["42", "no", "answer:", "no_letters"]
    first, second = json.loads(succeed("sn-predict", "Rossi", "", "--json").stdout)
    assert (first["status"], first["predictions"][0]["nationality"]) == ("ok", "IT")
    assert second == {"surname": "", "status": "empty", "predictions": []}
    assert "1 or more" in refusal("sn-predict", "Rossi", "-k", 0)


def table_of(text):
    return list(csv.DictReader(io.StringIO(text)))


def test_answers_in_a_file_are_those_of_the_predictor(predictor, tmp_path, monkeypatch):
    monkeypatch.setattr(scoring, "_MAX_ANSWERS", 2 * 50)  # many blocks, for the threads
    names = [name for name, _ in labelled_rows(150)] + ["", "Michael Chen", "42"]
    given = [("Anna", "", "Yuki", "J.")[row % 4] for row in range(len(names))]
    path = write_csv(tmp_path / "a.csv", [("Vorname", "Name"), *zip(given, names, strict=True)])
    for options, used in (([], given), (["--no-given"], None)):
        result = succeed("sn-predict", "--csv", path, "-k", 2, "--threads", 3, *options)
        rows, expected = table_of(result.stdout), predictor.predict_batch(names, 2, given=used)
        assert [row["Name"] for row in rows] == names
        assert [row["nationality_2"] for row in rows] == expected.nationalities[:, 1].tolist()
        assert [row["surname_status"] for row in rows] == expected.status.tolist()
        shares = [float(row["probability_1"] or "nan") for row in rows]
        np.testing.assert_allclose(shares, expected.probabilities[:, 0], atol=6e-5)
        assert ('"Vorname" for given names' in result.stderr) == bool(used)


AUTHORS = 'Authors,Year\n"Rossi M., Tanaka K.",2019\n\nOkafor C.,2020\nTotal,2\n'


def test_several_people_are_counted_and_the_way_out_is_named():
    result = succeed("sn-predict", "--csv", "-", stdin=AUTHORS)
    statuses = [row["surname_status"] for row in table_of(result.stdout)]
    assert statuses == ["several_people", "ok", "not_a_name"]
    assert "2 rows: 1 ok, 1 several_people." in result.stderr
    assert "--each-person" in result.stderr and "1 total" in result.stderr


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet"])
def test_each_person_gets_a_row(tmp_path, suffix):
    output = tmp_path / f"out.{suffix}"
    succeed("sn-predict", "--csv", "-", "--each-person", "-k", 1, "-o", output, stdin=AUTHORS)
    rows = [row[:4] for row in rows_of(output, column="Authors") if any(row)]
    assert rows == [
        ["Rossi M., Tanaka K.", "2019", "Rossi M.", "IT"],
        ["Rossi M., Tanaka K.", "2019", "Tanaka K.", "JP"],
        ["Okafor C.", "2020", "Okafor C.", "NG"],
        ["Total", "2", "", ""],
    ]


def test_a_shifted_row_is_written_out_but_not_scored():
    result = succeed("sn-predict", "--csv", "-", "-k", 1, stdin="city,surname\nRome, Italy,Rossi\n")
    assert result.stdout.splitlines()[1] == "Rome, Italy,,,damaged,Rossi"
    assert "line 2" in result.stderr


def test_comments_are_copied_and_a_repeated_header_gets_no_answer(score):
    assert score("surname,n\n# a, b, c\nsurname,n\nRossi,1\n").splitlines()[1:] == [
        "# a, b, c",
        "surname,n,,,not_a_name",
        "Rossi,1,IT,1.0000,ok",
    ]


def test_a_table_without_a_header_gets_one(score):
    assert score("1;Rossi\n", "--no-header", "--column", 2).splitlines() == [
        f"column_1;column_2;{NEW.replace(',', ';')}",
        "1;Rossi;IT;1,0000;ok",
    ]


def test_parquet_can_come_through_a_pipe(score, tmp_path):
    data = parquet_file(tmp_path, {"surname": ["Rossi", None]}).read_bytes()
    assert score(data).decode() == f"surname,{NEW}\nRossi,IT,1.0000,ok\n,,,empty\n"


def test_a_name_can_have_a_given_name_or_be_several_people(predictor):
    (entry,) = json.loads(succeed("sn-predict", "Lee", "--given", "Robert", "--json").stdout)
    best = predictor.predict("Lee", given="Robert")[0]
    assert entry["given"] == "Robert"
    assert entry["predictions"][0]["probability"] == pytest.approx(best.probability, abs=1e-5)
    assert "once for each" in refusal("sn-predict", "Lee", "Kim", "--given", "Robert")
    assert "--each-person" in succeed("sn-predict", "Rossi M., Sato K.").stderr
    found = json.loads(succeed("sn-predict", "Rossi M., Sato K.", "--each-person", "--json").stdout)
    assert [entry["surname"] for entry in found] == ["Rossi M.", "Sato K."]


def test_no_file_is_dropped_or_taken_for_a_name():
    assert "2 times" in refusal("sn-predict", "--csv", "a.csv", "--csv", "b.csv")
    assert "not both" in refusal("sn-predict", "--csv", "a.csv", "b.csv")
    assert "--csv members.XLSX" in refusal("sn-predict", "members.XLSX")


def in_shell(folder, command, **environment):
    return subprocess.run(
        ["sh", "-c", f'"{BIN}/sn-predict" {command}'],
        cwd=folder,
        capture_output=True,
        text=True,
        env=os.environ | environment,
        timeout=120,
    )


def test_an_output_that_the_shell_appends_to_keeps_its_past(tmp_path):
    text_file(tmp_path, "surname\nRossi\n")
    log = text_file(tmp_path, "old\n", "log.csv")
    assert in_shell(tmp_path, "--csv in.csv -o /dev/stdout >> log.csv").returncode == 0
    assert log.read_text().startswith("old\nsurname,")


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("--csv in.csv >> in.csv", "being read"),
        ("--csv - -o /dev/fd/3 < in.csv 3>> in.csv", "being read"),
        ("--csv in.csv -o loop", "Cannot write loop"),
        ("--csv in.csv >&-", "Standard output is closed"),
        ("Rossi >&-", "Standard output is closed"),
        ("--csv - <&-", "Standard input is closed"),
        ("Rossi > /dev/full", "No space"),
    ],
)
def test_a_hopeless_output_gets_one_message(tmp_path, command, message):
    path = text_file(tmp_path, "surname\nRossi\n")
    (tmp_path / "loop").symlink_to("loop")
    done = in_shell(tmp_path, command)
    assert done.returncode == 1 and done.stderr.count("\n") == 1 and message in done.stderr
    assert path.read_text() == "surname\nRossi\n"
