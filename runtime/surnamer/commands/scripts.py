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
    """Import a command and run it."""
    # numpy's pool of threads would spin beyond --threads, and takes 5 ms to start.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # pyarrow's own allocator holds on to tens of megabytes that it has freed.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    gc.disable()  # imports make no garbage, and collecting during them takes 5 ms
    main = import_module(f"surnamer.commands.{command}").main
    gc.freeze()  # and they are here to stay: no collection, now or at exit, need visit them
    gc.enable()
    main()
