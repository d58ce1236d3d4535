"""Playing trials by the clock. A slow worker or link costs frames, and never builds a backlog."""

import time
from collections.abc import Callable

from textual.timer import Timer

SPEEDS = (0.5, 1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 5000)
FIRST_SPEED = 5
FRAME = 0.08
LONGEST_CATCH_UP = 0.5


class Player:
    """`ready` says whether the last frame has been computed and has reached the user."""

    def __init__(
        self,
        every: Callable[[float, Callable[[], None]], Timer],
        ready: Callable[[], bool],
        step: Callable[[int], None],
    ) -> None:
        self._every = every
        self._ready = ready
        self._step = step
        self._timer: Timer | None = None
        self._pace = SPEEDS.index(FIRST_SPEED)
        self._owed = self._last_tick = 0.0

    @property
    def playing(self) -> bool:
        return self._timer is not None

    @property
    def speed(self) -> float:
        return SPEEDS[self._pace]

    def change_speed(self, notches: int) -> None:
        self._pace = max(0, min(len(SPEEDS) - 1, self._pace + notches))

    def toggle(self) -> None:
        if self._timer:
            self.pause()
        else:
            self._owed = 1.0
            self._last_tick = time.monotonic()
            self._timer = self._every(FRAME, self._tick)

    def pause(self) -> None:
        if self._timer:
            self._timer.stop()
        self._timer = None

    def _tick(self) -> None:
        now = time.monotonic()
        most_owed = max(1.0, LONGEST_CATCH_UP * self.speed) + FRAME * self.speed
        self._owed = min(most_owed, self._owed + (now - self._last_tick) * self.speed)
        self._last_tick = now
        if self.playing and self._owed >= 1 and self._ready():
            self._step(int(self._owed))
            self._owed %= 1
