"""A stand-in for a CUDA card: the CPU under another name, which can be made to fail."""

import os

import numpy as np
import pytest

from support import ROOT, labelled_rows
from surnamer import Predictor, SurnamerError
from surnamer.model import graph
from surnamer.model.devices import open_session, unusable

BUNDLE = ROOT / "tests/format-2/bundle"
NAMES = [name for name, _ in labelled_rows(20)]


class Card:
    def __init__(self):
        self.runs_left, self.shapes = 10**9, []

    def open(self, model, device):
        if device == "webgpu":
            os.write(2, b"driver: no adapter\n")
            raise unusable(device, "no GPU was found")
        session = open_session(model, "cpu")
        on_cpu = session.run

        def run(outputs, feed):
            self.runs_left -= 1
            if self.runs_left < 0:
                raise RuntimeError("out of memory")
            self.shapes.append((len(feed["ids"]), np.count_nonzero(feed["ids"].any(axis=0))))
            return on_cpu(outputs, feed)

        if device == "cuda":
            session.run = run
        return session


@pytest.fixture
def card(monkeypatch):
    card, measure = Card(), graph.Graph.seconds_a_name
    monkeypatch.setattr(graph, "open_session", card.open)
    monkeypatch.setattr(graph.Graph, "seconds_a_name", lambda g: measure(g) * (g.device == "cpu"))
    return card


def test_batches_fill_the_card_and_have_few_shapes(card):
    rng, predictor = np.random.default_rng(0), Predictor(BUNDLE, device="cuda")
    letters = rng.choice(list("abeiklnorstu"), (20_000, 12))
    names = ["".join(row[: rng.integers(6, 13)]) for row in letters]
    expected = Predictor(BUNDLE).predict_proba(names)
    card.shapes.clear()
    for count in (20_000, 4096, 1000, 999, 64, 63, 2):
        found = predictor.predict_proba(names[:count])
        np.testing.assert_allclose(found, expected[:count], atol=1e-6)
    assert [rows for rows, _ in card.shapes] == [16384, 4096, 16384, 1024, 1024, 256, 64, 64]
    assert {length for _, length in card.shapes} <= {4, 8, 12}


@pytest.mark.parametrize("runs", range(8))
def test_auto_moves_to_the_cpu_in_silence_whenever_the_card_fails(card, capfd, runs):
    def answers(predictor):
        given = ["Marco"] * len(NAMES)
        lists = predictor.predict_proba(NAMES), predictor.predict_proba(NAMES, given=given)
        return np.concatenate(lists), predictor.predict("Dolewicz")[0].nationality

    card.runs_left = runs
    predictor = Predictor(BUNDLE, device="auto")
    assert predictor.device == ("cuda" if runs >= 3 else "cpu")
    found, expected = answers(predictor), answers(Predictor(BUNDLE))
    np.testing.assert_allclose(found[0], expected[0], atol=1e-6)
    assert (found[1], predictor.device) == (expected[1], "cpu")
    os.write(2, b"still open")
    assert capfd.readouterr() == ("", "still open")


def test_a_card_that_was_asked_for_by_name_fails_aloud(card):
    predictor = Predictor(BUNDLE, device="cuda")
    card.runs_left = 0
    with pytest.raises(SurnamerError, match=r"CUDA .* out of memory"):
        predictor.predict_proba(NAMES)
