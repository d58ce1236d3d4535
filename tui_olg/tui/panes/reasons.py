"""The inspector's two tables: what pulls a vertex's score, and who may be picked next."""

import numpy as np

from tui_olg.base.text import PENDING, figure, signed
from tui_olg.graph.classes import UNKNOWN
from tui_olg.learning.ties import uncertainty_at
from tui_olg.tui.drawing.ink import DIM, Line, cell, centred_bar, class_colour, line, restyled
from tui_olg.tui.state import State

LEAST_PULL = 5e-4  # less would show as 0.000
PULL_WIDTH, WIDEST_HALF_BAR = 8, 8
FULL_TITLES_FROM = 46
FULL_TITLES = {"uncertainty": 12, "centrality": 11, "score": 9}
SHORT_TITLES = {"uncert.": 8, "centr.": 7, "score": 9}


def reason_lines(state: State, width: int) -> list[Line]:
    return _contenders(state, width) + _pulls(state, width)


def _pulls(state: State, width: int) -> list[Line]:
    inspected = state.inspected
    if not (inspected and inspected.pulls):
        return []
    names = state.scene.names
    scale = max(abs(inspected.other_pull), *(abs(share) for _, share in inspected.pulls))
    longest = max(len(names[other]) + 2 for other, _ in inspected.pulls)
    name_width = min(width // 3, max(len("the rest"), longest))
    bar_room = width - name_width - PULL_WIDTH - 4  # the indent, a space and the axis
    half = max(1, min(WIDEST_HALF_BAR, bar_room // 2))

    def entry(name: Line, share: float, label: int) -> Line:
        number = cell(signed(share, 3), PULL_WIDTH, right=True)
        bar = centred_bar(share / scale, half, DIM if label == UNKNOWN else class_colour(label))
        return line("  ", cell(name, name_width), number, " ", bar)

    lines = [line(("its score is pulled by", DIM))]
    for other, share in inspected.pulls:
        label = int(state.now.labels[other])
        lines.append(entry(line(state.glyph(label), " ", names[other]), share, label))
    if abs(inspected.other_pull) >= LEAST_PULL:
        lines.append(entry(line(("the rest", DIM)), inspected.other_pull, UNKNOWN))
    return lines


def _contenders(state: State, width: int) -> list[Line]:
    belief = state.now.belief
    if not (belief and belief.contenders and belief.active_values is not None):
        return []
    titles = FULL_TITLES if width >= FULL_TITLES_FROM else SHORT_TITLES
    name_width = max(4, min(16, width - sum(titles.values())))

    def entry(name: str, *texts: str) -> Line:
        sized = zip(texts, titles.values(), strict=True)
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
        return PENDING
    own = float(state.diagonal.values[vertex])
    return figure(1 / own if own else np.inf, 3)
