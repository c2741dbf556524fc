"""What sn-export writes must give the same answers on every runtime that we promise."""

import json
import os

import numpy as np
import pytest
import torch

from other_runtimes import RUNTIMES, onnxruntime, what_is_missing
from random_models import (
    BATCHES,
    VECTORIZER,
    full_format_1_memory,
    full_memory,
    random_model,
)
from support import ROOT
from surnamer_export.graphs import onnx_model
from surnamer_train.models import logits_of

NGRAMS = {"model": "mlp", "buckets": 1200, "embedding": 16}
CNN = {"model": "cnn", "channels": 8, "embedding": 4, "depth": 2}
MODELS = {
    "mlp": lambda: random_model(NGRAMS, memory=full_memory(211)),
    "large-primes": lambda: random_model(
        NGRAMS | {"buckets": 900_000, "embedding": 2, "ngrams": [3, 8]}, memory=full_memory(400_009)
    ),
    "format-1-memory": lambda: random_model(NGRAMS, memory=full_format_1_memory(1000)),
    "fine-tuned": lambda: random_model(
        NGRAMS, source=random_model(CNN, NGRAMS, memory=full_format_1_memory(72))
    ),
    "ensemble": lambda: random_model(
        CNN | {"pooling": ["max", "average"], "hidden": [9]},
        NGRAMS | {"ngrams": [2, 3, 4, 5]},
        memory=full_memory(211),
    ),
    "nin": lambda: random_model(CNN | {"model": "nin"}),
    "book-mlp": lambda: random_model({"model": "book-mlp"}),
    "book-cnn": lambda: random_model({"model": "book-cnn", "channels": 16}),
    "strided": lambda: random_model(
        CNN | {"stride": 2, "padding": "full", "activation": "gelu", "pooling": ["l2", "sum"]}
    ),
    "pooled": lambda: random_model(
        CNN | {"local_pooling": "max", "separable": True, "dilation": 2, "activation": "tanh"}
    ),
    "unpadded": lambda: random_model(
        CNN | {"padding": "valid", "kernel": 2, "local_pooling": "average", "embedding": 0}
    ),
}
CASES = [(name, "float32") for name in MODELS]
CASES += [(name, kind) for name in ("mlp", "book-mlp") for kind in ("float16", "int8")]
CASES += [("mlp", "int4"), ("fine-tuned", "int4")]
SHIPPED = sorted(path.parent for path in (ROOT / "artifacts").rglob("model.onnx"))


@pytest.fixture(scope="module", params=RUNTIMES)
def load(request):
    if missing := what_is_missing(request.param):
        assert not os.environ.get("SURNAMER_TEST_RUNTIMES"), missing
        pytest.skip(missing)
    with RUNTIMES[request.param]() as load:
        yield load


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    """A case's file and its answers: torch's, or onnxruntime's if the weights are rounded."""
    folder, done = tmp_path_factory.mktemp("graphs"), {}

    def write(name, kind):
        model, path = MODELS[name](), folder / f"{name}-{kind}.onnx"
        path.write_bytes(onnx_model(model, VECTORIZER, 17, kind).SerializeToString())
        if kind == "float32":
            return path, [logits_of(model, torch.from_numpy(ids)).softmax(1) for ids in BATCHES]
        with onnxruntime() as load:
            return path, [load(path)(ids)[0] for ids in BATCHES]

    return lambda *case: done.get(case) or done.setdefault(case, write(*case))


@pytest.mark.parametrize(("name", "kind"), CASES)
def test_each_architecture_and_kind_of_weights(load, written, name, kind):
    path, answers = written(name, kind)
    run = load(path)
    for ids, expected in zip(BATCHES, answers, strict=True):
        np.testing.assert_allclose(run(ids)[0], expected, atol=2e-5)


@pytest.mark.parametrize("folder", SHIPPED, ids=lambda path: "/".join(path.parts[-2:]))
def test_each_shipped_model_gives_its_reference_answers(load, folder):
    metadata = json.loads((folder / "metadata.json").read_bytes())
    length = json.loads((folder / "vectorizer.json").read_bytes())["max_surname_length"]
    references = [reference for reference in metadata["references"] if reference["ids"]]
    ids = np.int32([[*one["ids"], *[0] * length][:length] for one in references])
    run = load(folder / "model.onnx")
    for count in (len(ids), 1):
        for reference, row in zip(references, run(ids[:count])[0], strict=False):
            found = dict(zip(metadata["labels"]["codes"], row, strict=True))
            expected = reference["predictions"]
            assert {label: found[label] for label in expected} == pytest.approx(expected, abs=1e-4)
