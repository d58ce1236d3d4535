import os
import sys
import threading

import pytest

from tui_olg.base import threads
from tui_olg.base.progress import Forecast, listening, meanwhile, report, work_abandoned
from tui_olg.cli import output


def test_the_time_left_follows_the_pace_of_one_task():
    forecast = Forecast()
    forecast.hear("playing", 0.0, now=100)
    assert forecast.time_left(now=101) == ""
    forecast.hear("playing", 0.1, now=130)
    forecast.hear("playing", 0.1, now=150)
    assert forecast.time_left(now=160) == "about 4 min left"
    assert forecast.time_left(now=380) == "about 20 s left"
    assert forecast.time_left(now=500) == ""
    forecast.hear("saving", 0.5, now=500)
    assert (forecast.share, forecast.time_left(now=500)) == (0.5, "")


def test_a_log_is_told_how_long_work_goes(monkeypatch):
    lines, told = [], threading.Event()

    def notice(line):
        lines.append(line)
        if "%" in line:
            told.set()

    monkeypatch.setattr(output, "FIRST_LINE_AFTER", 0.001)
    monkeypatch.setattr(output, "notice", notice)
    with output.progress_bar():
        report("playing trials", 0.25)
        assert told.wait(60)
    assert lines[-1] == "playing trials, 25%"


def test_a_wait_passes_on_the_threads_reports_and_can_be_stopped():
    release = threading.Event()

    def work():
        report("factorising", 0.5)
        release.wait()
        return 7

    def stop_halfway(task, share):
        if (task, share) == ("factorising", 0.5):
            raise KeyboardInterrupt

    result = meanwhile("working", work)
    with listening(stop_halfway), pytest.raises(KeyboardInterrupt):
        result()
    assert work_abandoned()
    release.set()
    assert result() == 7 and not work_abandoned()


def test_work_is_shared_out_and_comes_back_in_order(monkeypatch):
    monkeypatch.setenv(threads.THREADS, "2")
    both = threading.Barrier(2)

    def double(part):
        both.wait(60)
        return 2 * part

    assert threads.share_out(double, range(6), lambda: ("doubling", None)) == [0, 2, 4, 6, 8, 10]


@pytest.mark.parametrize("given", [{}, {"OMP_NUM_THREADS": "4"}])
def test_blas_gets_one_thread_unless_the_user_has_chosen(given, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(os, "environ", environment := dict(given))
        patch.delitem(sys.modules, "numpy", raising=False)
        threads.take_over_from_blas()
    if given:
        assert environment == given
    else:
        assert environment["OPENBLAS_NUM_THREADS"] == "1" and int(environment[threads.THREADS]) >= 1
