"""The table of groups: regions, classes, degrees, or the values of a column."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from rich.cells import cell_len

from tui_olg.base.arrays import Floats, Ints
from tui_olg.base.text import PENDING
from tui_olg.graph.classes import UNKNOWN
from tui_olg.learning.groups import BY_REGION, OUTSIDE, GroupBy, largest_first, regions_within
from tui_olg.tui.drawing.ink import BOLD, CURSOR, DIM, Line, cell, line, page_around, restyled, wrap
from tui_olg.tui.groupings import GroupFigures, grouping_of
from tui_olg.tui.panes.pane import NothingToDraw, Pane, needed
from tui_olg.tui.state import State
from tui_olg.worker.updates import Readout

SHORTEST_NAME, LONGEST_NAME = 12, 44
WIDEST_BAR = 24


class GroupColumn(NamedTuple):
    """`values` are what it sorts by. They are None if it has nothing to show."""

    title: str
    width: int
    values: Callable[[GroupFigures], Floats | Ints | None]
    text: Callable[[float], str] = str
    smallest_first: bool = False


def _count(value: float) -> str:
    return f"{value:,.0f}"


def _percent(share: float) -> str:
    """Only none and all round to 0% and 100%."""
    return f"{min(0.99, max(0.01, share)) if 0 < share < 1 else share:.0%}"


def _if_tried(figures: GroupFigures, values: Floats) -> Floats | None:
    return values if figures.errors.trials.any() else None


SIZE = GroupColumn("size", 4, lambda of: of.grouping.sizes, _count)
TRIALS = SIZE._replace(title="trials", width=6)
CLASSES = GroupColumn("classes", len("classes"), lambda of: of.mixture)
SEEN = GroupColumn("seen", 4, lambda of: of.revealed_share, _percent)
WRONG = GroupColumn("wrong", 5, lambda of: _if_tried(of, of.errors.share), _percent)
INTERVAL = GroupColumn("95%", len("10–100%"), lambda of: _if_tried(of, of.errors.low))
GUARANTEE = GroupColumn("part", 7, lambda of: of.guarantee_parts, "{:,.1f}".format)
ANSWERS = GroupColumn("answers", 7, lambda of: of.revealed, _count, smallest_first=True)
DOUBT = GroupColumn("doubt", 5, lambda of: of.doubt, _percent)
SUSPECTS = GroupColumn("suspects", 8, lambda of: of.suspects, _count)
NAME = GroupColumn("", 0, lambda of: np.arange(len(of.grouping)), smallest_first=True)
# When room is short, they go in this order.
LEAST_NEEDED_FIRST = (GUARANTEE, SEEN, CLASSES, SUSPECTS, INTERVAL, SIZE, TRIALS)


def _columns(figures: GroupFigures) -> list[GroupColumn]:
    """Those that have something to show."""
    if not figures.state.mode.knows_truth:
        columns = [SIZE, CLASSES, ANSWERS, DOUBT, SUSPECTS]
    elif figures.grouping.of_trials:
        columns = [TRIALS, CLASSES, WRONG, INTERVAL]
    else:
        columns = [SIZE, CLASSES, SEEN, WRONG, INTERVAL, GUARANTEE]
    return [each for each in columns if each is CLASSES or each.values(figures) is not None]


class GroupTable(Pane):
    """Until a row is chosen, the cursor is on the first, whichever group that is by now."""

    heading = "Groups"

    def reset_view(self) -> None:
        self.is_chosen = False  # whether the user has said what to group by
        self.keeps_to_rise = True
        self._by = BY_REGION
        self._sorted_by: GroupColumn | None = None
        self._reversed = False
        self._selected: str | None = None
        self._rows_shown: list[int | None] = []  # the row that each line holds

    def by(self, state: State) -> GroupBy:
        return regions_within(state.region) if self._by.is_region else self._by

    def group_by(self, by: GroupBy, selected: str | None = None) -> None:
        self._by, self._selected = by, selected

    def select_group_of(self, state: State, vertex: int) -> None:
        grouping = grouping_of(state, self.by(state))
        if grouping and not grouping.of_trials and grouping.places[vertex] != OUTSIDE:
            self._selected = grouping.values[grouping.places[vertex]]

    def figures(self, state: State, by: GroupBy) -> GroupFigures | None:
        """None while the grouping is on its way."""

        def work() -> GroupFigures | None:
            grouping = grouping_of(state, by)
            is_of_rise = state.is_log and self.keeps_to_rise
            rise = state.timeline.rise_near(state.now.trial) if is_of_rise else None
            return None if grouping is None else GroupFigures(state, grouping, rise)

        return state.kept("group figures", work, state.version, by, self.keeps_to_rise)

    def selected(self, state: State) -> int | None:
        """The group's place in the grouping."""
        if (figures := self.figures(state, self.by(state))) is None:
            return None
        places, row = self._rows(figures)
        return int(places[row]) if len(places) else None

    def sort_by_next(self, state: State) -> None:
        if figures := self.figures(state, self.by(state)):
            columns = [NAME, *_columns(figures)]
            following = columns.index(self._sort_column(figures)) + 1
            self._sorted_by, self._reversed = columns[following % len(columns)], False

    def reverse_sort(self) -> None:
        self._reversed = not self._reversed

    def _sort_column(self, figures: GroupFigures) -> GroupColumn:
        """By default the most surely hard come first, or while labelling the least answered."""
        columns = [NAME, *_columns(figures)]
        wanted = self._sorted_by, INTERVAL, ANSWERS, SIZE, TRIALS
        return next(each for each in wanted if each is not None and each in columns)

    def _is_descending(self, column: GroupColumn) -> bool:
        return column.smallest_first == self._reversed

    def _rows(self, figures: GroupFigures) -> tuple[Ints, int]:
        """The groups that have members, in order, and the cursor's row."""
        column, grouping = self._sort_column(figures), figures.grouping

        def order() -> Ints:
            values = np.asarray(column.values(figures), dtype=float)
            sign = 1 if self._is_descending(column) else -1
            places = largest_first(sign * values, grouping.sizes)
            return np.asarray(places[grouping.sizes[places] > 0])

        places = figures.state.kept("group order", order, figures, column, self._reversed)
        if self._selected is None:
            return places, 0
        rows = np.flatnonzero(places == grouping.place_of(self._selected))
        return places, int(rows[0]) if len(rows) else 0

    def move(self, state: State, rows: int) -> None:
        if figures := self.figures(state, self.by(state)):
            self._select_row(figures, self._rows(figures)[1] + rows)

    def point(self, state: State, row: int, column: int) -> None:
        figures = self.figures(state, self.by(state))
        clicked = self._rows_shown[row] if 0 <= row < len(self._rows_shown) else None
        if figures and clicked is not None:
            self._select_row(figures, clicked)

    def _select_row(self, figures: GroupFigures, row: int) -> None:
        places, _ = self._rows(figures)
        if len(places):
            self._selected = figures.grouping.values[places[max(0, min(len(places) - 1, row))]]

    def draw(self, state: State, width: int, height: int) -> list[Line]:
        by = self.by(state)
        self.title = "Regions" if by.is_region else f"By {by.title}"
        waiting = f"finding the regions{PENDING}" if by.is_region else PENDING
        figures = needed(self.figures(state, by), state.failures.get(Readout.GROUPINGS, waiting))
        places, selected = self._rows(figures)
        if not len(places):
            raise NothingToDraw("No trial is in any group yet. R plays them all.")
        is_whole = by.is_region and state.region and len(figures.grouping) == 1
        if is_whole:
            raise NothingToDraw("This region has none within it. g g draws it, and esc goes up.")
        self.title += f": {len(places):,}"

        above = wrap(_remark(figures, by), width) if _remark(figures, by) else []
        sorted_by = self._sort_column(figures)
        widths = _fitted(figures, by, sorted_by, width)
        rows = page_around(selected, len(places), height - len(above) - 1)
        self._rows_shown = [*[None] * (len(above) + 1), *rows]
        table = [_row(figures, int(places[row]), widths, row == selected) for row in rows]
        return [*above, self._titles(by, widths, sorted_by), *table]

    def _titles(self, by: GroupBy, widths: dict[GroupColumn, int], sorted_by: GroupColumn) -> Line:
        titles: Line = []
        for column, width in widths.items():
            title = line((column.title or by.title, DIM))
            if column is sorted_by:
                arrow = "↓" if self._is_descending(column) else "↑"
                title = restyled(line(title, arrow), BOLD)
            titles += line(" ", cell(title, width, right=column not in (NAME, CLASSES)))
        return titles


