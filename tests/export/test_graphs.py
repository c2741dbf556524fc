import numpy as np
import pytest
import torch
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from cuda_kernels import without_cuda_kernel
from surnamer import SurnamerError
from surnamer.model.devices import open_session
from surnamer_export.graphs import onnx_model
from surnamer_train.alphabet import fit_vectorizer
from surnamer_train.config import make_network
from surnamer_train.models import Classifier, Model, logits_of

NAMES = ["O", "Ng", "Lee", "Rossi", "Kowalczyk", "Papadopoulos"]
POOLINGS = [[kind] for kind in ("average", "max", "sum", "l2", "flatten")] + [["max", "l2"]]
OPTIONS = st.fixed_dictionaries(
    {
        "model": st.sampled_from(["cnn", "cnn", "cnn", "mlp", "book-mlp"]),
        "embedding": st.sampled_from([0, 4, 6]),
        "channels": st.sampled_from([6, 16]),
        "buckets": st.just(50),
        "depth": st.integers(1, 3),
        "kernel": st.integers(1, 4),
        "stride": st.integers(1, 2),
        "dilation": st.integers(1, 2),
        "padding": st.sampled_from(["valid", "same", "full"]),
        "local_pooling": st.sampled_from(["none", "max", "average"]),
        "separable": st.booleans(),
        "batch_norm": st.booleans(),
        "residual": st.booleans(),
        "pointwise": st.integers(0, 1),
        "activation": st.sampled_from(["relu", "elu", "gelu", "tanh"]),
        "pooling": st.sampled_from(POOLINGS),
        "hidden": st.sampled_from([[], [5]]),
        "head": st.sampled_from(["dense", "dense", "maps"]),
    }
)


def vectorizer_for(length):
    return fit_vectorizer(NAMES, np.ones(len(NAMES)), length, keep_case=False)


def build(options, length):
    vectorizer = vectorizer_for(length)
    torch.manual_seed(0)
    try:
        network = Classifier(make_network(options), vectorizer, 3)
    except SurnamerError:
        assume(False)
    ids = torch.from_numpy(vectorizer.encode(NAMES)[0])
    network(ids)  # moves BatchNorm's averages off their starting values
    return Model([network]), ids


@settings(max_examples=60)
@given(OPTIONS, st.sampled_from([17, 17, 18, 21]))
def test_any_combination_exports_and_agrees_with_torch(options, opset):
    model, ids = build(options, 16)
    graph = onnx_model(model, vectorizer_for(16), opset, "float32")
    assert without_cuda_kernel(graph) == set()
    session, expected = (
        open_session(graph.SerializeToString(), "cpu"),
        logits_of(model, ids).softmax(1),
    )
    feed = {"bias": np.zeros(3, "f"), "membership": np.eye(3, dtype="f")}
    for rows in (slice(None), *(slice(row, row + 1) for row in range(len(ids)))):
        found = session.run(["probabilities"], feed | {"ids": ids[rows].numpy()})[0]
        np.testing.assert_allclose(found, expected[rows], atol=1e-5)


@given(OPTIONS)
def test_padding_never_leaks_into_a_pooled_answer(options):
    assume(options["pooling"] != ["flatten"])
    short, long = (logits_of(*build(options | {"model": "cnn"}, length)) for length in (16, 31))
    torch.testing.assert_close(short, long, atol=1e-5, rtol=1e-4)


@pytest.mark.parametrize("separable", [False, True])
def test_a_convolution_is_what_torch_computes(separable):
    options = {
        "model": "cnn",
        "stride": 2,
        "dilation": 2,
        "padding": "valid",
        "separable": separable,
    }
    layer = build(options | {"depth": 1}, 16)[0].classifiers[0].encoder.stack[0]
    x = torch.randn(2, 11, 32)
    expected = layer.filters(x.transpose(1, 2)[..., None])[..., 0].transpose(1, 2).relu()
    torch.testing.assert_close(layer(x, None), expected)


def test_the_books_models_have_the_books_shapes():
    def shapes(name):
        model = build({"model": name}, 17)[0]
        return [tuple(weight.shape[:3]) for weight in model.parameters() if weight.ndim > 1]

    assert shapes("book-mlp") == [(300, 30), (3, 300)]
    assert shapes("book-cnn") == [(256, 30, 3), *[(256, 256, 3)] * 3, (3, 256)]
