"""The run as curves: mistakes, progress, and the race."""

import numpy as np

from tui_olg.base.arrays import Floats, Ints
from tui_olg.base.text import PENDING, figure
from tui_olg.learning.learners import LEARNERS
from tui_olg.tui.drawing.ink import BAD, BLUE, COLOURS, DIM, GOOD, Line, line, wrap
from tui_olg.tui.drawing.plot import Series, plot
from tui_olg.tui.panes.base import Pane
from tui_olg.tui.panes.bounds import bound_text
from tui_olg.tui.state import State

SHORTEST_AXIS = 10
LOGARITHMIC_FROM = 8  # times the mistakes, when a linear scale would flatten them


def _least_trials(state: State) -> int:
    return max(state.now.trial, min(SHORTEST_AXIS, state.now.total), 1)


def _limit(name: str, trials: Ints, values: Floats, mark: str) -> Series:
    return Series(name, trials, values, BLUE, mark, dotted=True)


class MistakePlot(Pane):
    heading = "Mistakes by trial"

    def draw(self, state: State, width: int, height: int) -> list[Line]:
        curves, run = state.now.curves, state.now.run
        if not (curves and run):
            return [line((PENDING, DIM))]
        made = run.overall.passive_mistakes
        name = "passive mistakes" if curves.active_trials[-1] else "mistakes"
        series = [Series(f"{name} {made:,}", curves.trials, curves.passive_mistakes, BAD, "✗")]
        latest = run.overall.bound or 0
        logarithmic = latest > LOGARITHMIC_FROM * max(made, 3)
        self.footnote = "log scale" if logarithmic else ""
        if not run.why_no_bound:
            # Until the first mistake B is max Kᵢᵢ, which must not set the scale for good.
            ceiling = np.inf if logarithmic or not made else 2 * max(latest, made)
            bound = np.where(curves.bound <= ceiling, curves.bound, np.nan)
            series.insert(0, _limit(f"bound {bound_text(run)}", curves.trials, bound, "≤"))
        active = curves.trials[1:][np.diff(curves.active_trials) > 0]
        return plot(
            series,
            width,
            height,
            log_y=logarithmic,
            whole_y=True,
            least_x=_least_trials(state),
            marked_x=active,
            marked_name="active",
        )


class ProgressPlot(Pane):
    heading = "Progress by trial"

    def draw(self, state: State, width: int, height: int) -> list[Line]:
        curves, run = state.now.curves, state.now.run
        if not (curves and run):
            return [line((PENDING, DIM))]
        if run.overall.progress is None:
            return wrap(line((f"{run.why_no_bound}, and no progress to measure", DIM)), width)
        progress, limit = run.overall.progress, run.overall.comparator_norm_sq
        series = [Series(f"progress {figure(progress)}", curves.trials, curves.progress, GOOD, "Z")]
        if limit is not None:
            name = f"‖g*‖² {figure(limit)}"
            series.insert(0, _limit(name, curves.trials, curves.comparator, "*"))
        logarithmic = bool(limit and progress > 1 and limit > 4 * LOGARITHMIC_FROM * progress)
        self.footnote = "log scale" if logarithmic else ""
        return plot(series, width, height, log_y=logarithmic, least_x=_least_trials(state))


class RacePlot(Pane):
    heading = "Race: mistakes"

    def draw(self, state: State, width: int, height: int) -> list[Line]:
        if state.race is None:
            return [line((PENDING, DIM))]
        series = []
        for number, (learner, (trials, mistakes)) in enumerate(state.race.mistakes.items()):
            title = LEARNERS[learner].title
            shown = trials <= state.now.trial
            name = f"{title} {mistakes[shown][-1]:,}"
            if trials[-1] < state.now.trial:
                name += PENDING
            series.append(Series(name, trials[shown], mistakes[shown], COLOURS[number], title[0]))
        return plot(series, width, height, whole_y=True, least_x=_least_trials(state))
