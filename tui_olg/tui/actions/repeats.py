"""Telling a key that is held down from one that is pressed again."""

from collections.abc import Callable

from textual.timer import Timer

REPEAT_GAP = 0.12  # keyboards repeat every 0.03 to 0.09 s; fingers are slower
LONGEST_DELAY = 1.2  # from the press to a keyboard's first repeat


class RepeatGuard:
    """A key's first repeat looks like a second press, so that waits to see if a third follows."""

    def __init__(self, after: Callable[[float, Callable[[], None]], Timer]) -> None:
        self._after = after
        self._last = ("", 0.0)
        self._waiting: tuple[Timer, Callable[[], object]] | None = None
        self._held = False

    def press(self, key: str, time: float, run: Callable[[], object]) -> bool:
        """Run it now, shortly or never. Returns whether the key is being held."""
        last_key, last_time = self._last
        self._last = key, time
        gap = time - last_time if key == last_key else LONGEST_DELAY
        self._held = gap < REPEAT_GAP and (self._held or self._waiting is not None)
        self._settle(wanted=not self._held)
        if gap >= LONGEST_DELAY:
            run()
        elif not self._held:
            self._waiting = self._after(REPEAT_GAP, self._settle), run
        return self._held

    def other_key(self) -> None:
        self._last = ("", 0.0)
        self._settle()

    def _settle(self, wanted: bool = True) -> None:
        if self._waiting:
            (timer, run), self._waiting = self._waiting, None
            timer.stop()
            if wanted:
                run()
