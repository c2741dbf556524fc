import torch

from random_models import IDS, VECTORIZER
from surnamer_train.config import make_network
from surnamer_train.ngrams import NgramEncoder


def plain_encoding(encoder, ids):
    """The docstring's rule, one window at a time."""
    letters = [number for number in ids if number]
    one, two, whole, bigram, trigram = encoder.multipliers.split([1, 2, 24, 2, 3])
    windows = [(0, one), (0, two), (0, whole)]
    windows += [(start, each) for start in range(len(letters)) for each in (bigram, trigram)]
    rows = [
        sum(m * i for m, i in zip(each.tolist(), letters[start:], strict=False)) % 997
        for start, each in windows
    ]
    picked = encoder.table[[row for row in rows if row]]
    return 5 * picked.sum(0) / len(rows) + encoder.script_rows[encoder.scripts[letters[0]]]


def test_values_and_gradients_are_those_of_plain_indexing():
    options = {"ngrams": [2, 3], "buckets": 1000, "embedding": 4}
    encoder = NgramEncoder(make_network(options), VECTORIZER).eval()
    expected = torch.stack([plain_encoding(encoder, ids) for ids in IDS.tolist()])
    (gradient,) = torch.autograd.grad(expected.square().sum(), encoder.table)
    found = encoder(torch.from_numpy(IDS))
    found.square().sum().backward()
    torch.testing.assert_close(found, expected)
    torch.testing.assert_close(encoder.table.grad, gradient)
