"""Where the JavaScript package loads bundles from, when, and which it refuses."""

import hashlib
import json
import shutil
import threading
from contextlib import suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from forging import reseal
from support import ROOT

FORMAT_1 = ROOT / "tests/format-1/bundle"
FILES = ["metadata.json", "model.onnx", "vectorizer.json"]
LOAD = "await Predictor.load(ort, folder)"
ASK = "predict('Bodini', { given: 'Mikko' })"


@pytest.fixture
def folder(with_parts, tmp_path):
    """A copy to damage."""
    return shutil.copytree(with_parts, tmp_path / "a bundle")


@pytest.fixture
def server(folder):
    """The URL of `folder`, and the paths asked for so far."""
    asked = []

    class Handler(SimpleHTTPRequestHandler):
        def copyfile(self, *files):
            with suppress(ConnectionError):  # the loader hangs up on a file that is too large
                super().copyfile(*files)

        def log_request(self, *_):
            asked.append(self.path.removeprefix("/a%20bundle/"))

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder.parent)) as http:
        threading.Thread(target=http.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{http.server_port}/a bundle", asked
        http.shutdown()


def edit(folder, change):
    metadata = json.loads((folder / "metadata.json").read_bytes())
    change(metadata)
    (folder / "metadata.json").write_text(json.dumps(metadata, indent=3, sort_keys=True))


def test_a_folder_a_url_and_bytes_give_one_answer(node, folder, server):
    code = f"""
        const bytes = Object.fromEntries(paths.map((path) => {{
            const padded = new Uint8Array([7, ...readFileSync(`${{folder}}/${{path}}`), 7]);
            const view = padded.subarray(1, -1);
            return [path, path.endsWith("onnx") ? view : view.slice().buffer];
        }}));
        const sources = [folder, fileUrl, new URL(fileUrl), url, new URL(url + "/?v=2"), bytes];
        return Promise.all(sources.map(async (one) => (await Predictor.load(ort, one)).{ASK}));
    """
    paths = [part + file for part in ("", "given/") for file in FILES]
    answers = node(code, folder=folder, fileUrl=folder.as_uri(), url=server[0], paths=paths)
    assert answers == [answers[0]] * 6 and len(answers[0]["predictions"]) == 3
    assert "given/model.onnx?v=2" in server[1]


def test_each_part_is_fetched_once_and_only_when_first_needed(node, server):
    url, asked = server

    def fetched_by(calls):
        asked.clear()
        node(f"const p = await open(url); await Promise.all([{calls}])", url=url)
        return sorted(asked)

    assert fetched_by("p.predict('Bodini'), p.predict('Bodini', { given: 'J. R.' })") == FILES
    origins = "p.predict('Bodini', { level: 'origin', given: 'Mikko' })"
    assert fetched_by(f"{origins}, {origins}") == [f"origin/{file}" for file in FILES]
    assert fetched_by(f"p.{ASK}, p.{ASK}") == [f"given/{file}" for file in FILES]
    assert fetched_by(f"p.{ASK}, {origins}, p.loadPart('given')") == []


def test_progress_reaches_each_files_size(node, folder, server):
    code = """
        const last = {};
        await Predictor.load(ort, url, { onProgress: ({ file, ...rest }) => (last[file] = rest) });
        return last;
    """
    sizes = {file: (folder / file).stat().st_size for file in FILES}
    expected = {file: {"loaded": size, "total": size} for file, size in sizes.items()}
    assert node(code, url=server[0]) == expected


def test_a_part_that_failed_to_load_is_tried_again(node, folder, server):
    code = f"return (await open(url)).{ASK}"
    (folder / "given").rename(folder / "away")
    assert "given/metadata.json (the server answered 404)" in node.refusal(code, url=server[0])
    (folder / "away").rename(folder / "given")
    assert node(code, url=server[0])["status"] == "ok"


def test_parts_are_found_after_the_working_folder_changes(node, folder):
    code = f"""
        const home = process.cwd();
        process.chdir(parent);
        const predictor = await Predictor.load(ort, name).finally(() => process.chdir(home));
        return predictor.{ASK};
    """
    assert node(code, parent=folder.parent, name=folder.name)["status"] == "ok"


@pytest.mark.parametrize("file", FILES)
@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda path: path.unlink(), "Cannot read"),
        (lambda path: path.write_bytes(path.read_bytes()[:-9]), "is damaged"),
        (lambda path: path.write_bytes(b""), "is damaged"),
        (lambda path: path.write_text("<!doctype html>"), "is damaged"),
    ],
    ids=["missing", "cut short", "empty", "a web page"],
)
def test_a_damaged_file_is_named(node, folder, file, damage, cause):
    damage(folder / file)
    message = node.refusal(LOAD, folder=folder)
    assert cause in message and str(folder / file) in message


