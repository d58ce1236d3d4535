"""Printing a log: its trials as they arrive, the stretches that differ, and the groups."""

import signal
import time
from contextlib import ExitStack
from itertools import pairwise

from tui_olg.base.text import counted
from tui_olg.cli import output
from tui_olg.files.log_columns import LogColumns
from tui_olg.learning.accuracy import Accuracy
from tui_olg.learning.incidents import stretches
from tui_olg.session.exploration import Exploration
from tui_olg.session.listed_trials import POLL_INTERVAL
from tui_olg.session.readouts import run_report

MOST_GROUPS = 20


def print_stretches(session: Exploration) -> None:
    found, columns = stretches(run_report.mistake_flags(session)), session.columns or LogColumns()
    output.say()
    if not found:
        output.say("The error rate did not rise at any point.")
        return
    rows = [["trials", "wrong", "", *(("from", "to") if columns.time else ())]]
    turns = ["", *("rose" if later.rate > one.rate else "fell" for one, later in pairwise(found))]
    steps = session.steps[session.given :]
    for stretch, turn in zip(found, turns, strict=True):
        ends = stretch.first, stretch.last
        times = [columns.time_of(steps[trial - 1].cells) for trial in ends if columns.time]
        rows.append(["{:,} to {:,}".format(*ends), f"{stretch.rate:.1%}", turn, *times])
    output.say(f"The error rate changed {counted(len(found) - 1, 'time')}:")
    output.say_table(rows, right=[0, 1], heading=True)


def print_groups(session: Exploration, by: str) -> None:
    found = run_report.groups(session, by)
    rows = [[by, "trials", "mistakes", "wrong", "95% interval"]]
    for value, trials, mistakes in found[:MOST_GROUPS]:
        rate = Accuracy.of(mistakes, trials)
        assert rate is not None
        shares = f"{rate.share:.1%}", f"{rate.low:.1%} to {rate.high:.1%}"
        rows.append([value or "(empty)", f"{trials:,}", f"{mistakes:,}", *shares])
    output.say()
    output.say_table(rows, right=[1, 2, 3, 4], heading=True)
    if len(found) > MOST_GROUPS:
        output.say(f"and {len(found) - MOST_GROUPS:,} more, which --json lists")


def follow(session: Exploration, by: str | None) -> None:
    """Play rows as they come, until the input ends or a signal does. A second one aborts."""
    live, printed, changes = session.plan.live, 0, 0
    assert live is not None
    with ExitStack() as handlers:
        signalled = []

        def stop(number: int, _: object) -> None:
            signalled.append(number)
            handlers.close()

        for number in (signal.SIGINT, signal.SIGTERM):
            handlers.callback(signal.signal, number, signal.signal(number, stop))
        session.finish()
        while True:
            if session.trial_count > printed:
                if by:
                    run_report.column_for(session, by)  # a mistyped one is refused early
                _print_trials(session, printed)
                printed, changes = session.trial_count, _print_changes(session, changes)
            elif live.tail:
                time.sleep(POLL_INTERVAL)
            if signalled or not live.tail or printed == session.settings.steps:
                break
            output.notices(session.read_more())
    live.tail = None
    output.notice(live.status)


def _print_trials(session: Exploration, after: int) -> None:
    outcomes, classes = session.catch_up().outcomes, session.classes.names
    for place in range(after, session.position):
        step, done = session.steps[place], outcomes[place]
        guess = f", guessed {classes[done.prediction]}" * done.mistake
        trial = f"{'✗' if done.mistake else '✓'} {session.graph.names[step.vertex]} is {step.label}"
        output.say("  ".join((f"{place + 1:>6,}", *step.cells, trial + guess)))


def _print_changes(session: Exploration, told: int) -> int:
    """Those after the first `told`. Returns how many have been told now."""
    changes = run_report.rate_changes(session)
    for change in changes[told:]:
        text = "the error rate went from {before:.1%} to {after:.1%} at trial {trial:,}"
        output.say(text.format(**change), bold=True)
    return max(told, len(changes))
