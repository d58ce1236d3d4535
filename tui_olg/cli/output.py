"""Results to standard output; notices and progress to standard error."""

import io
import json
import sys
import threading
import time
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, redirect_stdout, suppress
from pathlib import Path
from typing import TextIO

import click

from tui_olg.base.batches import batches
from tui_olg.base.progress import Forecast, listening
from tui_olg.base.text import in_ascii, printable
from tui_olg.files.exports.writing import STANDARD_OUTPUT
from tui_olg.summaries.blocks import Block, Heading, Table, aligned

FAILED_CHECK, BAD_INPUT = 1, 2
QUIET_START, BAR_INTERVAL = 0.5, 0.1
FIRST_LINE_AFTER, LONGEST_SILENCE = 30.0, 600.0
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


def beside(outputs: Collection[Path]) -> AbstractContextManager[TextIO]:
    """Print to standard error instead, if one of these files has standard output."""
    return redirect_stdout(sys.stderr if STANDARD_OUTPUT in outputs else sys.stdout)


def error(message: str) -> None:
    notices(f"olg: {message}".split("\n", 1))


def say_json(report: object) -> None:
    """A key's value may be an iterator. It becomes a list, which is never all in memory."""
    for piece in _json_pieces(report):
        click.echo(piece, nl=False)
    click.echo()


def _json_pieces(report: object) -> Iterator[str]:
    encode = json.JSONEncoder(allow_nan=False).encode
    if not isinstance(report, dict):
        yield encode(report)
        return
    yield "{"
    for place, (key, value) in enumerate(report.items()):
        yield f"{', ' if place else ''}{encode(key)}: "
        if isinstance(value, Iterator):
            yield "["
            for number, batch in enumerate(batches(value)):
                yield f"{', ' if number else ''}{encode(batch)[1:-1]}"
            yield "]"
        else:
            yield encode(value)
    yield "}"


def say_table(
    rows: Sequence[Sequence[str]], right: Sequence[int] = (), heading: bool = False
) -> None:
    """Columns aligned left, except those in `right`. Nothing is cut or wrapped."""
    shown = [[_shown(cell, sys.stdout) for cell in row] for row in rows]
    measure = len
    if any(char >= FIRST_WIDE_CHARACTER for row in shown for cell in row for char in cell):
        from rich.cells import cell_len as measure  # type: ignore[assignment]
    for number, line in enumerate(aligned(shown, right, measure)):
        say(line, bold=heading and not number)


def say_blocks(blocks: Iterable[Block]) -> None:
    for block in blocks:
        match block:
            case Table(rows, right, heading):
                say_table(rows, right, heading)
            case Heading(text):
                say(text, bold=True)
            case _:
                say(block)


@contextmanager
def progress_bar() -> Iterator[None]:
    """For work that lasts: a bar on a terminal, and in a log a line now and then."""
    forecast, finished = Forecast(), threading.Event()
    show = _draw_bar if sys.stderr.isatty() else _log_progress
    thread = threading.Thread(target=show, args=(forecast, finished), daemon=True)
    thread.start()
    try:
        with listening(lambda task, share: forecast.hear(task, share, time.monotonic())):
            yield
    finally:
        finished.set()
        thread.join()


def _log_progress(forecast: Forecast, finished: threading.Event) -> None:
    interval = FIRST_LINE_AFTER
    with suppress(OSError):  # the work's own output will meet the same error, and report it
        while not finished.wait(interval):
            share = forecast.share
            done = "" if share is None else f"{share:.0%}"
            parts = forecast.task, done, forecast.time_left(time.monotonic())
            notice(", ".join(filter(None, parts)))
            interval = min(2 * interval, LONGEST_SILENCE)


def _draw_bar(forecast: Forecast, finished: threading.Event) -> None:
    if finished.wait(QUIET_START):
        return
    from rich import console, progress  # loaded only if it comes to this

    display = progress.Progress(
        progress.TextColumn("{task.description:<30}", markup=False),
        progress.BarColumn(bar_width=16),
        progress.TaskProgressColumn(),
        progress.TimeElapsedColumn(),
        progress.TextColumn("{task.fields[left]}"),
        console=console.Console(stderr=True),
        transient=True,
        auto_refresh=False,
        redirect_stdout=False,
        redirect_stderr=False,
    )
    with display:
        task = display.add_task("", left="")
        while not finished.wait(BAR_INTERVAL):
            share = forecast.share
            display.tasks[0].total = None if share is None else 1
            display.update(
                task,
                description=_shown(forecast.task, sys.stderr),
                completed=min(share or 0, 0.99),  # at 1, Rich would stop the clock
                left=forecast.time_left(time.monotonic()),
                refresh=True,
            )
