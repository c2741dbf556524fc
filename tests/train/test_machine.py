import os
import sys

import pytest
import torch

from support import output_of
from surnamer_train.config import make_config
from surnamer_train.machine import useful_threads
from surnamer_train.training import train
from trainings import SMALL, same_weights, split_file

SEEN_BY_TORCH = """
import os, sys
from surnamer_train.command import main
def audit(event, arguments):
    if event == "import" and arguments[0] == "torch":
        print(os.environ.get("OMP_WAIT_POLICY"), flush=True)
        os._exit(0)
sys.addaudithook(audit)
main([])
"""


def test_training_leaves_torch_as_it_found_it_and_does_not_depend_on_it(tmp_path):
    def state():
        flags = torch.backends.cudnn.deterministic, torch.are_deterministic_algorithms_enabled()
        random_state = torch.get_rng_state().tolist(), torch.initial_seed()
        return random_state, torch.get_num_threads(), torch.is_grad_enabled(), flags

    threads = torch.get_num_threads() + 1
    options = SMALL | {"data": split_file(tmp_path), "memory": 99, "threads": threads}
    runs = []
    for seed, gradients in ((1, True), (2, False)):
        with torch.random.fork_rng([]), torch.set_grad_enabled(gradients):
            torch.manual_seed(seed)
            before = state()
            runs.append(train(options, tmp_path / str(seed)))
            assert state() == before
    assert same_weights(*runs)


@pytest.mark.parametrize(
    ("policy", "batch_size", "threads"), [("PASSIVE", 4096, 6), ("PASSIVE", 32, 1), ("", 4096, 1)]
)
def test_more_threads_are_used_only_if_they_help_and_sleep(
    monkeypatch, policy, batch_size, threads
):
    monkeypatch.setenv("OMP_WAIT_POLICY", policy)
    monkeypatch.setattr(torch, "get_num_threads", lambda: 6)
    assert useful_threads(make_config({"batch_size": batch_size})) == threads


def test_the_command_has_threads_sleep_before_torch_loads():
    env = {key: value for key, value in os.environ.items() if key != "OMP_WAIT_POLICY"}
    assert output_of(sys.executable, "-c", SEEN_BY_TORCH, env=env).strip() == "PASSIVE"
