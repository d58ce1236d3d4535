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
    page_around,
    width_of,
    wrap,
)
from tui_olg.tui.panes.pane import NothingToDraw, Pane
from tui_olg.tui.state import State
from tui_olg.tui.timeline import Cell

LONGEST_NAME = 24
LOWEST_LIST, LEAST_ROOM_FOR_BOTH = 5, 9  # rows
HEAVY, LIGHT = 1 / 3, 1 / 10  # of the fullest cell of mistakes


class Confusion(Pane):
    """Until a cell is chosen by hand, the cursor is on the worst."""

    heading = "Confusion"

    def reset_view(self) -> None:
        self._chosen: Cell | None = None

    def selected(self, state: State) -> Cell:
        if self._chosen and max(self._chosen) < len(state.now.classes):
            return self._chosen
        return next(iter(state.confusion.worst_first()), (0, 0))

    def move(self, state: State, rows: int) -> None:
        """Go through the cells of mistakes, from the worst."""
        if ranked := state.confusion.worst_first():
            chosen = self.selected(state)
            place = ranked.index(chosen) + rows if chosen in ranked else 0
            self._chosen = ranked[max(0, min(len(ranked) - 1, place))]

    def shift(self, state: State, across: int, down: int) -> bool:
        label, prediction = self.selected(state)
        last = len(state.now.classes) - 1
        self._chosen = max(0, min(last, label + down)), max(0, min(last, prediction + across))
        return True

    def draw(self, state: State, width: int, height: int) -> list[Line]:
        if not state.confusion:
            raise NothingToDraw("No trials yet. R plays them all.")
        label, prediction = chosen = self.selected(state)
        count = counted(state.confusion[chosen], "trial")
        taken = line(state.class_text(label), " taken for ", state.class_text(prediction, False))
        back = f", and {state.confusion[prediction, label]:,} the other way"
        summary = line(taken, ": ", (count, BOLD), (back if label != prediction else "", DIM))
        lines = wrap(summary, width, 2)
        room = height - len(lines)
        # The list of pairs goes beside the table if there is room, and otherwise below it.
        table = self._table(state, chosen, width, room)
        if len(state.now.classes) == 2:  # there is only the one pair
            return lines + table
        spare = width - width_of(table[0]) - 2
        if spare >= len("▸1,000  and ") + 2 * state.class_width:
            return lines + beside([table, self._pairs(state, chosen, spare, room)], width - spare)
        if room < LEAST_ROOM_FOR_BOTH:
            return lines + table
        table = self._table(state, chosen, width, room - LOWEST_LIST)
        return [*lines, *table, [], *self._pairs(state, chosen, width, room - len(table) - 1)]

    def _table(self, state: State, chosen: Cell, width: int, height: int) -> list[Line]:
        """As many rows and columns around the cursor as fit."""
        names, counts = state.now.classes.names, state.confusion
        step = 1 + max(2, len(str(max(counts.values()))))
        longest = min(LONGEST_NAME, state.class_width)
        beside_the_counts = max(width // 4, width - step * len(names))
        narrowest = min(len("label ↓"), width // 3)
        margin = max(narrowest, min(longest, beside_the_counts))
        predictions = page_around(chosen[1], len(names), (width - margin) // step)
        is_cut = len(names) >= height or len(predictions) < len(names)
        labels = page_around(chosen[0], len(names), height - (2 if is_cut else 1))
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
                if (label, other) == chosen:
                    style = CURSOR + BOLD
                elif not count:
                    style = DIM
                else:
                    style = PLAIN if label == other else _heat(state, count / worst)
                row += cell((str(count or "·"), style), step, right=True)
            table.append(row)
        if is_cut:
            shown = f"rows {_span(labels)} and columns {_span(predictions)} of {len(names):,}"
            table.append(cell((shown, DIM), width_of(table[0])))
        return table

    def _pairs(self, state: State, chosen: Cell, width: int, height: int) -> list[Line]:
        counts = state.confusion
        pairs = list(dict.fromkeys(frozenset(each) for each in state.confusion.worst_first()))
        place = pairs.index(frozenset(chosen)) if frozenset(chosen) in pairs else -1
        lines = [line(("most confused, both ways together" if pairs else "no mistakes", DIM))]
        for number in page_around(max(0, place), len(pairs), height - 1):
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
