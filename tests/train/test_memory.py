import numpy as np
import pytest
import torch

from surnamer_train.corpus import Corpus
from surnamer_train.memory import Calibration, Memory, memorise


def names(count, seed):
    return torch.from_numpy(np.random.default_rng(seed).integers(1, 30, (count, 8), np.int32))


def corpus_of(ids, labels, counts):
    return Corpus(ids, np.arange(len(ids) + 1), labels, np.asarray(counts, float), np.ones(4))


def test_the_worked_example():
    memory = Memory(buckets=2, length=1)
    memory.multipliers[:] = torch.tensor([[2], [1]])  # bucket 0, and the id as the fingerprint
    memory.tags[0, 3], memory.labels[0, 3] = 40_020, 1
    ids = torch.tensor([[40_000], [7_123], [40_021], [39_989], [39_988]])
    assert memory(ids, torch.zeros(5, 2)).T.tolist() == [[0] * 5, [4.5, 0, 0, 0.375, 0]]


def test_no_name_matches_an_empty_slot():
    memory = Memory(buckets=2, length=1)
    memory.multipliers[:] = 1
    assert not memory(torch.arange(70_000)[:, None], torch.zeros(70_000, 2)).any()


def test_a_known_name_gets_the_mix_of_the_network_and_its_counts():
    torch.manual_seed(0)
    ids, labels = names(200, 0), np.arange(200) % 4
    quarter = torch.full((200,), 0.25)
    memory = memorise(
        corpus_of(ids, labels, [5] * 200), quarter, Calibration(memory_share=0.6), 9999
    )
    found = memory(ids, torch.zeros(200, 4)).softmax(1)[range(200), labels]
    assert found.median() == pytest.approx(0.4 * 0.25 + 0.6, abs=0.02)
    assert (found > 0.65).all()


def test_a_full_memory_keeps_the_commonest_names_and_mistakes_few_strangers():
    torch.manual_seed(0)
    ids, counts = names(8000, 0), np.where(np.arange(8000) < 200, 100, 1)
    corpus = corpus_of(ids, np.arange(8000) % 4, counts)
    memory = memorise(corpus, torch.full((8000,), 0.25), Calibration(), capacity=1000)
    assert memory.tags.numel() <= 1000
    assert memory(ids[:200], torch.zeros(200, 4)).any(1).all()
    mistaken = memory(names(50_000, 1), torch.zeros(50_000, 4)).any(1).float().mean()
    assert mistaken == pytest.approx(8 * 32 / 65_447, rel=0.3)
