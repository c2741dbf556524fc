"""Estimate which countries a surname comes from, offline."""

import os

# onnxruntime reads this once, as it loads, and otherwise reports usage to its makers.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

from surnamer.errors import SurnamerError
from surnamer.predictor import Predictor
from surnamer.results import Composition, Prediction, Predictions, Share

__all__ = ["Composition", "Prediction", "Predictions", "Predictor", "Share", "SurnamerError"]
