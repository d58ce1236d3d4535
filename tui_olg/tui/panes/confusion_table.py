"""Label against prediction, over the trials so far."""

from rich.cells import cell_len
from rich.style import Style

from tui_olg.base.text import counted
from tui_olg.tui.drawing.ink import (
    BOLD,
    CURSOR,
    DIM,
    PLAIN,
    Line,
    beside,
    cell,
    line,
    width_of,
    wrap,
)
from tui_olg.tui.panes.pane import NothingToDraw, Pane
from tui_olg.tui.state import State
from tui_olg.tui.timeline import Cell

LONGEST_NAME, NARROWEST_LIST, FEWEST_LISTED = 24, 30, 4
HEAVY, LIGHT = 1 / 3, 1 / 10  # of the fullest cell of mistakes


class Confusion(Pane):
    """Until a cell is chosen by hand, the cursor is on the worst."""

    heading = "Confusion"

    def reset_view(self) -> None:
        self._chosen: Cell | None = None

    def selected(self, state: State) -> Cell:
        if self._chosen and max(self._chosen) < len(state.now.classes):
            return self._chosen
        return next(iter(state.log.confusions()), (0, 0))

    def move(self, state: State, rows: int) -> None:
        """Down the cells from the worst."""
        if ranked := state.log.confusions():
            at = self.selected(state)
            place = ranked.index(at) + rows if at in ranked else 0
            self._chosen = ranked[max(0, min(len(ranked) - 1, place))]

    def shift(self, state: State, across: int, down: int) -> bool:
        label, prediction = self.selected(state)
        last = len(state.now.classes) - 1
        self._chosen = max(0, min(last, label + down)), max(0, min(last, prediction + across))
        return True

    def draw(self, state: State, width: int, height: int) -> list[Line]:
        if not state.now.trial:
            raise NothingToDraw("No trials yet. R plays them all.")
        keys = "j k worst pairs first · arrows · enter lists them"
        self.footnote = keys if width > len(keys) + 1 else "C opens"
        at = self.selected(state)
        label, prediction = at
        count = counted(state.log.confusion[at], "trial")
        taken = line(state.class_text(label), " taken for ", state.class_text(prediction, False))
        back = f", and {state.log.confusion[prediction, label]:,} the other way"
        summary = line(taken, ": ", (count, BOLD), (back * (label != prediction), DIM))
        lines = wrap(summary, width, 2)
        room = height - len(lines)
        table = self._table(state, at, width, room)
        spare = width - width_of(table[0]) - 2
        if spare >= NARROWEST_LIST and room - len(table) <= FEWEST_LISTED:
            return lines + beside([table, self._pairs(state, at, spare, room)], width - spare)
        if len(state.now.classes) >= room >= 3 * FEWEST_LISTED:  # it is cut short anyway
            table = self._table(state, at, width, room - FEWEST_LISTED - 1)
        if room - len(table) > FEWEST_LISTED:
            table.append([])
        if room - len(table) > 1:
            table += self._pairs(state, at, width, room - len(table))
        return lines + table

    def _table(self, state: State, at: Cell, width: int, height: int) -> list[Line]:
        """As many rows and columns around the cursor as fit."""
        names, counts = state.now.classes.names, state.log.confusion
        step = 1 + max(2, len(str(max(counts.values()))))
        longest = min(LONGEST_NAME, 2 + max(map(cell_len, names)))
        margin = max(min(longest, max(width // 4, width - step * len(names))), min(7, width // 3))
        predictions = _window(at[1], len(names), (width - margin) // step)
        is_cut = len(names) >= height or len(predictions) < len(names)
        labels = _window(at[0], len(names), height - 1 - is_cut)
        worst = max((count for (one, other), count in counts.items() if one != other), default=0)
        short = all(cell_len(name) < step for name in names)
        table = [cell(("label ↓ predicted" if margin >= 17 else "label ↓", DIM), margin)]
        for other in predictions:
            name = line((names[other], state.colours[other]))
            table[0] += cell(name if short else state.glyph(other, False), step, right=True)
        for label in labels:
            row = cell(state.class_text(label), margin)
            for other in predictions:
                count = counts[label, other]
                style = PLAIN if label == other else _heat(state, count / max(1, worst))
                style = CURSOR + BOLD if (label, other) == at else style if count else DIM
                row += cell((str(count or "·"), style), step, right=True)
            table.append(row)
        if is_cut:
            shown = f"rows {_span(labels)} and columns {_span(predictions)} of {len(names):,}"
            table.append(cell((shown, DIM), width_of(table[0])))
        return table

    def _pairs(self, state: State, at: Cell, width: int, height: int) -> list[Line]:
        counts = state.log.confusion
        pairs = list(dict.fromkeys(frozenset(each) for each in state.log.confusions()))
        place = pairs.index(frozenset(at)) if frozenset(at) in pairs else -1
        lines = [line(("most confused, both ways together" if pairs else "no mistakes", DIM))]
        for number in _window(max(0, place), len(pairs), height - 1):
            one, other = sorted(pairs[number])
            mark, style = ("▸", BOLD) if number == place else (" ", PLAIN)
            total = f"{mark}{counts[one, other] + counts[other, one]:>5,} ", style
            names = line(state.class_text(one), (" and ", DIM), state.class_text(other))
            lines.append(cell(line(total, names), width))
        return lines


def _heat(state: State, share: float) -> Style:
    return state.wrong if share >= HEAVY else state.wrong + Style(bold=False, dim=share < LIGHT)


def _span(shown: range) -> str:
    return f"{shown.start + 1:,}–{shown.stop:,}"


def _window(centre: int, count: int, room: int) -> range:
    """The page that holds the centre, so that moving within it redraws little."""
    room = max(1, room)
    first = max(0, min(centre // room * room, count - room))
    return range(first, min(count, first + room))
