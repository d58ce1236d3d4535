"""How long computations say where they are and how long is left, and where they can be stopped."""

import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from typing import NamedTuple, TypeAlias, TypeVar

from tui_olg.base.context import set_to

Listener: TypeAlias = Callable[[str, float | None], None]
State: TypeAlias = tuple[str, float | None]  # a task, and the share of it that is done
Result = TypeVar("Result")

# The tasks that make up a run, which `session.long_runs` watches.
PASSIVE, ACTIVE, ADVERSARY = "playing trials", "playing active trials", "playing the adversary"
COMPARING = "comparing"

POLL = 0.05  # seconds between reports, while waiting
_unfinished: set[object] = set()
_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)
LEAST_WATCHED = 1.0  # seconds; a pace taken over less is mostly noise


def report(task: str, share_done: float | None = None) -> None:
    """Tell the listener, if there is one. It stops the work by raising."""
    if listener := _listener.get():
        listener(task, share_done)


def listen_from_now_on(listener: Listener) -> None:
    _listener.set(listener)


def listening(listener: Listener | None) -> AbstractContextManager[None]:
    return set_to(_listener, listener)


def also_listening(listener: Listener) -> AbstractContextManager[None]:
    """Beside the listener that there is."""
    outer = _listener.get()

    def tell_both(task: str, share_done: float | None) -> None:
        if outer:
            outer(task, share_done)
        listener(task, share_done)

    return listening(tell_both)


@contextmanager
def reporting_as(state: Callable[[], State]) -> Iterator[None]:
    """Report inner work as the state of the whole, so that one bar does not flicker."""
    report(*state())
    outer = _listener.get()
    with listening((lambda *_: outer(*state())) if outer else None):
        yield


def as_part_of(task: str, share_done: float) -> AbstractContextManager[None]:
    return reporting_as(lambda: (task, share_done))


@contextmanager
def ctrl_c_at_reports() -> Iterator[None]:
    """Hold Ctrl-C until the next `report`. Raised anywhere, it could leave a lock taken."""
    outer = _listener.get()
    pressed: list[int] = []

    def listen(task: str, share_done: float | None) -> None:
        if pressed:
            raise KeyboardInterrupt
        if outer:
            outer(task, share_done)

    handler = signal.signal(signal.SIGINT, lambda number, _: pressed.append(number))
    try:
        with listening(listen):
            yield
    finally:
        signal.signal(signal.SIGINT, handler)


def wait_for(outcome: Future[Result], state: Callable[[], State]) -> Result:
    """Another thread's result. The listener hears of `state` meanwhile, and can stop the wait."""
    report(*state())
    while not wait([outcome], timeout=POLL).done:
        report(*state())
    return outcome.result()


@contextmanager
def holding(lock: threading.Lock, task: str) -> Iterator[None]:
    """Take a lock that is held through long work, in a wait that can be stopped."""
    while not lock.acquire(timeout=POLL):
        report(task)
    try:
        yield
    finally:
        lock.release()


def meanwhile(task: str, call: Callable[[], Result]) -> Callable[[], Result]:
    """Start the call on a thread. The function returned waits, and passes on what it reports."""
    outcome: Future[Result] = Future()
    latest: State = task, None

    def listen(task: str, share_done: float | None) -> None:
        nonlocal latest
        latest = task, share_done

    def work() -> None:
        try:
            with listening(listen), aside():
                result = call()
        except BaseException as error:
            outcome.set_exception(error)
        else:
            outcome.set_result(result)

    threading.Thread(target=work, daemon=True).start()
    return lambda: wait_for(outcome, lambda: latest)


def interruptibly(task: str, call: Callable[[], Result]) -> Result:
    """Make one long library call so that Ctrl-C and the listener still get a turn."""
    return meanwhile(task, call)()


@contextmanager
def aside() -> Iterator[None]:
    """Mark work that may outlast the wait for it. Its result must show only after the block."""
    _unfinished.add(token := object())
    try:
        yield
    finally:
        _unfinished.discard(token)


def work_abandoned() -> bool:
    """Whether a call that nobody waits for any more is still running."""
    return bool(_unfinished)


class _Sighting(NamedTuple):
    time: float
    share: float


class Forecast:
    """Hears `report`'s tasks and shares. Another thread may read it meanwhile."""

    def __init__(self) -> None:
        self.task = "working"
        self._span: tuple[_Sighting, _Sighting] | None = None

    def hear(self, task: str, share: float | None, now: float) -> None:
        span = self._span if task == self.task else None
        if share is None:
            span = None
        elif span is None or share < span[1].share:
            span = _Sighting(now, share), _Sighting(now, share)
        elif share > span[1].share:
            span = span[0], _Sighting(now, share)
        self.task, self._span = task, span

    @property
    def share(self) -> float | None:
        span = self._span
        return span[1].share if span else None

    def time_left(self, now: float) -> str:
        """Such as "about 3 min left", or nothing while that is unknown."""
        if (span := self._span) is None:
            return ""
        first, last = span
        if last.time - first.time < LEAST_WATCHED:
            return ""
        pace = (last.time - first.time) / (last.share - first.share)
        seconds = pace * (1 - last.share) - (now - last.time)
        return "" if seconds < 1 else f"{roughly(seconds)} left"


def roughly(seconds: float) -> str:
    if seconds < 90:
        return f"about {seconds:.0f} s"
    minutes = seconds / 60
    return f"about {minutes:.0f} min" if minutes < 90 else f"about {minutes / 60:.1f} h"
