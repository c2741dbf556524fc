import re
import shutil
import subprocess
import sys
from importlib import import_module

import httpx
import pandas as pd
import pytest

from support import BIN, ROOT, labelled_rows, output_of, succeed
from surnamer import Predictor

SURNAMES = pd.Series(
    [None, "42", "Müller", *(name for name, _ in labelled_rows(30))], name="surname"
)


@pytest.fixture
def example(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "examples")
    return import_module


@pytest.fixture
def expected(predictor):
    return predictor.predict_batch(SURNAMES, 1).to_pandas()


def test_faker_to_prediction(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    output_of(sys.executable, ROOT / "examples/faker_data.py", "surnames.csv")
    succeed("sn-train", "--data", "surnames.csv")
    succeed("sn-export", "--opset", 17)
    answers = Predictor("runs/latest/bundle").predict_batch(["Lindqvist", "Korhonen"], 1)
    assert answers.nationalities[:, 0].tolist() == ["SE", "FI"]


def test_pandas(example, expected):
    joined = example("with_pandas").with_countries(SURNAMES.to_frame()[::-1])
    pd.testing.assert_frame_equal(joined.drop(columns="surname"), expected[::-1], atol=1e-5)


def test_pandas_with_a_repeated_index(example):
    people = pd.DataFrame({"surname": ["Tanaka", "Kowalski"]}, index=[0, 0])
    found = example("with_pandas").with_countries(people)
    assert found["nationality_1"].tolist() == ["JP", "PL"]


def test_fastapi(predictor):
    command = [BIN / "uvicorn", "--app-dir", ROOT / "examples", "--port", "0", "with_fastapi:app"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            url = next(m[0] for line in server.stderr if (m := re.search(r"http://\S+", line)))
            body = {"surnames": ["Müller", None], "k": 2}
            answer = httpx.post(f"{url}/predict", json=body, trust_env=False).json()
        finally:
            server.terminate()
    assert answer == [[one._asdict() for one in predictor.predict("Müller", 2)], []]


def test_dask(example, expected):
    import dask.dataframe as dd
    from distributed import Client

    def loaded(dask_worker):
        return id(dask_worker.plugins["surnamer"].predictor)

    with Client(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as client:
        lazy = example("with_dask").countries(client, dd.from_pandas(SURNAMES, npartitions=6))
        before, found = client.run(loaded), lazy.compute()
        assert client.run(loaded) == before and len(before) == 2
    pd.testing.assert_frame_equal(found, expected, check_dtype=False, atol=1e-5)


@pytest.mark.skipif(not shutil.which("java"), reason="Spark needs Java 17 or later")
def test_spark(example, expected, monkeypatch, tmp_path):
    from pyspark.sql import SparkSession

    # Python workers import this file as they start, and so log each model that they load.
    (tmp_path / "sitecustomize.py").write_text(f"""
import os, surnamer
real = surnamer.Predictor.__init__
def logged(*arguments, **options):
    print(os.getpid(), file=open({str(tmp_path / "loads")!r}, "a"), flush=True)
    real(*arguments, **options)
surnamer.Predictor.__init__ = logged
""")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.setenv("PYSPARK_PYTHON", sys.executable)
    monkeypatch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
    with (
        SparkSession.builder.master("local[2]")
        .config("spark.ui.enabled", False)
        .getOrCreate() as spark
    ):
        rows = [(row, name if isinstance(name, str) else None) for row, name in SURNAMES.items()]
        people = spark.createDataFrame(rows, "id long, surname string").repartition(8)
        found = example("with_spark").with_countries(spark, people).orderBy("id").toPandas()
    pd.testing.assert_frame_equal(found[list(expected)], expected, check_dtype=False, atol=1e-5)
    loads = (tmp_path / "loads").read_text().split()
    assert len(loads) == len(set(loads)) < 8
