import tomllib

import pytest
import tomli_w

from support import ROOT
from surnamer import SurnamerError
from surnamer_train.config import make_config, read_options
from surnamer_train.presets import PRESETS, refuse_idle

FORMAT_1 = ROOT / "tests/format-1/run/config.toml"


def checked(options):
    config = make_config(options)
    refuse_idle(options, config.networks())
    return config


@pytest.mark.parametrize(
    ("options", "idle"),
    [
        ({"depth": 3}, "depth"),  # even at its default
        ({"activation": "gelu"}, "activation"),
        ({"distil": 0.1}, "distil"),
        ({"vote": 2}, "vote"),
        ({"memory_share": 0.5}, "memory_share"),
        ({"model": "cnn", "buckets": 99}, "buckets"),
        ({"model": "nin", "ngram_dropout": 0.1}, "ngram_dropout"),
        ({"model": "cnn", "depth": 1, "local_pooling": "max"}, "local_pooling"),
        ({"model": "book-mlp", "embedding": 8}, "embedding"),
        ({"model": "book-mlp", "ngrams": [2]}, "ngrams"),
        ({"ensemble": [{"model": "cnn", "buckets": 99}]}, "buckets"),
        ({"ensemble": [{}], "teachers": [{"vote": 2}]}, "vote"),
    ],
)
def test_an_option_that_would_change_nothing_is_refused(options, idle):
    with pytest.raises(SurnamerError, match=f"no use for: {idle}"):
        checked(options)


@pytest.mark.parametrize("model", PRESETS)
def test_a_saved_config_is_accepted_and_means_the_same(model):
    options = {"model": model, "vote": 2, "distil": 0.1, "evidence": {"part": 0.25}}
    options |= {"ensemble": [{"hidden": [4], "activation": "elu"}], "teachers": [{"model": "cnn"}]}
    config = checked(options | {"given": {"model": "cnn", "memory": 5}})
    assert checked(tomllib.loads(tomli_w.dumps(config.as_dict()))) == config


def test_a_format_1_config_keeps_its_meaning():
    assert "buckets" in tomllib.loads(FORMAT_1.read_text())
    config = checked(read_options(FORMAT_1))
    assert (config.members[0].model, config.settings.memory) == ("cnn", 800_000)
    assert config.settings.full_names == "never"
    with pytest.raises(SurnamerError, match="no use for: buckets"):
        checked(read_options(FORMAT_1) | {"buckets": 99})


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"given": {"data": "a.csv"}}, r"in \[given\]: data"),
        ({"given": {"given": {}}}, r"in \[given\]: given"),
        ({"given": "first"}, "must be a table"),
        ({"evidence": {"given": -0.5}}, "from 0 to 10"),
        ({"evidence": {"middle": 1}}, r"in \[evidence\]: middle"),
    ],
)
def test_a_faulty_table_is_refused(options, message):
    with pytest.raises(SurnamerError, match=message):
        make_config(options)