@pytest.mark.parametrize("file", ["model.onnx", "vectorizer.json"])
def test_one_changed_byte_fails_the_checksum(node, folder, file):
    (folder / file).write_bytes((folder / file).read_bytes().replace(b"max_s", b"Max_s") + b" ")
    assert f"{file} is damaged (its checksum differs" in node.refusal(LOAD, folder=folder)


def test_a_file_over_the_limit_is_refused(node, folder, server):
    (folder / "metadata.json").write_bytes(b" " * (8 * 2**20 + 1))
    for source in (folder, server[0]):
        assert "over the limit of 8 MiB" in node.refusal(LOAD, folder=source)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda m: m["labels"]["names"].reverse(), "names is not as model.onnx has it"),
        (lambda m: m["labels"]["prior"].reverse(), "prior is not as"),
        (lambda m: m["labels"]["levels"].update(side=list("abc")), "levels is not as"),
        (lambda m: m["evidence"].update(given=1), "evidence is not as"),
        (lambda m: m["parts"].pop("given"), "parts is not as"),
        (lambda m: m["labels"]["prior"].pop(), "differ in length"),
        (lambda m: m.pop("labels"), "lacks a field"),
        (lambda m: m.update(references=[]), "1 to 256 references"),
        (lambda m: m.update(references=[{"ids": []}]), "none of its references has an answer"),
        (lambda m: m["references"][0]["ids"].reverse(), "misspells the reference names"),
        (lambda m: m["references"][0]["predictions"].update(IT=2), "the reference answers"),
        (lambda m: m.update(format_version=3), "reads up to 2. Upgrade surnamer"),
    ],
)
def test_altered_metadata_is_refused(node, folder, change, cause):
    edit(folder, change)
    assert cause in node.refusal(LOAD, folder=folder)


def test_unsound_metadata_is_refused_though_the_model_agrees(node, folder):
    reseal(folder, lambda metadata: metadata["labels"].update(prior=[0, 1, 1]))
    assert "must be positive numbers" in node.refusal(LOAD, folder=folder)


def test_unknown_fields_and_another_layout_change_nothing(node, folder, with_parts):
    def extend(metadata):
        for fields in (metadata, *(metadata[key] for key in ("labels", "evidence", "parts"))):
            fields["later"] = 1

    edit(folder, extend)
    code = f"return (await open(folder)).{ASK}"
    assert node(code, folder=folder) == node(code, folder=with_parts)


def test_a_part_from_another_bundle_is_refused(node, folder, bundle):
    shutil.copytree(bundle, folder / "given", dirs_exist_ok=True)
    assert "not the given part" in node.refusal(f"await ({LOAD}).{ASK}", folder=folder)


def test_a_runtime_that_returns_wrong_numbers_is_refused(node, folder):
    code = """
        async function create(model) {
            const session = await ort.InferenceSession.create(model);
            const run = session.run.bind(session);
            session.run = async (...parameters) => {
                const outputs = await run(...parameters);
                for (const { data } of Object.values(outputs)) data.fill(NaN);
                return outputs;
            };
            return session;
        }
        await Predictor.load({ Tensor: ort.Tensor, InferenceSession: { create } }, folder);
    """
    assert "does not give the reference answers" in node.refusal(code, folder=folder)


def test_format_1_metadata_must_have_its_own_checksum(node, tmp_path):
    folder = shutil.copytree(FORMAT_1, tmp_path / "old")

    def add_awkward_values(metadata):
        metadata["note"] = {
            "𠮷": [1.0, 1e-07, 1e22, -0.0],
            "ｱ": 'é"\\\n\x7f 12',
            "10": 1,
            "9": None,
        }
        content = {key: value for key, value in metadata.items() if key != "checksums"}
        digest = hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()
        metadata["checksums"]["metadata.json"] = digest

    edit(folder, add_awkward_values)
    assert node(f"return ({LOAD}).parts", folder=folder) == []
    edit(folder, lambda metadata: metadata["labels"]["names"].reverse())
    assert "metadata.json is damaged (its checksum differs" in node.refusal(LOAD, folder=folder)


def test_a_bundle_loads_where_the_browser_withholds_checksums(node, folder):
    code = """
        Object.defineProperty(crypto, "subtle", { value: undefined, configurable: true });
        const predictor = await Predictor.load(ort, folder).finally(() => delete crypto.subtle);
        return predictor.predict("Bodini");
    """
    assert node(code, folder=folder)["status"] == "ok"