def _remark(figures: GroupFigures, by: GroupBy) -> Line:
    if rise := figures.rise:
        return line((f"in the rise, trials {rise.first:,} to {rise.last:,}", DIM))
    if by.is_region and len(figures.grouping) == 1:
        return line(("The graph does not split into regions.", DIM))
    return []


def _fitted(
    figures: GroupFigures, by: GroupBy, sorted_by: GroupColumn, width: int
) -> dict[GroupColumn, int]:
    """The widths of the columns that fit. Spare room goes to the names, and then to the bar."""
    sample = figures.grouping.values[:: 1 + len(figures.grouping) // 2000]
    longest = min(LONGEST_NAME, max(map(cell_len, [f"{by.title}↓", "(empty)", *sample])))
    widths = {NAME: min(longest, SHORTEST_NAME)} | {each: each.width for each in _columns(figures)}
    for column in widths.keys() & {SIZE, TRIALS}:
        widths[column] = max(column.width, len(_count(figures.grouping.sizes.max())))
    widths[sorted_by] = max(widths[sorted_by], cell_len(sorted_by.title or by.title) + len("↓"))

    def spare() -> int:
        return width - sum(widths.values()) - len(widths)

    for column in LEAST_NEEDED_FIRST:
        if spare() < 0 and column is not sorted_by:
            widths.pop(column, None)
    widths[NAME] = max(1, min(longest, widths[NAME] + spare()))
    if CLASSES in widths:
        widths[CLASSES] = min(WIDEST_BAR, widths[CLASSES] + max(0, spare()))
    return widths


def _row(
    figures: GroupFigures, place: int, widths: dict[GroupColumn, int], is_selected: bool
) -> Line:
    name = cell(figures.grouping.values[place] or "(empty)", widths[NAME])
    row = restyled(line("▸", name), CURSOR + BOLD) if is_selected else line(" ", name)
    for column, width in widths.items():
        if column is CLASSES:
            row += line(" ", _class_bar(figures, place, width))
        elif column is not NAME:
            row += line(" ", cell(_text(figures, column, place), width, right=True))
    return row


def _text(figures: GroupFigures, column: GroupColumn, place: int) -> Line:
    values = column.values(figures)
    assert values is not None
    if math.isnan(value := float(values[place])):
        return []
    if column is INTERVAL:
        return line((f"{100 * value:.0f}–{100 * figures.errors.high[place]:.0f}%", DIM))
    return line(column.text(value))


def _class_bar(figures: GroupFigures, place: int, width: int) -> Line:
    """A run of each class's shape, as long as its share. They are hollow if they are guesses."""
    state, counts = figures.state, figures.class_counts(place)
    ends = np.rint(width * np.cumsum(counts) / counts.sum()).astype(int)
    lengths = np.diff(ends, prepend=0)
    bar: Line = []
    for label in np.flatnonzero(lengths).tolist():
        shown = label if label < len(state.now.classes) else UNKNOWN
        bar += state.glyph(shown, revealed=state.mode.knows_truth) * int(lengths[label])
    return bar
