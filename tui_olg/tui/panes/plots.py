"""The run as curves: mistakes, progress, the error, the race, and a log's error rate."""

from itertools import cycle

import numpy as np

from tui_olg.base.arrays import Floats, Ints, Mask
from tui_olg.base.text import PENDING, figure
from tui_olg.session.readouts.figures import RunReadout, whole
from tui_olg.tui.drawing.ink import (
    BOLD,
    DIM,
    KEY,
    PLAIN,
    Line,
    first_fitting,
    line,
    page_around,
    wrap,
)
from tui_olg.tui.drawing.plot import AxisMarks, Series, plot
from tui_olg.tui.panes.pane import NothingToDraw, Pane, needed
from tui_olg.tui.panes.readouts import baseline_beside, risk_text, why_no_bound
from tui_olg.tui.state import State
from tui_olg.worker.updates import Curves, Readout

SHORTEST_AXIS, SHORTEST_WINDOW = 10, 25  # trials
LOWEST_PLOT = 8
NONE = np.empty(0)  # for a figure that is only in the legend
HEADROOM, FEWEST_MISTAKES = 5, 3
LOGARITHMIC_FROM = 32  # a limit this many times the progress would flatten a linear plot


def _least_trials(state: State) -> int:
    return max(state.now.trial, min(SHORTEST_AXIS, state.now.total), 1)


def _limit(name: str, trials: Ints, values: Floats, mark: str) -> Series:
    return Series(name, trials, values, PLAIN, mark, dotted=True)


def _bound_curve(state: State, run: RunReadout, curves: Curves) -> Series | None:
    trials, bound, latest = curves.trials, curves.bound, run.overall.bound or 0
    # Only as much of the bound as leaves the mistakes a good part of the height.
    made = run.overall.passive_mistakes
    highest = min(HEADROOM * max(made, FEWEST_MISTAKES), 2 * max(latest, made))
    bound = np.full(len(trials), latest) if run.own_bound else bound
    drawn = np.where(np.maximum(bound, latest) <= highest, bound, np.nan)
    return None if np.isnan(drawn).all() else _limit("their bound", trials, drawn, "≤")


def _under_the_bound(state: State, run: RunReadout, curves: Curves) -> list[Series]:
    name = "passive mistakes" if curves.active_trials[-1] else "mistakes"
    mistakes = Series(name, curves.trials, curves.passive_mistakes, state.wrong, "✗")
    limit = None if why_no_bound(run) else _bound_curve(state, run, curves)
    return [mistakes, limit] if limit else [mistakes]


def _under_the_ceiling(state: State, curves: Curves, height: int) -> list[Series] | None:
    """The ceiling counts every mistake, active or not."""
    if (ceiling := state.ceiling) is None or ceiling.most is None:
        return None
    name = f"at most {whole(ceiling.most)}"
    if state.now.trial and not ceiling.guarantee.is_vacuous:
        name += f", from {ceiling.guarantee}"
    series = [
        Series("mistakes", curves.trials, curves.mistakes, state.wrong, "✗"),
        _limit(name, curves.trials, curves.ceiling, "≤"),
    ]
    if height > LOWEST_PLOT:  # a low plot stands above the Bounds pane, which has this too
        series.append(Series(baseline_beside(ceiling, state.now.run), NONE, NONE, DIM, "·"))
    return series


def _mistakes(state: State, width: int, height: int) -> list[Line]:
    curves, run = needed(state.now.curves), needed(state.now.run)
    active = curves.trials[1:][np.diff(curves.active_trials) > 0]
    series = _under_the_ceiling(state, curves, height) or _under_the_bound(state, run, curves)
    marks = AxisMarks("active", active)
    return plot(series, width, height, whole_y=True, least_x=_least_trials(state), marks=marks)


def _error(state: State, width: int, height: int) -> list[Line]:
    curves, run = needed(state.now.curves), needed(state.now.run)
    trials, errors = curves.errors
    if not len(trials):
        raise NothingToDraw(
            "The error on the unrevealed vertices is measured from the first trial, "
            "if their labels are known."
        )
    name = f"{errors[-1]:.0%} of the unrevealed wrong"
    series = [Series(name, trials, 100 * errors, state.wrong, "✗")]
    if (bound := run.risk.bound) is not None:
        name, ends = f"bound on its mean {risk_text(bound)}", np.array([0, state.now.trial])
        series.append(_limit(name, ends, np.full(2, 100 * bound), "≤"))
    return plot(series, width, height, least_x=_least_trials(state))


def _progress(state: State, width: int, height: int) -> list[Line]:
    curves, run = needed(state.now.curves), needed(state.now.run)
    progress = needed(run.overall.progress, f"{state.now.learner} has no progress to measure.")
    limit = run.overall.comparator_norm_sq
    logarithmic = bool(limit and progress > 1 and limit > LOGARITHMIC_FROM * progress)
    name = f"progress {figure(progress)}" + (", log scale" if logarithmic else "")
    series = [Series(name, curves.trials, curves.progress, PLAIN, "Z")]
    if limit is not None:
        series.insert(0, _limit(f"‖g*‖² {figure(limit)}", curves.trials, curves.comparator, "*"))
    return plot(series, width, height, log_y=logarithmic, least_x=_least_trials(state))


PLOTS = {"mistakes": _mistakes, "error": _error, "progress": _progress}


