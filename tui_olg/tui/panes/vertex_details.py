"""What is known of a vertex, for the inspector and for a labelling's question."""

import numpy as np

from tui_olg.base.arrays import Ints
from tui_olg.base.text import counted, figure
from tui_olg.graph.classes import UNKNOWN
from tui_olg.graph.features import VertexRow
from tui_olg.tui.drawing.canvas import draw_image
from tui_olg.tui.drawing.ink import (
    BOLD,
    DIM,
    Line,
    cut,
    flow,
    line,
    width_of,
    wrap,
)
from tui_olg.tui.panes.readouts import percent
from tui_olg.tui.state import State

NARROWEST_TEXT = 14
MOST_NEIGHBOURS = 200


def field_blocks(state: State, vertex: int, row: VertexRow, width: int) -> list[list[Line]]:
    """The lines of each of its columns."""
    known_as = [("vertex", state.scene.ids[vertex])] if state.scene.ids else []
    fields = [line((f"{title} ", DIM), value) for title, value in (*known_as, *row.fields) if value]
    return [wrap(field, width, indent=2) for field in fields]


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


def neighbour_lines(
    state: State, vertex: int, seen: Ints, row: VertexRow, width: int
) -> tuple[list[Line], list[Line]]:
    """A heading, and their names: first those with a label in `seen`, the heaviest edges first."""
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
    return heading, [line("  ", part) for part in flow(names, width - 2)]
