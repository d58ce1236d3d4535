from types import SimpleNamespace

import numpy as np

from tui_olg.learning import rate_watch
from tui_olg.learning.incidents import find_incidents
from tui_olg.learning.rate_watch import RateWatch
from tui_olg.learning.trial import Trials


def test_a_long_run_is_searched_seldom_but_never_left_behind(monkeypatch):
    trials, searches, now = Trials.blank(50_000, 1), [], [0.0]
    trials.serial[:] = trials.vertex[:] = np.arange(1, 50_001)
    trials.prediction[49_900:] = 1

    def search(outcomes):
        searches.append(len(outcomes))
        now[0] += 0.01
        return find_incidents(outcomes)

    clock = SimpleNamespace(thread_time=lambda: now[0], monotonic=lambda: now[0])
    monkeypatch.setattr(rate_watch, "time", clock)
    monkeypatch.setattr(rate_watch, "find_incidents", search)
    watch = RateWatch()
    for count in (*range(1, 30), *range(49_978, 50_001)):
        watch.incidents(trials[:count])
    assert searches == [*range(1, 30), *range(49_978, 50_001, 5)]
    now[0] += 2
    assert watch.incidents(trials).stretches[-1][:2] == (49_901, 50_000)
    trials.prediction[49_900:], trials.serial[49_900:] = 0, -1
    assert not watch.incidents(trials).stretches
