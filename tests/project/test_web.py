import json
import random
import shutil
import subprocess

import pytest
from playwright.sync_api import expect, sync_playwright

from support import ROOT, output_of
from surnamer.names.statuses import STATUS_WORDS
from surnamer.predictor import scorer_of

WEB = ROOT / "examples/web"
LOAD = """
const ort = await import("./ort/ort.wasm.bundle.min.mjs");
const predictor = await (await import("./surnamer.js")).Predictor.load(ort, "model");
"""
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]

pytestmark = pytest.mark.skipif(
    not (shutil.which("chromium") and shutil.which("npm")), reason="needs chromium and npm"
)


@pytest.fixture(scope="module", params=["mlp", "cnn"])
def site(request):
    output_of("npm", "run", "prestart", cwd=WEB)
    bundle = ROOT / "artifacts" / request.param
    with subprocess.Popen(
        ["node", WEB / "serve.js", "0", bundle], stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            url, requests = server.stdout.readline().strip(), []
            with sync_playwright() as playwright:
                browser = playwright.chromium.launch(
                    executable_path=shutil.which("chromium"), args=QUIET
                )
                page = browser.new_page(viewport={"width": 360, "height": 700})
                page.on("request", lambda sent: requests.append(sent.url))
                page.goto(url)
                expect(page.get_by_role("status")).to_have_text("Type a surname.", timeout=60_000)
                assert all(sent.startswith(url) for sent in requests)
                yield page, bundle, requests
        finally:
            server.terminate()


def test_typing_shows_bars_and_sends_nothing(site):
    page, _, requests = site
    sent = len(requests)
    page.keyboard.type("Müller")  # the field has the focus from the start
    expect(page.get_by_role("status")).to_have_text("Likeliest for Müller: Germany.")
    expect(page.locator("#group li").first).to_contain_text("German")
    assert page.locator(".bar").count() == 10

    page.get_by_label("Surname").fill("<img src=x>" + "w" * 80)
    expect(page.get_by_role("status")).to_contain_text("<img src=x>")
    assert page.locator("img").count() == 0 and len(requests) == sent
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_the_module_gives_the_reference_answers(site):
    page, bundle, _ = site
    references = json.loads((bundle / "metadata.json").read_bytes())["references"]
    script = f"""async (names) => {{ {LOAD}
        const found = [];
        for (const name of names)
            found.push([predictor.vectorizer.encode(name).ids, await predictor.predict(name)]);
        return found;
    }}"""
    found = page.evaluate(script, [reference["surname"] for reference in references])
    for reference, (ids, answer) in zip(references, found, strict=True):
        assert (ids, answer["status"]) == (reference["ids"], reference["status"])
        answers = {one["nationality"]: one["probability"] for one in answer["predictions"]}
        assert answers == pytest.approx(reference["predictions"], abs=1e-4)


def test_the_module_spells_any_text_as_python_does(site, predictor):
    rng = random.Random(0)
    pieces = [
        *"aIıİßΣé\u0301\u0307 -'’´.,\0\n\ufeffＡ가\u1100\u1161ำั่ｶﾞ𠮷Ꮳ1ẅ™\ue000",
        "Jr",
        "N/A",
        "x" * 20,
    ]
    names = ["".join(rng.choices(pieces, k=rng.randrange(7))) for _ in range(3000)]
    script = (
        f"async (names) => {{ {LOAD} return names.map((n) => predictor.vectorizer.encode(n)); }}"
    )
    expected = [
        {"status": STATUS_WORDS[status], "ids": list(map(ord, spelling))}
        for spelling, status in map(scorer_of(predictor).bundle.vectorizer.spell, names)
    ]
    assert site[0].evaluate(script, names) == expected
