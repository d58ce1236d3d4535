"""The vertex table. It draws only its visible rows, straight from the arrays."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from rich.cells import cell_len
from rich.segment import Segment

from tui_olg.base.arrays import Floats, Ints
from tui_olg.base.text import counted, figure
from tui_olg.graph.classes import UNKNOWN
from tui_olg.learning.prediction_rule import TIE
from tui_olg.tui.drawing.ink import (
    BOLD,
    CURSOR,
    DIM,
    Line,
    cell,
    centred_bar,
    line,
    restyled,
    width_of,
    wrap,
)
from tui_olg.tui.panes.pane import Pane
from tui_olg.tui.state import State
from tui_olg.worker.updates import Readout

RIVAL, RIVALS_G = "the second learner's prediction", "the second learner's g"
BAR, NARROWEST_BAR, WIDEST_BAR = "bar", 5, 11
SCORES_SAMPLED, NAMES_SAMPLED = 500, 2000
LONGEST_CLASS, LONGEST_NAME, SHORTEST_GUESS = 24, 40, 8
WORDS = ("name", "label", "revealed", "prediction", RIVAL)  # the other columns hold numbers
# These are let in first, in this order, and have their full widths before any other is.
ESSENTIAL = ("name", "label", "prediction", "probability", "g", RIVAL, RIVALS_G, "revealed")
Values = Callable[[State], Floats | Ints | None]


class Column(NamedTuple):
    """`values` are what it sorts by; None while they are pending. `width` is its least."""

    name: str
    title: str
    width: int
    values: Values
    text: Callable[[State, int], Line | str]
    largest_first: bool = False


def _brief(value: float) -> str:
    """In at most six characters."""
    if np.isnan(value):
        return ""
    if 1e-3 <= abs(value) < 100 and value != round(value):
        return f"{value:.3f}" if 0 < value < 10 else f"{value:.2f}"
    return figure(value, 3) if value == 0 or 1 <= abs(value) < 1e5 else f"{value:.0e}"


def _numbers(name: str, title: str, width: int, values: Values, signed: bool = False) -> Column:
    def text(state: State, vertex: int) -> str:
        if (found := values(state)) is None:
            return ""
        value = float(found[vertex])
        return state.signed(value, narrow=True) if signed else _brief(value)

    return Column(name, title, width, values, text, largest_first=True)


def _label(state: State, vertex: int) -> Line:
    text = state.class_text(state.label_of(vertex), bool(state.now.revealed[vertex]), "·")
    return text if state.now.revealed[vertex] else restyled(text, DIM)


def _seen(state: State, vertex: int) -> Line | str:
    if (trial := state.latest_trial(vertex)) and trial.mistake and state.mode.knows_truth:
        return line(("✗ ", state.wrong), state.class_text(trial.prediction, revealed=False))
    if state.now.prompt and state.now.prompt.vertex == vertex:
        return "◎"
    return "✓" if state.now.revealed[vertex] else ""


def _rival(state: State, vertex: int) -> Line:
    rival = state.now.rival
    return state.class_text(int(rival.predicted[vertex]), revealed=False) if rival else []


def _probabilities(state: State) -> Floats | None:
    found = state.assessment
    return np.where(state.now.predicted == UNKNOWN, np.nan, found.probability) if found else None


def _probability(state: State, vertex: int) -> str:
    if (found := state.assessment) is None or state.now.predicted[vertex] == UNKNOWN:
        return ""
    return f"{'≈' if found.caveat else ''}{found.probability[vertex]:.0%}"


def _diagonal(state: State, vertex: int) -> str:
    if (diagonal := state.diagonal) is None:
        return state.missing(Readout.DIAGONAL)
    return f"{'' if diagonal.largest.exact else '≈'}{_brief(float(diagonal.values[vertex]))}"


def _eccentricities(state: State) -> Floats | None:
    return state.facts.eccentricities[1] if state.facts.eccentricities else None


def _eccentricity(state: State, vertex: int) -> str:
    if state.facts.eccentricities is None:
        return state.missing(Readout.ECCENTRICITIES)
    lower, upper = (float(end[vertex]) for end in state.facts.eccentricities)
    return f"≤{_brief(upper)}" if lower < upper else _brief(upper)


def _known(labels: Ints) -> Floats:
    return np.where(labels == UNKNOWN, np.nan, labels)


COLUMNS = [
    Column("name", "vertex", 6, lambda _: None, lambda state, vertex: state.scene.names[vertex]),
    Column("label", "label", 5, lambda s: _known(s.labels), _label),
    Column("revealed", "✓", 1, lambda s: s.now.revealed + s.log.mistakes_at, _seen, True),
    Column("prediction", "predicts", 6, lambda s: _known(s.now.predicted), State.prediction_text),
    Column("probability", "prob.", 5, _probabilities, _probability, largest_first=True),
    _numbers("g", "score g", 5, lambda s: s.now.scores, signed=True),
    Column(RIVAL, "", 6, lambda s: s.now.rival and _known(s.now.rival.predicted), _rival),
    _numbers(RIVALS_G, "g", 5, lambda s: s.now.rival and s.now.rival.scores, signed=True),
    Column("Kᵢᵢ", "Kᵢᵢ", 5, lambda s: s.diagonal and s.diagonal.values, _diagonal),
    Column("eccentricity", "ecc", 3, _eccentricities, _eccentricity),
    _numbers("degree", "deg", 3, lambda s: s.scene.degrees),
    _numbers("active score", "active", 6, lambda s: s.now.active_values),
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
        titles |= {"prediction": state.now.learner, RIVAL: rival.title, "g": "g"}
    present = (each for each in COLUMNS if each.name == sorted_by or not absent.get(each.name))
    return [each._replace(title=titles.get(each.name, each.title)) for each in present]


class RowWriter:
    """For one version of the state and one width, so that a cursor move writes no row twice.

    It keeps `widest` up to date. Numbers' widths only grow, so that columns do not jump in a run.
    """

    def __init__(
        self,
        state: State,
        columns: list[Column],
        sorted_by: str,
        width: int,
        widest: dict[str, int],
    ) -> None:
        self._state = state
        self._written: dict[int, Line] = {}
        self._widths = _fitted(_wanted_widths(state, columns, widest), columns, sorted_by, width)
        self._columns = [each for each in columns if each.name in self._widths]
        self.folded = len(columns) - len(self._columns)
        # 1, or a power of 2 where most scores lie beyond it, as 1-Proj's do among many classes.
        usual = np.quantile(
            np.abs(state.now.scores[:: 1 + len(state.now.scores) // SCORES_SAMPLED]), 0.8
        )
        self._bar_scale = float(2 ** np.floor(np.log2(max(1, usual * 4 / 3))))
        titles = {
            each.name: line((each.title, BOLD if each.name == sorted_by else DIM))
            for each in self._columns
        }
        self.titles = self._in_columns(titles, [])

    def row(self, vertex: int) -> Line:
        state = self._state
        if vertex not in self._written:
            texts = {each.name: line(each.text(state, vertex)) for each in self._columns[1:]}
            if (
                width_of(texts.get("revealed", []))
                > self._widths.get("revealed", 0)
                < SHORTEST_GUESS
            ):
                texts["revealed"] = Segment.adjust_line_length(
                    texts["revealed"], 3
                )  # ✗ and a shape
            self._written[vertex] = self._in_columns(texts, self._bar(vertex))
        name = cell(state.scene.names[vertex], self._widths["name"])
        if vertex == state.cursor:
            return restyled(line("▸", name), CURSOR + BOLD) + self._written[vertex]
        return line(" ", name, self._written[vertex])

    def _in_columns(self, texts: dict[str, Line], bar: Line) -> Line:
        row: Line = []
        for name, text in texts.items():
            row += line(" ", cell(text, self._widths[name], right=name not in WORDS))
            if name == "g" and BAR in self._widths:
                row += line(" ", cell(bar, self._widths[BAR]))
        return row

    def _bar(self, vertex: int) -> Line:
        """g about zero."""
        now = self._state.now
        if now.predicted[vertex] == UNKNOWN or BAR not in self._widths:
            return []
        style = self._state.colours[now.predicted[vertex]]
        return centred_bar(
            float(now.scores[vertex]) / self._bar_scale, self._widths[BAR] // 2, style
        )


def _wanted_widths(state: State, columns: list[Column], widest: dict[str, int]) -> dict[str, int]:
    for column in columns:
        if column.name not in WORDS and (values := column.values(state)) is not None:
            extremes = int(values.argmin()), int(values.argmax()), state.cursor
            sizes = (width_of(line(column.text(state, vertex))) for vertex in extremes)
            widest[column.name] = max(widest.get(column.name, 0), *sizes)
    if "name" not in widest:
        names = state.scene.names
        widest["name"] = min(
            LONGEST_NAME, max(map(cell_len, names[:: 1 + len(names) // NAMES_SAMPLED]))
        )
    label = min(LONGEST_CLASS, 2 + max(map(cell_len, state.now.classes.names)))
    guesses = dict.fromkeys(("prediction", RIVAL), max(len("undecided"), label))
    revealed = 2 + label if state.mode.knows_truth else 0  # room for the wrong guesses
    return widest | guesses | {"label": label, "revealed": revealed}


def _fitted(
    wanted: dict[str, int], columns: list[Column], sorted_by: str, width: int
) -> dict[str, int]:
    """The widths of the columns that fit, and of g's bar. Words start narrow, and then grow."""
    least = {each.name: max(each.width, width_of(line(each.title))) for each in columns}
    least |= {name: max(least[name], wanted.get(name, 0)) for name in least if name not in WORDS}
    least["name"] = max(least["name"], min(wanted["name"], max(7, width // 6)))
    widths: dict[str, int] = {}

    def room() -> int:
        return width - sum(widths.values()) - len(widths)

    def let_in(names: list[str]) -> bool:
        for name in names:
            if widths and least[name] >= room():
                return False
            widths[name] = least[name]
        return True

    def grow(*names: str) -> None:
        for _ in range(room()):
            for name in names:
                if room() and name in widths and widths[name] < wanted[name]:
                    widths[name] += 1

    all_in = let_in(
        [name for name in dict.fromkeys(["name", sorted_by, *ESSENTIAL]) if name in least]
    )
    grow("name", "label", "prediction", RIVAL)
    if all_in:
        others = [BAR] * ("g" in least) + [name for name in least if name not in widths]
        least[BAR] = NARROWEST_BAR if room() > NARROWEST_BAR else 3
        let_in(others)
    if BAR in widths:  # it grows on both sides
        widths[BAR] = min(WIDEST_BAR, widths[BAR] + room() // 2 * 2)
    grow("revealed")
    return widths


class VertexList(Pane):
    heading = "Vertices"
    follows_cursor = True
    sorted_by = COLUMNS[0]
    reversed = False

    def reset_view(self) -> None:
        self._first_row = 0
        self._lines_above = 1
        self._widest: dict[str, int] = {}

    @property
    def _descending(self) -> bool:
        return self.reversed != self.sorted_by.largest_first

    def _sorted(self, state: State) -> tuple[Ints, Ints]:
        """The vertex in each row, and each vertex's row. Ties keep their order; blanks go last."""
        rows = np.arange(len(state.scene.names))
        values, sign = self.sorted_by.values(state), -1 if self._descending else 1
        if values is None:
            return rows[::sign], rows[::sign]
        keys = np.asarray(values, dtype=float)
        grain = (
            TIE * np.nanmax(np.abs(keys), initial=0) * 1e-3 or 1
        )  # rounding must not order twins
        order = np.argsort(sign * np.rint(keys / grain), kind="stable")
        places = np.empty_like(order)
        places[order] = rows
        return order, places

    def _rows(self, state: State) -> tuple[Ints, int]:
        """The vertices listed, and the cursor's row or, if it is not listed, the next one's."""
        basis = self.sorted_by, self.reversed
        vertices, places = state.kept("order", lambda: self._sorted(state), basis)
        place = int(places[state.cursor])
        if (listed := state.listed) is None:
            return vertices, place
        kept = listed[vertices]
        return vertices[kept], int(np.count_nonzero(kept[:place]))

    def keep_cursor_listed(self, state: State) -> None:
        vertices, _ = self._rows(state)
        if len(vertices) and state.listed is not None and not state.listed[state.cursor]:
            state.cursor = int(vertices[0])

    def move(self, state: State, rows: int) -> None:
        vertices, place = self._rows(state)
        if not len(vertices):
            return
        between_rows = place == len(vertices) or vertices[place] != state.cursor
        place += rows - (between_rows and rows > 0)
        state.cursor = int(vertices[max(0, min(len(vertices) - 1, place))])
        if abs(rows) == self.page:
            self._first_row += rows

    def point(self, state: State, row: int) -> None:
        vertices, _ = self._rows(state)
        row -= self._lines_above
        if 0 <= row < len(vertices) - self._first_row:
            state.cursor = int(vertices[self._first_row + row])

    def draw(self, state: State, width: int, height: int) -> list[Line]:
        vertices, place = self._rows(state)
        above = _filter_lines(state, len(vertices), width)
        self._lines_above = 1 + len(above)
        room = max(1, height - self._lines_above)
        self._keep_in_view(min(place, len(vertices) - 1), room, len(vertices))
        basis = width, self.sorted_by, self.reversed, self.enlarged
        writer = state.kept("rows", lambda: self._writer(state, width), basis)
        notes = {
            "pinned": not state.following,
            "esc: all": state.filters,
            f"z: {counted(writer.folded, 'more column')}": writer.folded and self.current,
        }
        self.footnote = " · ".join(note for note, applies in notes.items() if applies)
        visible = vertices[self._first_row : self._first_row + room].tolist()
        return [*above, writer.titles, *map(writer.row, visible)]

    def _writer(self, state: State, width: int) -> RowWriter:
        name = self.sorted_by.name
        arrow = "↓" if self._descending else "↑" * (name != "name")
        columns = [
            each._replace(title=each.title + arrow) if each.name == name else each
            for each in columns_for(state, name, every=self.enlarged)
        ]
        return RowWriter(state, columns, name, width, self._widest)

    def _keep_in_view(self, place: int, room: int, size: int) -> None:
        """A step off the edge scrolls by a row, and a jump lands in the middle."""
        if not self._first_row - 1 <= place <= self._first_row + room:
            self._first_row = place - room // 2
        self._first_row = max(0, place - room + 1, min(self._first_row, place, size - room))


def _filter_lines(state: State, count: int, width: int) -> list[Line]:
    names = ", ".join(each.name for each in state.filters)
    text = line((f"{count:,}", BOLD), (f" of {len(state.scene.names):,}: ", DIM), names)
    return wrap(text, width, 2) if names else []
