"""Adam for the networks, and L-BFGS for the few numbers of calibration.

Neither uses a torch.optim class: making one imports torch's compiler, which takes longer than
training on a few thousand names does.
"""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.optimize import minimize
from torch import Tensor
from torch.optim.adamw import adamw

from surnamer_train.config import Recipe
from surnamer_train.models import Classifier

AdamState = dict[str, list[Tensor]]


class Adam:
    """torch's fused AdamW at its usual settings, with a lower rate below the last layer."""

    def __init__(self, model: Classifier, recipe: Recipe) -> None:
        self._weights, self._decay = list(model.parameters()), recipe.weight_decay
        last = {id(weight) for weight in model.last_layer.parameters()}
        self._rate_shares = [1.0 if id(w) in last else recipe.encoder_rate for w in self._weights]
        self.state: AdamState = {
            "means": [torch.zeros_like(weight) for weight in self._weights],
            "squares": [torch.zeros_like(weight) for weight in self._weights],
            "steps": [torch.zeros((), device=weight.device) for weight in self._weights],
        }

    def load(self, saved: AdamState) -> None:
        for name, tensors in self.state.items():
            for tensor, value in zip(tensors, saved[name], strict=True):
                tensor.copy_(value)

    @torch.no_grad()
    def step(self, rate: float) -> None:
        """Apply the gradients, and set them to zero."""
        for number, weight in enumerate(self._weights):
            if weight.grad is None:
                continue
            adamw(
                params=[weight],
                grads=[weight.grad],
                exp_avgs=[self.state["means"][number]],
                exp_avg_sqs=[self.state["squares"][number]],
                max_exp_avg_sqs=[],
                state_steps=[self.state["steps"][number]],
                lr=rate * self._rate_shares[number],
                weight_decay=self._decay,
                beta1=0.9,
                beta2=0.999,
                eps=1e-8,
                amsgrad=False,
                maximize=False,
                fused=True,
            )
            weight.grad.zero_()


def minimised(
    loss: Callable[[Tensor], Tensor], start: Sequence[float], least: float, most: float
) -> list[float]:
    """The numbers, each from `least` to `most`, at which `loss` is lowest."""

    def with_gradient(values: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        free = torch.tensor(values, dtype=torch.float32, requires_grad=True)
        value = loss(free)
        return value.item(), torch.autograd.grad(value, free)[0].double().numpy()

    bounds = [(least, most)] * len(start)
    found = minimize(with_gradient, start, jac=True, method="L-BFGS-B", bounds=bounds, tol=1e-5)
    return [float(value) for value in found.x]
