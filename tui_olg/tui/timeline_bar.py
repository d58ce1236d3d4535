"""The run in one line: its mistakes, its notes, and where the present trial lies."""

from bisect import bisect_right

import numpy as np

from tui_olg.base.arrays import Ints
from tui_olg.base.text import counted
from tui_olg.tui.drawing.canvas import Canvas
from tui_olg.tui.drawing.ink import BOLD, CURSOR, DIM, FAINT, Line, cell, line, width_of
from tui_olg.tui.state import State

AHEAD, RIGHT, NOTE, PRESENT = "·", "─", "¶", "┃"
HEIGHTS = "▁▂▃▄▅▆▇"  # by the share of a cell's trials that were mistakes
FULL_HEIGHTS = (0.25, 0.5, 1)  # the least that will do, so that a change seldom redraws them all
NARROWEST_TRACK = 10


class TimelineBar:
    """Each cell of the track stands for the same number of trials, or each trial for some cells."""

    def __init__(self) -> None:
        self._start = self._cells = 0  # of the track, as last drawn

    def draw(self, state: State, width: int) -> Line:
        lead, end = line(("trials ", DIM)), line((f" {state.now.total:,}", DIM), _notes(state))
        self._start, self._cells = width_of(lead), width - width_of(lead + end)
        if not state.now.total or self._cells < NARROWEST_TRACK:
            self._cells = 0
            return []
        return line(lead, state.kept("timeline", lambda: self._track(state), state.now, width), end)

    def trial_at(self, state: State, column: int) -> int | None:
        """The one that a click means: a note's if there is one in that cell."""
        place = column - self._start
        if not 0 <= place < self._cells:
            return None
        noted = np.array(state.now.lesson.noted, dtype=int)
        here = noted[self._cells_of(noted, state) == place]
        return int(here[0]) if len(here) else round(place * state.now.total / (self._cells - 1))

    def _cells_of(self, trials: Ints, state: State) -> Ints:
        shares = np.minimum(trials, state.now.total) / state.now.total
        return np.asarray(np.rint(shares * (self._cells - 1)), dtype=int)

    def _track(self, state: State) -> Line:
        canvas = Canvas(self._cells, 1)
        canvas.write(0, 0, AHEAD * self._cells, FAINT)
        self._draw_played(state, canvas)
        noted = self._cells_of(np.array(state.now.lesson.noted, dtype=int), state)
        canvas.stamp(noted, ord(NOTE), canvas.style_number(BOLD))
        [present] = self._cells_of(np.array([state.now.trial]), state).tolist()
        if state.now.trial in state.now.lesson.noted:
            canvas.write(present, 0, NOTE, CURSOR + BOLD)
        else:
            canvas.write(present, 0, PRESENT, BOLD)
        return canvas.lines()[0]

    def _draw_played(self, state: State, canvas: Canvas) -> None:
        """If a log has incidents, only their mistakes stand out."""
        wrong = state.timeline.wrong[: state.now.total]
        if not len(wrong):
            return
        [last] = self._cells_of(np.array([len(wrong)]), state).tolist()
        canvas.write(0, 0, RIGHT * (last + 1), FAINT)

        trials_a_cell = state.now.total / (self._cells - 1)
        mistaken = self._cells_of(np.flatnonzero(wrong) + 1, state)
        cells, mistakes = np.unique(mistaken, return_counts=True)
        if trials_a_cell <= 1:
            codes = np.full(len(cells), ord("✗"))
        else:
            shares = np.minimum(1, mistakes / trials_a_cell)
            top = next(top for top in FULL_HEIGHTS if top >= shares.max(initial=0))
            heights = np.ceil(len(HEIGHTS) * shares / top).astype(int)
            codes = np.array(list(map(ord, HEIGHTS)))[heights - 1]

        incidents = _incidents(state)
        stands_out = np.full(len(cells), not incidents)
        for ends in incidents:
            first, last = self._cells_of(np.array(ends), state)
            stands_out |= (first <= cells) & (cells <= last)
        styles = np.where(stands_out, canvas.style_number(state.wrong), canvas.style_number(DIM))
        canvas.stamp(cells, codes, styles)


def _incidents(state: State) -> list[tuple[int, int]]:
    """The first and last trial of each rise in a log's error rate, and of each burst."""
    if not state.is_log:
        return []
    found = state.timeline.incidents
    stretches = [*found.rises, *(burst.stretch for burst in found.bursts)]
    return [(each.first, each.last) for each in stretches]


def _notes(state: State) -> Line:
    """It keeps one width, so that the track holds still."""
    noted = state.now.lesson.noted
    if not noted:
        return []
    so_far = bisect_right(noted, state.now.trial)
    text = counted(len(noted), "note"), DIM
    if state.now.trial in noted:
        text = f"note {so_far} of {len(noted)}", BOLD
    elif so_far:
        text = f"note {so_far} of {len(noted)}", DIM
    return cell(text, len(f"  note {len(noted)} of {len(noted)}"), right=True)
