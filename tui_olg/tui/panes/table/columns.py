"""The columns of the vertex table."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from tui_olg.base.arrays import Floats, Ints, Mask
from tui_olg.base.text import PENDING, figure, signed
from tui_olg.graph.classes import UNKNOWN
from tui_olg.tui.drawing.ink import BAD, DIM, GOOD, Line, bar, centred_bar, class_colour, line
from tui_olg.tui.state import State

Values = Floats | Ints | Mask


@dataclass(frozen=True)
class Column:
    """`values` are what it sorts by; None while they are pending. `width` is its least."""

    name: str
    title: str
    width: int
    text: Callable[[State, int], Line]
    values: Callable[[State], Values | None]
    largest_first: bool = False
    right: bool = True


def _brief(value: float) -> str:
    """In at most six characters."""
    if np.isnan(value):
        return ""
    if 1e-3 <= abs(value) < 100 and value != round(value):
        return f"{value:.3f}" if 0 < value < 10 else f"{value:.2f}"
    return figure(value, 3) if value == 0 or 1 <= abs(value) < 1e5 else f"{value:.0e}"


def _degree(state: State, vertex: int) -> Line:
    return line(_brief(float(state.scene.degrees[vertex])))


def _label(state: State, vertex: int) -> Line:
    text = state.class_text(state.label_of(vertex), bool(state.now.revealed[vertex]), "·")
    return text if state.now.revealed[vertex] else line((text[0].text, DIM))


def _seen(state: State, vertex: int) -> Line:
    if state.mistakes_at[vertex]:
        return line(("✗", BAD))
    if state.now.prompt and state.now.prompt.vertex == vertex:
        return line("◎")
    return line(("✓", GOOD) if state.now.revealed[vertex] else "")


def _score(state: State, vertex: int) -> Line:
    return line(signed(float(state.now.belief.scores[vertex])) if state.now.belief else PENDING)


def score_bar(state: State, vertex: int, width: int) -> Line:
    """g about zero; with more classes, the winner's margin."""
    belief = state.now.belief
    if belief is None or belief.predicted[vertex] == UNKNOWN:
        return []
    style = class_colour(int(belief.predicted[vertex]))
    if len(state.now.classes) > 2:
        return line((bar(float(belief.margins[vertex]), width), style))
    return centred_bar(float(belief.scores[vertex]), width // 2, style)


def _diagonal(state: State, vertex: int) -> Line:
    if (diagonal := state.diagonal) is None:
        return line(PENDING)
    text = _brief(float(diagonal.values[vertex]))
    return line(text if diagonal.largest.exact else f"≈{text}")


def _eccentricity(state: State, vertex: int) -> Line:
    if state.facts.eccentricities is None:
        return line(PENDING)
    lower, upper = (float(end[vertex]) for end in state.facts.eccentricities)
    return line(f"≤{_brief(upper)}" if lower < upper else _brief(upper))


def _active(state: State, vertex: int) -> Line:
    values = state.active_values
    return line("" if values is None else _brief(float(values[vertex])))


def _unknown_last(labels: Ints) -> Floats:
    return np.where(labels == UNKNOWN, np.nan, labels)


def _predictions(state: State) -> Floats | None:
    return _unknown_last(state.now.belief.predicted) if state.now.belief else None


def _scores(state: State) -> Floats | None:
    return state.now.belief.scores if state.now.belief else None


def _diagonals(state: State) -> Floats | None:
    return state.diagonal.values if state.diagonal else None


def _eccentricities(state: State) -> Floats | None:
    return state.facts.eccentricities[1] if state.facts.eccentricities else None


COLUMNS = [
    Column("name", "vertex", 6, lambda s, v: line(s.scene.names[v]), lambda _: None, right=False),
    Column("label", "label", 5, _label, lambda s: _unknown_last(s.labels), right=False),
    Column("revealed", "✓", 1, _seen, lambda s: s.now.revealed + s.mistakes_at, largest_first=True),
    Column("prediction", "predicts", 8, State.prediction_text, _predictions, right=False),
    Column("g", "g", 5, _score, _scores, largest_first=True),
    Column("Kᵢᵢ", "Kᵢᵢ", 5, _diagonal, _diagonals),
    Column("eccentricity", "ecc", 3, _eccentricity, _eccentricities),
    Column("degree", "deg", 3, _degree, lambda state: state.scene.degrees, largest_first=True),
    Column("active score", "active", 6, _active, lambda b: b.active_values, largest_first=True),
]
BY_NAME = {column.name: column for column in COLUMNS}
