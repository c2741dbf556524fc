"""Runs a model.onnx on each runtime that we promise, as a stranger would: ids in, answers out.

Each entry of RUNTIMES is a context manager. It gives a function that loads a model file, and
returns a function from ids to probabilities and the seconds that they took.
"""

import base64
import importlib.util
import shutil
import subprocess
import tempfile
import threading
import time
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np

import surnamer  # noqa: F401 (it turns onnxruntime's telemetry off)

WEB = Path(__file__).parent.parent / "examples/web"
CHROMIUM = [
    *("--disable-background-networking", "--disable-component-update", "--disable-quic"),
    *("--enable-unsafe-webgpu", "--use-webgpu-adapter=swiftshader", "--enable-unsafe-swiftshader"),
]
OPEN = """async ([build, provider]) => {
    if (provider === "webgpu" && !(await navigator.gpu.requestAdapter())) throw Error("no WebGPU");
    window.ort = await import(`./ort/${build}.min.mjs`);
    ort.env.wasm.numThreads = 1;
}"""
LOAD = """async ([url, provider]) => {
    await window.session?.release();
    window.session = undefined;
    window.session = await ort.InferenceSession.create(url, { executionProviders: [provider] });
}"""
RUN = """async ([values, shape]) => {
    const ids = new ort.Tensor("int32", Int32Array.from(values), shape);
    const start = performance.now();
    const { probabilities } = await session.run({ ids }, ["probabilities"]);
    const seconds = (performance.now() - start) / 1000;
    const { buffer, byteOffset, byteLength } = probabilities.data;
    const bytes = new Uint8Array(buffer, byteOffset, byteLength);
    return [btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join("")), seconds];
}"""


def timed(answer):
    def run(ids):
        start = time.perf_counter()
        return answer(ids), time.perf_counter() - start

    return run


@contextmanager
def onnxruntime():
    import onnxruntime as ort

    def load(path):
        options = ort.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, 3
        session = ort.InferenceSession(path, options, ["CPUExecutionProvider"])
        return timed(lambda ids: session.run(["probabilities"], {"ids": ids})[0])

    yield load


@contextmanager
def openvino():
    import openvino as ov

    def load(path):
        settings = {"INFERENCE_PRECISION_HINT": "f32", "INFERENCE_NUM_THREADS": 1}
        model = ov.Core().compile_model(str(path), "CPU", settings)
        return timed(lambda ids: model({"ids": ids})["probabilities"])

    yield load


@contextmanager
def tract():
    import tract

    def load(path):
        model = tract.onnx().load(str(path)).into_model().into_runnable()
        return timed(lambda ids: model.run([ids])[0].to_numpy())

    yield load


class _QuietFiles(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@contextmanager
def _site():
    """A folder that holds onnxruntime-web, and its address on this machine."""
    subprocess.run(["npm", "run", "prestart"], cwd=WEB, check=True, capture_output=True)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "ort").symlink_to(WEB / "node_modules/onnxruntime-web/dist")
        handler = partial(_QuietFiles, directory=folder)
        with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
            threading.Thread(target=server.serve_forever).start()
            try:
                yield Path(folder), f"http://127.0.0.1:{server.server_port}/"
            finally:
                server.shutdown()


@contextmanager
def chromium(build, provider):
    from playwright.sync_api import sync_playwright

    def run(ids):
        text, seconds = page.evaluate(RUN, [ids.ravel().tolist(), list(ids.shape)])
        return np.frombuffer(base64.b64decode(text), np.float32).reshape(len(ids), -1), seconds

    def load(path):
        link = Path(tempfile.mkdtemp(dir=folder), "model.onnx")  # a new address: nothing is cached
        link.symlink_to(Path(path).resolve())
        page.evaluate(LOAD, [f"{link.parent.name}/{link.name}", provider])
        return run

    with _site() as (folder, address), sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=CHROMIUM
        )
        page = browser.new_page()
        page.goto(address, timeout=120_000)
        page.evaluate(OPEN, [build, provider])
        yield load


RUNTIMES = {
    "onnxruntime": onnxruntime,
    "openvino": openvino,
    "tract": tract,
    "web-wasm": partial(chromium, "ort.wasm.bundle", "wasm"),
    "web-webgpu": partial(chromium, "ort.webgpu.bundle", "webgpu"),
    "web-webgpu-jsep": partial(chromium, "ort.bundle", "webgpu"),
}


def what_is_missing(runtime):
    """Why `runtime` cannot be run here, or "" if it can."""
    if runtime.startswith("web"):
        return "" if shutil.which("chromium") and shutil.which("npm") else "needs chromium and npm"
    return "" if importlib.util.find_spec(runtime) else f"needs the package {runtime}"
