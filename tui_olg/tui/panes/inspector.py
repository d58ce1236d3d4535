"""One vertex: why it scores as it does or, once it has had its trial, why it did then."""

from tui_olg.base.text import PENDING, counted
from tui_olg.graph.classes import UNKNOWN
from tui_olg.graph.vertex_row import VertexRow
from tui_olg.learning.prediction_rule import TIE
from tui_olg.learning.trial import Outcome
from tui_olg.session.readouts.figures import Figure, kernel_ceiling, marked
from tui_olg.tui.drawing.canvas import beside, draw_image
from tui_olg.tui.drawing.ink import (
    BAD,
    BOLD,
    DIM,
    GOOD,
    KEY,
    Line,
    cell,
    cut,
    flow,
    line,
    width_of,
    wrap,
)
from tui_olg.tui.panes.pane import Pane
from tui_olg.tui.panes.reasons import contender_lines, neighbour_names, neighbour_tally, pull_lines
from tui_olg.tui.state import State
from tui_olg.worker.updates import Readout, Why

NARROWEST_TEXT, TEXT_WIDTH = 14, 32
FEWEST_PULLS = 2


def field_lines(state: State, vertex: int, row: VertexRow, width: int) -> list[Line]:
    known_as = [("vertex", state.scene.ids[vertex])] if state.scene.ids else []
    fields = [line((f"{title} ", DIM), value) for title, value in (*known_as, *row.fields) if value]
    return [part for field in fields for part in wrap(field, width, 2)]


def picture_of(row: VertexRow, width: int, height: int) -> tuple[list[Line], int]:
    """The row's image if it has one, and the width left beside it."""
    if row.image is None:
        return [], width
    picture = draw_image(row.image, max(8, width - NARROWEST_TEXT - 1), height)
    return picture, max(4, width - width_of(picture[0]) - 1)


def chance_items(state: State, vertex: int) -> list[Line]:
    """The prediction's probability and the runner-up, once they have come."""
    found = state.assessment
    if not (found and state.assessed) or state.predicted[vertex] == UNKNOWN:
        return []
    roughly = "≈" if found.caveat else ""
    items = [line((f"{roughly}{found.probability[vertex]:.0%}", BOLD), ",")]
    second = state.class_text(int(found.runner_up[vertex]), revealed=False)
    items.append(
        line(("then ", DIM), second, f" {roughly}{found.runners_up_probability[vertex]:.0%}")
    )
    return items + [line(("(not calibrated)", DIM))] * bool(found.caveat)


class Inspector(Pane):
    heading = "Vertex"
    follows_cursor = True

    def draw(self, state: State, width: int, height: int) -> list[Line]:
        vertex = state.cursor
        row = state.inspected.row if state.inspected else VertexRow()
        picture, room = picture_of(row, width, height)
        two_columns = room >= 2 * TEXT_WIDTH
        left = room // 2 - 1 if two_columns else room
        below_picture = bool(picture) and room < TEXT_WIDTH
        right = room - left - 2 if two_columns else width if below_picture else room

        trial = state.log.latest(vertex)
        summary = _at_its_trial(state, trial, left) if trial else _at_present(state, vertex, left)
        fields = field_lines(state, vertex, row, left)
        tally, names = _neighbours(state, vertex, left if two_columns else right)
        if two_columns:
            column = summary + _update(state, left) + fields + tally + names
            reasons = _pulls(state, right, height) + contender_lines(state, right)
            reasons += _ceiling(state, vertex, right)
            text = beside([cell(part, left + 1) for part in column], reasons)
            return beside(picture, text) if picture else text
        update = _update(state, right)
        if trial:
            reasons = tally + _pulls(state, right, height - len(summary + tally + update)) + update
            reasons += contender_lines(state, right)
            names = [line(("its neighbours", DIM))] * bool(names) + names
            names = _ceiling(state, vertex, right) + names
        else:
            reasons = _ceiling(state, vertex, right) + contender_lines(state, right)
            reasons += _pulls(state, right, height) + tally
        if below_picture:
            return beside(picture, summary + fields) + reasons + names
        text = summary + (reasons + fields if trial else fields + reasons) + names
        return beside(picture, text) if picture else text


