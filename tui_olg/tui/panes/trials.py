"""The trial log, newest first, down to the account of what was read."""

from collections.abc import Iterator
from itertools import islice

from rich.cells import cell_len

from tui_olg.base.notes import Level
from tui_olg.base.text import counted, signed
from tui_olg.tui.drawing.ink import BAD, DIM, GOOD, WARNING, Line, cell, line, width_of, wrap
from tui_olg.tui.panes.base import Pane
from tui_olg.tui.state import State

WORDY_FROM = 56
SCORE_WIDTH = 7


class TrialLog(Pane):
    heading = "Trials"

    def draw(self, state: State, width: int, height: int) -> list[Line]:
        notes = []
        for note in state.scene.notes:
            notes += wrap(line((note, WARNING if note.level is Level.WARNING else DIM)), width, 2)
        if not state.log:
            hint = "Press space for the first trial, or p to play."
            if state.now.standing:
                hint = "Each answer will be listed here."
            return notes or wrap(line((hint, DIM)), width)
        self.top = min(self.top, max(0, len(state.log) + len(notes) - 1))
        self.footnote = f"{self.top:,} newer above" if self.top else ""
        lines = list(islice(self._entries(state, width, height), height))
        return (lines + notes[max(0, self.top - len(state.log)) :])[:height]

    def _entries(self, state: State, width: int, height: int) -> Iterator[Line]:
        newest = len(state.log) - self.top
        numbers = range(newest, max(0, newest - height), -1)
        names = [state.scene.names[state.log[number - 1].move.vertex] for number in numbers]
        digits = len(str(newest))
        indent = digits + len(" ✓ ")
        name_width = min(width // 4, max(map(cell_len, names), default=0))
        before, after = (" predicted ", " revealed ") if width >= WORDY_FROM else (" ", " was ")
        room = width - indent - name_width - len(before) - SCORE_WIDTH - len(after) - 1
        class_width = max(3, min(2 + max(map(cell_len, state.now.classes.names)), room // 2))
        for number, name in zip(numbers, names, strict=True):
            outcome = state.log[number - 1]
            entry = line(
                (f"{number:>{digits}} ", DIM),
                ("✗ ", BAD) if outcome.mistake else ("✓ ", GOOD),
                cell(name, name_width),
                (before, DIM),
                cell(state.class_text(outcome.prediction, revealed=False), class_width),
                cell((signed(outcome.score), DIM), SCORE_WIDTH, right=True),
                (after, DIM),
                cell(state.class_text(outcome.move.label), class_width),
            )
            if kind := _kind(state, number - 1):
                fits = width_of(entry) + len(kind) < width
                entry += line((f" {kind if fits else kind[0]}", DIM))
            yield entry
            if outcome.extra_projections:
                extra = counted(outcome.extra_projections, "extra projection")
                yield line(" " * indent, (f"+{extra}", DIM))
            if outcome.notice:
                yield from wrap(line(" " * indent, (outcome.notice, WARNING)), width, indent)


def _kind(state: State, place: int) -> str:
    if standing := state.now.standing:
        return "spot check" if place in standing.spot_checks else ""
    return "active" if state.log[place].move.active else ""
