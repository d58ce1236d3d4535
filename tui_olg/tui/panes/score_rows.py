"""The inspector's figures: a score as a sum, the pulls in it, and the learner's next pick."""

import numpy as np
from rich.style import Style

from tui_olg.base.text import counted, figure
from tui_olg.learning.prediction_rule import uncertainty_at
from tui_olg.tui.drawing.ink import (
    BOLD,
    DIM,
    PLAIN,
    Line,
    cell,
    centred_bar,
    first_fitting,
    flow,
    line,
    restyled,
    width_of,
    wrap,
)
from tui_olg.tui.state import State
from tui_olg.worker.updates import Cause, Effect, Readout, Reasons

PART_NAMES = {
    Cause.OWN_LABEL: "own label",
    Cause.NEIGHBOURS: "neighbours",
    Cause.FURTHER_OFF: "further off",
}
NAME_WIDTH, FIGURE_WIDTH, AFTER_WIDTH = 11, 7, 10
LEAST_PULL = 5e-4  # less would show as 0.000
PULL_WIDTH, WIDEST_HALF_BAR, NARROWEST_HALF_BAR = 8, 8, 3
FULL_TITLES_FROM = 46
FULL_TITLES = {"uncertainty": 12, "centrality": 11, "active score": 13}
SHORT_TITLES = {"uncert.": 8, "centr.": 7, "active": 8}


def _name_width(state: State, width: int) -> int:
    """With many classes a row is named after one, in full if there is room."""
    in_full = NAME_WIDTH + state.class_width - 1
    has_room = in_full + FIGURE_WIDTH + AFTER_WIDTH <= width
    return in_full if len(state.now.classes) > 2 and has_room else NAME_WIDTH


def _named_after(state: State, words: str, label: int, width: int) -> Line:
    is_short = _name_width(state, width) == NAME_WIDTH
    return line((f"{words} ", DIM), state.glyph(label) if is_short else state.class_text(label))


def _row(state: State, name: Line, value: float, width: int, style: Style = PLAIN) -> Line:
    number = cell((state.signed(value), style), FIGURE_WIDTH, right=True)
    return line(cell(name, _name_width(state, width)), number)


def _with_after(state: State, row: Line, after: float, width: int) -> Line:
    moved = line(row, (" → ", DIM), state.signed(after))
    return first_fitting((line(moved, (" after its label", DIM)), moved, row), width)


def part_row(state: State, reasons: Reasons, part: Cause, width: int) -> Line:
    """The one that decided is bold. It is blank if the learner's score has no parts."""
    if part not in reasons.parts:
        return []
    is_cause = part is reasons.cause
    name = line((PART_NAMES[part], BOLD if is_cause else DIM))
    return _row(state, name, reasons.parts[part], width, BOLD if is_cause else PLAIN)


def sum_rows(state: State, reasons: Reasons, effect: Effect | None, width: int) -> list[Line]:
    """Always three: two parts, and their total under them."""
    name = line(("score", DIM))
    if len(state.now.classes) > 2:
        name = _named_after(state, "lead over", reasons.runner_up, width)
    total = _row(state, name, reasons.lead, width)
    return [
        part_row(state, reasons, Cause.NEIGHBOURS, width),
        part_row(state, reasons, Cause.FURTHER_OFF, width),
        _with_after(state, total, effect.lead_after, width) if effect else total,
    ]


def moved_rows(state: State, effect: Effect, width: int) -> list[Line]:
    """With many classes, the score that the label moved, which need not be in the lead."""
    if len(state.now.classes) == 2:
        return []
    if effect.moved is None:
        return [line(("moved", DIM), " no score")]
    name = _named_after(state, "score for", effect.moved, width)
    row = _row(state, name, effect.score_before, width)
    return [_with_after(state, row, effect.score_after, width)]


def changed_row(state: State, effect: Effect, width: int) -> Line:
    """What the label did to the other vertices' guesses."""
    name = line(("changed ", DIM))
    if not effect.changed:
        return first_fitting((line(name, "no other guess"), line(name, "no guess")), width)
    full = line(name, counted(effect.changed, "other guess", "other guesses"))
    short = line(name, counted(effect.changed, "guess", "guesses"))
    is_judged = state.mode.knows_truth and not state.labels_hidden
    if not (is_judged and (effect.mended or effect.spoilt)):
        return first_fitting((full, short), width)
    outcomes = ((effect.mended, "right", "✓"), (effect.spoilt, "wrong", "✗"))
    for count, word, _ in outcomes:
        if count == effect.changed:
            return first_fitting(
                (line(full, f" to {word}"), line(short, f" to {word}"), short), width
            )
    in_words = ", ".join(f"{count:,} to {word}" for count, word, _ in outcomes if count)
    in_marks = " ".join(f"{count:,} to {mark}" for count, _, mark in outcomes if count)
    # The others were undecided before, went from one wrong class to another, or have no label.
    of_them = ", of them " if effect.mended + effect.spoilt < effect.changed else ": "
    bare = line(name, f"{effect.changed:,}")
    wordings = (
        line(full, of_them, in_words),
        line(short, ", ", in_marks),
        line(bare, ", ", in_marks),
    )
    return first_fitting((*wordings, short), width)


def active_score_rows(state: State, width: int) -> list[Line]:
    """That of the selected vertex, while the learner picks and may still pick it."""
    now = state.now
    if not now.active or now.active_values is None or np.isnan(now.active_values[state.cursor]):
        return []
    value = _active_score(float(now.active_values[state.cursor]))
    room = _name_width(state, width) + FIGURE_WIDTH - len("active score")
    return [line(("active score", DIM), cell(f" {value}", max(room, 1 + len(value)), right=True))]


def _active_score(value: float) -> str:
    return figure(value, 3) if abs(value) >= 0.01 else f"{value:.1e}"


def pull_lines(state: State, reasons: Reasons, width: int) -> list[Line]:
    """The labels that make up most of the lead, and each class's together."""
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
    title = line(("the labels that pull hardest", DIM))
    if len(state.now.classes) > 2:
        first, second = state.glyph(reasons.prediction), state.glyph(reasons.runner_up)
        title += line((", for ", DIM), first, (" over ", DIM), second)
    lines = wrap(title, width, 2)
    for name, style, share in rows:
        number = cell(state.signed(share, 3), PULL_WIDTH, right=True)
        bar = centred_bar(share / scale, half, style)
        lines.append(line("  ", cell(name, max(1, name_width)), number, " ", bar))
    ranked = sorted(enumerate(reasons.by_class), key=lambda each: -abs(each[1]))
    sums = [line(state.glyph(label), f" {state.signed(pull)}") for label, pull in ranked if pull]
    return lines + flow([line(("by class", DIM)), *sums], width, indent=2)


def contender_lines(state: State, width: int) -> list[Line]:
    """The vertices that the learner would pick first, and the selected one."""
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
    lines = [line(("The learner's next pick", BOLD)), restyled(entry("", *titles), DIM)]
    for vertex in dict.fromkeys([*now.contenders, state.cursor]):
        value = float(now.active_values[vertex])
        if np.isnan(value):
            continue
        name = f"{marks.get(vertex, ' ')} {state.scene.names[vertex]}"
        uncertainty = f"{uncertainty_at(now.margins[vertex]):.3f}"
        centrality = state.missing(Readout.DIAGONAL)
        if diagonal := state.diagonal:
            centrality = figure(1 / own if (own := diagonal.values[vertex]) else np.inf, 3)
        lines.append(entry(name, uncertainty, centrality, _active_score(value)))
    return lines
