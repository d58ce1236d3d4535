"""Textual's driver, writing through the cell diff and reading through our keyboard."""

import os
import select
from contextlib import suppress
from typing import Any

from textual.constants import ESCAPE_DELAY
from textual.driver import Driver

from tui_olg.tui.terminal.cell_diff import CellDiff
from tui_olg.tui.terminal.keyboard import Keyboard
from tui_olg.tui.terminal.link import SCREEN

# Reports of the mouse's motion, and resizing in band, which would have the mouse count pixels.
UNWANTED = ("\x1b[?1003h", "\x1b[?2048$p")
LOOK_UP_EVERY = 0.1


def our_driver(driver: type[Driver], diff: CellDiff) -> type[Driver]:
    def write(self: Driver, data: str) -> None:
        with suppress(OSError):  # no terminal is left to measure
            columns, rows = os.get_terminal_size(SCREEN)
            if data not in UNWANTED and (
                changes := diff.translate(data, (columns or 80, rows or 25))
            ):
                driver.write(self, changes)

    def run_input_thread(self: Any) -> None:
        keyboard = Keyboard()
        while not self.exit_event.is_set():
            patience = ESCAPE_DELAY if keyboard.undecided else LOOK_UP_EVERY
            arrived, _, _ = select.select([self.fileno], [], [], patience)
            for event in keyboard.feed(os.read(self.fileno, 4096)) if arrived else keyboard.pause():
                self.process_message(event)

    return type("OlgDriver", (driver,), {"write": write, "run_input_thread": run_input_thread})
