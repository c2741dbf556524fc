"""What `npm pack` builds, its types, and the manual's examples."""

import json
import re
import subprocess
import tomllib

import pytest

from support import ROOT, output_of

PAGE = ROOT / "docs/javascript.md"
TYPED_USE = """
import * as ort from "onnxruntime-web";
import { type Answer, Predictor } from "surnamer";
import tiny from "surnamer/tiny";

const predictor = await Predictor.load(ort, tiny, { prior: { DE: 1 } });
const answers: Answer[] = await predictor.predictBatch(["Lee", null], { given: ["Ann", null] });
export const best: number = answers[0].predictions[0].probability;
// @ts-expect-error: no such option
await predictor.predict("Lee", { top: 5 });
// @ts-expect-error: one name is no batch
await predictor.predictBatch("Lee");
// @ts-expect-error: no such prior
await predictor.predict("Lee", { prior: "flat" });
"""


def test_the_package_holds_tiny_and_the_licences_and_leaves_nothing_behind(app):
    installed = app / "node_modules/surnamer"
    for path, original in {
        "LICENSE": "LICENSE",
        "models/README.md": "artifacts/README.md",
        "models/tiny/model.onnx": "artifacts/tiny/model.onnx",
    }.items():
        assert (installed / path).read_bytes() == (ROOT / original).read_bytes()
    assert not (ROOT / "js/models").exists() and not (installed / "node_modules").exists()


def test_its_version_is_that_of_the_python_package():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert json.loads((ROOT / "js/package.json").read_bytes())["version"] == project["version"]


def test_tiny_answers_from_the_package(node):
    answers = node("return (await Predictor.load(ort, tiny)).predictBatch(['Tanaka', 'Virtanen'])")
    assert [answer["predictions"][0]["name"] for answer in answers] == ["Japan", "Finland"]


def test_the_types_fit_the_code_and_catch_a_users_mistakes(app):
    output_of("npm", "run", "check", cwd=ROOT / "js")
    (app / "typed.ts").write_text(TYPED_USE)
    options = ["--strict", "--noEmit", "--module", "nodenext", "--target", "es2022"]
    output_of(ROOT / "js/node_modules/.bin/tsc", *options, "typed.ts", cwd=app)


def test_the_manuals_examples_run_and_print_what_it_shows(app):
    blocks = re.findall(r"^```js\n(.*?)^```", PAGE.read_text(), re.MULTILINE | re.DOTALL)
    program = "".join(blocks)
    (app / "artifacts").symlink_to(ROOT / "artifacts")
    (app / "manual.js").write_text(program)
    shown = re.findall(r"console\.log\(.*\); // (.*)", program)
    done = subprocess.run(["node", "manual.js"], cwd=app, capture_output=True, text=True)
    assert shown and (done.stdout.splitlines(), done.stderr) == (shown, "")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("predict('Lee', { top: 5 })", 'predict has no option "top". Its options are: given, k,'),
        ("predictBatch(['Lee'], { min_probability: 1 })", 'no option "min_probability"'),
        ("predict('Lee', 5)", "takes an object of options, not 5"),
        ("predictBatch(['Lee'], ['Ann'])", "takes an object of options, not an array"),
        ("predict('Lee', { k: 0 })", "k is 0"),
        ("predict('Lee', { k: '3' })", 'k is "3"'),
        ("predict('Lee', { minProbability: 50 })", "from 0 to 1"),
        ("predict('Lee', { level: 'constructor' })", "(it has: country, origin, sea)"),
        ("predict('Lee', { prior: 'flat' })", "Use default, uniform, population"),
        ("predict('Lee', { prior: [1, 1, 1] })", "The prior is an array"),
        ("predict('Lee', { prior: { XX: 1 } })", "the model lacks: XX"),
        ("predict('Lee', { prior: { IT: -1 } })", "gives IT -1"),
        ("predict('Lee', { prior: { IT: 0 } })", "all zero"),
        ("predict(['Lee'])", "use predictBatch"),
        ("predictBatch([{ name: 'Lee' }])", "A name is an object"),
        ("predictBatch('Lee')", "Give a list of names"),
        ("predictBatch(['L', 'e'], { given: 'Al' })", "Give a list of names"),
        ("predictBatch(['Lee'], { given: [] })", "1 surnames and 0 given names"),
        ("loadPart('words')", 'no part "words" (it has: given, origin)'),
    ],
)
def test_a_bad_call_is_refused_with_the_way_out(node, with_parts, call, message):
    assert message in node.refusal(f"await (await open(folder)).{call}", folder=with_parts)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("folder", "Give it onnxruntime"),
        ("ort", "The bundle is undefined"),
        ("ort, new Uint8Array(9)", 'the bytes of "metadata.json"'),
        ("ort, { 'metadata.json': '{}' }", "Give bytes or a URL"),
        ("ort, folder, { device: 'cuda' }", 'load has no option "device"'),
        ("ort, folder, { level: 'origin' }", "Use a model that knows origins"),
        ("ort, folder, { prior: 'population' }", "stores no populations"),
        ("ort, folder, { onProgress: true }", "Give a function"),
    ],
)
def test_a_bad_load_is_refused_with_the_way_out(node, bundle, arguments, message):
    assert message in node.refusal(f"await Predictor.load({arguments})", folder=bundle)


def test_a_released_predictor_says_so(node, with_parts):
    code = """
        const predictor = await Predictor.load(ort, folder, { level: "origin" });
        await predictor.release();
        await predictor.release();
        await predictor.predict("Lee");
    """
    assert "was released" in node.refusal(code, folder=with_parts)
