"""The question put to someone who is labelling."""

from tui_olg.base.text import PENDING, vertex_count
from tui_olg.graph.classes import UNKNOWN
from tui_olg.tui.drawing.image import beside
from tui_olg.tui.drawing.ink import BOLD, DIM, WARNING, Line, flow, line, wrap
from tui_olg.tui.panes.base import Pane
from tui_olg.tui.panes.inspector import chance_items, field_lines, picture_of
from tui_olg.tui.panes.reasons import neighbour_names, neighbour_tally
from tui_olg.tui.state import State


class QuestionPane(Pane):
    heading = "Question"

    def draw(self, state: State, width: int, height: int) -> list[Line]:
        prompt, standing = state.now.prompt, state.now.standing
        if standing is None:
            return [line((PENDING, DIM))]
        if prompt is None:
            skipped = f" but the {vertex_count(standing.skipped)} skipped" * bool(standing.skipped)
            keys = " Press e to export, or enter to answer the selected vertex."
            return wrap(line(f"Everything{skipped} has its label.", keys), width)
        vertex = prompt.vertex
        picture, room = picture_of(prompt.row, width, height)
        lines = wrap(line("What is ", (state.scene.names[vertex], BOLD), "?"), room, 2)
        if prompt.spot_check:
            lines += wrap(line(("spot check", WARNING), (": drawn at random", DIM)), room, 2)
        lines += flow([line(("press", DIM)), *state.class_keys()], room, indent=2)
        if state.now.revealed[vertex]:
            lines += _correction(state, vertex, room)
        else:
            lines += _guess(state, vertex, room)
        seen = state.seen_around(vertex)
        details = field_lines(state, vertex, prompt.row, room) + neighbour_tally(state, seen, room)
        details += neighbour_names(state, vertex, seen, room)
        if len(lines) + len(details) < height:
            lines.append([])
        lines += details
        return beside(picture, lines) if picture else lines


def _guess(state: State, vertex: int, width: int) -> list[Line]:
    if state.predicted[vertex] == UNKNOWN:
        return wrap(line(("no guess: no answer reaches it yet", DIM)), width, 2)
    guess = line(("guess ", DIM), state.prediction_text(vertex))
    return flow([guess, *chance_items(state, vertex)], width, gap=1, indent=2)


def _correction(state: State, vertex: int, width: int) -> list[Line]:
    earlier = state.class_text(int(state.now.labels[vertex]))
    suspects = state.assessment.suspects if state.assessment else []
    for place, suspect in enumerate(suspects, 1):
        if suspect.vertex == vertex:
            other = line(state.class_text(suspect.suggested, False), f" {suspect.probability:.0%}")
            title = f"suspect {place:,} of {len(suspects):,}", WARNING
            doubt = line(title, ": it has ", earlier, ", but the others suggest ", other)
            keys = line(("its own key confirms it; > is the next", DIM))
            return wrap(doubt, width, 2) + wrap(keys, width, 2)
    return wrap(line(("correcting", WARNING), " the answer ", earlier), width, 2)
