"""The incidents of a run that keeps growing, at a cost for each new trial that stays the same."""

import time

from tui_olg.learning.incidents import Incidents, find_incidents
from tui_olg.learning.trial import Outcomes

SEARCHED_AT_EVERY_TRIAL_UP_TO = 10_000
SHARE_OF_THE_TIME = 0.01  # that searching a longer run may take, while its trials come slowly


class RateWatch:
    """A search goes through every trial, so in a long run a few new ones may wait for the next."""

    def __init__(self) -> None:
        self._found = Incidents()
        self._searched = 0  # trials
        self._last_serial = 0
        self._next_search = 0.0

    def incidents(self, outcomes: Outcomes) -> Incidents:
        if self._is_due(outcomes):
            started = time.thread_time()
            self._found, self._searched = find_incidents(outcomes), len(outcomes)
            self._last_serial = int(outcomes.serial[-1]) if len(outcomes) else 0
            cost = time.thread_time() - started
            self._next_search = time.monotonic() + cost / SHARE_OF_THE_TIME
        return self._found

    def _is_due(self, outcomes: Outcomes) -> bool:
        searched, new = self._searched, len(outcomes) - self._searched
        if new < 0 or (searched and outcomes.serial[searched - 1] != self._last_serial):
            return True  # the trials that were searched have changed
        if not new:
            return False
        has_grown = new >= searched / SEARCHED_AT_EVERY_TRIAL_UP_TO
        return has_grown or time.monotonic() >= self._next_search
