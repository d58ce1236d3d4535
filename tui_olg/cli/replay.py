from dataclasses import replace
from typing import Any

import click

from tui_olg.base.text import counted
from tui_olg.cli import options, output
from tui_olg.cli.asking import reading_files
from tui_olg.cli.run import play
from tui_olg.cli.screen import open_screen, screen_flags
from tui_olg.session.request import Request


@click.command(cls=options.Command)
@click.argument("trials", metavar="RECORDING")
@click.option(
    "--check", is_flag=True, help="No screen: exit 1 at the first prediction that differs."
)
@options.takes(
    *("graph", "learner", "against", "by", "handout"),
    more=[*options.PLAYING, *options.EDITS, *options.RESULTS, *options.ON_SCREEN, "log"],
)
@options.as_json
@screen_flags
def replay(check: bool, as_json: bool, **given: Any) -> int:
    """Play a recording again. A flag wins over its settings."""
    request = options.request_from(given)
    if not (check or as_json or request.log or request.against or request.by or request.handout):
        return open_screen(request, given)
    differs = check and not _check(request, as_json)
    status = 0
    if request.handout:
        _write_handout(replace(request, on_screen=False))
        request = replace(request, handout=None)
    if as_json or request.outputs or request.against or request.by:
        status = play(request, as_json, quiet=check)
    return output.FAILED_CHECK if differs else status


def _write_handout(request: Request) -> None:
    from tui_olg.session.handout import save_handout
    from tui_olg.session.opening import open_exploration

    with reading_files(request):
        lesson = open_exploration(request)
        saved = save_handout(lesson, request)
    output.notices([*lesson.dataset.notes, saved])


def _check(request: Request, as_json: bool) -> bool:
    """Say whether every prediction is as recorded, and return that."""
    from tui_olg.session.opening import check_recording

    with reading_files(request):
        checked = check_recording(request)
    output.notices(checked.notes)
    tell = output.notice if as_json else output.say
    agreed = f"{counted(checked.trials, 'prediction')} checked, all as recorded"
    tell(checked.difference or (agreed if checked.trials else "there is no prediction to check"))
    return not checked.difference
