"""One vertex: why it is predicted as it is or, once it has had its trial, why it was then."""

from itertools import chain

import numpy as np

from tui_olg.base.arrays import Ints
from tui_olg.base.text import counted, figure
from tui_olg.graph.classes import UNKNOWN
from tui_olg.graph.features import VertexRow
from tui_olg.learning.prediction_rule import uncertainty_at
from tui_olg.learning.trial import Outcome
from tui_olg.session.readouts.figures import Figure, marked
from tui_olg.tui.drawing.canvas import draw_image
from tui_olg.tui.drawing.ink import (
    BOLD,
    DIM,
    KEY,
    Line,
    beside,
    cell,
    centred_bar,
    cut,
    flow,
    line,
    paragraphs,
    restyled,
    width_of,
    wrap,
    wrap_each,
)
from tui_olg.tui.panes.pane import Pane
from tui_olg.tui.panes.readouts import percent, reciprocal
from tui_olg.tui.state import State
from tui_olg.worker.updates import Cause, Effect, Readout, Reasons

NARROWEST_TEXT = 14
TWO_COLUMNS_FROM, ROOMY = 72, 24  # columns, and rows
FULL_TITLES_FROM = 46
FULL_TITLES = {"uncertainty": 12, "centrality": 11, "score": 9}
SHORT_TITLES = {"uncert.": 8, "centr.": 7, "score": 9}
WHAT_A_TRIAL_IS = (
    "In each trial the learner guesses the class of one vertex, from the edges and the labels "
    "that it has seen. Then the true label is revealed, and it learns."
)
LEAST_PULL = 5e-4  # less would show as 0.000
PULL_WIDTH, WIDEST_HALF_BAR, NARROWEST_HALF_BAR = 8, 8, 3
MOST_NEIGHBOURS = 200


def field_lines(state: State, vertex: int, row: VertexRow, width: int) -> list[Line]:
    known_as = [("vertex", state.scene.ids[vertex])] if state.scene.ids else []
    fields = [line((f"{title} ", DIM), value) for title, value in (*known_as, *row.fields) if value]
    return wrap_each(fields, width)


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
    first = percent(found.probability[vertex], exact=not found.caveat)
    second = percent(found.runners_up_probability[vertex], exact=not found.caveat)
    runner_up = state.class_text(int(found.runner_up[vertex]), revealed=False)
    items = [line((first, BOLD), ","), line(("then ", DIM), runner_up, f" {second}")]
    return [*items, line(("(not calibrated)", DIM))] if found.caveat else items


class Inspector(Pane):
    """The result, its cause, and then details. Given room, it adds the pulls and Kᵢᵢ."""

    heading = "Vertex"
    shows_cursor = True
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
        lead = beside([picture, lead], half - room) if picture else lead
        cause, scores = _explanation(state, trial, half)
        reasons = found.reasons if found else None
        seen = reasons.neighbour_labels if reasons else state.seen_around(vertex)
        parts = [
            lead + _from_the_log(state, vertex, half),
            cause,
            field_lines(state, vertex, row, half),
            _contenders(state, half),
            scores,
        ]
        is_untouched = not (state.now.trial or state.note)
        details = [neighbour_lines(state, vertex, seen, row, half)]
        if self.enlarged or (height >= ROOMY and state.now.trial):
            details[:0] = pull_lines(state, reasons, half) if reasons else [], _ceiling(state, half)
        elif is_untouched and state.mode.knows_truth and state.scene.labelled:
            self.title = "How it works"
            parts.insert(0, wrap(line(WHAT_A_TRIAL_IS), width))
        if two_columns:
            return beside([paragraphs(*parts), paragraphs(*details)], half + 2)
        if state.now.trial and len(paragraphs(*parts)) > height:  # drop the gaps, to show more
            parts = [list(chain(*parts))]
        return paragraphs(*parts, *details)


