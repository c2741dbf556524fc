"""The web page in Chromium, and its server."""

import os
import re
import shutil
import signal
import subprocess
from contextlib import contextmanager
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import pytest
from playwright.sync_api import expect, sync_playwright

from support import ROOT, output_of
from surnamer import Predictor

WEB = ROOT / "examples/web"
START = ["npm", "start", "--silent", "--prefix", WEB, "--"]
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
PHONE = {"width": 320, "height": 700}

pytestmark = pytest.mark.skipif(
    not (shutil.which("chromium") and shutil.which("npm")), reason="needs chromium and npm"
)
expect.set_options(timeout=60_000)


@contextmanager
def serving(*bundle, cwd=ROOT):
    """The URL of the page, started as the manual says."""
    options = {"stdout": subprocess.PIPE, "text": True, "start_new_session": True}
    with subprocess.Popen([*START, "0", *bundle], cwd=cwd, **options) as server:
        try:
            yield next(line.strip() for line in server.stdout if line.startswith("http"))
        finally:
            os.killpg(server.pid, signal.SIGTERM)  # npm, and the node that it started


@pytest.fixture(scope="module")
def url():
    with serving() as url:
        yield url


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    """With a profile on disk, because a private window keeps no large file in its cache."""
    options = {"executable_path": shutil.which("chromium"), "args": QUIET, "viewport": PHONE}
    with sync_playwright() as playwright:
        profile = tmp_path_factory.mktemp("profile")
        with playwright.chromium.launch_persistent_context(profile, **options) as browser:
            yield browser


@pytest.fixture
def page(browser):
    with browser.new_page() as page:
        yield page


@pytest.fixture(scope="module")
def loaded(browser, url):
    """A page on which everything has loaded, and its requests."""
    with browser.new_page() as page:
        requests = []
        page.on("request", lambda sent: requests.append(sent.url))
        page.goto(url)
        assert page.evaluate("document.activeElement.id") == "surname"
        settle(page)
        yield page, requests


def settle(page):
    expect(page.get_by_role("status")).not_to_have_text(re.compile("^(Loading.*)?$"))
    expect(page.get_by_role("progressbar")).to_be_hidden()


def ask(page, surname, given=""):
    if page.get_by_label("Given name (optional)").is_visible():
        page.get_by_label("Given name (optional)").fill(given)
    page.get_by_label("Surname").fill(surname)
    expect(page.get_by_role("status")).to_contain_text(f"{surname}: ")


def assert_shows(page, level, predictor, surname, **options):
    """The rows are Python's five best, less those that would read 0.0%."""
    names = dict(zip(predictor.labels, predictor.label_names, strict=True))
    best = [(names[code], p) for code, p in predictor.predict(surname, 5, **options) if p >= 5e-4]
    texts = page.locator(f"#{level} span").all_inner_texts()
    assert texts[::2] == [name for name, _ in best]
    shown = [float(text.strip(">%")) for text in texts[1::2]]
    assert shown == pytest.approx([100 * p for _, p in best], abs=0.11) and all(shown)


def luminance(colour):
    channels = [int(value) / 255 for value in re.findall(r"\d+", colour)[:3]]
    linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]


def contrast(*colours):
    darker, lighter = sorted(map(luminance, colours))
    return (lighter + 0.05) / (darker + 0.05)


@pytest.mark.parametrize(("surname", "given"), [("Lee", ""), ("Lee", "Robert"), ("ბერიძე", "")])
def test_the_page_shows_pythons_countries_and_origins(loaded, surname, given):
    page, _ = loaded
    ask(page, surname, given)
    assert_shows(page, "country", Predictor(full_names="never"), surname, given=given)
    assert_shows(page, "origin", Predictor(full_names="never", level="origin"), surname)
    for sentence in ("Each percentage is", "An origin is", "was right"):
        expect(page.get_by_text(sentence)).to_be_visible()


def test_what_is_typed_stays_text_fits_a_phone_and_goes_nowhere(loaded, url):
    page, requests = loaded
    sent = len(requests)
    ask(page, "<img src=x>" + "w" * 80, "<img src=y>")
    assert page.locator("img").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    assert len(requests) == sent and all(request.startswith(url) for request in requests)


@pytest.mark.parametrize(
    ("surname", "given", "is_hinted"),
    [
        *[(whole, "", True) for whole in ("Michael Chen", "Wang Y.", "Jan van Dijk", "김민준")],
        *[(alone, "", False) for alone in ("van der Berg", "Smith-Jones", "O'Brien", "田中")],
        ("García López", "Juan", False),
    ],
)
def test_a_whole_name_in_the_surname_box_gets_a_hint(loaded, surname, given, is_hinted):
    page, _ = loaded
    ask(page, surname, given)
    assert page.get_by_text("If it is a whole name").is_visible() == is_hinted


def test_text_without_an_answer_clears_the_bars_and_says_why(loaded):
    page, _ = loaded
    ask(page, "Rossi")
    page.get_by_label("Surname").fill("123")
    expect(page.get_by_role("status")).to_have_text("That has no letters.")
    assert page.locator(".bar").count() == 0


