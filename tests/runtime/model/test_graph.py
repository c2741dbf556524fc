from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from support import ROOT, labelled_rows
from surnamer.model.bundle import load_bundle
from surnamer.model.session import open_graph

NAMES = [name for name, _ in labelled_rows(10)]
NO_BIAS = np.zeros(3, np.float32)


@pytest.fixture(scope="module", params=["format-1", "format-2"])
def stored(request):
    return load_bundle(ROOT / "tests" / request.param / "bundle")


def softmax(logits):
    powers = np.exp(logits - logits.max(1, keepdims=True))
    return powers / powers.sum(1, keepdims=True)


def test_bias_and_membership_act_on_the_logits(stored):
    graph, ids = open_graph(stored, "cpu"), stored.vectorizer.encode(NAMES)[0]
    bias, membership = np.float32([1, -2, 0]), np.float32([[1, 0], [0, 1], [1, 0]])
    logits = graph.logits(ids)
    np.testing.assert_allclose(graph.run(ids, NO_BIAS), softmax(logits), atol=1e-6)
    expected = softmax(logits + bias) @ membership
    np.testing.assert_allclose(graph.run(ids, bias, membership), expected, atol=1e-6)


def test_one_name_at_a_time_gives_the_rows_of_a_batch_in_every_thread(stored):
    graph, ids = open_graph(stored, "cpu"), stored.vectorizer.encode(NAMES)[0]
    spellings = [stored.vectorizer.spell(name)[0] for name in NAMES]
    bias, membership = np.float32([1, -2, 0]), np.float32([[1, 0], [0, 1], [1, 0]])

    def rows_from(score):
        return [score(spelling).copy() for spelling in spellings * 20][-len(NAMES) :]

    functions = [graph.one_at_a_time(bias.copy(), membership.copy()) for _ in range(3)]
    with ThreadPoolExecutor(4) as pool:
        *sums, logits = pool.map(rows_from, [*functions, graph.logits_one_at_a_time()])
    np.testing.assert_allclose(sums, [graph.run(ids, bias, membership)] * 3, atol=1e-6)
    np.testing.assert_allclose(logits, graph.logits(ids), atol=1e-4)


@pytest.mark.parametrize("count", [0, 1, 700, 5000])
def test_batches_hold_each_name_with_letters_once_and_by_length(stored, count):
    lengths = np.random.default_rng(0).integers(0, 13, count)
    batches = list(open_graph(stored, "cpu").batches(lengths))
    rows = [row for batch in batches for row in batch]
    assert rows == sorted(np.flatnonzero(lengths), key=lengths.__getitem__)
    assert all(0 < len(batch) <= 512 for batch in batches)
