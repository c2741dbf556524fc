"""Run each shipped model on each runtime, and write the table of docs/embedding.md."""

import sys
from pathlib import Path

import click
import numpy as np

from surnamer.model.bundle import MODEL, SHIPPED, load_bundle
from world import data_option, markdown, publish, read

ROOT = Path(__file__).parent.parent
sys.path.append(str(ROOT / "tests"))

from other_runtimes import RUNTIMES  # noqa: E402

TITLES = {
    "onnxruntime": "onnxruntime",
    "openvino": "OpenVINO, CPU, float32",
    "tract": "tract",
    "web-wasm": "onnxruntime-web, wasm",
    "web-webgpu": "onnxruntime-web, WebGPU (`ort.webgpu.bundle`)",
    "web-webgpu-jsep": "onnxruntime-web, WebGPU (`ort.bundle`)",
}
BATCH, BATCHES = 248, 6
BATCHES_ON_WEBGPU = slice(2, 3)  # a software renderer is slow


def measured(run, batches):
    """The answers, and the seconds a name of the quicker of two runs of each batch."""
    runs = [(run(ids), run(ids)) for ids in batches]
    seconds = sum(min(first[1], second[1]) for first, second in runs)
    return np.concatenate([first[0] for first, _ in runs]), seconds / (BATCH * len(batches))


@click.command(help=__doc__)
@data_option
@click.option("--model", "models", multiple=True, default=SHIPPED, help="[default: the shipped]")
def main(data, models):
    names = read(data / "world/test-athletics.csv")["surname"].drop_duplicates()
    names = names.sample(2 * BATCH * BATCHES, random_state=0).tolist()
    files, batches = {}, {}
    for model in models:
        bundle = load_bundle(model)
        ids, lengths, _ = bundle.vectorizer.encode(names)
        ids = ids[lengths > 0][: BATCH * BATCHES]
        batches[model] = np.split(ids[(ids > 0).sum(1).argsort(kind="stable")], BATCHES)
        files[model] = Path(bundle.name, MODEL)
    with RUNTIMES["onnxruntime"]() as load:
        references = {model: load(files[model]) for model in models}

    rows = []
    for runtime, title in TITLES.items():
        with RUNTIMES[runtime]() as load:
            for model in models:
                some = batches[model][BATCHES_ON_WEBGPU if "webgpu" in runtime else slice(None)]
                found, seconds = measured(load(files[model]), some)
                expected = np.concatenate([references[model](ids)[0] for ids in some])
                difference = abs(found - expected).max()
                microseconds = float(f"{seconds * 1e6:.2g}")
                rows.append(
                    {
                        "runtime": title,
                        "model": f"`{Path(model).name}`",
                        "largest difference": f"{difference:.0e}" if difference else "0",
                        "time a name": f"{microseconds:,g} µs",
                    }
                )
    publish(ROOT / "docs/embedding.md", "runtimes", markdown(rows))


if __name__ == "__main__":
    main()
