"""The commands that need no torch: each parses options, calls one function and prints."""

import gc
import os

# Both save about 5 ms of start-up. Imports make no garbage, and `Command` turns collection back on.
gc.disable()
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # numpy's pool would spin beyond --threads
