"""Runs the `console`, `python` and `toml` blocks of each page, in order, in one folder."""

import os
import re
import sys
from itertools import pairwise

import pandas as pd
import pytest

from support import BIN, ROOT, labelled_rows, output_of, write_csv

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(console|python|toml)\n(.*?)^```", re.MULTILINE | re.DOTALL)


@pytest.fixture
def folder(tmp_path):
    """The files that the pages speak of."""
    rows = labelled_rows(40)
    members = [(n, name, f"Ada {name}", 2024 + n % 2) for n, (name, _) in enumerate(rows)]
    write_csv(tmp_path / "members.csv", [("id", "surname", "author", "year"), *members])
    pd.read_csv(tmp_path / "members.csv").to_excel(tmp_path / "members.xlsx", index=False)
    articles = [
        (f"{a} M., {b} K.", 2024 + n % 2) for n, ((a, _), (b, _)) in enumerate(pairwise(rows))
    ]
    write_csv(tmp_path / "articles.csv", [("Authors", "Year"), *articles])
    write_csv(tmp_path / "labelled.csv", [("surname", "nationality"), *rows])
    write_csv(tmp_path / "held-out.csv", [("surname", "nationality"), *labelled_rows(10, seed=1)])
    write_csv(tmp_path / "weights.csv", [("code", "weight"), ("DE", 8), ("AT", 1), ("CH", 1)])
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    return tmp_path


@pytest.mark.parametrize(
    "page", [p for p in PAGES if BLOCK.search(p.read_text())], ids=lambda p: p.name
)
def test_the_examples_run_and_print_what_the_page_shows(page, folder):
    options = {
        "cwd": folder,
        "env": os.environ | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"},
    }
    program = ""
    for kind, text in BLOCK.findall(page.read_text()):
        if kind == "toml":
            (folder / "recipe.toml").write_text(text)
        elif kind == "python":
            program += text
            output_of(sys.executable, "-c", program, **options)
        else:
            for step in re.split(r"^\$ ", text, flags=re.MULTILINE)[1:]:
                command, _, shown = step.partition("\n")
                printed = output_of("sh", "-c", command, **options)
                assert printed.split()[: len(shown.split())] == shown.split()


@pytest.mark.parametrize("page", [*PAGES, *ROOT.glob("artifacts/*/README.md")])
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text())
    assert [link for link in links if not (page.parent / link).exists()] == []
