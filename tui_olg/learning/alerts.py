"""What is new about a followed log's error rate, after all that has been told of it."""

from typing import NamedTuple

from tui_olg.learning.incidents import Burst, Change, Incidents


class Withdrawal(NamedTuple):
    """Later trials did not bear out a change that was told."""

    change: Change


class _Told(NamedTuple):
    change: Change
    trials: int  # that had been played by then


class Alerts:
    """A change is told once, though its place may shift as more trials come."""

    def __init__(self) -> None:
        self._standing: list[_Told] = []
        self._causes: set[int] = set()  # of the bursts that were told

    def news(self, found: Incidents, trials: int) -> list[Change | Withdrawal | Burst]:
        """`found` are the incidents of all the `trials` so far."""
        news: list[Change | Withdrawal | Burst] = []
        untold, standing = found.changes, []
        for told in self._standing:
            if same := _as_it_is_now(told, untold):
                untold.remove(same)
                standing.append(told)
            else:
                news.append(Withdrawal(told.change))
        for change in untold:
            follows_a_rise = any(told.change.trial < change.trial for told in standing)
            if change.trial in found.alarming or (follows_a_rise and not change.is_rise):
                standing.append(_Told(change, trials))
                news.append(change)
        self._standing = standing
        news += [burst for burst in found.bursts if burst.cause not in self._causes]
        self._causes.update(burst.cause for burst in found.bursts)
        return news


def _as_it_is_now(told: _Told, changes: list[Change]) -> Change | None:
    """The nearest change in the same direction. One that began after the telling is another."""
    alike = (each for each in changes if each.is_rise == told.change.is_rise)
    begun = (each for each in alike if each.trial <= told.trials)
    return min(begun, key=lambda each: abs(each.trial - told.change.trial), default=None)
