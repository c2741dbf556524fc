"""Estimate which countries a surname comes from, offline."""

import os
from importlib import import_module
from typing import TYPE_CHECKING

from surnamer.errors import SurnamerError

# onnxruntime reads this once, as it loads, and otherwise reports usage to its makers.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

__all__ = ["Composition", "Prediction", "Predictions", "Predictor", "Share", "SurnamerError"]

if TYPE_CHECKING:
    from surnamer.predictor import Predictor
    from surnamer.results import Composition, Prediction, Predictions, Share
else:

    def __getattr__(name: str) -> object:
        """Load numpy and onnxruntime at first use, so that a command can prepare for it."""
        if name not in __all__:
            raise AttributeError(f"module 'surnamer' has no attribute {name!r}")
        return getattr(
            import_module("surnamer.predictor" if name == "Predictor" else "surnamer.results"), name
        )
