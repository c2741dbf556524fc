"""Which surnames a model met in training."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from surnamer.analysis.outcomes import Keys, surname_keys
from surnamer.model.bundle import METADATA
from surnamer.scorer import Scorer
from surnamer.tables.labelled import TEST, TRAIN, Examples

_NEW_BLOCKS_A_MERGE = 16  # merging sorts all the keys, so it is not done for every block


class TrainingSurnames:
    """The surnames of a training file, kept in 8 bytes for each distinct one."""

    def __init__(self, scorer: Scorer, blocks: Iterable[Examples]) -> None:
        parts = [np.empty(0, np.uint64)]
        for block in blocks:
            surnames = scorer.surnames(_trained_on(scorer, block).people())
            parts.append(surname_keys(scorer, list(set(surnames))))
            if len(parts) > _NEW_BLOCKS_A_MERGE:
                _merge(parts)
        _merge(parts)
        (self._keys,) = parts

    def has(self, keys: Keys) -> NDArray[np.bool_]:
        return self._keys.searchsorted(keys, "right") > self._keys.searchsorted(keys, "left")


def _trained_on(scorer: Scorer, block: Examples) -> Examples:
    """Never test rows; validation rows only if the model was fitted again on all rows."""
    keep = block.counts > 0
    if block.splits is not None:
        with scorer.source.reading(METADATA):
            refitted = scorer.source.metadata.training["config"]["refit"]
        keep &= block.splits != TEST if refitted else block.splits == TRAIN
    return block.where(keep)


def _merge(parts: list[Keys]) -> None:
    """Replace `parts` by one sorted array without repeats. np.unique would take far more memory."""
    keys = np.concatenate(parts)
    parts.clear()
    keys.sort()
    is_first = np.ones(len(keys), bool)
    is_first[1:] = keys[1:] != keys[:-1]
    parts.append(keys[is_first])
