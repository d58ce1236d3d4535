"""The trial log, newest first. Before the first trial it says how the files were read."""

import re
from collections.abc import Iterator, Sequence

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
    first_fitting,
    line,
    spread,
    width_of,
    wrap,
    wrap_each,
)
from tui_olg.tui.panes.pane import Pane
from tui_olg.tui.state import State


class TrialLog(Pane):
    """Its selection and its top are counted in rows from the newest trial."""

    heading = "Trials"

    def reset_view(self) -> None:
        self._row = self._trials = 0
        self._rows_shown: list[int] = []  # the row that each line belongs to

    def selected(self, state: State) -> int:
        """The trial's number. Any change in the trials selects the newest."""
        trials = state.listed_trials
        if len(trials) != self._trials:
            self._trials, self._row, self.top = len(trials), 0, 0
        return int(trials[-1 - self._row]) if len(trials) else 0

    def move(self, state: State, rows: int) -> None:
        if not self.selected(state):
            super().move(state, rows)
            return
        self._row = max(0, min(self._row + rows, self._trials - 1))
        state.cursor = int(state.log.vertices[self.selected(state) - 1])

    def point(self, state: State, row: int, column: int) -> None:
        if 0 <= row < len(self._rows_shown):
            self.move(state, self._rows_shown[row] - self._row)

    def draw(self, state: State, width: int, height: int) -> list[Line]:
        selected = self.selected(state)
        self.title = f"Trials of {state.groups[-1].name}" if state.groups else self.heading
        if not selected and state.groups:
            return wrap(line(("None so far.", DIM)), width)
        if not selected:
            notes = state.scene.notes
            read = (line((note, WARNING if note.level is Level.WARNING else DIM)) for note in notes)
            return wrap_each(read, width) or wrap(line((state.mode.empty_log, DIM)), width)
        self.top = max(min(self.top, self._row), self._row - height + 1)
        numbers = list(map(int, state.listed_trials[::-1][self.top : self.top + height]))
        marked = selected if self.current else 0
        rows = list(self._entries(state, numbers, marked, width))
        while self.top < self._row and sum(map(len, rows[: self._row - self.top + 1])) > height:
            self.top, rows = self.top + 1, rows[1:]
        self._rows_shown = [place for place, row in enumerate(rows, self.top) for _ in row]
        self.footnote = f"{self.top:,} newer above" if self.top else ""
        if marked and state.mode.knows_truth:
            self.footnote = f"enter goes to trial {selected:,}"
        return [part for row in rows for part in row][:height]

    def _entries(
        self, state: State, numbers: Sequence[int], marked: int, width: int
    ) -> Iterator[list[Line]]:
        outcomes = [state.timeline.outcomes[number - 1] for number in numbers]
        names = [state.scene.names[outcome.move.vertex] for outcome in outcomes]
        digits = len(str(max(numbers, default=0)))
        indent = digits + len(" ✓ ")
        name_width = min(width // 4, max(map(cell_len, names), default=0))
        class_width = min(2 * width // 3, state.class_width + len(", not ○ "))
        for number, name, outcome in zip(numbers, names, outcomes, strict=True):
            wrong = " ✗ ", state.wrong if state.mode.knows_truth else DIM
            entry = line(
                (f"{number:>{digits}}", CURSOR + BOLD if number == marked else DIM),
                wrong if outcome.mistake else " ✓ ",
                cell(name, name_width),
                (f" {state.signed(outcome.score, narrow=True):>6}" if self.enlarged else "", DIM),
                " ",
            )
            kind = line((_kind(state, number - 1), DIM))
            row = _row_of_log(state, number, width - width_of(entry) - class_width)
            room = width - width_of(entry + kind + row) - (1 if row else 0)
            entry = spread(entry + _classes(state, outcome, room) + kind, row, width)
            remarks = (line(" " * indent, each) for each in _remarks(state, number, width - indent))
            yield [entry, *wrap_each(remarks, width, indent)]


def _classes(state: State, outcome: Outcome, width: int) -> Line:
    """The label and any wrong guess, which is only its shape if room is short."""
    label = state.class_text(outcome.move.label)
    if not outcome.mistake:
        return cut(label, width)
    whole = line(label, (", guessed ", DIM), state.class_text(outcome.prediction, False))
    guess = line((", not ", DIM), state.glyph(outcome.prediction, False))
    return whole if width_of(whole) <= width else cut(label, width - width_of(guess)) + guess


def _row_of_log(state: State, number: int, width: int) -> Line:
    """As much of the trial's row as fits. The date is dropped first."""
    if not state.is_log:
        return []
    row = state.timeline.row(number)
    time = row.pop(state.timeline.columns.time or "", "")
    brief, others = re.sub(r"^.*[T ](?=\d+:)", "", time), list(row.values())
    choices = [[*others, time], [*others, brief], [brief] if brief else others, []]
    texts = (" ".join(filter(None, cells)) for cells in choices)
    return first_fitting((line((text, DIM)) for text in texts), width)


def _kind(state: State, place: int) -> str:
    if labelling := state.now.labelling:
        return " spot check" if place in labelling.spot_checks else ""
    return " active" if state.timeline.outcomes[place].move.active else ""


def _remarks(state: State, number: int, width: int) -> Iterator[Line]:
    outcome = state.timeline.outcomes[number - 1]
    if note := state.now.notes.get(number):
        yield cut(line(("│ ", KEY), (note, DIM)), width)
    if state.now.rival:
        other = state.rival_outcomes[number - 1]
        if other.prediction != outcome.prediction:
            guess = state.class_text(other.prediction, revealed=False)
            yield line((f"{state.now.rival.title} guessed ", DIM), guess)
    if outcome.extra_projections:
        yield line((f"+{counted(outcome.extra_projections, 'extra projection')}", DIM))
    vertex = outcome.move.vertex
    history = state.timeline.history(vertex) if state.log.trials_at[vertex] > 1 else []
    earlier = max((trial for trial in history if trial < number), default=0)
    if earlier and (label := int(state.log.labels[earlier - 1])) != outcome.move.label:
        yield line(("was ", DIM), state.class_text(label), (f" in trial {earlier}", DIM))
    elif outcome.notice:
        yield line((outcome.notice, WARNING))
