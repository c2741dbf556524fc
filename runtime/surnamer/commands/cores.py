"""How many cores this process may use."""

import math
import os

_QUOTA_FILES = (  # a container's share of time, and the period that it is a share of
    ("/sys/fs/cgroup/cpu.max",),
    ("/sys/fs/cgroup/cpu/cpu.cfs_quota_us", "/sys/fs/cgroup/cpu/cpu.cfs_period_us"),
)


def allowed_cores() -> int:
    """The cores that the process may run on, or fewer if a container limits its time."""
    has_affinity = hasattr(os, "sched_getaffinity")
    cores = len(os.sched_getaffinity(0)) if has_affinity else os.cpu_count() or 1
    return min(cores, _quota() or cores)


def _quota() -> int | None:
    for paths in _QUOTA_FILES:
        try:
            quota, period = (int(word) for path in paths for word in _words(path))
        except (OSError, ValueError):  # no such file, or "max"
            continue
        if quota > 0:
            return math.ceil(quota / period)
    return None


def _words(path: str) -> list[bytes]:
    with open(path, "rb") as file:
        return file.read().split()