def _vertex(state: State, vertex: int) -> Line:
    """Its name, after "vertex" if that is a bare number."""
    name = state.scene.names[vertex]
    return line("vertex " if name.isdecimal() else "", (name, BOLD))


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
    return flow(items, width)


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
        scores = score_parts(state, found.reasons, state.now.scores[state.cursor], past=False)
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
    if not state.expects_diagonal or (state.now.run and state.now.run.own_kernel):
        sizes[1] = 0
    name_width = max(4, min(16, width - sum(sizes)))

    def entry(name: str, *texts: str) -> Line:
        sized = zip(texts, sizes, strict=True)
        return line(cell(name, name_width), *(cell(text, size, right=True) for text, size in sized))

    marks = {state.cursor: "▸", now.contenders[0]: "◎"}
    lines = [restyled(entry("next pick" if name_width > 8 else "next", *titles), DIM)]
    for vertex in dict.fromkeys([*now.contenders, state.cursor]):
        value = float(now.active_values[vertex])
        if np.isnan(value):
            continue
        name = f"{marks.get(vertex, ' ')} {state.scene.names[vertex]}"
        uncertainty = f"{uncertainty_at(now.margins[vertex]):.3f}"
        score = figure(value, 3) if abs(value) >= 0.01 else f"{value:.1e}"
        centrality = state.missing(Readout.DIAGONAL)
        if diagonal := state.diagonal:
            centrality = figure(1 / own if (own := diagonal.values[vertex]) else np.inf, 3)
        lines.append(entry(name, uncertainty, centrality, score))
    return lines


def cause_of(state: State, reasons: Reasons, past: bool) -> Line:
    """One sentence. `past` is for a trial that has been played."""
    guess = state.class_text(reasons.prediction)
    is_, are = ("was", "were") if past else ("is", "are")
    match reasons.cause:
        case Cause.NO_LABELS:
            return line("No label had been revealed yet, so it is a blind guess.")
        case Cause.TIE:
            return line(f"The scores {are} tied, and a tie goes to the last class.")
        case Cause.OWN_LABEL:
            return line(f"It {is_} already labelled ", guess, " itself.")
        case Cause.NEIGHBOURS:
            # A neighbour whose trial caused no update agrees, and yet does not pull.
            far = ", and distant labels added even more." if reasons.far_decided else "."
            return line(_most_neighbours(state, reasons, is_, are), far)
        case Cause.NO_NEIGHBOURS:
            fact = f"No neighbour {is_} labelled yet"
            if reasons.repelled and state.now.uses_kernel and state.now.settings.kernel.plain:
                others = state.class_text(1 - reasons.prediction) if _is_binary(state) else "other"
                far_away = line(", and far away, ", others, " labels count against their own class")
                return line(fact, far_away, ".")
            distant = line(", so distant ", guess, " labels decided")
            return line(fact, distant if reasons.far_decided else "", ".")
        case Cause.SPLIT:
            lead = line(f"Its labelled neighbours {are} evenly split, and ")
            decided = "tipped it"
        case Cause.OUTWEIGHED:
            lead = line(_most_neighbours(state, reasons, is_, are), ", but ")
            decided = "outweighed that"
    if reasons.far_decided:
        return line(lead, f"distant labels {decided}.")
    if reasons.near is not None and reasons.prediction in reasons.neighbour_labels:
        return line(lead, "the ", guess, " side pulled harder.")
    return line(lead, f"other evidence {decided}.")


def _is_binary(state: State) -> bool:
    return len(state.now.classes) == 2


def _most_neighbours(state: State, reasons: Reasons, is_: str, are: str) -> Line:
    seen = reasons.neighbour_labels[reasons.neighbour_labels != UNKNOWN]
    count, of_class = int((seen == reasons.commonest).sum()), state.class_text(reasons.commonest)
    verb = is_ if count == 1 else are
    if count == len(seen):
        whole = {1: "Its one labelled neighbour", 2: "Both its labelled neighbours"}
        return line(whole.get(count, f"All {count:,} labelled neighbours"), f" {verb} ", of_class)
    share = f", with {reasons.commonest_share:.0%} of the weight"
    text = line(f"{count:,} of its {len(seen):,} labelled neighbours {verb} ", of_class)
    return text if state.scene.weights is None else line(text, share)


def _score_of(state: State, label: int) -> Line:
    return line("score") if _is_binary(state) else line("score for ", state.class_text(label))


def score_parts(state: State, reasons: Reasons, score: float, past: bool) -> Line:
    verb = " was " if past else " is "
    text = line("Its ", _score_of(state, reasons.prediction), verb, state.signed(score))
    if _is_binary(state):
        text += line(" (+ means ", state.glyph(1), ")")
    near, far = reasons.near, reasons.far
    if near is None or far is None or min(abs(near), abs(far)) < LEAST_PULL:
        return line(text, ".")
    parts = f": {state.signed(near)} from neighbours, {state.signed(far)} from further off."
    return line(text, parts)


