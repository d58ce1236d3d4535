"""A pool of processes that stops at once, and quietly, on Ctrl-C."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Executor, ProcessPoolExecutor
from contextlib import contextmanager
from multiprocessing.synchronize import Event

import threadpoolctl

import tui_olg.session.comparison  # noqa: F401 (loads the BLAS that a worker limits)
from tui_olg.base.errors import InputError
from tui_olg.base.messages import Flag
from tui_olg.base.progress import ctrl_c_at_reports, listen_from_now_on
from tui_olg.base.threads import THREADS, cores


def _start_worker(stop: Event) -> None:
    def stop_if_asked(*_: object) -> None:
        if stop.is_set():
            raise CancelledError

    def leave_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    listen_from_now_on(stop_if_asked)
    sys.stdout = sys.stderr  # what a user's learner prints is no part of the result
    # The pool has a process on every core already.
    threadpoolctl.threadpool_limits(1)
    os.environ[THREADS] = "1"
    threading.Thread(target=leave_with_parent, daemon=True).start()


@contextmanager
def process_pool(jobs: int | None, tasks: int) -> Iterator[Executor | None]:
    """None where one process is enough."""
    workers = min(jobs or cores(), tasks)
    if workers <= 1:
        yield None
        return
    context = multiprocessing.get_context("spawn")
    stop = context.Event()
    with ctrl_c_at_reports(), ProcessPoolExecutor(workers, context, _start_worker, (stop,)) as pool:
        # Workers started now ignore Ctrl-C from their first instruction, and leave it to us.
        handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
        for _ in range(workers):
            pool.submit(int)
        signal.signal(signal.SIGINT, handler)
        try:
            yield pool
        except BrokenExecutor:
            raise InputError(
                "a worker died, perhaps out of memory; try fewer ", Flag("jobs")
            ) from None
        except BaseException:
            stop.set()
            pool.shutdown(cancel_futures=True)
            raise
