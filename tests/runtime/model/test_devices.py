import json
import os
import sys

import numpy as np
import onnx
import onnxruntime as ort
import pytest

from cuda_kernels import without_cuda_kernel
from support import ROOT, labelled_rows
from surnamer import Predictor, SurnamerError
from surnamer.model.devices import open_session, session_options
from surnamer.model.session import Graph
from surnamer.predictor import scorer_of

NAMES = [name for name, _ in labelled_rows(40)] + ["Müller", "Smith", "佐藤", "O", "x" * 40]


def on_device(device, model="mlp", **options):
    try:
        return Predictor(model, device=device, **options)
    except SurnamerError as error:
        if device in os.environ.get("SURNAMER_TEST_DEVICES", ""):
            raise
        pytest.skip(str(error))


@pytest.mark.parametrize("device", ["webgpu", "cuda"])
@pytest.mark.parametrize("model", ["mlp", "cnn"])
@pytest.mark.parametrize("options", [{}, {"level": "group", "prior": {"DE": 1, "JP": 2, "AT": 1}}])
def test_a_gpu_agrees_with_the_cpu(device, model, options):
    predictor = on_device(device, model, **options)
    assert predictor.device == device
    expected = Predictor(model, **options).predict_proba(NAMES)
    assert abs(predictor.predict_proba(NAMES) - expected).max() < 1e-4


@pytest.mark.parametrize("model", ["mlp", "cnn"])
def test_webgpu_runs_the_heavy_nodes(model, tmp_path):
    bundle = scorer_of(on_device("webgpu", model)).bundle
    options = session_options()
    options.enable_profiling, options.profile_file_prefix = True, str(tmp_path / "profile")
    session = open_session(bundle.files["model.onnx"], "webgpu", options)
    zeros = np.zeros(173, np.float32)
    ids = bundle.vectorizer.encode(NAMES)[0]
    session.run(None, {"ids": ids, "bias": zeros, "membership": zeros[:, None]})
    with open(session.end_profiling()) as file:
        nodes = [event["args"] for event in json.load(file) if "provider" in event.get("args", {})]
    # Heavy is whatever makes a float32, or picks rows from the n-gram table.
    heavy = [node for node in nodes if {"float", "uint8"} & set(node["output_type_shape"][0])]
    heavy = [node for node in heavy if not node["op_name"].startswith(("Memcpy", "Slice"))]
    assert {node["provider"] for node in heavy} == {"WebGpuExecutionProvider"}
    assert {"Gather", "Softmax", *["Conv"] * (model == "cnn")} <= {
        node["op_name"] for node in heavy
    }


def test_auto_takes_the_faster_device(monkeypatch):
    on_device("webgpu")
    for fastest in ("cpu", "webgpu"):
        monkeypatch.setattr(Graph, "seconds_a_name", lambda g, fastest=fastest: g.device != fastest)
        assert Predictor(device="auto").device == fastest


def test_auto_works_whatever_there_is():
    assert Predictor(device="auto").predict("Rossi")[0].nationality == "IT"


def test_a_missing_device_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime_ep_webgpu", None)
    with pytest.raises(SurnamerError, match=r"\[gpu\]"):
        Predictor(device="webgpu")
    monkeypatch.setattr(ort, "get_available_providers", lambda: ["CPUExecutionProvider"])
    with pytest.raises(SurnamerError, match="onnxruntime-gpu"):
        Predictor(device="cuda")


def test_cuda_is_asked_for_without_tf32_and_a_fallback_is_an_error(monkeypatch):
    real, asked = ort.InferenceSession, []

    def falling_back(model, options, providers, **rest):
        asked.append(providers[0])
        return real(model, options, ["CPUExecutionProvider"], **rest)

    monkeypatch.setattr(ort, "get_available_providers", lambda: ["CUDAExecutionProvider"])
    monkeypatch.setattr(ort, "InferenceSession", falling_back)
    with pytest.raises(SurnamerError, match="CUDA is not available"):
        Predictor(device="cuda")
    assert asked[-1][1]["use_tf32"] == "0"


@pytest.mark.parametrize("model", ["mlp", "cnn"])
def test_the_shipped_graphs_have_cuda_kernels(model):
    assert without_cuda_kernel(onnx.load(ROOT / "artifacts" / model / "model.onnx")) == set()
