"""One vertex: why it is predicted as it is or, once it has had its trial, why it was then."""

import math
from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

from tui_olg.graph.classes import UNKNOWN
from tui_olg.graph.features import VertexRow
from tui_olg.learning.trial import Outcome
from tui_olg.session.readouts.figures import Figure, marked
from tui_olg.tui.drawing.ink import (
    BOLD,
    DIM,
    KEY,
    Line,
    beside,
    cut,
    flow,
    line,
    wrap,
)
from tui_olg.tui.panes import score_rows
from tui_olg.tui.panes.pane import Pane
from tui_olg.tui.panes.readouts import reciprocal
from tui_olg.tui.panes.vertex_details import chance_items, field_blocks, neighbour_lines, picture_of
from tui_olg.tui.panes.why import why
from tui_olg.tui.state import State
from tui_olg.worker.updates import Cause, Readout

Block = list[Line]  # it is shown whole, or not at all

TWO_COLUMNS_FROM, ROOMY = 72, 24  # columns, and rows
USUAL_VERDICT, USUAL_WHY = 80, 100  # in cells, with what wrapping wastes; few are longer
FIGURE_ROWS, FEWEST_SENTENCE_ROWS = 4, 5
ROWS_OF_WHY = 3  # that a picture leaves free under it
SHORTEST_NAME = 6
WHAT_A_TRIAL_IS = (
    "In each trial the learner guesses the class of one vertex, from the edges and the labels "
    "that it has seen. Then the true label is revealed, and it learns."
)


class Inspector(Pane):
    """The verdict and its cause, the figures in rows that stay put, and then details."""

    heading = "Vertex"
    shows_cursor = True
    enlarging_key = "i"

    def draw(self, state: State, width: int, height: int) -> list[Line]:
        trial = state.log.trial_of[state.cursor]
        self.title = f"Trial {trial:,}" if trial else self.heading
        if not self.current:
            self.top = 0  # so that it leads with the cause
        two_columns = self.enlarged and width >= TWO_COLUMNS_FROM
        half = width // 2 - 1 if two_columns else width
        account = _account(state, half, height)
        details = _details(state, half, self.enlarged or (height >= ROOMY and state.now.trial > 0))
        is_untouched = not (state.now.trial or state.note or self.enlarged)
        if is_untouched and state.mode.knows_truth and state.scene.labelled:
            self.title = "How it works"
            account = [wrap(line(WHAT_A_TRIAL_IS), width), *_spaced(account[:1]), *account[1:]]
        account += _about_the_vertex(state, half)
        account += _spaced([score_rows.contender_lines(state, half)])
        if two_columns:
            columns = _whole_blocks(account, height), _whole_blocks(details, height)
            return beside(columns, half + 2)
        return _whole_blocks([*account, *_spaced(details[:1]), *details[1:]], height)


def _spaced(blocks: Sequence[Block]) -> list[Block]:
    return [[[], *block] for block in blocks if block]


def _whole_blocks(blocks: Sequence[Block], height: int) -> list[Line]:
    """One that the pane's lower edge would cut is moved below it."""
    lines: list[Line] = []
    for block in blocks:
        if 0 < len(lines) < height < len(lines) + len(block):
            lines += _blank(height - len(lines))
        lines += block
    return lines


def _blank(rows: int) -> Block:
    return [[] for _ in range(rows)]


def _account(state: State, width: int, height: int) -> list[Block]:
    """The sentences have a set number of rows, so that the figures under them never move."""
    found = state.inspected
    row, reasons = (found.row, found.reasons) if found else (VertexRow(), None)
    picture, room = picture_of(row, width, max(1, height - ROWS_OF_WHY))
    rows = _sentence_rows(len(picture), width, height)
    if found is None or reasons is None or _has_no_guess(state):
        return list(_sentences(state, picture, room, width, rows))
    own_part = []
    if reasons.own_label != UNKNOWN and reasons.parts:
        own_part = [score_rows.part_row(state, reasons, Cause.OWN_LABEL, width)]
    verdict, cause = _sentences(state, picture, room, width, rows - len(own_part))
    gap = _blank(rows - len(verdict + cause + own_part))
    total = score_rows.sum_rows(state, reasons, found.effect, width)
    blocks = [verdict, cause, gap + own_part + total]
    if found.effect is None:
        return [*blocks, score_rows.active_score_rows(state, width)]
    changed = [score_rows.changed_row(state, found.effect, width)]
    return [*blocks, changed, score_rows.moved_rows(state, found.effect, width)]


def _sentence_rows(picture_rows: int, width: int, height: int) -> int:
    """Enough for the usual ones and a spare row, or fewer if that leaves the figures room."""
    verdict_rows = picture_rows or math.ceil(USUAL_VERDICT / width)
    wanted = verdict_rows + math.ceil(USUAL_WHY / width) + 1
    fewest = picture_rows + ROWS_OF_WHY if picture_rows else FEWEST_SENTENCE_ROWS
    return min(wanted, height, max(fewest, height - FIGURE_ROWS))


def _has_no_guess(state: State) -> bool:
    return not state.log.trial_of[state.cursor] and state.now.predicted[state.cursor] == UNKNOWN


def _sentences(
    state: State, picture: Block, room: int, width: int, rows: int
) -> tuple[Block, Block]:
    """The verdict, with `room` beside any picture, and the cause: the fullest pair that fits."""
    for cause, verdict in product(_causes(state), _verdicts(state, room)):
        above = wrap(verdict, room)
        if not state.log.trial_of[state.cursor]:
            above += flow(chance_items(state, state.cursor), room, gap=1, indent=2)
        if picture:
            above = beside([picture, above], width - room)
        below = wrap(cause, width) if cause else []
        if len(above + below) <= rows:
            break
    return above, below


