"""How two ways of doing a job are timed against each other."""

import gc
import os
import subprocess
import sys
import time
from statistics import median
from typing import NamedTuple

import click

OURS = "ours"
_OUT_OF_THE_RACE = 1.3  # a peer this many times slower than another is not timed again
# A child's peak memory starts at its parent's size, so a small process stands in between.
_WATCHER = """
import os, resource, subprocess, sys, time
os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: int(sys.argv[1])])
start = time.perf_counter()
done = subprocess.run(sys.argv[2:], capture_output=True)
seconds = time.perf_counter() - start
if done.returncode:
    sys.exit(done.stderr.decode())
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(seconds, used.ru_utime + used.ru_stime, used.ru_maxrss, flush=True)
sys.stdout.buffer.write(done.stdout)
"""
CORES = len(os.sched_getaffinity(0))


class Timing(NamedTuple):
    seconds: float
    peak_mb: float | None = None
    cpu_seconds: float | None = None
    printed: str = ""


def time_call(call):
    """As in `timeit`, garbage collection is off: it would slow fastText's many small lists."""
    gc.disable()
    try:
        start = time.perf_counter()
        _kept_until_timed = call()
        return Timing(time.perf_counter() - start)
    finally:
        gc.enable()


def time_process(*command, cores=CORES):
    watcher = [sys.executable, "-S", "-c", _WATCHER, str(cores), *map(str, command)]
    figures, _, printed = subprocess.check_output(watcher, text=True).partition("\n")
    seconds, cpu_seconds, kilobytes = map(float, figures.split())
    return Timing(seconds, kilobytes * 1024 / 1e6, cpu_seconds, printed)


def shown(seconds):
    scale, unit = (1, "s") if seconds >= 1 else (1e3, "ms") if seconds >= 1e-3 else (1e6, "µs")
    return f"{float(f'{seconds * scale:.3g}'):g} {unit}"


def race(path, size, sides, *, rounds, draw=None, per=1):
    """A row of a table: each side's median time, and the fastest peer's time over ours.

    `sides` holds a function that returns a Timing, for OURS and for each peer by its name. They
    take turns. With `draw`, each round calls it for a new input, and passes that to every side.
    """
    timings = {name: [] for name in sides}
    running = list(sides)
    for number in range(rounds):
        drawn = [draw()] if draw else []
        for name in running:
            timings[name].append(sides[name](*drawn))
        seconds = {name: median(one.seconds for one in timings[name]) for name in sides}
        fastest_peer = min(seconds[name] for name in sides if name != OURS)
        if number >= rounds // 3:
            limit = _OUT_OF_THE_RACE * fastest_peer
            running = [name for name in running if name == OURS or seconds[name] < limit]

    row = {"path": path, "size": size}
    for name in sides:
        peak_mb = timings[name][-1].peak_mb
        row[name] = shown(seconds[name] / per) + (f", {peak_mb:,.0f} MB" if peak_mb else "")
    row["ratio"] = f"{fastest_peer / seconds[OURS]:.2f}"
    click.echo(" | ".join(map(str, row.values())), err=True)
    return row
