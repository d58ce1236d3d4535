from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from tui_olg.base.text import counted, figure
from tui_olg.cli import options, output
from tui_olg.study.readouts.figures import RunReadout
from tui_olg.study.request import Request

if TYPE_CHECKING:
    from tui_olg.study.sessions.session import Session

DIGITS = 7


@click.command()
@click.argument("graph")
@options.trial_list
@options.playing
@options.as_json
def run(as_json: bool, **given: Any) -> None:
    """Play the trials, with no screen."""
    play(options.request_from(given), as_json)


def play(request: Request, as_json: bool, quiet: bool = False) -> None:
    """`quiet` leaves out the account of the files, and the summary."""
    from tui_olg.study.opening.explorations import open_exploration, require_labels
    from tui_olg.study.readouts.reports import final_readout, run_json, trial_notices
    from tui_olg.study.sessions.saving import save_requested

    with output.progress_bar():
        session = open_exploration(request)
    require_labels(session)
    if not quiet:
        output.notices(session.dataset.notes)
    with output.progress_bar():
        session.finish()
        readout = final_readout(session)
        saved = save_requested(session, request)
    output.notices(trial_notices(session))
    if as_json and readout.why_no_bound:
        output.notice(f"no bound: {readout.why_no_bound}")
    if readout.advice:
        output.notice(readout.advice)
    output.notices(saved)
    if as_json:
        output.say_json(run_json(session, readout))
    elif not quiet:
        _print(session, readout)


def _print(session: Session, readout: RunReadout) -> None:
    active = sum(outcome.move.active for outcome in session.outcomes())
    learner = session.learner
    kernel = f", {session.settings.kernel}" if learner.norm_bound else ""
    picked = f", {active:,} of them active" if active else ""
    output.say(session.dataset.headline, bold=True)
    output.say(f"{learner.title}{kernel}: {counted(session.trial_count, 'trial')}{picked}")
    output.say_table(_rows(readout, session.trial_count, any_active=active > 0), right=[1])
    if readout.per_class and readout.overall.bound is not None:
        output.say()
        _print_classes(readout)


def _rows(readout: RunReadout, trials: int, any_active: bool) -> list[output.Row]:
    overall = readout.overall
    rows: list[output.Row] = []

    def add(name: str, key: str, note: str) -> None:
        if (value := getattr(overall, key)) is not None:
            mark = "≈" if key in readout.estimated else ""
            rows.append((name, mark + figure(value, DIGITS), note))

    add("mistakes", "mistakes", f"{1 - overall.mistakes / trials:.1%} right" if trials else "")
    if any_active:
        add("passive mistakes", "passive_mistakes", "the ones that the bound limits")
    if overall.bound is None:
        rows.append(("bound", "n/a", readout.why_no_bound))
    else:
        add("bound", "bound", _bound_note(readout))
    add("‖g*‖²", "comparator_norm_sq", readout.comparator)
    add("B", "harmonic_mean", "harmonic mean of K[v,v] over the passive mistakes")
    add("Z", "progress", "progress")
    if any_active:
        add("Z_A", "active_progress", "progress in active trials")
    add("‖g‖²", "norm_sq", "the learner's, at the end")
    return rows


def _bound_note(readout: RunReadout) -> str:
    note = "(‖g*‖² − Z_A)·B"
    if readout.per_class:
        note += ", summed over the classes"
    if readout.is_vacuous(readout.overall.bound):
        note += f"; vacuous: there are {counted(readout.passive_trials, 'passive trial')}"
    return note


def _print_classes(readout: RunReadout) -> None:
    rows = [["class against the rest", "passive mistakes", "bound", "‖g*‖²", "B"]]
    for name, own in readout.per_class.items():
        figures = map(figure, (own.bound, own.comparator_norm_sq, own.harmonic_mean))
        rows.append([name, f"{own.passive_mistakes:,}", *figures])
    output.say_table(rows, right=[1, 2, 3, 4], heading=True)
