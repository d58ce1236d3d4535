"""One vertex: why it is predicted as it is or, once it has had its trial, why it was then."""

from itertools import chain

import numpy as np

from tui_olg.base.text import figure
from tui_olg.graph.classes import UNKNOWN
from tui_olg.graph.vertex_row import VertexRow
from tui_olg.learning.prediction_rule import uncertainty_at
from tui_olg.learning.trial import Outcome
from tui_olg.session.readouts.figures import Figure, marked
from tui_olg.tui.drawing.canvas import beside, draw_image
from tui_olg.tui.drawing.ink import (
    BOLD,
    DIM,
    KEY,
    Line,
    cell,
    flow,
    line,
    paragraphs,
    restyled,
    width_of,
    wrap,
)
from tui_olg.tui.panes.pane import Pane
from tui_olg.tui.panes.readouts import reciprocal
from tui_olg.tui.panes.reasons import cause_of, effect_of, neighbour_lines, pull_lines, score_parts
from tui_olg.tui.state import State
from tui_olg.worker.updates import Readout

NARROWEST_TEXT = 14
TWO_COLUMNS_FROM, ROOMY = 72, 24  # columns, and rows
FULL_TITLES_FROM = 46
FULL_TITLES = {"uncertainty": 12, "centrality": 11, "score": 9}
SHORT_TITLES = {"uncert.": 8, "centr.": 7, "score": 9}
WHAT_A_TRIAL_IS = (
    "In each trial the learner guesses the class of one vertex, from the edges and the labels "
    "that it has seen. Then the true label is revealed, and it learns."
)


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
    if found is None or state.now.predicted[vertex] == UNKNOWN:
        return []
    roughly = "≈" if found.caveat else ""
    first = f"{roughly}{found.probability[vertex]:.0%}"
    second = f" {roughly}{found.runners_up_probability[vertex]:.0%}"
    runner_up = state.class_text(int(found.runner_up[vertex]), revealed=False)
    items = [line((first, BOLD), ","), line(("then ", DIM), runner_up, second)]
    return items + [line(("(not calibrated)", DIM))] * bool(found.caveat)


class Inspector(Pane):
    """The result, its cause, and then details. Given room, it adds the pulls and Kᵢᵢ."""

    heading = "Vertex"
    follows_cursor = True
    enlarging_key = "i"

    def draw(self, state: State, width: int, height: int) -> list[Line]:
        vertex, found = state.cursor, state.inspected
        trial = state.latest_trial(vertex)
        self.title = f"Trial {state.log.trial_of[vertex]:,}" if trial else self.heading
        if not self.current:
            self.top = 0  # so that it leads with the cause
        two_columns = self.enlarged and width >= TWO_COLUMNS_FROM
        half = width // 2 - 1 if two_columns else width
        row = found.row if found else VertexRow()
        picture, room = picture_of(row, half, height)
        lead = _at_its_trial(state, trial, room) if trial else _at_present(state, vertex, room)
        cause, scores = _explanation(state, trial, half)
        reasons = found and found.reasons
        seen = reasons.neighbour_labels if reasons else state.seen_around(vertex)
        parts = [
            (beside(picture, lead) if picture else lead) + _from_the_log(state, vertex, half),
            cause,
            field_lines(state, vertex, row, half),
            _contenders(state, half),
            scores,
        ]
        details = [neighbour_lines(state, vertex, seen, row, half)]
        if self.enlarged or (height >= ROOMY and state.now.trial):
            details[:0] = pull_lines(state, reasons, half) if reasons else [], _ceiling(state, half)
        elif (
            state.mode.knows_truth and state.scene.labelled and not (state.now.trial or state.note)
        ):
            self.title = "How it works"
            parts.insert(0, wrap(line(WHAT_A_TRIAL_IS), width))
        if two_columns:
            left = [cell(part, half + 1) for part in paragraphs(*parts)]
            return beside(left, paragraphs(*details))
        if state.now.trial and len(paragraphs(*parts)) > height:  # rather no gaps than no end
            parts = [list(chain(*parts))]
        return paragraphs(*parts, *details)


def _vertex(state: State, vertex: int) -> Line:
    """A bare number would not read as a name."""
    name = state.scene.names[vertex]
    return line("vertex " * name.isdecimal(), (name, BOLD))


def _at_its_trial(state: State, trial: Outcome, width: int) -> list[Line]:
    vertex, label = trial.move.vertex, state.class_text(trial.move.label)
    guess = line("The learner guessed ", state.class_text(trial.prediction, False), " for ")
    text = line("✓ ", guess, _vertex(state, vertex), ", and was right.")
    if trial.mistake:
        text = line(("✗ ", state.wrong), guess, _vertex(state, vertex), ", but it is ", label, ".")
    if rival := state.now.rival:
        other = state.rival_outcomes[state.log.trial_of[vertex] - 1].prediction
        text += line(f" {rival.title} guessed ", state.class_text(other, False), ".")
    return wrap(text, width)


