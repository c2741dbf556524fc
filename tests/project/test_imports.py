"""Imports run one way, so that each layer can be read without those above it."""

import ast
import sys
from graphlib import TopologicalSorter

from support import ROOT, output_of

# A module may import from its own layer and from those before it.
LAYERS = [
    ["surnamer.errors"],
    ["surnamer.names"],
    ["surnamer.model"],
    ["surnamer.reading"],
    ["surnamer.results", "surnamer.shares", "surnamer.arrow"],
    ["surnamer.evidence", "surnamer.blending", "surnamer.scorer"],
    ["surnamer.tables"],
    ["surnamer.analysis"],
    ["surnamer.predictor"],
    ["surnamer.commands"],
    ["surnamer_train"],
    ["surnamer_export"],
]


def imports():
    """What each of our modules imports of ours, wherever in the file it does so."""
    files = {
        ".".join(path.relative_to(ROOT / folder).with_suffix("").parts).removesuffix(
            ".__init__"
        ): path
        for folder in ("runtime", "train", "export")
        for path in (ROOT / folder).rglob("*.py")
    }
    found = {}
    for module, path in files.items():
        named = set()
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import):
                named |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                named |= {node.module, *(f"{node.module}.{alias.name}" for alias in node.names)}
        found[module] = named & files.keys()
    del found["surnamer"]  # the public names, which no module of ours takes from there
    return found


def layer_of(module):
    (layer,) = (
        number
        for number, packages in enumerate(LAYERS)
        if any(f"{module}.".startswith(f"{package}.") for package in packages)
    )
    return layer


def test_no_module_imports_from_a_later_layer_or_in_a_cycle():
    graph = imports()
    assert len(graph) > 50
    upward = [(a, b) for a, others in graph.items() for b in others if layer_of(b) > layer_of(a)]
    assert upward == []
    TopologicalSorter(graph).prepare()  # raises CycleError


def test_a_plain_surname_loads_nothing_that_only_people_or_files_need():
    script = """
import sys
from surnamer import Predictor
from surnamer.predictor import scorer_of
predictor = Predictor()
predictor.predict("Müller"), predictor.predict_batch(["Müller"])
print(*scorer_of(predictor).bundle._parts, *sys.modules)
"""
    loaded = output_of(sys.executable, "-c", script).split()
    unwanted = ("given", "origin", "surnamer.tables", "surnamer.analysis", "surnamer.reading.roles")
    assert "surnamer.scorer" in loaded
    assert [name for name in loaded if name.startswith(unwanted)] == []