def _at_present(state: State, vertex: int, width: int) -> list[Line]:
    now = state.now
    label, revealed = state.label_of(vertex), bool(now.revealed[vertex])
    seen = "no label" if label == UNKNOWN else "revealed " if revealed else "unrevealed "
    name = line((state.scene.names[vertex], BOLD))
    lines = flow([name, line((seen, DIM), state.class_text(label, revealed, ""))], width)
    score = state.signed(float(now.belief.scores[vertex]), 3) if now.belief else PENDING
    predicts = line(("predicts ", DIM), state.prediction_text(vertex))
    lines += flow([predicts, line(("g ", DIM), score)], width)
    if chances := chance_items(state, vertex):
        lines += flow(chances, width, gap=1, indent=2)
    if rival := now.rival:
        other = line(
            (f"{rival.title} ", DIM), state.class_text(int(rival.predicted[vertex]), False)
        )
        lines += flow(
            [other, line(("g ", DIM), state.signed(float(rival.scores[vertex]), 3))], width
        )
    return lines


def _at_its_trial(state: State, trial: Outcome, width: int) -> list[Line]:
    vertex = trial.move.vertex
    number = int(state.log.trial_of[vertex])
    mark = ("✗", BAD) if trial.mistake else ("✓", GOOD)
    name = line((state.scene.names[vertex], BOLD))
    lines = flow([name, line(mark, (" at trial ", DIM), f"{number:,}")], width)
    guesses = [("predicted", trial.prediction, trial.score)]
    if rival := state.now.rival:
        other = state.rival_log.outcomes[number - 1]
        guesses.append((rival.title, other.prediction, other.score))
    for who, prediction, score in guesses:
        guess = state.class_text(prediction, False)
        room = width - len(f"{who}  {state.signed(score)}")
        lines.append(line((f"{who} ", DIM), cut(guess, max(3, room)), f" {state.signed(score)}"))
    return [*lines, line(("revealed ", DIM), state.class_text(trial.move.label))]


def _why(state: State) -> Why | None:
    return state.inspected.why if state.inspected else None


def _neighbours(state: State, vertex: int, width: int) -> tuple[list[Line], list[Line]]:
    why = _why(state)
    seen = why.reasons.neighbour_labels if why else state.seen_around(vertex)
    tally = neighbour_tally(state, seen, width, " then" if why else "")
    return tally, neighbour_names(state, vertex, seen, width)


def _pulls(state: State, width: int, rows: int) -> list[Line]:
    found, most = state.inspected, max(FEWEST_PULLS, rows - 3)
    if found is None:
        return [line((state.missing(Readout.INSPECTION), DIM))] if state.log else []
    trial = state.log.latest(state.cursor)
    if found.why and not found.why.reasons.pulls and trial and abs(trial.score) <= TIE:
        return wrap(line(("nothing pulled it: a tie, which goes to the last class", DIM)), width, 2)
    if found.why:
        return pull_lines(state, found.why.reasons, "that score was pulled by", width, most)
    if found.reasons:
        return pull_lines(state, found.reasons, "its score is pulled by", width, most)
    return wrap(line(("t", KEY), (" stops at its trial, and says why", DIM)), width)


def _update(state: State, width: int) -> list[Line]:
    """What the trial's label did to the learner."""
    if (why := _why(state)) is None:
        return []
    before, after = state.signed(why.score_before), state.signed(why.score_after)
    if before == after and not why.changed:
        return [line(("the update changed nothing", DIM))]
    whose = (
        "g" if len(state.now.classes) == 2 else line("g", state.glyph(state.label_of(state.cursor)))
    )
    items = [line(("update: ", DIM), whose, f" {before} → {after}")]
    others = line(counted(why.changed, "other") if why.changed else "no other", (" flipped", DIM))
    if (why.mended or why.spoilt) and state.mode.knows_truth and not state.labels_hidden:
        others = line(others, f" {why.mended:,}", ("✓", GOOD), f" {why.spoilt:,}", ("✗", BAD))
    return flow([*items, others], width, indent=2)


def _ceiling(state: State, vertex: int, width: int) -> list[Line]:
    if not state.expects_diagonal:
        return []
    lambda2, ends = state.facts.lambda2, state.facts.eccentricities
    own = state.missing(Readout.DIAGONAL)
    if diagonal := state.diagonal:
        own = marked(Figure(float(diagonal.values[vertex]), diagonal.largest.exact), 3)
    items = [line(("Kᵢᵢ ", DIM), own)]
    if lambda2 and ends:
        lower, upper = (float(end[vertex]) for end in ends)
        reach = Figure(upper) if lower == upper else Figure(upper, False, lower)
        if state.now.settings.kernel.plain and lambda2.value:
            reciprocal = marked(Figure(1 / lambda2.value, lambda2.exact), 3)
            items.append(line(("≤ ", DIM), marked(kernel_ceiling(lambda2, reach), 3)))
            items.append(line((f"= min(1/λ₂ {reciprocal},", DIM)))
            items.append(line((f"ecc {marked(reach, 3)})", DIM)))
        else:
            items.append(line((" eccentricity ", DIM), marked(reach, 3)))
    return flow(items, width, gap=1, indent=2)
