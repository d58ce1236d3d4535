"""A SuperLU factor on a thread of its own.

scipy frees a factor's memory only on the thread that made it, and may free it when that thread
ends (scipy issue 15921). So the thread lives as long as the factor is wanted, and then drops it.
Python's exit and a fork both end threads by force, so factors are dropped before either.
"""

import os
import threading
import weakref
from collections.abc import Callable
from concurrent.futures import Future

from scipy.sparse.linalg import SuperLU

from tui_olg.base.progress import aside, holding, wait_for

PATIENCE = 1.0  # the collector may call `release` while it holds a lock that the thread needs


class _Home(threading.Thread):
    def __init__(self, make: Callable[[], SuperLU]) -> None:
        super().__init__(name="olg factor", daemon=True)
        self._make = make
        self._unwanted = threading.Event()
        self.made: Future[None] = Future()
        self.factor: SuperLU | None = None

    def run(self) -> None:
        try:
            with aside():
                self.factor = self._make()
        except BaseException as error:
            self.made.set_exception(error)
            return
        self.made.set_result(None)
        self._unwanted.wait()
        self.factor = None

    def release(self) -> None:
        self._unwanted.set()
        if self.made.done() and self is not threading.current_thread():
            self.join(PATIENCE)


class Keeper:
    """Makes the factor when it is first needed, and again after a fork."""

    def __init__(self, make: Callable[[], SuperLU]) -> None:
        self._make = make
        self._home: _Home | None = None
        self._making = threading.Lock()

    @property
    def factor(self) -> SuperLU:
        """For use at once: neither it nor a view of it may outlast the keeper."""
        with holding(self._making, "factorising"):
            while not self._home or (factor := self._home.factor) is None:
                self._home = _Home(self._make)
                weakref.finalize(self, self._home.release)
                self._home.start()
                wait_for(self._home.made, lambda: ("factorising", None))
            return factor


def _release_all() -> None:
    for thread in threading.enumerate():
        if isinstance(thread, _Home):
            thread.release()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_release_all)
