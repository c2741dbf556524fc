"""Starts networks from the weights of a run or a bundle."""

from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from surnamer.bundle import METADATA, MODEL, SHIPPED, load_bundle
from surnamer.errors import SurnamerError, listed
from surnamer.graph import open_graph
from surnamer.vectorizer import Vectorizer
from surnamer_train.config import FINE_TUNING, Config, Network, make_config
from surnamer_train.models import Classifier
from surnamer_train.runs import CHECKPOINTS, SUMMARY, load_run

# An int8 weight is stored as `(weight / scale).round() + ZERO_POINT`, beside its scale.
SCALE_SUFFIX, ZERO_POINT = ".scale", 128
_CHANGEABLE = ("dropout", "ngram_dropout")  # the network options that no weight depends on


@dataclass(frozen=True)
class Pretrained:
    name: str
    config: Config
    vectorizer: Vectorizer
    codes: list[str]
    weights: dict[str, Tensor]

    def completed(self, options: dict[str, Any]) -> dict[str, Any]:
        """`options`, with the shape of this model and the defaults for fine-tuning."""
        shapes = [
            {spec.name: getattr(member, spec.name) for spec in fields(Network)}
            for member in self.config.members
        ]
        own = {key: asdict(self.config.settings)[key] for key in ("max_surname_length", "keep_case")}
        tables = options.get("ensemble") or [{}] * (len(shapes) - 1)
        if len(tables) != len(shapes) - 1:
            raise SurnamerError(f"{self.name} fixes the ensemble. Leave out the [[ensemble]] tables.")
        merged = []
        for fixed, given in zip([shapes[0] | own, *shapes[1:]], [options, *tables], strict=True):
            free = {key: fixed.pop(key) for key in _CHANGEABLE}
            chosen = make_config(fixed | given).as_dict()
            if changed := [key for key in fixed if chosen[key] != fixed[key]]:
                raise SurnamerError(
                    f"--init {self.name} fixes the network's shape. Leave out: {listed(changed)}."
                )
            merged.append(fixed | free | FINE_TUNING | given)
        return merged[0] | {"ensemble": merged[1:]}

    @torch.no_grad()
    def copy_into(self, model: Classifier, member: int, codes: list[str]) -> None:
        """Everything below the last layer, and that layer's rows for labels that both models have."""
        last = {parameter.data_ptr() for parameter in model.last_layer.parameters()}
        old = {code: row for row, code in enumerate(self.codes)}
        shared = [row for row, code in enumerate(codes) if code in old]
        for name, weight in model.state_dict().items():
            if name.endswith("num_batches_tracked"):
                continue
            source = self.weights.get(f"members.{member}.{name}")
            if source is None or source.ndim != weight.ndim:
                raise SurnamerError(f"{self.name} lacks the weight {name}. Export it again.")
            if weight.data_ptr() in last:
                source = source[[old[codes[row]] for row in shared]]
                weight.zero_()[(shared, *map(slice, source.shape[1:]))] = source
            else:  # a grown alphabet adds rows or columns at the end
                weight[tuple(map(slice, source.shape))] = source


def load_pretrained(init: str) -> Pretrained:
    folder = Path(init)
    if init not in SHIPPED and any((folder / name).exists() for name in (SUMMARY, CHECKPOINTS)):
        run = load_run(folder)
        return Pretrained(init, run.config, run.vectorizer, run.labels.codes, run.model.state_dict())

    import onnx

    bundle = load_bundle(init)
    open_graph(bundle, "cpu")  # refuses a graph that names outside files
    with bundle.reading(METADATA):
        config = make_config(dict(bundle.metadata["training"]["config"]))
    with bundle.reading(MODEL):
        tensors = onnx.load_from_string(bundle.files[MODEL]).graph.initializer
        if any(map(onnx.external_data_helper.uses_external_data, tensors)):
            raise ValueError("it names outside files")
        stored = {tensor.name: onnx.numpy_helper.to_array(tensor) for tensor in tensors}
        weights = {}
        for name, array in stored.items():
            if name + SCALE_SUFFIX in stored:
                array = (array.astype(np.float32) - ZERO_POINT) * stored[name + SCALE_SUFFIX]
            weights[name] = torch.tensor(array)
    return Pretrained(init, config, bundle.vectorizer, bundle.labels.codes, weights)
