"""Makes torch's idle threads sleep.

By default they spin while they wait for work. Beside other busy processes that takes several
times the CPU time of one thread. OpenMP reads its policy once, when torch is first imported.
"""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

_POLICY, _SLEEP = "OMP_WAIT_POLICY", "PASSIVE"


def threads_sleep() -> bool:
    return os.environ.get(_POLICY, "").upper() == _SLEEP


@contextmanager
def sleeping_threads() -> Iterator[None]:
    """Import torch inside this. It does nothing if that is too late, or the user set a policy."""
    if "torch" in sys.modules or _POLICY in os.environ:
        yield
        return
    os.environ[_POLICY] = _SLEEP
    try:
        yield
    finally:
        del os.environ[_POLICY]
