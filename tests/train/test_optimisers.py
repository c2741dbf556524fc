import copy

import numpy as np
import pytest
import torch

from surnamer_train.alphabet import fit_vectorizer
from surnamer_train.config import Recipe
from surnamer_train.models import Classifier
from surnamer_train.optimisers import Adam, minimised


def test_adam_takes_the_steps_of_torch_s_own():
    recipe = Recipe(model="book-mlp", hidden=(5,), weight_decay=0.2, encoder_rate=0.1)
    vectorizer = fit_vectorizer(["Rossi"], np.ones(1), 8, keep_case=False)
    ours = Classifier(recipe, vectorizer, classes=3)
    theirs = copy.deepcopy(ours)
    groups = [{"params": theirs.hidden.parameters(), "lr": 0.01}]
    groups += [{"params": theirs.output.parameters(), "lr": 0.1}]
    adam, reference = Adam(ours, recipe), torch.optim.AdamW(groups, weight_decay=0.2)
    for name in ("Rossi", "Nowak", "Berg"):
        for model in (ours, theirs):
            model(torch.from_numpy(vectorizer.encode([name]).ids)).square().sum().backward()
        adam.step(0.1)
        reference.step()
        reference.zero_grad()
    torch.testing.assert_close(ours.state_dict(), theirs.state_dict())


def test_the_least_loss_is_found_within_bounds():
    found = minimised(lambda x: (x - torch.tensor([2, -1])).square().sum(), [1, 1], least=0, most=9)
    assert found == pytest.approx([2, 0], abs=1e-3)
