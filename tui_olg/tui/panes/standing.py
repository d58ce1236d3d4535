"""How a labelling is going, with no ground truth to go by."""

import numpy as np
from rich.cells import cell_len

from tui_olg.base.arrays import Ints
from tui_olg.base.text import PENDING, counted
from tui_olg.graph.classes import UNKNOWN
from tui_olg.session.labelling_progress import Standing
from tui_olg.tui.drawing.ink import (
    BOLD,
    DIM,
    KEY,
    WARNING,
    Line,
    bar,
    cell,
    class_colour,
    line,
    wrap,
)
from tui_olg.tui.panes.base import Pane
from tui_olg.tui.state import State

LOPSIDED_SHARE = 0.9
COLLAPSE_SHOWN_FROM = 3  # answers
COUNTS_TITLE = " answers predicted"
NARROWEST_BAR, WIDEST_BAR = 3, 16


class StandingPane(Pane):
    heading = "How it is going"

    def draw(self, state: State, width: int, height: int) -> list[Line]:
        now = state.now
        if not (now.standing and now.belief):
            return [line((PENDING, DIM))]
        answers = np.bincount(now.labels[now.revealed], minlength=len(now.classes))
        guesses = now.belief.predicted[~now.revealed]
        predicted = np.bincount(guesses[guesses != UNKNOWN], minlength=len(now.classes))
        table = self._table(state, answers, predicted, width)
        warning = _warning(state, answers, predicted, width)
        notes = _suspects(state, width) + self._accuracy(now.standing, width)
        if not warning and state.assessment:  # few changes mean nothing after a collapse
            notes += self._changes(now.standing, width)
        if state.assessment and state.assessment.caveat:
            notes += wrap(line((state.assessment.caveat, DIM)), width, 2)
        if len(warning + table) < height:
            return table + warning + notes
        return warning + notes + table

    def _table(self, state: State, answers: Ints, predicted: Ints, width: int) -> list[Line]:
        room = width - len(COUNTS_TITLE)
        name_width = max(4, min(room, 2 + max(map(cell_len, state.now.classes.names))))
        bar_width = min(WIDEST_BAR, room - name_width - 1)
        table = [line(cell("", name_width), (COUNTS_TITLE, DIM))]
        for label, share in enumerate((predicted / max(1, predicted.sum())).tolist()):
            counts = f"{answers[label]:>8,}{predicted[label]:>10,}"
            row = line(cell(state.class_text(label), name_width), counts)
            if bar_width >= NARROWEST_BAR:
                row += line((f" {bar(share, bar_width)}", class_colour(label)))
            table.append(row)
        return table

    def _accuracy(self, standing: Standing, width: int) -> list[Line]:
        if (accuracy := standing.accuracy) is None:
            text = line(("d", KEY), (" draws a spot check, to measure accuracy", DIM))
        else:
            checks = counted(accuracy.checks, "spot check")
            interval = f" ({accuracy.low:.0%}–{accuracy.high:.0%}) from {checks}"
            text = line("accuracy ", (f"{accuracy.share:.0%}", BOLD), (interval, DIM))
        return wrap(text, width, 2)

    def _changes(self, standing: Standing, width: int) -> list[Line]:
        if not standing.recent_changes:
            return []
        counts = ", ".join(f"{count:,}" for count in standing.recent_changes)
        text = line(("predictions changed by the last answers: ", DIM), counts)
        return wrap(text, width, 2)


def _warning(state: State, answers: Ints, predicted: Ints, width: int) -> list[Line]:
    lopsided = len(predicted) > 2 and predicted.max() > LOPSIDED_SHARE * predicted.sum()
    if not (lopsided or (state.assessment and state.assessment.collapsed)):
        return []
    if answers.sum() < COLLAPSE_SHOWN_FROM:
        return wrap(line(("Too few answers to tell the classes apart.", DIM)), width)
    name = state.now.classes.names[int(predicted.argmax())]
    warning = f"Nearly all predictions are {name}.", WARNING
    return wrap(line(warning, " Go on, or find and answer some of another class."), width)


def _suspects(state: State, width: int) -> list[Line]:
    if not (state.assessment and state.assessment.suspects):
        return []
    count = counted(len(state.assessment.suspects), "suspect answer")
    return wrap(line((">", KEY), (" goes through ", DIM), count), width, 2)
