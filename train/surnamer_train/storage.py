"""How a model's weights lie in model.onnx, so that fine-tuning can get them back.

A weight keeps the name that it has in the torch model. One that is stored in a smaller form has
a companion, whose name ends in one of the suffixes below.
"""

import json
from typing import TYPE_CHECKING, Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from surnamer_train.memory import SLOTS, TAGS

if TYPE_CHECKING:
    import onnx

CODEBOOK = ".codebook"  # each byte stands for the pair of weights in that row of the codebook
SCALE = ".scale"  # whole numbers, to be multiplied by this
# After a memory's name: a row of bytes for each bucket. First comes the lowest byte of every slot,
# then the next, and so on. A slot is `label * TAGS + tag`.
SLOT_BYTES = ".bytes"
# The graph holds tables worked out from the multipliers of its hashes. This property holds them.
MULTIPLIERS_PROPERTY = "hash_multipliers"
_FORMAT_1_ZERO = 128  # it stored whole numbers unsigned


def stored_weights(model: "onnx.ModelProto") -> dict[str, Tensor]:
    """Raises ValueError if `model` names outside files."""
    import onnx

    tensors = model.graph.initializer
    if any(map(onnx.external_data_helper.uses_external_data, tensors)):
        raise ValueError("it names outside files")
    stored = {tensor.name: onnx.numpy_helper.to_array(tensor) for tensor in tensors}
    weights = {name: torch.tensor(_decoded(name, stored)) for name in stored}
    for name in filter(lambda name: name.endswith(SLOT_BYTES), stored):
        weights |= _memory(name.removesuffix(SLOT_BYTES), weights[name])
    properties = {entry.key: entry.value for entry in model.metadata_props}
    multipliers = dict(json.loads(properties.get(MULTIPLIERS_PROPERTY, "{}")))
    return weights | {name: torch.tensor(values) for name, values in multipliers.items()}


def _decoded(name: str, stored: dict[str, NDArray[Any]]) -> NDArray[Any]:
    array = stored[name]
    if name + CODEBOOK in stored:
        array = stored[name + CODEBOOK][array].reshape(len(array), -1)
    if name + SCALE in stored:
        zero = _FORMAT_1_ZERO if array.dtype == np.uint8 else 0
        return np.asarray((array.astype(np.float32) - zero) * stored[name + SCALE])
    return array


def _memory(name: str, rows: Tensor) -> dict[str, Tensor]:
    """The buffers of a memory of either format."""
    planes = rows.int().split(SLOTS, dim=1)  # type: ignore[no-untyped-call]
    slots = torch.stack([plane << 8 * number for number, plane in enumerate(planes)]).sum(0).int()
    return {f"{name}.slots": slots, f"{name}.tags": slots % TAGS, f"{name}.labels": slots // TAGS}
