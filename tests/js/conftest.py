"""The JavaScript package as a user gets it: packed, installed in an app, and run by Node."""

import json
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest

from support import ROOT, labelled_rows, output_of, write_csv
from surnamer.model.metadata import Evidence

WEB = ROOT / "examples/web"
GIVEN_ENDINGS = {"IT": ("o", "ella"), "PL": ("sław", "ek"), "FI": ("kko", "ää")}
ORIGIN_ENDINGS = {"Romance": ("ini", "etti"), "Slavic": ("ski", "wicz"), "Finnic": ("nen",)}
ORIGIN_ENDINGS["Norse"] = ("sson",)
ORIGIN_MIX = {
    "FI": {"Finnic": 0.8, "Norse": 0.15, "Slavic": 0.05},
    "IT": {"Romance": 2.0},
    "PL": {"Slavic": 0.9, "Romance": 0.1},
}


class Node:
    """Runs the body of an async function, in which the keyword arguments are variables."""

    def __init__(self, process):
        self._process = process

    def __call__(self, code, **variables):
        reply = self._reply(code, variables)
        assert "error" not in reply, reply["error"]
        return reply["value"]

    def refusal(self, code, **variables):
        """The message of the SurnamerError that the code throws."""
        reply = self._reply(code, variables)
        assert reply.get("isOurs"), reply
        return reply["error"]

    def _reply(self, code, variables):
        request = json.dumps({"code": code, "input": variables}, default=str)
        print(request, file=self._process.stdin, flush=True)
        return json.loads(self._process.stdout.readline())


@pytest.fixture(scope="session")
def app(tmp_path_factory):
    if not shutil.which("npm"):
        pytest.skip("needs npm")
    folder = tmp_path_factory.mktemp("app")
    (folder / "package.json").write_text('{"type": "module"}')
    output_of("npm", "pack", ROOT / "js", cwd=folder)
    (tarball,) = folder.glob("surnamer-*.tgz")
    output_of("npm", "install", "--offline", "--no-audit", "--no-fund", tarball, cwd=folder)
    output_of("npm", "run", "prestart", cwd=WEB)  # the page's copy saves installing another
    runtime = "node_modules/onnxruntime-web"
    (folder / runtime).symlink_to(WEB / runtime)
    return folder


@pytest.fixture(scope="session")
def node(app):
    script = shutil.copy(Path(__file__).with_name("evaluate.mjs"), app)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(["node", script], cwd=app, encoding="utf-8", **pipes) as process:
        yield Node(process)


def trained(folder, rows, **options):
    from surnamer_train.runs import load_run
    from surnamer_train.training import train

    data = write_csv(folder.with_suffix(".csv"), [("surname", "nationality"), *rows])
    train({"data": data, "embedding": 8, "buckets": 500, "epochs": 6} | options, folder)
    return load_run(folder)


def exported(run, folder):
    from surnamer_export.exporting import export
    from surnamer_train.runs import save_run

    save_run(run, folder / "run")
    export(folder / "run", folder / "bundle")
    return folder / "bundle"


@pytest.fixture(scope="session")
def keeping_case(tmp_path_factory):
    folder = tmp_path_factory.mktemp("keeping_case")
    run = trained(folder / "surnames", labelled_rows(60), keep_case=True)
    return exported(replace(run, evidence=Evidence(whole=0.3, part=0.5)), folder)


@pytest.fixture(scope="session")
def with_parts(tmp_path_factory):
    """A small bundle with both parts, a coarser level, and four different evidence weights."""
    folder = tmp_path_factory.mktemp("with_parts")
    surnames = trained(folder / "surnames", labelled_rows(60))
    # Dropping rows gives each part an uneven prior of its own.
    given_rows = labelled_rows(60, endings=GIVEN_ENDINGS)[35:]
    given = trained(folder / "given", given_rows, max_surname_length=12)
    origin = trained(folder / "origin", labelled_rows(60, endings=ORIGIN_ENDINGS)[35:])
    mix = {
        country: [shares.get(code, 0.0) for code in origin.labels.codes]
        for country, shares in ORIGIN_MIX.items()
    }
    assert surnames.labels.codes == ["FI", "IT", "PL"]
    labels = surnames.labels._replace(
        names=["Finland", "Italy", "Poland"],
        prior=[0.2, 0.5, 0.3],
        population=[5.0, 60.0, 35.0],
        levels={"sea": ["baltic", "med", "baltic"]},
        level_names={"sea": {"baltic": "Baltic countries"}},
    )
    whole = replace(
        surnames,
        labels=labels,
        evidence=Evidence(surname=0.8, given=0.6, whole=0.3, part=0.5),
        parts={
            "given": given,
            "origin": replace(origin, origin_mix=mix, evidence=Evidence(whole=0.2, part=0.4)),
        },
    )
    return exported(whole, folder)
