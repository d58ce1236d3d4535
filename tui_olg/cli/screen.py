"""Opening the screen for a command, and reporting how it ended."""

import os
import signal
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from typing import Any

import click

from tui_olg.base.errors import InputError
from tui_olg.base.options import Group
from tui_olg.cli import output
from tui_olg.cli.flags import GroupedOption
from tui_olg.session.request import Request

NO_TERMINAL = "the screen needs a terminal (over SSH, use ssh -t).\nWithout one, use {}."
INSTEAD = "`olg run GRAPH`, `olg bounds GRAPH` or `olg replay RECORDING --check`"
INSTEAD_OF_LABELLING = "--questions N and --answers FILE, or --questions 0 just to export"


def screen_flags(command: Callable[..., Any]) -> Callable[..., Any]:
    flag = partial(click.option, cls=GroupedOption, group=Group.SCREEN)
    mouse = flag("--mouse/--no-mouse", default=True, help="Without it, text can be selected.")
    ascii_only = flag("--ascii", "ascii_only", is_flag=True, help="Draw with ASCII only.")
    return ascii_only(mouse(command))


def open_screen(request: Request, options: Mapping[str, Any]) -> int:
    from tui_olg.worker.client import Worker  # which the other commands need not load
    from tui_olg.worker.commands import Open

    _claim_terminal(NO_TERMINAL.format(INSTEAD_OF_LABELLING if request.labelling else INSTEAD))
    worker = Worker(request.outputs)  # first, so that it reads the graph while Textual loads
    if not request.picking:
        worker.send(Open(request))
    for name in ("COLUMNS", "LINES"):  # Textual would believe them even after a resize
        os.environ.pop(name, None)
    os.environ.setdefault("TEXTUAL_FPS", "500")  # a frame waits for the next tick; idle, none ticks
    try:
        from tui_olg.tui.app import Explorer

        app = Explorer(worker, request, options["ascii_only"] or _shows_only_ascii())
        app.run(mouse=options["mouse"])
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)  # the screen's is still set
        farewell = worker.close(_tell, output.progress_bar)
    with suppress(OSError):  # after a hang-up there is nobody to tell
        prefix = "olg: " if farewell.status == output.BAD_INPUT else ""
        output.notices((prefix + "\n".join(farewell.lines)).splitlines())
    if app.stopped_by:
        os._exit(128 + app.stopped_by)  # a dead terminal could not be flushed
    return app.return_code or farewell.status


def _tell(line: str) -> None:
    with suppress(OSError):
        output.notice(line)


def _shows_only_ascii() -> bool:
    if os.environ.get("TERM", "").startswith("linux"):  # its font has no braille, and few shapes
        return True
    locale = os.environ.get("LC_ALL")
    if not locale and sys.flags.utf8_mode:  # which Python turns on in the C locale
        locale = os.environ.get("LANG")
    return locale in ("C", "POSIX") or not output.speaks_unicode(sys.stderr)


def _claim_terminal(refusal: str) -> None:
    if not (os.isatty(1) and os.isatty(2)) or os.environ.get("TERM") == "dumb":
        raise InputError(refusal)
    if os.isatty(0):
        return
    # A pipe has been read by now, and keys have to come from the terminal.
    if sys.platform == "win32":
        raise InputError("on Windows the screen takes its keys from standard input; name a file")
    try:
        os.dup2(os.open(os.ttyname(2), os.O_RDWR | os.O_NOCTTY), 0)
    except OSError:
        raise InputError(refusal) from None
