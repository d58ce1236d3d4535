"""How long a task still has to go, from the pace at which it has come so far."""

from typing import NamedTuple

LEAST_WATCHED = 1.0  # seconds; a pace taken over less is mostly noise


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
        if seconds < 1:
            return ""
        if seconds < 90:
            return f"about {seconds:.0f} s left"
        minutes = seconds / 60
        return (
            f"about {minutes:.0f} min left" if minutes < 90 else f"about {minutes / 60:.1f} h left"
        )
