"""Estimate which countries a surname comes from, offline."""

import os
from importlib import import_module
from typing import TYPE_CHECKING

from surnamer.errors import SurnamerError

# onnxruntime reads this once, as it loads, and otherwise reports usage to its makers.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

__all__ = [
    "Composition",
    "Name",
    "Prediction",
    "Predictions",
    "Predictor",
    "Share",
    "SurnamerError",
    "split_people",
]

if TYPE_CHECKING:
    from surnamer.names.people import Name
    from surnamer.predictor import Predictor
    from surnamer.reading.authors import split_people
    from surnamer.results import Prediction, Predictions
    from surnamer.shares import Composition, Share
else:
    _MODULES = {
        "Composition": "shares",
        "Name": "names.people",
        "Prediction": "results",
        "Predictions": "results",
        "Predictor": "predictor",
        "Share": "shares",
        "split_people": "reading.authors",
    }

    def __getattr__(name: str) -> object:
        """Load numpy and onnxruntime at first use, so that a command can prepare for it."""
        if name not in _MODULES:
            raise AttributeError(f"module 'surnamer' has no attribute {name!r}")
        return getattr(import_module(f"surnamer.{_MODULES[name]}"), name)
