"""Results to standard output; notices and progress to standard error."""

import io
import json
import sys
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TextIO

import click

from tui_olg.base.ascii import in_ascii
from tui_olg.base.progress import listening
from tui_olg.base.text import printable

FAILED_CHECK, BAD_INPUT = 1, 2
QUIET_START, BAR_INTERVAL = 0.5, 0.1
FIRST_WIDE_CHARACTER = "\u2e80"
Row = tuple[str, str, str]  # a readout's name, its value and a note


def prepare_streams() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")


def speaks_unicode(stream: TextIO) -> bool:
    return (stream.encoding or "").lower().replace("-", "") == "utf8"


def _shown(text: str, stream: TextIO) -> str:
    return printable(text) if speaks_unicode(stream) else in_ascii(printable(text))


def say(text: str = "", bold: bool = False) -> None:
    shown = _shown(text, sys.stdout)
    click.echo(click.style(shown, bold=True) if bold else shown)


def notice(text: str) -> None:
    click.echo(_shown(text, sys.stderr), err=True)


def notices(lines: Iterable[str]) -> None:
    for line in lines:
        notice(line)


def error(message: str) -> None:
    notices(f"olg: {message}".split("\n", 1))


def say_json(report: object) -> None:
    click.echo(json.dumps(report, allow_nan=False))


def say_table(
    rows: Sequence[Sequence[str]], right: Sequence[int] = (), heading: bool = False
) -> None:
    """Columns aligned left, except those in `right`. Nothing is cut or wrapped."""
    shown = [[_shown(cell, sys.stdout) for cell in row] for row in rows]
    measure = len
    if any(char >= FIRST_WIDE_CHARACTER for row in shown for cell in row for char in cell):
        from rich.cells import cell_len as measure  # type: ignore[assignment]
    widths = [max(map(measure, column)) for column in zip(*shown, strict=True)]
    for number, row in enumerate(shown):
        gaps = [" " * (width - measure(cell)) for cell, width in zip(row, widths, strict=True)]
        cells = [
            gap + cell if at in right else cell + gap
            for at, (cell, gap) in enumerate(zip(row, gaps, strict=True))
        ]
        say("  ".join(cells).rstrip(), bold=heading and not number)


@contextmanager
def progress_bar() -> Iterator[None]:
    """On a terminal, a bar for work that lasts."""
    if not sys.stderr.isatty():
        yield
        return
    bar = _Bar()
    bar.start()
    try:
        with listening(bar.listen):
            yield
    finally:
        bar.finished.set()
        bar.join()


class _Bar(threading.Thread):
    def __init__(self) -> None:
        super().__init__(daemon=True)
        self.finished = threading.Event()
        self._latest: tuple[str, float | None] = "working", None

    def listen(self, task: str, share_done: float | None) -> None:
        self._latest = task, share_done

    def run(self) -> None:
        if self.finished.wait(QUIET_START):
            return
        from rich import console, progress  # loaded only if it comes to this

        display = progress.Progress(
            progress.TextColumn("{task.description:<32}"),
            progress.BarColumn(),
            progress.TaskProgressColumn(),
            progress.TimeElapsedColumn(),
            console=console.Console(stderr=True),
            transient=True,
            auto_refresh=False,
            redirect_stdout=False,
            redirect_stderr=False,
        )
        with display:
            task = display.add_task("")
            while not self.finished.wait(BAR_INTERVAL):
                name, share = self._latest
                display.tasks[0].total = None if share is None else 1
                done = min(share or 0, 0.99)  # at 1, Rich would stop the clock
                display.update(task, description=_shown(name, sys.stderr), completed=done)
                display.refresh()
