import sys
from contextlib import redirect_stdout
from dataclasses import replace
from typing import Any

import click

from tui_olg.cli import options, output
from tui_olg.cli.asking import reading_files
from tui_olg.session.request import Request


@click.command(cls=options.Command)
@click.argument("graph")
@options.takes(
    *("labels", "learner", "trials", "active", "record"),
    more=[*options.PLAYING, *options.EDITS, *options.RESULTS, "log", "by", "follow"],
)
@options.as_json
def run(as_json: bool, **given: Any) -> int:
    """Play the trials, with no screen."""
    return play(options.request_from(given, on_screen=False), as_json)


def play(request: Request, as_json: bool, quiet: bool = False) -> int:
    """`quiet` leaves out the notes on the files, and the summary. Returns the exit status."""
    from tui_olg.cli.reports import log_text
    from tui_olg.cli.reports.run_text import print_disagreements, print_run
    from tui_olg.files.exports.writing import STANDARD_OUTPUT, csv_text, write_whole
    from tui_olg.session import what_if
    from tui_olg.session.opening import open_exploration
    from tui_olg.session.readouts import run_report
    from tui_olg.session.saving import save_requested

    request = replace(request, on_screen=False)
    with reading_files(request):
        session = open_exploration(request)
    session.plan.require_labels()
    if not quiet:
        output.notices(session.dataset.notes)
    beside_output = sys.stderr if STANDARD_OUTPUT in request.outputs else sys.stdout
    if session.plan.live:
        with redirect_stdout(sys.stderr if as_json else beside_output):
            log_text.follow(session, request.by)
    elif request.by:
        run_report.column_for(session, request.by)  # a mistyped one is refused before the work
    with output.progress_bar():
        session.finish()
        readout = run_report.final_readout(session)
        against = run_report.disagreements(session, request.against) if request.against else None
        saved = save_requested(session, request)
        edited = what_if.summary(session, with_mistakes=True)
    if request.log:
        table = run_report.with_columns(session, run_report.trial_log(session, request.against))
        write_whole(request.log, csv_text(table), request.force)
        saved.append(f"trials written to {request.log}")
    output.notices(run_report.trial_notices(session))
    if as_json and readout.why_no_bound:
        output.notice(f"no bound: {readout.why_no_bound}")
    if readout.advice:
        output.notice(readout.advice)
    output.notices([*(edited if as_json else ()), *saved])
    with redirect_stdout(beside_output):
        if as_json:
            report = run_report.run_json(session, readout) | run_report.log_json(
                session, request.by
            )
            output.say_json(report | ({"against": against} if against else {}))
        else:
            if not quiet:
                print_run(session, readout)
                for line in edited:
                    output.say(line)
                if session.columns:
                    log_text.print_stretches(session)
            if request.by:
                log_text.print_groups(session, request.by)
            if against and request.against:
                if not quiet:
                    output.say()
                print_disagreements(session, request.against, against)
    if readout.violated:
        output.error(f"{session.learner.title} made more mistakes than the bound that it states")
    return output.FAILED_CHECK if readout.violated else 0
