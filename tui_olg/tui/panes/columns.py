"""The columns of the vertex table."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from tui_olg.base.arrays import Floats, Ints, Mask
from tui_olg.base.text import PENDING, figure, signed
from tui_olg.graph.classes import UNKNOWN
from tui_olg.tui.board import Board
from tui_olg.tui.drawing.ink import BAD, DIM, GOOD, Line, bar, centred_bar, class_colour, line

Values = Floats | Ints | Mask


@dataclass(frozen=True)
class Column:
    """`values` are what it sorts by; None while they are pending. `width` is its least."""

    name: str
    title: str
    width: int
    text: Callable[[Board, int], Line]
    values: Callable[[Board], Values | None]
    largest_first: bool = False
    right: bool = True


def _brief(value: float) -> str:
    """In at most six characters."""
    if np.isnan(value):
        return ""
    if 1e-3 <= abs(value) < 100 and value != round(value):
        return f"{value:.3f}" if 0 < value < 10 else f"{value:.2f}"
    return figure(value, 3) if value == 0 or 1 <= abs(value) < 1e5 else f"{value:.0e}"


def _name(board: Board, vertex: int) -> Line:
    return line(board.scene.names[vertex])


def _degree(board: Board, vertex: int) -> Line:
    return line(_brief(float(board.scene.degrees[vertex])))


def _label(board: Board, vertex: int) -> Line:
    text = board.class_text(board.label_of(vertex), bool(board.now.revealed[vertex]), "·")
    return text if board.now.revealed[vertex] else line((text[0].text, DIM))


def _seen(board: Board, vertex: int) -> Line:
    if board.mistakes_at[vertex]:
        return line(("✗", BAD))
    if board.now.prompt and board.now.prompt.vertex == vertex:
        return line("◎")
    return line(("✓", GOOD) if board.now.revealed[vertex] else "")


def _score(board: Board, vertex: int) -> Line:
    return line(signed(float(board.now.belief.scores[vertex])) if board.now.belief else PENDING)


def score_bar(board: Board, vertex: int, width: int) -> Line:
    """g about zero; with more classes, the winner's margin."""
    belief = board.now.belief
    if belief is None or belief.predicted[vertex] == UNKNOWN:
        return []
    style = class_colour(int(belief.predicted[vertex]))
    if len(board.now.classes) > 2:
        return line((bar(float(belief.margins[vertex]), width), style))
    return centred_bar(float(belief.scores[vertex]), width // 2, style)


def _diagonal(board: Board, vertex: int) -> Line:
    if (diagonal := board.diagonal) is None:
        return line(PENDING)
    text = _brief(float(diagonal.values[vertex]))
    return line(text if diagonal.largest.exact else f"≈{text}")


def _eccentricity(board: Board, vertex: int) -> Line:
    if board.facts.eccentricities is None:
        return line(PENDING)
    lower, upper = (float(end[vertex]) for end in board.facts.eccentricities)
    return line(f"≤{_brief(upper)}" if lower < upper else _brief(upper))


def _active(board: Board, vertex: int) -> Line:
    values = board.active_values
    return line("" if values is None else _brief(float(values[vertex])))


def _unknown_last(labels: Ints) -> Floats:
    return np.where(labels == UNKNOWN, np.nan, labels)


def _labels(board: Board) -> Floats:
    return _unknown_last(board.labels)


def _outcomes(board: Board) -> Ints:
    return board.now.revealed + board.mistakes_at


def _predictions(board: Board) -> Floats | None:
    return _unknown_last(board.now.belief.predicted) if board.now.belief else None


def _scores(board: Board) -> Floats | None:
    return board.now.belief.scores if board.now.belief else None


def _diagonals(board: Board) -> Floats | None:
    return board.diagonal.values if board.diagonal else None


def _eccentricities(board: Board) -> Floats | None:
    return board.facts.eccentricities[1] if board.facts.eccentricities else None


COLUMNS = [
    Column("name", "vertex", 6, _name, lambda _: None, right=False),
    Column("label", "label", 5, _label, _labels, right=False),
    Column("revealed", "✓", 1, _seen, _outcomes, largest_first=True),
    Column("prediction", "predicts", 8, Board.prediction_text, _predictions, right=False),
    Column("g", "g", 5, _score, _scores, largest_first=True),
    Column("Kᵢᵢ", "Kᵢᵢ", 5, _diagonal, _diagonals),
    Column("eccentricity", "ecc", 3, _eccentricity, _eccentricities),
    Column("degree", "deg", 3, _degree, lambda board: board.scene.degrees, largest_first=True),
    Column("active score", "active", 6, _active, lambda b: b.active_values, largest_first=True),
]
