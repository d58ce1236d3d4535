"""Putting olg's own keyboard and its cell diff between Textual and the terminal.

This file and `keyboard.py` use what Textual does not publish: its drivers, an app's `_driver`, and
its parser of keys. Hence `pyproject.toml` allows one minor version of it.
"""

import os
import select
import sys
from contextlib import suppress
from typing import Any

from textual.app import App
from textual.constants import ESCAPE_DELAY

from tui_olg.tui.terminal.cell_diff import CellDiff
from tui_olg.tui.terminal.keyboard import Keyboard
from tui_olg.tui.terminal.link import SCREEN

if sys.platform == "win32":
    from textual.drivers.windows_driver import WindowsDriver as SystemDriver
else:
    from textual.drivers.linux_driver import LinuxDriver as SystemDriver

# Reports of the mouse's motion, and resizing in band, which would have the mouse count pixels.
UNWANTED = ("\x1b[?1003h", "\x1b[?2048$p")
LOOK_UP_EVERY = 0.1  # seconds, to see whether the app has ended


class TerminalApp(App[None]):
    """An app that sends only the cells that changed, in the terminal's own colours."""

    def __init__(self, ascii_only: bool) -> None:
        # Left to Textual, NO_COLOR would turn the terminal's default colours black.
        colourless = bool(os.environ.pop("NO_COLOR", ""))
        self.cell_diff = CellDiff(ascii_only, colourless)
        super().__init__(driver_class=DiffingDriver)
        self.theme = "ansi-dark"
        self.animation_level = "none"

    def write_directly(self, data: str) -> None:
        if self._driver:
            self._driver.write(data)


class DiffingDriver(SystemDriver):
    def __init__(self, app: TerminalApp, **options: Any) -> None:
        super().__init__(app, **options)
        self._cell_diff = app.cell_diff

    def write(self, data: str) -> None:
        if data in UNWANTED:
            return
        with suppress(OSError):  # no terminal is left to measure
            columns, rows = os.get_terminal_size(SCREEN)
            if changes := self._cell_diff.translate(data, (columns or 80, rows or 25)):
                super().write(changes)

    if sys.platform != "win32":  # where Textual reads the console's events, not bytes

        def run_input_thread(self) -> None:
            keyboard = Keyboard()
            while not self.exit_event.is_set():
                patience = ESCAPE_DELAY if keyboard.undecided else LOOK_UP_EVERY
                arrived, _, _ = select.select([self.fileno], [], [], patience)
                events = keyboard.feed(os.read(self.fileno, 4096)) if arrived else keyboard.pause()
                for event in events:
                    self.process_message(event)
