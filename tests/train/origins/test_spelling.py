import math
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from surnamer_train.origins.spelling import SpellingModels


def witten_bell(name, lessons, order, back_off, alphabet_size):
    """log P(name), a letter at a time, from (name, weight) pairs."""
    seen = Counter()
    for word, weight in lessons:
        text = "#" * (order - 1) + word + "#"
        for end in range(order, len(text) + 1):
            for length in range(1, order + 1):
                seen[text[end - length : end]] += weight
    text, total = "#" * (order - 1) + name + "#", 0.0
    for end in range(order, len(text) + 1):
        chance = 1 / alphabet_size
        for length in range(1, order + 1):
            gram = text[end - length : end]
            rivals = [count for other, count in seen.items() if other[:-1] == gram[:-1]]
            unseen = back_off * (1 + sum(min(count, 1) for count in rivals))
            chance = (seen[gram] + unseen * chance) / (sum(rivals) + unseen)
        total += math.log(chance)
    return total


@settings(max_examples=25)
@given(st.lists(st.text("abé王", max_size=6), min_size=1, max_size=9), st.integers(1, 4))
def test_each_name_is_scored_by_a_model_of_the_other_folds(names, order):
    weights = np.random.default_rng(0).random((len(names), 2), np.float32)
    logs = SpellingModels(names, order, back_off=3).log_likelihoods(weights)
    alphabet_size = len(set("".join(names))) + 1
    for (row, origin), log in np.ndenumerate(logs):
        lessons = [(name, weights[n, origin]) for n, name in enumerate(names) if n % 4 != row % 4]
        expected = witten_bell(names[row], lessons, order, 3, alphabet_size)
        assert log == pytest.approx(expected, abs=1e-4)