@pytest.mark.parametrize("scheme", ["light", "dark"])
@pytest.mark.parametrize("forced", ["none", "active"])
def test_bars_and_placeholders_stand_out_in_any_colours(loaded, scheme, forced):
    page, _ = loaded
    ask(page, "Rossi")
    page.emulate_media(color_scheme=scheme, forced_colors=forced)
    bar = page.locator(".bar").first.evaluate("bar => getComputedStyle(bar).backgroundImage")
    assert contrast(*re.findall(r"rgb\(.*?\)", bar)) >= 3
    box = page.get_by_label("Given name (optional)")
    placeholder = box.evaluate("box => getComputedStyle(box, '::placeholder').color")
    background = box.evaluate("box => getComputedStyle(box).backgroundColor")
    assert contrast(placeholder, background) >= 4.5


def test_a_second_visit_downloads_no_model_again(loaded, page, url):
    page.goto(url)
    settle(page)
    entries = page.evaluate("performance.getEntriesByType('resource').map(one => one.toJSON())")
    sizes = [one["transferSize"] for one in entries if one["name"].endswith((".onnx", ".wasm"))]
    assert len(sizes) == 5 and max(sizes) < 1000


def test_tiny_answers_while_the_full_model_loads_and_a_stall_is_reported(page, url):
    held = []
    page.route("**/model/model.onnx", lambda route: held.append(route))
    page.clock.install()
    page.goto(url)
    ask(page, "Lee", "Robert")
    expect(page.get_by_label("Downloading the full model")).to_be_visible()
    expect(page.get_by_role("status")).to_contain_text("small model. The given name has not been")
    assert_shows(page, "country", Predictor(ROOT / "artifacts/tiny"), "Lee")
    page.clock.fast_forward(20_000)
    expect(page.get_by_text("The download of the full model has stopped")).to_be_visible()

    while not held:
        page.wait_for_timeout(50)
    held[0].continue_()
    expect(page.get_by_role("status")).to_have_text(
        re.compile(r"Likeliest for Robert Lee: [^.]+.$")
    )
    assert_shows(page, "country", Predictor(), "Lee", given="Robert")


@pytest.mark.parametrize(
    ("lost", "message"),
    [
        *[(script, "scripts did not load") for script in ("page.js", "src/graph.js", "ort/*.mjs")],
        ("ort/*.wasm", "Could not load the program that runs the model. Reload"),
        ("*/model.onnx", "Could not load the model. Reload"),
    ],
)
def test_a_failure_that_leaves_no_model_is_said_plainly(page, url, lost, message):
    page.route(url + lost, lambda route: route.fulfill(status=404))
    page.goto(url)
    settle(page)
    assert message in page.get_by_role("status").inner_text()


@pytest.mark.parametrize(
    ("lost", "message"),
    [
        ("tiny/model.onnx", "^$"),
        ("model/model.onnx", "Could not load the full model.*from a smaller model"),
        ("model/*/model.onnx", "model of origins. Could not load the model of given names"),
    ],
)
def test_after_a_lesser_failure_the_page_answers_with_what_it_has(page, url, lost, message):
    page.route(url + lost, lambda route: route.fulfill(body="damaged"))
    page.goto(url)
    settle(page)
    ask(page, "Tanaka", "Yuki")
    expect(page.locator("#country li").first).to_contain_text("Japan")
    assert re.search(message, page.locator("#problem").inner_text())


def test_a_users_own_bundle_gets_no_claims_and_no_answers_from_tiny(page, bundle):
    requests = []
    page.on("request", lambda sent: requests.append(sent.url))
    with serving(bundle.name, cwd=bundle.parent) as url:
        page.goto(url)
        settle(page)
    ask(page, "Bodini")
    assert_shows(page, "country", Predictor(bundle), "Bodini")
    assert not re.search(
        "was right|CC BY|Origins|Given name|from that country", page.inner_text("main")
    )
    assert not any("/tiny/" in request for request in requests)


def test_a_program_written_for_the_first_release_still_runs(page):
    program = """async () => {
        const ort = await import("./ort/ort.wasm.bundle.min.mjs");
        const { Predictor } = await import("./surnamer.js");
        const predictor = await Predictor.load(ort, "/model");
        return predictor.predict("Müller", { k: 3, level: "group" });
    }"""
    page.route("**/page.js", lambda route: route.fulfill(body="", content_type="text/javascript"))
    with serving("artifacts/cnn") as url:
        page.goto(url)
        answer = page.evaluate(program)
    expected = dict(Predictor("cnn", level="group").predict("Müller"))
    found = {one["nationality"]: one["probability"] for one in answer["predictions"]}
    assert answer["status"] == "ok" and found == pytest.approx(expected, abs=1e-4)


def test_the_server_gives_only_the_site_and_never_a_stale_file(url):
    for path in ("serve.js", "model/recipe.toml", "model/../../LICENSE"):
        with pytest.raises(HTTPError, match="404"):
            urlopen(url + path)
    with urlopen(url + "tiny/model.onnx") as tiny:
        other_copy = {"If-None-Match": tiny.headers["ETag"]}
    with urlopen(Request(url + "model/model.onnx", headers=other_copy)) as model:
        assert model.read() == (ROOT / "artifacts/mlp/model.onnx").read_bytes()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["0", "docs"], "docs has no metadata.json"), (["artifacts/cnn"], "is not a port number")],
)
def test_the_server_refuses_to_start_without_a_bundle_or_a_port(arguments, message):
    output_of("npm", "run", "prestart", cwd=WEB)
    command = ["node", WEB / "serve.js", *arguments]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=60)
    assert done.returncode == 1 and message in done.stderr
