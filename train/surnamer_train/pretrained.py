"""Starts a network from the weights of a run or a bundle."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from surnamer.errors import SurnamerError, listed
from surnamer.model.bundle import METADATA, MODEL, SHIPPED, Bundle, load_bundle
from surnamer.model.metadata import Evidence
from surnamer.model.session import open_graph
from surnamer.names.vectorizer import Vectorizer
from surnamer_train.config import FINE_TUNING, Recipe, make_config, make_network
from surnamer_train.format_1 import upgraded_weights
from surnamer_train.models import Classifier, build_model
from surnamer_train.runs import Run, is_run, load_run
from surnamer_train.storage import stored_weights

_SHARED_LABEL_WEIGHT = 2.0


@dataclass(frozen=True)
class Pretrained:
    name: str
    shape: dict[str, Any]
    vectorizer: Vectorizer
    codes: list[str]
    weights: dict[str, Tensor]
    licence: str  # a model fine-tuned from this one carries it too
    evidence: Evidence
    part: Callable[[str], "Pretrained | None"]  # loads the part of that name, if there is one

    def completed(self, options: Mapping[str, Any]) -> dict[str, Any]:
        """`options`, with what this model fixes and the defaults for fine-tuning."""
        with self._reading():
            fixed = asdict(make_network(self.shape["members"][0]))
        fixed |= {
            "max_surname_length": self.vectorizer.max_length,
            "keep_case": self.vectorizer.keeps_case,
        }
        merged = {**fixed, **FINE_TUNING, **options}
        config = make_config(merged)
        chosen = asdict(config.settings) | asdict(config.members[0])
        if changed := [
            key for key in fixed if chosen[key] != fixed[key] and key not in FINE_TUNING
        ]:
            raise SurnamerError(
                f"--init {self.name} fixes the network's shape. Leave out: {listed(changed)}."
            )
        return merged

    @torch.no_grad()
    def classifier(self, recipe: Recipe, vectorizer: Vectorizer, codes: list[str]) -> Classifier:
        """A new last layer on this model. A label that both have starts from the old answer."""
        with self._reading():
            source = build_model(
                self.shape, vectorizer, ngram_dropout=recipe.ngram_dropout, dropout=0.0
            )
            stored = upgraded_weights(source, self.weights)
            for name, weight in source.state_dict().items():
                if not name.endswith("num_batches_tracked"):
                    # A grown alphabet adds rows or columns, which keep their fresh values.
                    weight[tuple(map(slice, stored[name].shape))] = stored[name]
        model = Classifier(recipe, vectorizer, len(codes), source)
        model.scale_logits(0)
        for row, code in enumerate(codes):
            if code in self.codes:
                model.last_layer.weight[row, self.codes.index(code)] = _SHARED_LABEL_WEIGHT
        return model

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except (KeyError, IndexError, TypeError, ValueError, RuntimeError):
            raise SurnamerError(
                f"The weights of {self.name} do not fit its stated shape. Export it again."
            ) from None


def load_pretrained(init: str) -> Pretrained:
    if init not in SHIPPED and is_run(Path(init)):
        return _from_run(init, load_run(Path(init)))
    return _from_bundle(init, load_bundle(init))


def _from_run(name: str, run: Run) -> Pretrained:
    return Pretrained(
        name=name,
        shape=run.model.shape(),
        vectorizer=run.vectorizer,
        codes=run.labels.codes,
        weights=run.model.state_dict(),
        licence=run.licence,
        evidence=run.evidence,
        part=lambda part: _from_run(name, run.parts[part]) if part in run.parts else None,
    )


def _from_bundle(name: str, bundle: Bundle) -> Pretrained:
    import onnx

    metadata = bundle.metadata
    open_graph(bundle, "cpu")  # refuses a graph that names outside files
    with bundle.reading(METADATA):
        shape = dict(metadata.training["shape"], stored_as=metadata.export["weights"])
    with bundle.reading(MODEL):
        weights = stored_weights(onnx.load_from_string(bundle.files[MODEL]))
    return Pretrained(
        name=name,
        shape=shape,
        vectorizer=bundle.vectorizer,
        codes=bundle.labels.codes,
        weights=weights,
        licence=metadata.licence,
        evidence=metadata.evidence,
        part=lambda part: _from_bundle(name, bundle.part(part)) if part in metadata.parts else None,
    )
