"""Using several cores, without BLAS's own threads.

Those spin while they wait for each other, which on a busy machine costs more than they gain.
olg's commands give BLAS one thread, and share large work out among threads that sleep instead.
"""

import math
import os
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import TypeVar

from tui_olg.base.memory import cgroups
from tui_olg.base.progress import State, aside, wait_for

Part = TypeVar("Part")
Result = TypeVar("Result")

THREADS = "OLG_THREADS"
BLAS_THREADS = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
)
QUOTA_FILES = {1: ("cpu.cfs_quota_us", "cpu.cfs_period_us"), 2: ("cpu.max",)}
MOST_THREADS = 8  # sparse products are bound by memory long before a large server runs out of cores


def cores() -> int:
    """Those that this process may use: by its affinity, and by its cgroups' quotas.

    Without the quotas, `olg compare` in a small container would start a process for each of the
    host's cores.
    """
    limits = [
        len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    ]
    with suppress(OSError):  # Linux only
        for group, version in cgroups("cpu"):
            with suppress(OSError, ValueError):  # no such group, or its quota is "max"
                figures = " ".join((group / name).read_text() for name in QUOTA_FILES[version])
                quota, period = map(int, figures.split())
                if quota > 0:
                    limits.append(math.ceil(quota / period))
    return min(limits)


def take_over_from_blas() -> None:
    """Call it before numpy loads. Threads that the user has given to BLAS are left to it."""
    if "numpy" not in sys.modules and not any(name in os.environ for name in BLAS_THREADS):
        os.environ.update(dict.fromkeys(BLAS_THREADS, "1"))
        os.environ.setdefault(THREADS, str(min(cores(), MOST_THREADS)))


def share_out(
    work: Callable[[Part], Result],
    parts: Sequence[Part],
    state: Callable[[], State],
    worth_threads: bool = True,
) -> list[Result]:
    """work(part) for each part, on OLG_THREADS threads. Meanwhile it reports `state`."""
    asked = os.environ.get(THREADS, "")
    threads = min(len(parts), int(asked) if asked.isdecimal() else 1)
    if threads <= 1 or not worth_threads:
        return [work(part) for part in parts]
    pool = ThreadPoolExecutor(threads)
    try:
        outcomes = [pool.submit(aside()(work), part) for part in parts]
        results = [wait_for(outcome, state) for outcome in outcomes]
    except BaseException:
        pool.shutdown(wait=False, cancel_futures=True)
        raise
    pool.shutdown()
    return results
