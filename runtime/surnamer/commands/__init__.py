"""The commands that need no torch: each parses options, calls one function and prints."""

import gc

gc.disable()  # imports make no garbage, and looking for it costs 5 ms; `Command` turns it back on
