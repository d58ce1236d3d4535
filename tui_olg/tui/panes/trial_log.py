"""The trial log, newest first, and below it how the files were read."""

from collections.abc import Iterator

from rich.cells import cell_len

from tui_olg.base.messages import Level
from tui_olg.base.text import counted
from tui_olg.learning.trial import Outcome
from tui_olg.tui.drawing.ink import (
    BOLD,
    CURSOR,
    DIM,
    KEY,
    WARNING,
    Line,
    cell,
    cut,
    line,
    width_of,
    wrap,
)
from tui_olg.tui.panes.pane import Pane
from tui_olg.tui.state import State


class TrialLog(Pane):
    """Its selection and its top are counted in rows from the newest trial."""

    heading = "Trials"

    def __init__(self, id: str) -> None:
        super().__init__(id)
        self._row = self._trials = 0
        self._numbers: list[int] = []  # the trial on each line that is shown

    def selected(self, state: State) -> int:
        """The trial's number. Any change in the trials selects the newest."""
        if len(state.log) != self._trials:
            self._trials, self._row, self.top = len(state.log), 0, 0
        return max(1, len(state.log) - self._row)

    def move(self, state: State, rows: int) -> None:
        if not state.log:
            super().move(state, rows)
            return
        self.selected(state)
        self._row = max(0, min(self._row + rows, len(state.log) - 1 + len(state.scene.notes)))
        state.cursor = state.log.outcomes[self.selected(state) - 1].move.vertex

    def point(self, state: State, row: int) -> None:
        if 0 <= row < len(self._numbers):
            self.move(state, self.selected(state) - self._numbers[row])

    def draw(self, state: State, width: int, height: int) -> list[Line]:
        notes = [
            wrap(line((note, WARNING if note.level is Level.WARNING else DIM)), width, 2)
            for note in state.scene.notes
        ]
        selected = self.selected(state)
        if not state.log:
            hint = state.mode.empty_log
            return [part for note in notes for part in note] or wrap(line((hint, DIM)), width)
        self.top = max(min(self.top, self._row), self._row - height + 1)
        newest = len(state.log) - self.top
        numbers = range(newest, max(0, newest - height), -1)
        marked = selected if self.has_class("current") else 0
        rows = [*self._entries(state, numbers, marked, width), *notes[max(0, -newest) :]]
        while self.top < self._row and sum(map(len, rows[: self._row - self.top + 1])) > height:
            self.top, rows, numbers = self.top + 1, rows[1:], numbers[1:]
        self._numbers = [number for number, row in zip(numbers, rows, strict=False) for _ in row]
        self.footnote = f"{self.top:,} newer above" if self.top else ""
        if marked and state.mode.knows_truth:
            self.footnote = f"enter goes to trial {selected:,}"
        return [part for row in rows for part in row][:height]

    def _entries(
        self, state: State, numbers: range, marked: int, width: int
    ) -> Iterator[list[Line]]:
        outcomes = [state.log.outcomes[number - 1] for number in numbers]
        names = [state.scene.names[outcome.move.vertex] for outcome in outcomes]
        digits = len(str(numbers.start))
        indent = digits + len(" ✓ ")
        name_width = min(width // 4, max(map(cell_len, names), default=0))
        for number, name, outcome in zip(numbers, names, outcomes, strict=True):
            wrong = " ✗ ", state.wrong if state.mode.knows_truth else DIM
            entry = line(
                (f"{number:>{digits}}", CURSOR + BOLD if number == marked else DIM),
                wrong if outcome.mistake else " ✓ ",
                cell(name, name_width),
                (f" {state.signed(outcome.score):>6}" * self.enlarged, DIM),
                " ",
            )
            kind = line((_kind(state, number - 1), DIM))
            entry += _classes(state, outcome, width - width_of(entry) - width_of(kind)) + kind
            remarks = (
                line(" " * indent, remark) for remark in _remarks(state, number, width - indent)
            )
            yield [entry, *(part for remark in remarks for part in wrap(remark, width, indent))]


def _classes(state: State, outcome: Outcome, width: int) -> Line:
    """The label and any wrong guess, which is only its shape if room is short."""
    label = state.class_text(outcome.move.label)
    if not outcome.mistake:
        return cut(label, width)
    whole = line(label, (", guessed ", DIM), state.class_text(outcome.prediction, False))
    guess = line((", not ", DIM), state.glyph(outcome.prediction, False))
    return whole if width_of(whole) <= width else cut(label, width - width_of(guess)) + guess


def _kind(state: State, place: int) -> str:
    if labelling := state.now.labelling:
        return " spot check" if place in labelling.spot_checks else ""
    return " active" if state.log.outcomes[place].move.active else ""


def _remarks(state: State, number: int, width: int) -> Iterator[Line]:
    outcome = state.log.outcomes[number - 1]
    if note := state.now.notes.get(number):
        yield cut(line(("│ ", KEY), (note, DIM)), width)
    if state.now.rival:
        other = state.rival_log.outcomes[number - 1]
        if other.prediction != outcome.prediction:
            guess = state.class_text(other.prediction, revealed=False)
            yield line((f"{state.now.rival.title} guessed ", DIM), guess)
    if outcome.extra_projections:
        yield line((f"+{counted(outcome.extra_projections, 'extra projection')}", DIM))
    if outcome.notice:
        yield line((outcome.notice, WARNING))
