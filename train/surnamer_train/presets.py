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


def sizes_for(names: int, pretrained: bool) -> dict[str, Any]:
    """The values of the options left automatic, for data with that many distinct names."""
    batch_size = min(max(2 ** round(math.log2(names / 100)), 32), 4096)
    return {
        "batch_size": batch_size,
        "learning_rate": round(2e-3 * (batch_size / 64) ** 0.4, 4),
        "epochs": (12 if names > 2000 else 40) // (2 if pretrained else 1),
        "buckets": min(max(8 * names, 4096), 70_000),
    }


def idle_options(network: Mapping[str, Any], run: Mapping[str, Any]) -> list[str]:
    """The options that would change nothing for `network`. `run` is its top-level table."""
    model = network["model"]
    if model == "mlp":
        idle = list(_CONVOLUTION_OPTIONS)
    elif model == "book-mlp":
        idle = [*_CONVOLUTION_OPTIONS, *_NGRAM_OPTIONS, "embedding"]
    else:
        idle = _NGRAM_OPTIONS + ["local_pooling"] * (network["depth"] == 1)
    if model.endswith("mlp") and not network["hidden"]:
        idle.append("activation")
    if not run.get("teachers"):
        idle.append("distil")
    peers = [run, *run.get("ensemble", [])]
    if not any(network is peer for peer in peers):
        peers = run["teachers"]
    return idle + ["vote"] * (len(peers) == 1)


def networks_of(run: Mapping[str, Any]) -> list[Any]:
    """The table of each network in a table of options: itself, its ensemble and its teachers."""
    return [run, *run.get("ensemble", []), *run.get("teachers", [])]


def refuse_idle(asked: Mapping[str, Any], run: Mapping[str, Any]) -> None:
    """`asked` holds what the user wrote, and `run` the same with every default filled in."""
    for written, network in zip(networks_of(asked), networks_of(run), strict=True):
        if idle := [key for key in idle_options(network, run) if key in written]:
            reasons = [_NEEDS[key] for key in idle if key in _NEEDS]
            raise SurnamerError(
                f"{network['model']} has no use for: {listed(idle)}. Leave that out, or "
                f"{reasons[0] if len(reasons) == len(idle) else 'check --model'}."
            )


_NEEDS = {
    "activation": "add --hidden layers",
    "distil": "add [[teachers]]",
    "vote": "add a second network to vote with",
}