def _from_the_log(state: State, vertex: int, width: int) -> list[Line]:
    """Its latest trial's row, and whether it has had others."""
    trial = int(state.log.trial_of[vertex])
    if not (trial and state.mode.knows_truth):
        return []
    items = [line((f"{name} ", DIM), value) for name, value in state.timeline.row(trial).items()]
    if (trials := state.log.trials_at[vertex]) > 1:
        items.append(line(("t", KEY), (f": its {trials:,} trials", DIM)))
    return [part for row in flow(items, width) for part in wrap(row, width, 2)]


def _at_present(state: State, vertex: int, width: int) -> list[Line]:
    label, revealed = state.label_of(vertex), bool(state.now.revealed[vertex])
    text = line("The learner has no guess for ", _vertex(state, vertex), " yet.")
    if vertex == state.spot_check:
        text = line("The guess for ", _vertex(state, vertex), " is hidden until you answer.")
    if state.now.predicted[vertex] != UNKNOWN:
        guess = state.prediction_text(vertex)
        text = line("The learner would guess ", guess, " for ", _vertex(state, vertex), ".")
    if (rival := state.now.rival) and rival.predicted[vertex] != UNKNOWN:
        other = state.class_text(int(rival.predicted[vertex]), False)
        text += line(f" {rival.title} would guess ", other, ".")
    if label != UNKNOWN:
        text += line(" Its label is " if revealed else " Its hidden label is ")
        text += line(state.class_text(label), ".")
    return wrap(text, width) + flow(chance_items(state, vertex), width, gap=1, indent=2)


def _explanation(state: State, trial: Outcome | None, width: int) -> tuple[list[Line], list[Line]]:
    """The cause, and the scores."""
    found = state.inspected
    if found is None:
        return [line((state.missing(Readout.INSPECTION), DIM))] if state.now.trial else [], []
    if found.reasons is None:
        return wrap(line(("t", KEY), (" stops at its trial, and says why", DIM)), width), []
    if found.effect and trial:
        scores = score_parts(state, found.reasons, trial.score, past=True)
        scores += line(" ", effect_of(state, found.effect, found.reasons.prediction))
    elif state.now.predicted[state.cursor] == UNKNOWN:
        return [], []
    else:
        scores = score_parts(
            state, found.reasons, float(state.now.scores[state.cursor]), past=False
        )
    cause = line(("Why: ", BOLD), cause_of(state, found.reasons, past=found.effect is not None))
    return wrap(cause, width), wrap(scores, width)


def _ceiling(state: State, width: int) -> list[Line]:
    """Kᵢᵢ, and the paper's limit on it."""
    if not state.expects_diagonal:
        return []
    lambda2, ends = state.facts.lambda2, state.facts.eccentricities
    own = state.missing(Readout.DIAGONAL)
    if diagonal := state.diagonal:
        own = marked(Figure(float(diagonal.values[state.cursor]), diagonal.largest.exact), 3)
    text = f"Kᵢᵢ is {own}, and is small for a central vertex."
    if lambda2 and ends and lambda2.value and state.now.settings.kernel.plain:
        lower, upper = (float(end[state.cursor]) for end in ends)
        reach = Figure(upper) if lower == upper else Figure(upper, False, lower)
        limits = f"1/λ₂, {reciprocal(lambda2)}, and its eccentricity, {marked(reach, 3)}"
        text += f" It is at most {limits}."
    return wrap(line((text, DIM)), width)


def _contenders(state: State, width: int) -> list[Line]:
    now = state.now
    if not now.contenders or now.active_values is None:
        return []
    titles = FULL_TITLES if width >= FULL_TITLES_FROM else SHORT_TITLES
    sizes = list(titles.values())
    if not state.expects_diagonal or (state.now.run and state.now.run.guaranteed):
        sizes[1] = 0
    name_width = max(4, min(16, width - sum(sizes)))

    def entry(name: str, *texts: str) -> Line:
        sized = zip(texts, sizes, strict=True)
        return line(cell(name, name_width), *(cell(text, size, right=True) for text, size in sized))

    marks = {state.cursor: "▸", now.contenders[0]: "◎"}
    lines = [restyled(entry("next pick", *titles), DIM)]
    for vertex in dict.fromkeys([*now.contenders, state.cursor]):
        value = float(now.active_values[vertex])
        if np.isnan(value):
            continue
        name = f"{marks.get(vertex, ' ')} {state.scene.names[vertex]}"
        uncertainty = f"{uncertainty_at(now.margins[vertex]):.3f}"
        score = figure(value, 3) if abs(value) >= 0.01 else f"{value:.1e}"
        lines.append(entry(name, uncertainty, _centrality(state, vertex), score))
    return lines


def _centrality(state: State, vertex: int) -> str:
    if state.diagonal is None:
        return state.missing(Readout.DIAGONAL)
    own = float(state.diagonal.values[vertex])
    return figure(1 / own if own else np.inf, 3)
