"""Asking what a file means, for the commands that have no screen."""

import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import click

from tui_olg.cli import output
from tui_olg.files.questions import FileQuestion, asked_through
from tui_olg.session.request import Request

BORDERS, SIDES = 2, 4
KEY_NAMES = {"\x1b[A": "up", "\x1b[B": "down", "\xe0H": "up", "\xe0P": "down", " ": "space"}


@contextmanager
def reading_files(request: Request) -> Iterator[None]:
    """A progress bar, which gives way to any question."""
    with ExitStack() as bar:

        def ask(question: FileQuestion) -> int | None:
            bar.close()
            place = _ask(question)
            bar.enter_context(output.progress_bar())
            return place

        bar.enter_context(output.progress_bar())
        with asked_through(ask if _has_keyboard(request) else None):
            yield


def _has_keyboard(request: Request) -> bool:
    """Not in a background job, nor with standard input redirected, unless that is the data."""
    has_input = request.piped or request.pipe is not None or (sys.stdin and sys.stdin.isatty())
    if not (has_input and sys.stderr.isatty()) or os.environ.get("TERM") == "dumb":
        return False
    try:
        return sys.platform == "win32" or os.tcgetpgrp(2) == os.getpgrp()
    except OSError:
        return False


def _ask(question: FileQuestion) -> int | None:
    """The explorer's dialog, drawn below the prompt and rubbed out afterwards."""
    from rich import console, live, panel, text

    from tui_olg.tui.dialogs import FileQuestionBox
    from tui_olg.tui.drawing.ink import Line, line, use_ascii

    def rich_text(row: Line) -> text.Text:
        return text.Text.assemble(*((part.text, part.style or "") for part in row), no_wrap=True)

    use_ascii(not output.speaks_unicode(sys.stderr))
    box, terminal = FileQuestionBox(question, lambda place: place), console.Console(stderr=True)
    with live.Live(console=terminal, auto_refresh=False, transient=True) as shown:
        while True:
            width = min(terminal.width, box.widest + SIDES)
            rows = box.draw(max(1, width - SIDES), max(1, terminal.height - BORDERS - 1))
            title, hint = rich_text(line(box.title)), rich_text(line(box.hint))
            body = console.Group(*map(rich_text, rows))
            frame = panel.Panel(
                body, title=title, subtitle=hint, title_align="left", subtitle_align="right"
            )
            frame.width = width
            shown.update(frame, refresh=True)
            key = click.getchar()
            if key in ("\x1b", "q", ""):
                return None
            if key in box.keys:
                return box.keys.index(key)
            box.press(KEY_NAMES.get(key, key), key)
