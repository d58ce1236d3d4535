"""The run as curves: mistakes, progress, the error, and the race."""

from itertools import cycle

import numpy as np

from tui_olg.base.arrays import Floats, Ints
from tui_olg.base.text import PENDING, figure
from tui_olg.tui.drawing.ink import DIM, PLAIN, Line, line, wrap
from tui_olg.tui.drawing.plot import Series, plot
from tui_olg.tui.panes.pane import Pane
from tui_olg.tui.panes.readouts import bound_text, has_no_bound_yet, risk_text
from tui_olg.tui.state import State
from tui_olg.worker.updates import Readout

SHORTEST_AXIS = 10
HEADROOM, FEWEST_MISTAKES = 5, 3
LOGARITHMIC_FROM = 32  # times the progress, when a linear scale would flatten it


def _least_trials(state: State) -> int:
    return max(state.now.trial, min(SHORTEST_AXIS, state.now.total), 1)


def _limit(name: str, trials: Ints, values: Floats, mark: str) -> Series:
    return Series(name, trials, values, PLAIN, mark, dotted=True)


class MistakePlot(Pane):
    heading = "Mistakes by trial"

    def draw(self, state: State, width: int, height: int) -> list[Line]:
        curves, run = state.now.curves, state.now.run
        if not (curves and run):
            return [line((PENDING, DIM))]
        made = run.overall.passive_mistakes
        name = "passive mistakes" if curves.active_trials[-1] else "mistakes"
        series = [Series(name, curves.trials, curves.passive_mistakes, state.wrong, "✗")]
        if run.guaranteed and not (
            run.why_no_bound or has_no_bound_yet(run) or run.is_vacuous(run.overall.bound)
        ):
            ends = np.array([0, _least_trials(state)])
            trials, bound = (
                (curves.trials, curves.bound)
                if curves.active_trials[-1]
                else (ends, curves.bound[[0, 0]])
            )
            series.append(_limit(f"guarantee {bound_text(state, run)}", trials, bound, "≤"))
        elif not (run.why_no_bound or has_no_bound_yet(run)):
            # Only as much of the bound as leaves the mistakes a good part of the height.
            ceiling, latest = HEADROOM * max(made, FEWEST_MISTAKES), run.overall.bound or 0
            bound = np.full(len(curves.trials), latest) if run.own_bound else curves.bound
            drawn = np.where(
                np.maximum(bound, latest) <= min(ceiling, 2 * max(latest, made)), bound, np.nan
            )
            if not np.isnan(drawn).all():
                series.append(_limit("their bound", curves.trials, drawn, "≤"))
        active = curves.trials[1:][np.diff(curves.active_trials) > 0]
        return plot(
            series,
            width,
            height,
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
            return wrap(line((f"{state.now.learner.title} has no progress to measure", DIM)), width)
        progress, limit = run.overall.progress, run.overall.comparator_norm_sq
        series = [
            Series(f"progress {figure(progress)}", curves.trials, curves.progress, PLAIN, "Z")
        ]
        if limit is not None:
            name = f"‖g*‖² {figure(limit)}"
            series.insert(0, _limit(name, curves.trials, curves.comparator, "*"))
        logarithmic = bool(limit and progress > 1 and limit > LOGARITHMIC_FROM * progress)
        self.footnote = "log scale" if logarithmic else ""
        return plot(series, width, height, log_y=logarithmic, least_x=_least_trials(state))


class ErrorPlot(Pane):
    heading = "Error on the unrevealed, %"

    def draw(self, state: State, width: int, height: int) -> list[Line]:
        curves, run = state.now.curves, state.now.run
        if not (curves and run):
            return [line((PENDING, DIM))]
        trials, errors = curves.errors
        if not len(trials):
            return wrap(
                line(("It is measured from the first trial, if labels are known.", DIM)), width
            )
        series = [Series(f"error {errors[-1]:.0%}", trials, 100 * errors, state.wrong, "✗")]
        if (bound := run.risk.bound) is not None:
            name, ends = f"bound on its mean {risk_text(bound)}", np.array([0, state.now.trial])
            series.append(_limit(name, ends, np.full(2, 100 * bound), "≤"))
        return plot(series, width, height, least_x=_least_trials(state))


class RacePlot(Pane):
    heading = "Race: mistakes"

    def draw(self, state: State, width: int, height: int) -> list[Line]:
        if state.race is None:
            return wrap(line((state.failures.get(Readout.RACE, PENDING), DIM)), width)
        series = []
        others = cycle([(PLAIN, False), (DIM, True), (DIM, False)])
        for title, (trials, mistakes) in state.race.mistakes.items():
            shown = trials <= state.now.trial
            name = f"{title} {mistakes[shown][-1]:,}"
            if trials[-1] < state.now.trial:  # its count so far would look like a win
                name = f"{title} is only at trial {trials[-1]:,}"
            own = title == state.now.learner.title
            style, dotted = (state.wrong, False) if own else next(others)
            series.append(Series(name, trials[shown], mistakes[shown], style, title[0], dotted))
        return plot(series, width, height, whole_y=True, least_x=_least_trials(state))
