import os
import sys
import zipfile

import pytest

from support import ROOT, output_of


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """A new environment outside the checkout, holding the wheel (built from the sdist) alone."""
    folder = tmp_path_factory.mktemp("install")
    output_of(sys.executable, "-m", "build", "--outdir", folder, ROOT)
    output_of(sys.executable, "-m", "venv", folder / "env")
    (wheel,) = folder.glob("*.whl")
    output_of(folder / "env/bin/pip", "install", "--no-compile", wheel)
    return folder


def shell(folder, script):
    environment = {"PATH": f"{folder / 'env/bin'}:{os.defpath}", "LANG": "C.UTF-8"}
    return output_of("sh", "-c", script, cwd=folder, env=environment)


def test_the_wheel_predicts_without_torch(installed):
    assert not {"torch", "onnx", "pandas"} & set(shell(installed, "pip list").split())
    for options in ("", "--model cnn", "--model tiny", "--level origin"):
        answers = shell(installed, f"sn-predict 'Jürgen Müller' {options}").splitlines()
        assert "German" in answers[1]
    assert "Italy" in shell(installed, "printf 'surname\\nRossi\\n' | sn-summary --csv -")


@pytest.mark.parametrize(
    ("command", "extra"),
    [("sn-train", "train"), ("sn-export", "train"), ("sn-eval --data x --report r.html", "eval")],
)
def test_a_missing_extra_is_named(installed, command, extra):
    (line,) = shell(installed, f"! {command} 2>&1").splitlines()
    assert line.endswith(f'pip install ".[{extra}]"')


def test_the_wheel_has_types_cards_and_small_models(installed):
    sizes = {
        item.filename: item.file_size
        for item in zipfile.ZipFile(*installed.glob("*.whl")).infolist()
    }
    assert {
        "surnamer/py.typed",
        "surnamer/analysis/report.html",
        "surnamer/artifacts/cnn/README.md",
    } <= set(sizes)
    for model, limit in (("mlp", 13e6), ("tiny", 1e6)):
        total = sum(size for name, size in sizes.items() if f"artifacts/{model}/" in name)
        assert limit / 2 < total <= limit
    assert next(installed.glob("*.whl")).stat().st_size <= 40e6
