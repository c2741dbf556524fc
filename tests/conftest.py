import pytest

from support import labelled_rows, write_csv
from surnamer import Predictor


@pytest.fixture(scope="session")
def predictor():
    return Predictor()


@pytest.fixture(scope="session")
def data(tmp_path_factory):
    path = tmp_path_factory.mktemp("data") / "names.csv"
    return write_csv(path, [("surname", "nationality"), *labelled_rows()])


@pytest.fixture(scope="session")
def run(tmp_path_factory, data):
    from surnamer_train.training import train

    folder = tmp_path_factory.mktemp("run")
    train({"data": data, "embedding": 16, "buckets": 2000, "epochs": 15}, folder)
    return folder


@pytest.fixture(scope="session")
def bundle(tmp_path_factory, run):
    from surnamer_export.exporting import export

    folder = tmp_path_factory.mktemp("bundle")
    export(run, folder)
    return folder