class Plots(Pane):
    """As many of the run's plots as fit, one above the other. It scrolls by a whole plot."""

    heading = "Plots"

    def reset_view(self) -> None:
        self.top = 0

    def draw(self, state: State, width: int, height: int) -> list[Line]:
        count = max(1, min(len(PLOTS), height // LOWEST_PLOT))
        self.top = min(self.top, len(PLOTS) - count)
        shown = list(PLOTS)[self.top : self.top + count]
        self.title = f"{' · '.join(shown).capitalize()} by trial"
        if below := list(PLOTS)[self.top + count :]:
            self.footnote = f"↓ {', '.join(below)}"
        lines: list[Line] = []
        for place, name in enumerate(shown):
            rows = (height - len(lines)) // (count - place)
            try:
                lines += PLOTS[name](state, width, rows)
            except NothingToDraw as reason:
                lines += wrap(line((str(reason), DIM)), width)[:rows]
        return lines


class RacePlot(Pane):
    heading = "The learners' race: mistakes"

    def draw(self, state: State, width: int, height: int) -> list[Line]:
        race = needed(state.facts.race, state.failures.get(Readout.RACE, PENDING))
        series = []
        others = cycle([(PLAIN, False), (DIM, True), (DIM, False)])
        for title, (trials, mistakes) in race.items():
            shown = trials <= state.now.trial
            name = f"{title} {mistakes[shown][-1]:,}"
            if trials[-1] < state.now.trial:  # its count so far would look like a win
                name = f"{title} is only at trial {trials[-1]:,}"
            own = title == state.now.learner
            style, dotted = (state.wrong, False) if own else next(others)
            series.append(Series(name, trials[shown], mistakes[shown], style, title[0], dotted))
        return plot(series, width, height, whole_y=True, least_x=_least_trials(state))


class ErrorRate(Pane):
    """A log's error rate, and the stretches between its changes."""

    heading = "Error rate over time, %"

    def draw(self, state: State, width: int, height: int) -> list[Line]:
        timeline = state.timeline
        played = len(timeline.wrong)
        if not state.now.total:
            raise NothingToDraw("There are no rows yet.")
        if played < min(SHORTEST_WINDOW, state.now.total):
            hint = " plays the whole log. This then shows when it went wrong."
            return wrap(line(("R", KEY), hint), width)
        within = state.trials_within
        trials = 1 + (np.arange(played) if within is None else np.flatnonzero(within))
        name = f"{state.groups[-1].value}:" if state.groups else "over"
        series = [_recent_rate(timeline.wrong, trials, width, name)]
        found = timeline.stretches
        rates = [timeline.rate(each, trials) for each in found]
        if found:
            ends = np.ravel([(each.first, each.last) for each in found])
            series.append(Series("mean", ends, 100 * np.repeat(rates, 2), state.wrong, "✗"))
        below = _nearest_burst(state, width)
        below += _stretch_lines(state, rates, width, max(2, height - LOWEST_PLOT - len(below)))
        marks = AxisMarks("now", np.array([state.now.trial]))
        return plot(series, width, height - len(below), least_x=played, marks=marks) + below


def _recent_rate(wrong: Mask, trials: Ints, width: int, name: str) -> Series:
    """Over a moving window of these trials, which is about as wide as a cell."""
    window = min(len(trials), max(SHORTEST_WINDOW, len(trials) // width)) or 1
    made = np.append(0, np.cumsum(wrong[trials - 1]))
    ends = np.arange(len(trials), window - 1, -max(1, window // 2))[::-1]
    rates = 100 * (made[ends] - made[ends - window]) / window
    return Series(f"{name} {window:,} trials", trials[ends - 1 - window // 2], rates, DIM, "·")


def _nearest_burst(state: State, width: int) -> list[Line]:
    bursts = state.timeline.incidents.bursts
    if not bursts:
        return []
    cause, (first, last, mistakes) = min(bursts, key=lambda each: abs(each.cause - state.now.trial))
    texts = (
        f" set off {mistakes:,} mistakes in trials {first:,}–{last:,}",
        f" set off {mistakes:,} mistakes",
    )
    return [first_fitting((line((f"trial {cause:,}", BOLD), text) for text in texts), width)]


def _stretch_lines(state: State, rates: list[float], width: int, most: int) -> list[Line]:
    timeline, found = state.timeline, state.timeline.stretches
    if not found:
        other = "other " if timeline.incidents.bursts else ""
        return [line((f"no {other}rise in {len(timeline.wrong):,} trials", DIM))]
    present = max(0, sum(each.first <= state.now.trial for each in found) - 1)
    digits, worst = len(f"{found[-1].last:,}"), max(rates)
    lines = []
    for place in page_around(present, len(found), most):
        each, own = found[place], rates[place]
        mark = "▸" if each.first <= state.now.trial <= each.last else " "
        rate = f"{own:4.0%} ", state.wrong if own == worst else PLAIN
        lead = line(mark, rate, (f"{each.first:>{digits},}–{each.last:<{digits},} ", DIM))
        start, end = timeline.time(each.first), timeline.time(each.last)
        times = [f"{start} to {end}", f"from {start}", start] if start else [""]
        style = BOLD if own == worst else PLAIN
        lines.append(first_fitting((line(lead, (time, style)) for time in times), width))
    return lines
