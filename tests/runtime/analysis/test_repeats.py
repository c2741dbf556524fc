import random
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from surnamer import Predictions
from surnamer.analysis import repeats
from surnamer.names.people import People


@pytest.mark.parametrize("room", [1, 12, 1000])
def test_each_name_gets_its_own_answer_however_threads_overtake(monkeypatch, room):
    monkeypatch.setattr(repeats, "_MOST_NAMES", room)
    rng, scored = random.Random(0), []

    def top(people):
        """The answer to "7" is 7. A block with more new names takes longer."""
        scored.extend(people.names)
        time.sleep(0.002 * len(people))
        numbers = np.array([int(name or 0) for name in people.names], np.int16)[:, None]
        return Predictions(None, numbers, numbers / np.float32(64), numbers[:, 0].astype(np.uint8))

    blocks = [[rng.randrange(1, 20) for _ in range(rng.randrange(10))] for _ in range(30)]
    scorer = repeats.RepeatScorer(top)
    plans = [scorer.plan(People(list(map(str, block)))) for block in blocks]
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda plan: plan(), plans))
    assert [one.label_indices[:, 0].tolist() for one in found] == blocks
    assert [(one.probabilities[:, 0] * 64).tolist() for one in found] == blocks
    assert [one.status_indices.tolist() for one in found] == blocks
    assert (len(scored) == len(set(scored))) == (room == 1000)
