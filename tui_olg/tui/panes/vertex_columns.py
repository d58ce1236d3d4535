"""The columns of the vertex table, and fitting them to its width."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from rich.cells import cell_len

from tui_olg.base.arrays import Floats, Ints, Mask
from tui_olg.base.text import PENDING, figure
from tui_olg.graph.classes import UNKNOWN
from tui_olg.tui.drawing.ink import DIM, Line, centred_bar, line, width_of
from tui_olg.tui.state import State
from tui_olg.worker.updates import Readout

RIVAL, RIVALS_G = "the second learner's prediction", "the second learner's g"
SCORES_SAMPLED = 500
Values = Floats | Ints | Mask
BAR, NARROWEST_BAR, WIDEST_BAR = "bar", 5, 11
NAMES_SAMPLED = 2000
LONGEST_CLASS, LONGEST_NAME = 24, 40
CLASSES = ("label", "prediction", RIVAL)
# These are let in first, in this order, and have their full widths before any other is.
ESSENTIAL = ("name", "label", "prediction", "probability", "g", RIVAL, RIVALS_G, "revealed")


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
    if (trial := state.log.latest(vertex)) and trial.mistake and state.mode.knows_truth:
        return line(("✗ ", state.wrong), state.class_text(trial.prediction, revealed=False))
    if state.now.prompt and state.now.prompt.vertex == vertex:
        return line("◎")
    return line("✓" if state.now.revealed[vertex] else "")


def _score(state: State, vertex: int) -> Line:
    return line(
        state.signed(float(state.now.belief.scores[vertex])) if state.now.belief else PENDING
    )


def bar_scale(state: State) -> float:
    """1, or a power of 2 where most scores lie beyond it, as 1-Proj's do among many classes."""
    if state.now.belief is None:
        return 1
    scores = state.now.belief.scores
    usual = np.quantile(np.abs(scores[:: 1 + len(scores) // SCORES_SAMPLED]), 0.8)
    return float(2 ** np.floor(np.log2(max(1, usual * 4 / 3))))


def score_bar(state: State, vertex: int, width: int, scale: float) -> Line:
    """g about zero."""
    belief = state.now.belief
    if belief is None or belief.predicted[vertex] == UNKNOWN:
        return []
    style = state.colours[belief.predicted[vertex]]
    return centred_bar(float(belief.scores[vertex]) / scale, width // 2, style)


def _diagonal(state: State, vertex: int) -> Line:
    if (diagonal := state.diagonal) is None:
        return line(state.missing(Readout.DIAGONAL))
    text = _brief(float(diagonal.values[vertex]))
    return line(text if diagonal.largest.exact else f"≈{text}")


def _eccentricity(state: State, vertex: int) -> Line:
    if state.facts.eccentricities is None:
        return line(state.missing(Readout.ECCENTRICITIES))
    lower, upper = (float(end[vertex]) for end in state.facts.eccentricities)
    return line(f"≤{_brief(upper)}" if lower < upper else _brief(upper))


def _active(state: State, vertex: int) -> Line:
    values = state.active_values
    return line("" if values is None else _brief(float(values[vertex])))


def _unknown_last(labels: Ints) -> Floats:
    return np.where(labels == UNKNOWN, np.nan, labels)


def _predictions(state: State) -> Floats | None:
    return _unknown_last(state.now.belief.predicted) if state.now.belief else None


def _outcomes(state: State) -> Ints:
    return state.now.revealed + state.log.mistakes_at


def _rival(state: State, vertex: int) -> Line:
    rival = state.now.rival
    return state.class_text(int(rival.predicted[vertex]), revealed=False) if rival else []


def _rivals_score(state: State, vertex: int) -> Line:
    return line(state.signed(float(state.now.rival.scores[vertex])) if state.now.rival else "")


def _rivals(state: State) -> Floats | None:
    return _unknown_last(state.now.rival.predicted) if state.now.rival else None


def _probability(state: State, vertex: int) -> Line:
    found = state.assessment
    if not (found and state.assessed) or state.predicted[vertex] == UNKNOWN:
        return []
    return line(f"{'≈' if found.caveat else ''}{found.probability[vertex]:.0%}")


def _scores(state: State) -> Floats | None:
    return state.now.belief.scores if state.now.belief else None


def _rivals_scores(state: State) -> Floats | None:
    return state.now.rival.scores if state.now.rival else None


def _diagonals(state: State) -> Floats | None:
    return state.diagonal.values if state.diagonal else None


def _eccentricities(state: State) -> Floats | None:
    return state.facts.eccentricities[1] if state.facts.eccentricities else None


COLUMNS = [
    Column("name", "vertex", 6, lambda s, v: line(s.scene.names[v]), lambda _: None, right=False),
    Column("label", "label", 5, _label, lambda s: _unknown_last(s.labels), right=False),
    Column("revealed", "✓", 1, _seen, _outcomes, largest_first=True, right=False),
    Column("prediction", "predicts", 6, State.prediction_text, _predictions, right=False),
    Column("probability", "prob.", 5, _probability, lambda s: s.probabilities, largest_first=True),
    Column("g", "score g", 5, _score, _scores, largest_first=True),
    Column(RIVAL, "", 6, _rival, _rivals, right=False),
    Column(RIVALS_G, "g", 5, _rivals_score, _rivals_scores, largest_first=True),
    Column("Kᵢᵢ", "Kᵢᵢ", 5, _diagonal, _diagonals),
    Column("eccentricity", "ecc", 3, _eccentricity, _eccentricities),
    Column("degree", "deg", 3, _degree, lambda state: state.scene.degrees, largest_first=True),
    Column("active score", "active", 6, _active, lambda b: b.active_values, largest_first=True),
]
BY_NAME = {column.name: column for column in COLUMNS}


def columns_for(state: State, sorted_by: str = "", every: bool = False) -> list[Column]:
    """Those that apply. The active score shows while the learner picks, or with `every` column."""
    rival = state.now.rival
    absent = {"Kᵢᵢ": not state.expects_diagonal, "active score": not (every or state.now.active)}
    absent |= dict.fromkeys(state.mode.hidden_columns, True)
    absent |= dict.fromkeys((RIVAL, RIVALS_G), rival is None)
    titles = {"revealed": "trial"} if state.mode.knows_truth else {}
    if rival:
        titles |= {"prediction": state.now.learner.title, RIVAL: rival.title, "g": "g"}
    present = (
        column for column in COLUMNS if column.name == sorted_by or not absent.get(column.name)
    )
    return [replace(each, title=titles.get(each.name, each.title)) for each in present]


class Widths:
    """For one state and its classes. They only grow, so that columns do not jump during a run."""

    def __init__(self, state: State) -> None:
        self._state = state
        self._classes = state.now.classes
        self._measured: dict[str, Values] = {}
        names = state.scene.names
        longest = max(map(cell_len, names[:: 1 + len(names) // NAMES_SAMPLED]))
        self._class_width = min(LONGEST_CLASS, 2 + max(map(cell_len, self._classes.names)))
        self._natural = dict.fromkeys(CLASSES, max(len("undecided"), self._class_width))
        self._natural["label"] = self._class_width
        self._natural |= {"name": min(LONGEST_NAME, longest), BAR: WIDEST_BAR}

    def are_for(self, state: State) -> bool:
        return state is self._state and state.now.classes == self._classes

    def fit(self, columns: list[Column], width: int, sorted_by: str) -> tuple[list[Column], int]:
        """The columns that fit, at their widths, and the width of g's bar."""
        self._measure(columns)
        least = {each.name: max(each.width, width_of(line(each.title))) for each in columns}
        natural = {name: max(size, self._natural.get(name, 0)) for name, size in least.items()}
        natural[BAR] = WIDEST_BAR
        squeezed = {"name": max(7, width // 6), **dict.fromkeys(CLASSES, 0)}
        widths: dict[str, int] = {}

        def room() -> int:
            return width - sum(widths.values()) - len(widths)

        def let_in(names: list[str]) -> bool:
            for name in names:
                size = max(least.get(name, 0), min(natural[name], squeezed.get(name, width)))
                if widths and size >= room():
                    return False
                widths[name] = size
            return True

        def share_out(limits: dict[str, int]) -> None:
            """The bar grows on both sides."""
            for _ in range(room()):
                for name, limit in limits.items():
                    growth = 2 if name == BAR else 1
                    if growth <= room() and widths.get(name, limit) < limit:
                        widths[name] += growth

        first = [name for name in dict.fromkeys(["name", sorted_by, *ESSENTIAL]) if name in natural]
        all_in = let_in(first)
        share_out({name: natural[name] for name in ("name", *CLASSES) if name in natural})
        if all_in:
            squeezed[BAR] = NARROWEST_BAR if room() > NARROWEST_BAR else 3
            let_in([BAR] * ("g" in least) + [name for name in least if name not in widths])
        share_out({BAR: WIDEST_BAR})
        if least["revealed"] > 1:  # room for the wrong guesses
            share_out({"revealed": 2 + self._class_width})
        shown = [replace(each, width=widths[each.name]) for each in columns if each.name in widths]
        return shown, widths.get(BAR, 0)

    def _measure(self, columns: list[Column]) -> None:
        state = self._state
        for column in columns:
            values = column.values(state) if column.right else None
            if values is not None and values is not self._measured.get(column.name):
                self._measured[column.name] = values
                extremes = int(values.argmin()), int(values.argmax()), state.cursor
                widest = max(width_of(column.text(state, vertex)) for vertex in extremes)
                self._natural[column.name] = max(self._natural.get(column.name, 0), widest)
