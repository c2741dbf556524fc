import numpy as np
import pytest
import torch

from random_models import IDS, VECTORIZER, full_format_1_memory, full_memory, random_model
from surnamer.model.devices import open_session
from surnamer_export.graphs import onnx_model
from surnamer_train.models import build_model, logits_of
from surnamer_train.storage import stored_weights

NGRAMS = {"model": "mlp", "buckets": 4000, "embedding": 32}
CNN = {"model": "cnn", "channels": 80, "depth": 2, "batch_norm": True}


@pytest.mark.parametrize("kind", ["float32", "float16", "int8", "int4"])
def test_weights_read_back_give_the_graphs_answers(kind):
    source = random_model(CNN, NGRAMS, memory=full_format_1_memory(72))
    model = random_model(NGRAMS, source=source, memory=full_memory(211))
    graph = onnx_model(model, VECTORIZER, 17, kind)
    copy, stored = build_model(model.shape(), VECTORIZER), stored_weights(graph)
    copy.load_state_dict(
        {name: stored.get(name, 0 * old) for name, old in model.state_dict().items()}
    )
    found = open_session(graph.SerializeToString(), "cpu").run(["logits"], {"ids": IDS})[0]
    np.testing.assert_allclose(logits_of(copy, torch.from_numpy(IDS)), found, atol=1e-4)


def test_int4_halves_the_table_and_is_near_the_best_that_four_bits_can_do():
    model = random_model(NGRAMS)
    table = model.classifiers[0].encoder.table.detach()
    small, large = (onnx_model(model, VECTORIZER, 17, kind) for kind in ("int4", "int8"))
    assert large.ByteSize() - small.ByteSize() == pytest.approx(table.numel() / 2, abs=1000)
    found = stored_weights(small)["members.0.encoder.table"]
    assert not found[0].any()
    # The best 16 levels for one normal variable leave an error of 0.0095. Pairs do better.
    assert (found - table).square().mean() < 0.0095


def test_a_memory_entry_takes_three_bytes():
    sizes = [
        onnx_model(
            random_model(NGRAMS, memory=full_memory(buckets)), VECTORIZER, 17, "int8"
        ).ByteSize()
        for buckets in (1009, 2003)
    ]
    assert sizes[1] - sizes[0] == pytest.approx(3 * 8 * (2003 - 1009), abs=16)
