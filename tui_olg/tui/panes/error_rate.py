"""A log's error rate over time, and the stretches in which it differs."""

import numpy as np

from tui_olg.base.arrays import Ints, Mask
from tui_olg.tui.drawing.ink import BOLD, DIM, KEY, PLAIN, Line, first_fitting, line, wrap
from tui_olg.tui.drawing.plot import Series, plot
from tui_olg.tui.panes.pane import Pane
from tui_olg.tui.state import State

SHORTEST_WINDOW = 25  # trials
LOWEST_PLOT = 8


class ErrorRate(Pane):
    heading = "Error rate over time, %"

    def draw(self, state: State, width: int, height: int) -> list[Line]:
        timeline = state.timeline
        played = len(timeline.wrong)
        if not state.now.total:
            return [line(("There are no rows yet.", DIM))]
        if played < min(SHORTEST_WINDOW, state.now.total):
            hint = " plays the whole log. This then shows when it went wrong."
            return wrap(line(("R", KEY), hint), width)
        chosen = state.chosen_value
        trials = timeline.holding(*chosen) if chosen else np.arange(1, played + 1)
        series = [
            _recent_rate(timeline.wrong, trials, width, f"{chosen[1]}:" if chosen else "over")
        ]
        if found := timeline.stretches:
            ends = np.ravel([(each.first, each.last) for each in found])
            rates = np.repeat([100 * each.rate for each in found], 2)
            series.append(Series("mean", ends, rates, state.wrong, "✗"))
        below = _stretch_lines(state, width, max(2, height - LOWEST_PLOT))
        here = np.array([state.now.trial])
        drawn = plot(
            series, width, height - len(below), least_x=played, marked_x=here, marked_name="now"
        )
        return [*drawn, *below]


def _recent_rate(wrong: Mask, trials: Ints, width: int, name: str) -> Series:
    """Over a moving window of these trials, which is about as wide as a cell."""
    window = min(len(trials), max(SHORTEST_WINDOW, len(trials) // width)) or 1
    made = np.append(0, np.cumsum(wrong[trials - 1]))
    ends = np.arange(len(trials), window - 1, -max(1, window // 2))[::-1]
    rates = 100 * (made[ends] - made[ends - window]) / window
    return Series(f"{name} {window:,} trials", trials[ends - 1 - window // 2], rates, DIM, "·")


def _stretch_lines(state: State, width: int, most: int) -> list[Line]:
    timeline, found = state.timeline, state.timeline.stretches
    if not found:
        return [line((f"no rise in {len(timeline.wrong):,} trials", DIM))]
    present = max(0, sum(each.first <= state.now.trial for each in found) - 1)
    first = max(0, min(present - most // 2, len(found) - most))
    digits, worst = len(f"{found[-1].last:,}"), max(each.rate for each in found)
    lines = []
    for each in found[first : first + most]:
        mark = "▸" if each.first <= state.now.trial <= each.last else " "
        rate = line(mark, (f"{each.rate:4.0%} ", state.wrong if each.rate == worst else PLAIN))
        trials = line((f"{each.first:>{digits},}–{each.last:<{digits},}", DIM))
        start, end = timeline.time(each.first), timeline.time(each.last)
        times = [f"{start} to {end}", f"from {start}", start] if start else [""]
        style = BOLD if each.rate == worst else PLAIN
        lines.append(first_fitting((line(rate, trials, (f" {at}", style)) for at in times), width))
    return lines
