"""What the installed scripts call. The process is theirs alone, so they may tune it."""

import gc
import os
from importlib import import_module


def predict() -> None:
    _run("predict")


def summary() -> None:
    _run("summary")


def evaluate() -> None:
    _run("evaluate")


def _run(command: str) -> None:
    """Import a command and run it. Each of the two settings saves about 5 ms of start-up."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # numpy's pool would spin beyond --threads
    gc.disable()  # imports make no garbage
    main = import_module(f"surnamer.commands.{command}").main
    gc.freeze()  # and they are here to stay: no collection, now or at exit, need visit them
    gc.enable()
    main()
