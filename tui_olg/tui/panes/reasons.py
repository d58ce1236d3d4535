"""The inspector's parts: what pulls a score, the neighbours, and who may be picked next."""

import numpy as np

from tui_olg.base.arrays import Ints
from tui_olg.base.text import counted, figure
from tui_olg.graph.classes import UNKNOWN
from tui_olg.learning.prediction_rule import uncertainty_at
from tui_olg.tui.drawing.ink import (
    DIM,
    Line,
    cell,
    centred_bar,
    class_colour,
    cut,
    flow,
    line,
    restyled,
    width_of,
)
from tui_olg.tui.state import State
from tui_olg.worker.updates import Readout, Reasons

LEAST_PULL = 5e-4  # less would show as 0.000
PULL_WIDTH, WIDEST_HALF_BAR, NARROWEST_HALF_BAR = 8, 8, 3
MOST_NEIGHBOURS = 200
FULL_TITLES_FROM = 46
FULL_TITLES = {"uncertainty": 12, "centrality": 11, "score": 9}
SHORT_TITLES = {"uncert.": 8, "centr.": 7, "score": 9}


def pull_lines(state: State, reasons: Reasons, title: str, width: int, most: int) -> list[Line]:
    """At most `most` labels by name; the others join the rest."""
    if not reasons.pulls:
        return []
    pulls = reasons.pulls[:most]
    rows = [
        (line(state.glyph(label), " ", state.scene.names[other]), label, share)
        for other, label, share in pulls
    ]
    rest = reasons.other_pull + sum(pull.share for pull in reasons.pulls[most:])
    if abs(rest) >= LEAST_PULL:
        rows.append((line(("the rest", DIM)), UNKNOWN, rest))
    scale = max(abs(share) for _, _, share in rows)
    room = width - PULL_WIDTH - 4  # the indent, a space and the axis
    name_width = min(room - 2 * NARROWEST_HALF_BAR, max(width_of(name) for name, _, _ in rows))
    half = min(WIDEST_HALF_BAR, (room - name_width) // 2)
    lines = [line((title, DIM))]
    for name, label, share in rows:
        number = cell(state.signed(share, 3), PULL_WIDTH, right=True)
        bar = centred_bar(share / scale, half, DIM if label == UNKNOWN else class_colour(label))
        lines.append(line("  ", cell(name, max(1, name_width)), number, " ", bar))
    return lines + _by_class(state, reasons, width)


def _by_class(state: State, reasons: Reasons, width: int) -> list[Line]:
    """On a large graph the rest outweighs any one label, so its classes are what explains."""
    if abs(reasons.other_pull) < LEAST_PULL:
        return []
    ranked = sorted(
        (each for each in enumerate(reasons.by_class) if each[1]),
        key=lambda each: (each[0] != reasons.prediction, -abs(each[1])),
    )
    sums = [line(state.glyph(label), f" {state.signed(share)}") for label, share in ranked[:2]]
    if ranked[2:]:
        sums.append(line(("others ", DIM), state.signed(sum(share for _, share in ranked[2:]))))
    return flow([line(("  by class", DIM)), *sums], width, gap=1, indent=4)


def neighbour_tally(state: State, seen: Ints, width: int, when: str = "") -> list[Line]:
    """`seen` has the label of each neighbour that is revealed."""
    counts = np.bincount(seen[seen != UNKNOWN], minlength=len(state.now.classes))
    present = [label for label in np.argsort(-counts, kind="stable").tolist() if counts[label]]
    total = counted(len(seen), "neighbour") + when
    if not present:
        return [line((f"{total}, none seen" if len(seen) and state.log else total, DIM))]
    for text in (state.class_text, state.glyph):
        tally = [line(text(label), f" ×{counts[label]:,}") for label in present]
        lines = flow([line((f"{total}:", DIM)), *tally], width, gap=1, indent=2)
        if len(lines) == 1 or (len(lines) == 2 and not when):
            break
    return lines


def neighbour_names(state: State, vertex: int, seen: Ints, width: int) -> list[Line]:
    """Those revealed first."""
    neighbours = state.neighbours(vertex)
    names = []
    for place in np.argsort(seen == UNKNOWN, kind="stable")[:MOST_NEIGHBOURS].tolist():
        other, revealed = int(neighbours[place]), bool(seen[place] != UNKNOWN)
        glyph = state.glyph(int(seen[place]) if revealed else state.label_of(other), revealed)
        names.append(line(glyph, " ", cut(line(state.scene.names[other]), width - 4)))
    if unlisted := len(neighbours) - len(names):
        names.append(line((f"and {unlisted:,} more", DIM)))
    return [line("  ", row) for row in flow(names, width - 2)]


def contender_lines(state: State, width: int) -> list[Line]:
    belief = state.now.belief
    if not (belief and belief.contenders and belief.active_values is not None):
        return []
    titles = FULL_TITLES if width >= FULL_TITLES_FROM else SHORT_TITLES
    sizes = list(titles.values())
    if not state.expects_diagonal:
        sizes[1] = 0
    name_width = max(4, min(16, width - sum(sizes)))

    def entry(name: str, *texts: str) -> Line:
        sized = zip(texts, sizes, strict=True)
        return line(cell(name, name_width), *(cell(text, size, right=True) for text, size in sized))

    marks = {state.cursor: "▸", belief.contenders[0]: "◎"}
    lines = [restyled(entry("next pick", *titles), DIM)]
    for vertex in dict.fromkeys([*belief.contenders, state.cursor]):
        value = float(belief.active_values[vertex])
        if np.isnan(value):
            continue
        name = f"{marks.get(vertex, ' ')} {state.scene.names[vertex]}"
        uncertainty = f"{uncertainty_at(belief.margins[vertex]):.3f}"
        score = figure(value, 3) if abs(value) >= 0.01 else f"{value:.1e}"
        lines.append(entry(name, uncertainty, _centrality(state, vertex), score))
    return lines


def _centrality(state: State, vertex: int) -> str:
    if state.diagonal is None:
        return state.missing(Readout.DIAGONAL)
    own = float(state.diagonal.values[vertex])
    return figure(1 / own if own else np.inf, 3)
