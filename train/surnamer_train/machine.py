"""The device, threads and random state of torch. A run borrows them and gives them back."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch

from surnamer.errors import SurnamerError
from surnamer_train.config import Config
from surnamer_train.threads import threads_sleep

# Under these batch sizes a step is too short for a second thread to pay for waking it.
_THREADED_BATCH = {"mlp": 1024, "book-mlp": 1024}
_THREADED_CONVOLUTION_BATCH = 64


def device_named(name: str) -> torch.device:
    if name == "cuda" and not torch.cuda.is_available():
        raise SurnamerError(
            "PyTorch finds no CUDA device. Install a CUDA build of torch, or use --device cpu."
        )
    return torch.device("cuda" if name != "cpu" and torch.cuda.is_available() else "cpu")


def useful_threads(config: Config) -> int:
    """All of torch's threads if steps are long and idle threads sleep; otherwise one."""
    long_steps = any(
        recipe.batch_size >= _THREADED_BATCH.get(recipe.model, _THREADED_CONVOLUTION_BATCH)
        for recipe in (*config.members, *config.teachers)
    )
    return torch.get_num_threads() if long_steps and threads_sleep() else 1


@contextmanager
def own_random_state(device: torch.device) -> Iterator[None]:
    with torch.random.fork_rng([torch.cuda.current_device()] if device.type == "cuda" else []):
        yield


@contextmanager
def own_settings(threads: int) -> Iterator[None]:
    """That many threads, and gradients on, whatever the caller has set."""
    before = torch.get_num_threads()
    torch.set_num_threads(threads)
    try:
        with torch.enable_grad():
            yield
    finally:
        torch.set_num_threads(before)


def seed_torch(seed: int, device: torch.device) -> None:
    """Unlike torch.manual_seed, this leaves alone the devices that the run does not use."""
    torch.default_generator.manual_seed(seed)
    if device.type == "cuda":
        torch.cuda.manual_seed(seed)
