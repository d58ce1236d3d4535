"""The vertex table. It draws only its visible rows, straight from the arrays."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from rich.cells import cell_len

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
    squeezed,
    width_of,
    wrap,
)
from tui_olg.tui.panes.pane import Pane
from tui_olg.tui.panes.readouts import percent
from tui_olg.tui.state import State
from tui_olg.worker.updates import Readout

RIVAL, RIVALS_G = "the second learner's prediction", "the second learner's g"
PART = "part of the guarantee"
BAR, NARROWEST_BAR, WIDEST_BAR = "bar", 5, 11
SCORES_SAMPLED, NAMES_SAMPLED = 500, 2000
SHORTEST_CLASS, LONGEST_CLASS, LONGEST_NAME = 6, 24, 40
CLASSES = ("label", "prediction", RIVAL)
WORDS = ("name", "revealed", *CLASSES)  # the other columns hold numbers
# Names are cut short to make room for these columns, in this order, but not for any other.
ESSENTIAL = ("name", "label", "prediction", "probability", "g", RIVAL, RIVALS_G, "revealed")
Values = Callable[[State], Floats | Ints | None]


class Column(NamedTuple):
    """`values` are what it sorts by; None while they are pending."""

    name: str
    title: str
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


def _numbers(name: str, title: str, values: Values, signed: bool = False) -> Column:
    def text(state: State, vertex: int) -> str:
        if (found := values(state)) is None:
            return ""
        value = float(found[vertex])
        return state.signed(value, narrow=True) if signed else _brief(value)

    return Column(name, title, values, text, largest_first=True)


def _label(state: State, vertex: int) -> Line:
    """Dim until the learner has seen it. It is never hollow, since it is no guess."""
    text = state.class_text(state.label_of(vertex), unknown="·")
    return text if state.now.revealed[vertex] else restyled(text, DIM)


def _seen(state: State, vertex: int) -> Line | str:
    if (trial := state.latest_trial(vertex)) and trial.mistake and state.mode.knows_truth:
        return line(("✗ ", state.wrong), state.glyph(trial.prediction, revealed=False))
    if state.now.next_trial and state.now.next_trial.vertex == vertex:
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
    return percent(found.probability[vertex], exact=not found.caveat)


def _diagonal(state: State, vertex: int) -> str:
    if (diagonal := state.diagonal) is None:
        return state.missing(Readout.DIAGONAL)
    text = _brief(float(diagonal.values[vertex]))
    return text if diagonal.largest.exact else f"≈{text}"


def _part(state: State, vertex: int) -> str:
    if (ceiling := state.ceiling) is None:
        return state.missing(Readout.GUARANTEE) if state.expects_parts else ""
    part = float(ceiling.parts[vertex])
    text = f"{part:.2f}" if part < 100 else _brief(part)
    return text if ceiling.guarantee.mistakes.exact else f"≈{text}"


def _eccentricities(state: State) -> Floats | None:
    return state.facts.eccentricities[1] if state.facts.eccentricities else None


def _eccentricity(state: State, vertex: int) -> str:
    if state.facts.eccentricities is None:
        return state.missing(Readout.ECCENTRICITIES)
    lower, upper = (float(end[vertex]) for end in state.facts.eccentricities)
    return f"≤{_brief(upper)}" if lower < upper else _brief(upper)


def _known(labels: Ints) -> Floats:
    return np.where(labels == UNKNOWN, np.nan, labels)


def _guesses(state: State) -> Floats:
    return _known(state.now.predicted)


def _rivals_guesses(state: State) -> Floats | None:
    return _known(state.now.rival.predicted) if state.now.rival else None


def _rivals_scores(state: State) -> Floats | None:
    return state.now.rival.scores if state.now.rival else None


COLUMNS = [
    Column("name", "vertex", lambda _: None, lambda state, vertex: state.scene.names[vertex]),
    Column("label", "label", lambda state: _known(state.labels), _label),
    Column("revealed", "✓", lambda state: state.now.revealed + state.log.mistakes_at, _seen, True),
    Column("prediction", "predicts", _guesses, State.prediction_text),
    Column("probability", "prob.", _probabilities, _probability, largest_first=True),
    _numbers("g", "score g", lambda state: state.now.scores, signed=True),
    Column(RIVAL, "", _rivals_guesses, _rival),
    _numbers(RIVALS_G, "g", _rivals_scores, signed=True),
    Column(PART, "part", State.parts, _part, largest_first=True),
    Column("Kᵢᵢ", "Kᵢᵢ", State.diagonal_values, _diagonal),
    Column("eccentricity", "ecc", _eccentricities, _eccentricity),
    _numbers("degree", "deg", lambda state: state.scene.degrees),
    _numbers("active score", "active", lambda state: state.now.active_values),
]
BY_NAME = {column.name: column for column in COLUMNS}


def columns_for(state: State, sorted_by: str = "", every: bool = False) -> list[Column]:
    """Those that apply. The active score shows while the learner picks, or with `every` column."""
    rival = state.now.rival
    absent = {"Kᵢᵢ": not state.expects_diagonal, "active score": not (every or state.now.active)}
    absent[PART] = not state.expects_parts
    absent |= dict.fromkeys(state.mode.hidden_columns, True)
    absent |= dict.fromkeys((RIVAL, RIVALS_G), rival is None)
    titles = {"revealed": "trial"} if state.mode.knows_truth else {}
    if rival:
        titles |= {"prediction": state.now.learner, RIVAL: rival.title, "g": "g"}
    present = (each for each in COLUMNS if each.name == sorted_by or not absent.get(each.name))
    return [each._replace(title=titles.get(each.name, each.title)) for each in present]


def _fitted(
    columns: list[Column], wanted: dict[str, int], sorted_by: str, width: int
) -> dict[str, int]:
    """The widths of the columns that fit, and of g's bar, which takes any room that is left."""
    titles = {each.name: width_of(line(each.title)) for each in columns}
    full = {name: max(title, wanted[name]) for name, title in titles.items()}
    short = dict.fromkeys(CLASSES, SHORTEST_CLASS) | {"name": max(7, width // 6)}
    least = {name: max(titles[name], min(full[name], short.get(name, width))) for name in full}

    # As many essential columns as fit with names cut short.
    shown = [name for name in dict.fromkeys(["name", sorted_by, *ESSENTIAL]) if name in full]
    while len(shown) > 1 and sum(1 + least[name] for name in shown) > width:
        shown.pop()
    widths = squeezed({name: full[name] for name in shown}, least, width - len(shown))

    # Then the bar and the other columns, while there is room.
    room = width - sum(widths.values()) - len(shown)
    extras = {}
    if "g" in widths:
        extras[BAR] = NARROWEST_BAR if room > NARROWEST_BAR else 3
    extras |= {name: full[name] for name in full if name not in widths}
    for name, size in extras.items():
        if size >= room:
            break
        widths[name], room = size, room - size - 1
    if BAR in widths:  # it grows on both sides
        widths[BAR] = min(WIDEST_BAR, widths[BAR] + room // 2 * 2)
    return widths


class RowWriter:
    """Writes each row once for one version of the state, however often the cursor moves."""

    def __init__(
        self, state: State, columns: list[Column], widths: dict[str, int], sorted_by: str
    ) -> None:
        self._state, self._widths = state, widths
        self._written: dict[int, Line] = {}
        self._columns = [each for each in columns if each.name in widths]
        self.folded = len(columns) - len(self._columns)
        # 1, or a power of 2 where most scores lie beyond it, as 1-Proj's do among many classes.
        sample = state.now.scores[:: 1 + len(state.now.scores) // SCORES_SAMPLED]
        usual = np.quantile(np.abs(sample), 0.8)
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
        share = float(now.scores[vertex]) / self._bar_scale
        style = self._state.colours[now.predicted[vertex]]
        return centred_bar(share, self._widths[BAR] // 2, style)


class VertexList(Pane):
    heading = "Vertices"
    shows_cursor = True
    sorted_by = COLUMNS[0]
    reversed = False

    def reset_view(self) -> None:
        self.top = 0
        self._lines_above = 1
        self._widest = {"Kᵢᵢ": len("0.000")}  # so that nothing moves when it comes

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
        # Scores that differ only by rounding count as tied.
        grain = TIE * np.nanmax(np.abs(keys), initial=0) * 1e-3 or 1
        order = np.argsort(sign * np.rint(keys / grain), kind="stable")
        places = np.empty_like(order)
        places[order] = rows
        return order, places

    def _rows(self, state: State) -> tuple[Ints, int]:
        """The vertices listed, and the cursor's row or, if it is not listed, the next one's."""
        basis = self.sorted_by, self.reversed
        vertices, places = state.kept("order", lambda: self._sorted(state), state.version, basis)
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
        if between_rows and rows > 0:  # `place` is the row below already
            place -= 1
        place += rows
        state.cursor = int(vertices[max(0, min(len(vertices) - 1, place))])
        if abs(rows) == self.page:
            self.top += rows

    def point(self, state: State, row: int, column: int) -> None:
        vertices, _ = self._rows(state)
        row -= self._lines_above
        if 0 <= row < len(vertices) - self.top:
            state.cursor = int(vertices[self.top + row])

    def draw(self, state: State, width: int, height: int) -> list[Line]:
        vertices, place = self._rows(state)
        above = _filter_lines(state, len(vertices), width)
        self._lines_above = 1 + len(above)
        room = max(1, height - self._lines_above)
        self._keep_in_view(min(place, len(vertices) - 1), room, len(vertices))
        basis = width, self.sorted_by, self.reversed, self.enlarged
        writer = state.kept("rows", lambda: self._writer(state, width), state.version, basis)
        notes = {
            "pinned": state.pinned,
            "esc: all": len(state.filters) > len(state.groups),
            f"z: {counted(writer.folded, 'more column')}": writer.folded and self.current,
        }
        self.footnote = " · ".join(note for note, applies in notes.items() if applies)
        visible = vertices[self.top : self.top + room].tolist()
        return [*above, writer.titles, *map(writer.row, visible)]

    def _writer(self, state: State, width: int) -> RowWriter:
        name = self.sorted_by.name
        arrow = "↓" if self._descending else "↑"
        if name == "name" and not self._descending:  # the usual order goes without saying
            arrow = ""
        columns = [
            each._replace(title=each.title + arrow) if each.name == name else each
            for each in columns_for(state, name, every=self.enlarged)
        ]
        widths = _fitted(columns, self._wanted_widths(state, columns), name, width)
        return RowWriter(state, columns, widths, name)

    def _wanted_widths(self, state: State, columns: list[Column]) -> dict[str, int]:
        """Those of numbers only ever grow, so that the columns do not jump during a run."""
        widest, names = self._widest, state.scene.names
        for column in columns:
            if column.name not in WORDS:
                values = column.values(state)
                extremes = () if values is None else (int(values.argmin()), int(values.argmax()))
                texts = (column.text(state, vertex) for vertex in (*extremes, state.cursor))
                sizes = (width_of(line(text)) for text in texts)
                widest[column.name] = max(widest.get(column.name, 0), *sizes)
        if "name" not in widest:
            sample = names[:: 1 + len(names) // NAMES_SAMPLED]
            widest["name"] = min(LONGEST_NAME, max(map(cell_len, sample)))
        label = min(LONGEST_CLASS, state.class_width)
        guesses = dict.fromkeys(("prediction", RIVAL), max(len("undecided"), label))
        return widest | guesses | {"label": label, "revealed": 1}

    def _keep_in_view(self, place: int, room: int, size: int) -> None:
        """A step off the edge scrolls by a row, and a jump lands in the middle."""
        if not self.top - 1 <= place <= self.top + room:
            self.top = place - room // 2
        self.top = max(0, place - room + 1, min(self.top, place, size - room))


def _filter_lines(state: State, count: int, width: int) -> list[Line]:
    names = ", ".join(each.name for each in state.filters if not each.group)
    within = state.vertices_within
    total = len(state.scene.names) if within is None else np.count_nonzero(within)
    text = line((f"{count:,}", BOLD), (f" of {total:,}: ", DIM), names)
    return wrap(text, width, 2) if names else []
