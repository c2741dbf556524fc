"""Each model's defaults, the defaults that follow the data, and the options a model ignores."""

import math
from collections.abc import Mapping
from typing import Any

from surnamer.errors import SurnamerError, listed

_BOOK = {
    **{"keep_case": True, "ascii_share": 0.0, "class_weight": 1.0, "full_names": "never"},
    **{"embedding": 0, "epochs": 100, "learning_rate": 1e-3, "schedule": "plateau"},
    **{"weight_decay": 0.0, "draw_power": 0.0},
}
_CONVOLUTIONAL = {"embedding": 32, "dropout": 0.2, "learning_rate": 4e-3, "weight_decay": 0.1}
PRESETS: dict[str, dict[str, Any]] = {
    "mlp": {},
    "cnn": _CONVOLUTIONAL,
    "nin": _CONVOLUTIONAL
    | {"pointwise": 1, "batch_norm": True, "residual": False}
    | {"pooling": ("average",), "head": "maps"},
    "book-mlp": _BOOK | {"hidden": (300,), "batch_size": 64},
    "book-cnn": _BOOK
    | {"depth": 4, "channels": 256, "stride": (1, 2, 2, 1), "padding": "valid", "residual": False}
    | {"activation": "elu", "pooling": ("flatten",), "dropout": 0.1, "batch_size": 128},
}

_NGRAM_OPTIONS = ["ngrams", "buckets", "ngram_dropout"]
_CONVOLUTION_OPTIONS = (
    "depth channels kernel stride dilation padding local_pooling separable batch_norm residual "
    "pointwise pooling head"
).split()
_OTHER_MODELS_OPTIONS = {
    "mlp": _CONVOLUTION_OPTIONS,
    "book-mlp": [*_CONVOLUTION_OPTIONS, *_NGRAM_OPTIONS, "embedding"],
}
_NEEDS = {
    "local_pooling": "use a --depth of 2 or more",
    "activation": "add --hidden layers",
    "memory_discount": "add a --memory",
    "memory_share": "add a --memory",
    "distil": "add [[teachers]]",
    "vote": "add a second network to vote with",
}


def sizes_for(names: int, pretrained: bool) -> dict[str, Any]:
    """The values of the options left automatic, for data with that many distinct names."""
    batch_size = min(max(2 ** round(math.log2(names / 100)), 32), 4096)
    # A few dozen names make one or two steps an epoch. These must be long to get anywhere.
    rate = max(2e-3 * (batch_size / 64) ** 0.4, 0.25 / max(names, 20))
    return {
        "batch_size": batch_size,
        "learning_rate": round(rate, 4),
        "epochs": (12 if names > 2000 else 40) // (2 if pretrained else 1),
        "buckets": min(max(8 * names, 4096), 70_000),
    }


def refuse_idle(written: Mapping[str, Any], complete: Mapping[str, Any]) -> None:
    """`written` holds a user's options, and `complete` the same with every default filled in."""
    for table, network in zip(_networks(written), _networks(complete), strict=True):
        if idle := [key for key in _idle_options(network, complete) if key in table]:
            raise SurnamerError(
                f"{network['model']} has no use for: {listed(idle)}. "
                f"Leave that out, or {_NEEDS.get(idle[0], 'check --model')}."
            )


def drop_idle(written: dict[str, Any], complete: Mapping[str, Any]) -> None:
    for table, network in zip(_networks(written), _networks(complete), strict=True):
        for key in _idle_options(network, complete):
            table.pop(key, None)


def _networks(run: Mapping[str, Any]) -> list[Any]:
    """The table of each network: the top level itself, its ensemble and its teachers."""
    return [run, *run.get("ensemble", []), *run.get("teachers", [])]


def _idle_options(network: Mapping[str, Any], run: Mapping[str, Any]) -> list[str]:
    """The options that would change nothing for one of the networks of `run`."""
    model, teachers = network["model"], run.get("teachers", [])
    idle = list(_OTHER_MODELS_OPTIONS.get(model, _NGRAM_OPTIONS))
    if network is run and run["init"] and "ngram_dropout" in idle:
        idle.remove("ngram_dropout")  # the source may be an ensemble with an mlp in it
    is_teacher = any(network is teacher for teacher in teachers)
    lacks = {
        "local_pooling": not model.endswith("mlp") and network["depth"] == 1,
        "activation": model.endswith("mlp") and not network["hidden"],
        "memory_discount": not run["memory"],
        "memory_share": not run["memory"],
        "distil": not teachers,
        "vote": len(teachers) == 1 if is_teacher else not run.get("ensemble"),
    }
    return idle + [key for key in _NEEDS if lacks[key]]