def effect_of(state: State, effect: Effect, prediction: int) -> Line:
    """What the trial's label did to the learner."""
    if effect.moved is None and not effect.changed:
        return line("The label changed nothing.")
    text = line("The label ")
    if effect.moved is not None:
        before, after = state.signed(effect.score_before), state.signed(effect.score_after)
        if before == after:
            text += line("barely moved it")
        elif _is_binary(state) or effect.moved == prediction:
            text += line(f"moved it to {after}")
        else:
            text += line("moved its ", _score_of(state, effect.moved), f" from {before} to {after}")
        text += line(", and " if effect.changed else "")
    others = counted(effect.changed, "other guess", "other guesses")
    judged = {"right": effect.mended, "wrong": effect.spoilt}
    if state.labels_hidden or not state.mode.knows_truth:
        judged = {}
    if not effect.changed:
        return line(text, ".")
    if every := [word for word, count in judged.items() if count == effect.changed]:
        return line(text, f"made {others} {every[0]}.")
    counts = ", ".join(f"{count:,} to {word}" for word, count in judged.items() if count)
    return line(text, f"changed {others}", f": {counts}." if counts else ".")


def pull_lines(state: State, reasons: Reasons, width: int) -> list[Line]:
    """The labels that make up most of the score, and each class's together."""
    if not reasons.pulls:
        return []
    rows = [
        (line(state.glyph(label), " ", state.scene.names[other]), state.colours[label], share)
        for other, label, share in reasons.pulls
    ]
    if abs(reasons.other_pull) >= LEAST_PULL:
        rows.append((line(("all others", DIM)), DIM, reasons.other_pull))
    scale = max(abs(share) for _, _, share in rows)
    room = width - PULL_WIDTH - 4  # the indent, a space and the axis
    name_width = min(room - 2 * NARROWEST_HALF_BAR, max(width_of(name) for name, _, _ in rows))
    half = min(WIDEST_HALF_BAR, (room - name_width) // 2)
    lines = [line(("the labels that pull hardest", DIM))]
    for name, style, share in rows:
        number = cell(state.signed(share, 3), PULL_WIDTH, right=True)
        bar = centred_bar(share / scale, half, style)
        lines.append(line("  ", cell(name, max(1, name_width)), number, " ", bar))
    ranked = sorted(enumerate(reasons.by_class), key=lambda each: -abs(each[1]))
    sums = [line(state.glyph(label), f" {state.signed(pull)}") for label, pull in ranked if pull]
    return lines + flow([line(("by class", DIM)), *sums], width, indent=2)


def neighbour_lines(
    state: State, vertex: int, seen: Ints, row: VertexRow, width: int
) -> list[Line]:
    """`seen` has the label of each that is revealed. They come first, the heaviest edges first."""
    neighbours, weights = state.neighbours(vertex), state.weights(vertex)
    counts = np.bincount(seen[seen != UNKNOWN])
    present = [label for label in np.argsort(-counts, kind="stable").tolist() if counts[label]]
    title = counted(len(seen), "neighbour") + ("" if weights is None else " (weight)")
    tally = [line(state.class_text(label), f" ×{counts[label]:,}") for label in present]
    names = []
    heaviest = np.zeros(len(seen)) if weights is None else -weights
    for place in np.lexsort((heaviest, seen == UNKNOWN))[:MOST_NEIGHBOURS].tolist():
        other = int(neighbours[place])
        text = row.neighbour_texts.get(other, "")
        name = cut(line(state.scene.names[other], f" {text}" if text else ""), width - 4)
        weight = "" if weights is None else f" ({figure(float(weights[place]), 3)})"
        names.append(line(state.glyph(int(seen[place])), " ", name, (weight, DIM)))
    if unlisted := len(neighbours) - len(names):
        names.append(line((f"and {unlisted:,} more", DIM)))
    heading = flow([line((f"{title}:" if tally else title, DIM)), *tally], width, gap=1, indent=2)
    return heading + [line("  ", part) for part in flow(names, width - 2)]
