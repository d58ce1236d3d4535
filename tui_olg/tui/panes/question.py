"""The two panes of a labelling: the question, and how it is going."""

from collections.abc import Iterator
from itertools import chain

import numpy as np

from tui_olg.base.arrays import Ints
from tui_olg.base.text import counted, vertex_count
from tui_olg.graph.classes import UNKNOWN
from tui_olg.session.readouts.figures import LabellingProgress
from tui_olg.tui.drawing.ink import (
    BOLD,
    DIM,
    KEY,
    WARNING,
    Line,
    bar,
    beside,
    cell,
    flow,
    line,
    wrap,
    wrap_each,
)
from tui_olg.tui.panes.pane import Pane, needed
from tui_olg.tui.panes.vertex_details import chance_items, field_blocks, neighbour_lines, picture_of
from tui_olg.tui.state import State
from tui_olg.worker.updates import Assessment

LOPSIDED_SHARE = 0.9
COLLAPSE_SHOWN_FROM = 3  # answers
COUNTS_TITLE = " answers predicted"
NARROWEST_BAR, WIDEST_BAR = 3, 16


class QuestionPane(Pane):
    heading = "Question"

    def draw(self, state: State, width: int, height: int) -> list[Line]:
        next_trial, labelling = state.now.next_trial, needed(state.now.labelling)
        if next_trial is None:
            count = labelling.skipped
            skipped = f" but the {vertex_count(count)} skipped" if count else ""
            keys = " Press e to export, or enter to answer the selected vertex."
            return wrap(line(f"Everything{skipped} has its label.", keys), width)
        vertex = next_trial.vertex
        picture, room = picture_of(next_trial.row, width, height)
        lines = wrap(line("What is ", (state.scene.names[vertex], BOLD), "?"), room, 2)
        if next_trial.spot_check:
            lines += wrap(line(("spot check", WARNING), (": drawn at random", DIM)), room, 2)
        lines += flow([line(("press", DIM)), *state.class_keys()], room, indent=2)
        if state.now.revealed[vertex]:
            lines += _correction(state, vertex, room)
        elif not next_trial.spot_check:
            lines += _guess(state, vertex, room)
        seen = state.seen_around(vertex)
        fields = field_blocks(state, vertex, next_trial.row, room)
        details = list(chain(*fields, *neighbour_lines(state, vertex, seen, next_trial.row, room)))
        if len(lines) + len(details) < height:
            lines.append([])
        lines += details
        return beside([picture, lines], width - room) if picture else lines


def _guess(state: State, vertex: int, width: int) -> list[Line]:
    if state.now.predicted[vertex] == UNKNOWN:
        return wrap(line(("no guess: no answer reaches it yet", DIM)), width, 2)
    guess = line(("guess ", DIM), state.prediction_text(vertex))
    return flow([guess, *chance_items(state, vertex)], width, gap=1, indent=2)


def _correction(state: State, vertex: int, width: int) -> list[Line]:
    earlier = state.class_text(int(state.now.labels[vertex]))
    suspects = state.facts.assessment.suspects if state.facts.assessment else {}
    if vertex in suspects:
        suggested, probability = suspects[vertex]
        other = line(state.class_text(suggested, False), f" {probability:.0%}")
        title = f"suspect {list(suspects).index(vertex) + 1:,} of {len(suspects):,}", WARNING
        doubt = line(title, ": it has ", earlier, ", but the others suggest ", other)
        keys = line(("its own key confirms it; > is the next", DIM))
        return wrap_each([doubt, keys], width)
    return wrap(line(("correcting", WARNING), " the answer ", earlier), width, 2)


class LabellingPane(Pane):
    heading = "How it is going"

    def draw(self, state: State, width: int, height: int) -> list[Line]:
        now, found = state.now, state.facts.assessment
        labelling = needed(now.labelling)
        answers = np.bincount(now.labels[now.revealed], minlength=len(now.classes))
        guesses = now.predicted[~now.revealed]
        predicted = np.bincount(guesses[guesses != UNKNOWN], minlength=len(now.classes))
        table = self._table(state, answers, predicted, width)
        warning = _warning(state, answers, predicted, width)
        notes = wrap_each(_remarks(labelling, found, has_collapsed=bool(warning)), width)
        if len(warning + table) < height:
            return table + warning + notes
        return warning + notes + table

    def _table(self, state: State, answers: Ints, predicted: Ints, width: int) -> list[Line]:
        room = width - len(COUNTS_TITLE)
        name_width = max(4, min(room, state.class_width))
        bar_width = min(WIDEST_BAR, room - name_width - 1)
        table = [line(cell("", name_width), (COUNTS_TITLE, DIM))]
        for label, share in enumerate((predicted / max(1, predicted.sum())).tolist()):
            counts = f"{answers[label]:>8,}{predicted[label]:>10,}"
            row = line(cell(state.class_text(label), name_width), counts)
            if bar_width >= NARROWEST_BAR:
                row += line((f" {bar(share, bar_width)}", state.colours[label]))
            table.append(row)
        return table


def _remarks(
    labelling: LabellingProgress, found: Assessment | None, has_collapsed: bool
) -> Iterator[Line]:
    if found and found.suspects:
        suspects = counted(len(found.suspects), "suspect answer")
        yield line((">", KEY), (" goes through ", DIM), suspects)
    if (accuracy := labelling.accuracy) is None:
        yield line(("d", KEY), (" draws a spot check, to measure accuracy", DIM))
    else:
        checks = counted(accuracy.checks, "spot check")
        interval = f" ({accuracy.low:.0%}–{accuracy.high:.0%}) from {checks}"
        yield line("accuracy ", (f"{accuracy.share:.0%}", BOLD), (interval, DIM))
    if found and labelling.recent_changes and not has_collapsed:  # then few changes mean nothing
        counts = ", ".join(f"{count:,}" for count in labelling.recent_changes)
        yield line(("predictions changed by the last answers: ", DIM), counts)
    if found and found.caveat:
        yield line((found.caveat, DIM))


def _warning(state: State, answers: Ints, predicted: Ints, width: int) -> list[Line]:
    lopsided = len(predicted) > 2 and predicted.max() > LOPSIDED_SHARE * predicted.sum()
    if not (lopsided or (state.facts.assessment and state.facts.assessment.collapsed)):
        return []
    if answers.sum() < COLLAPSE_SHOWN_FROM:
        return wrap(line(("Too few answers to tell the classes apart.", DIM)), width)
    name = state.now.classes.names[int(predicted.argmax())]
    warning = f"Nearly all predictions are {name}.", WARNING
    return wrap(line(warning, " Go on, or find and answer some of another class."), width)