def _causes(state: State) -> list[Line]:
    found = state.inspected
    if found is None:
        return [line((state.missing(Readout.INSPECTION), DIM)) if state.now.trial else []]
    if found.reasons is None:
        return [line(("t", KEY), (" stops at its trial, and says why", DIM))]
    if _has_no_guess(state):
        return [[]]
    return why(state, found.reasons, past=found.effect is not None)


def _verdicts(state: State, width: int) -> Iterator[Line]:
    """The fullest wording first."""
    trial = state.latest_trial(state.cursor)
    for names in (
        _Names(state, is_brief=False),
        _Names(state, is_brief=True),
        _Names(state, is_brief=True, cut_to=max(SHORTEST_NAME, width // 2)),
    ):
        yield _at_its_trial(state, trial, names) if trial else _at_present(state, names)


class _Names(NamedTuple):
    """What a verdict calls things. With `cut_to`, a class is only its shape."""

    state: State
    is_brief: bool
    cut_to: int | None = None  # the most cells for the vertex's name

    def vertex(self) -> Line:
        """The selected one's name, after "vertex" if that is a bare number."""
        name = self.state.scene.names[self.state.cursor]
        if self.cut_to:
            return cut(line((name, BOLD)), self.cut_to)
        return line("vertex " if name.isdecimal() and not self.is_brief else "", (name, BOLD))

    def label(self, label: int) -> Line:
        return self.state.glyph(label) if self.cut_to else self.state.class_text(label)

    def guess(self, label: int) -> Line:
        text = self.state.glyph if self.cut_to else self.state.class_text
        return text(int(label), revealed=False)


def _at_its_trial(state: State, trial: Outcome, names: _Names) -> Line:
    opening = "Guessed " if names.is_brief else "The learner guessed "
    guess = line(opening, names.guess(trial.prediction), " for ", names.vertex())
    text = line("✓ ", guess, ", and was right.")
    if trial.mistake:
        text = line(("✗ ", state.wrong), guess, ", but it is ", names.label(trial.move.label), ".")
    if rival := state.now.rival:
        other = state.rival_outcomes[state.log.trial_of[state.cursor] - 1].prediction
        text += line(f" {rival.title} guessed ", names.guess(other), ".")
    return text


def _at_present(state: State, names: _Names) -> Line:
    now, vertex = state.now, state.cursor
    text = line("The learner has no guess for ", names.vertex(), " yet.")
    if vertex == state.spot_check:
        text = line("The guess for ", names.vertex(), " is hidden until you answer.")
    if now.predicted[vertex] != UNKNOWN:
        opening = "The guess is " if names.is_brief else "The learner would guess "
        text = line(opening, names.guess(now.predicted[vertex]), " for ", names.vertex(), ".")
    if (rival := now.rival) and rival.predicted[vertex] != UNKNOWN:
        text += line(f" {rival.title} would guess ", names.guess(rival.predicted[vertex]), ".")
    label, is_revealed = state.label_of(vertex), now.revealed[vertex]
    if label != UNKNOWN and (is_revealed or now.trial):  # or it would give the first trial away
        opening = " Its label is " if is_revealed else " Its hidden label is "
        text += line(opening, names.label(label), ".")
    return text


def _about_the_vertex(state: State, width: int) -> list[Block]:
    found, vertex = state.inspected, state.cursor
    fields = field_blocks(state, vertex, found.row if found else VertexRow(), width)
    return [_from_the_log(state, vertex, width), *_spaced(fields[:1]), *fields[1:]]


def _details(state: State, width: int, in_full: bool) -> list[Block]:
    """The list of neighbours may be long, and can end after any row."""
    found, vertex = state.inspected, state.cursor
    row, reasons = (found.row, found.reasons) if found else (VertexRow(), None)
    seen = reasons.neighbourhood.labels if reasons else state.seen_around(vertex)
    heading, names = neighbour_lines(state, vertex, seen, row, width)
    pulls = score_rows.pull_lines(state, reasons, width) if reasons and in_full else []
    centrality = _centrality(state, width) if in_full else []
    first, *others = filter(None, (pulls, centrality, heading))
    return [first, *_spaced(others), *([each] for each in names)]


def _from_the_log(state: State, vertex: int, width: int) -> list[Line]:
    """Its latest trial's row, and whether it has had others."""
    trial = int(state.log.trial_of[vertex])
    if not (trial and state.mode.knows_truth):
        return []
    items = [line((f"{name} ", DIM), value) for name, value in state.timeline.row(trial).items()]
    if (trials := state.log.trials_at[vertex]) > 1:
        items.append(line(("t", KEY), (f": its {trials:,} trials", DIM)))
    return flow(items, width)


def _centrality(state: State, width: int) -> list[Line]:
    """Kᵢᵢ, and the paper's two limits on it."""
    if not state.expects_diagonal:
        return []
    lambda2, ends = state.facts.lambda2, state.facts.eccentricities
    own = state.missing(Readout.DIAGONAL)
    if diagonal := state.diagonal:
        own = marked(Figure(float(diagonal.values[state.cursor]), diagonal.largest.exact), 3)
    figures = {"Kᵢᵢ": own}
    if lambda2 and ends and lambda2.value and state.now.settings.kernel.plain:
        lower, upper = (float(end[state.cursor]) for end in ends)
        reach = Figure(upper) if lower == upper else Figure(upper, False, lower)
        figures |= {"1/λ₂": reciprocal(lambda2), "eccentricity": marked(reach, 3)}
    return flow([line((f"{name} ", DIM), text) for name, text in figures.items()], width)
