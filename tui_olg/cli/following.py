"""`olg run --follow`: playing rows as they come, and keeping them however that ends."""

import os
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from tui_olg.base.errors import InputError
from tui_olg.base.text import listed
from tui_olg.cli import output
from tui_olg.files.exports.writing import WrittenFiles, in_any_of, spare_recordings
from tui_olg.files.tables.log import Log
from tui_olg.learning.alerts import Alerts, Withdrawal
from tui_olg.learning.incidents import Burst, Change
from tui_olg.learning.rate_watch import RateWatch
from tui_olg.session.exploration import Exploration
from tui_olg.session.listed_trials import POLL_INTERVAL
from tui_olg.session.readouts import run_report
from tui_olg.session.readouts.group_report import find_grouping
from tui_olg.session.request import Request
from tui_olg.session.saving import save_recording, save_requested


def follow(session: Exploration, request: Request) -> list[str]:
    """Play until the input ends or a signal comes, then save. Returns what was written where.

    A pipe's rows cannot be read again, so they are saved too if an error ends the following.
    """
    with _noting_signals() as signals:
        try:
            output.notices(session.dataset.notes)
            _play_rows(session, request.by, signals)
        except Exception:
            if session.total:
                _tell(_save(session, request))
            raise
        return _save(session, request)


@contextmanager
def _noting_signals() -> Iterator[list[int]]:
    """A second Ctrl-C or SIGTERM aborts. A hang-up may come twice, and exits after the block."""
    signals: list[int] = []
    with ExitStack() as handlers:

        def note_once(number: int, _: object) -> None:
            signals.append(number)
            handlers.close()

        for number in (signal.SIGINT, signal.SIGTERM):
            handlers.callback(signal.signal, number, signal.signal(number, note_once))
        if sys.platform == "win32" or signal.getsignal(signal.SIGHUP) == signal.SIG_IGN:  # nohup
            yield signals
            return
        usual = signal.signal(signal.SIGHUP, lambda number, _: signals.append(number))
        try:
            yield signals
        finally:
            if signal.SIGHUP in signals:
                os._exit(128 + signal.SIGHUP)  # a dead terminal could not be flushed
            signal.signal(signal.SIGHUP, usual)


def _save(session: Exploration, request: Request) -> list[str]:
    """If the disk or the learner fails, the rows go to a recording wherever there is room."""
    written, record = WrittenFiles(), request.record

    def save_the_rows(path: Path) -> str:
        return save_recording(session, path, request.force and path == record, play=False)

    try:
        with output.progress_bar():
            session.go_to_end()
            return save_requested(session, request, written)
    except (InputError, MemoryError):
        keeper = record or request.log
        if keeper and keeper not in written:
            places = spare_recordings(session.dataset.name)
            _tell([in_any_of([record, *places] if record else places, save_the_rows)])
        raise


def _tell(lines: list[str]) -> None:
    with suppress(OSError):  # nobody may be left to read them
        output.notices(lines)


def _play_rows(session: Exploration, by: str | None, signals: list[int]) -> None:
    live, watch, alerts = session.plan.live, RateWatch(), Alerts()
    assert live is not None
    printed, first_notes = 0, live.notes
    session.go_to_end()
    while True:
        if session.trial_count > printed:
            if by:
                find_grouping(session, by)  # a mistyped one is refused early
            _print_trials(session, live.log, printed)
            printed = session.trial_count
        elif live.tail:
            time.sleep(POLL_INTERVAL)
        if printed:
            for news in alerts.news(watch.incidents(session.outcomes()), printed):
                output.say(_alert(session, news), bold=True)
        if signals or not live.tail or printed == session.settings.steps:
            break
        _read_more(session)
    if signals and printed != session.settings.steps:
        _read_more(session)  # the rows that came during the last pause
    output.notices(live.stop_following())
    output.notice(live.status)
    # The report's warnings are about all the rows, and not only those that were there at first.
    others = [note for note in session.dataset.notes if note not in first_notes]
    session.dataset.notes[:] = others + live.notes


def _read_more(session: Exploration) -> None:
    classes, played = set(session.class_names), session.trial_count
    output.notices(session.read_more())
    if played and (new := set(session.class_names) - classes):
        output.notice(
            f"the classes now include {listed(sorted(new))}, so the trials above are played "
            "again, and some guesses may differ"
        )


def _print_trials(session: Exploration, log: Log, after: int) -> None:
    outcomes, classes = session.catch_up().outcomes, session.classes.names
    for place in range(after, session.position):
        step, done = session.steps[place], outcomes[place]
        guess = f", guessed {classes[done.prediction]}" if done.mistake else ""
        trial = f"{'✗' if done.mistake else '✓'} {session.graph.names[step.vertex]} is {step.label}"
        output.say("  ".join((f"{place + 1:>6,}", *log.cells(step.row), trial + guess)))


def _alert(session: Exploration, news: Change | Withdrawal | Burst) -> str:
    match news:
        case Change(trial, before, after):
            return f"the error rate went from {before:.1%} to {after:.1%} at trial {trial:,}"
        case Withdrawal(change):
            return f"withdrawn: the later rows show no change at trial {change.trial:,}"
        case Burst():
            return run_report.burst_sentence(session, news)
