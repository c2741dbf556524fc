"""Untrained models with weights large enough for any fault in a graph to show."""

import numpy as np
import torch

from surnamer_train.alphabet import fit_vectorizer
from surnamer_train.config import make_network
from surnamer_train.format_1 import MODULUS, Format1Memory
from surnamer_train.hashing import weighted_sums
from surnamer_train.memory import Memory
from surnamer_train.models import Classifier, Model

CLASSES, LENGTH = 7, 24
_HAN = [chr(0x4E00 + number) for number in range(1500)]  # large ids make large products
_rng = np.random.default_rng(0)
NAMES = [
    "".join(_rng.choice(letters, length))
    for letters in (list("abcdefghijklmnopqrstuvwxyz"), _HAN)
    for length in [*range(1, LENGTH + 1), *_rng.integers(2, 10, 40)]
]
VECTORIZER = fit_vectorizer(NAMES * 20, np.full(20 * len(NAMES), 100.0), LENGTH, keep_case=False)
IDS = VECTORIZER.encode(NAMES)[0]
_LENGTHS = (IDS > 0).sum(1)
# All lengths together, short names only, the shortest alone, and the longest alone.
BATCHES = [IDS, IDS[_LENGTHS <= 6], IDS[:1], IDS[LENGTH - 1 : LENGTH]]


def random_model(*members, memory=None, source=None):
    torch.manual_seed(0)
    networks = [
        Classifier(make_network(options), VECTORIZER, CLASSES, None if number else source)
        for number, options in enumerate(members)
    ]
    for network in networks:
        for name, weight in network.named_parameters():
            if name in ("encoder.table", "encoder.script_rows"):
                weight.data[1:].normal_()
        network(torch.from_numpy(IDS))  # moves BatchNorm's averages off their starting values
    return Model(networks, memory).eval()


def full_memory(buckets):
    """It boosts some label for each of NAMES."""
    torch.manual_seed(1)
    memory = Memory(buckets, LENGTH)
    rows, fingerprints = memory.hashes(torch.from_numpy(IDS))
    numbers = torch.arange(len(IDS))
    memory.tags[rows, numbers % 8] = (fingerprints + numbers % 32).int()
    memory.labels[rows, numbers % 8] = (numbers % CLASSES).int()
    return memory


def full_format_1_memory(buckets):
    torch.manual_seed(1)
    memory = Format1Memory(buckets, LENGTH, CLASSES)
    memory.multipliers.random_(1, 2**29)
    hashes = weighted_sums(torch.from_numpy(IDS), memory.multipliers.T).long()[:, 0] % MODULUS
    numbers = torch.arange(len(IDS))
    memory.slots[hashes % buckets, numbers % 8] = (hashes + 5 * numbers + 1).int()
    return memory
