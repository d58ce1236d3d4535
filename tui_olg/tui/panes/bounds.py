"""The bounds, each split into its factors, with the reason wherever one says nothing."""

from tui_olg.base.text import PENDING, counted, figure
from tui_olg.study.readouts.figures import Progress, RunReadout, marked
from tui_olg.tui.drawing.ink import BOLD, DIM, WARNING, Line, first_fitting, flow, line, wrap
from tui_olg.tui.panes.base import Pane
from tui_olg.tui.state import State


def bound_text(run: RunReadout) -> str:
    bound = run.overall.bound
    if bound is None:
        return PENDING
    return f"≈{figure(bound)}" if "bound" in run.estimated else figure(bound)


def cut_factors(state: State) -> tuple[str, str, str] | None:
    """Cut, balance and structure, where there is one cut."""
    cuts, structure = state.now.cuts.cuts, state.structure
    if len(cuts) != 1 or cuts[0].balance is None or structure is None:
        return None
    return figure(cuts[0].cut_size), figure(cuts[0].balance, 3), marked(structure, 3)


def cut_verdict(state: State) -> str:
    if state.now.cuts.why_no_bound:
        return "does not apply"
    run, bound = state.now.run, state.cut_bound
    return "vacuous" if run and bound and run.is_vacuous(bound.value) else ""


class Bounds(Pane):
    heading = "Bounds"

    def draw(self, state: State, width: int, height: int) -> list[Line]:
        run = state.now.run
        if run is None:
            return [line((PENDING, DIM))]
        advice = wrap(line((run.advice, WARNING)), width) if run.advice else []
        parts = [
            self._mistake_bound(run, width) + advice,
            self._cut_bound(state, run, width),
            self._norms(state, run, width),
        ]
        if run.per_class and run.overall.bound is not None:
            parts.append([self._of_class(name, own, width) for name, own in run.per_class.items()])
        spaced = [row for part in parts for row in (*part, [])][:-1]
        return spaced if len(spaced) <= height else [row for part in parts for row in part]

    def _mistake_bound(self, run: RunReadout, width: int) -> list[Line]:
        overall = run.overall
        kind = "mistakes" if overall.mistakes == overall.passive_mistakes else "passive mistakes"
        if run.why_no_bound:
            return wrap(line(("no bound", BOLD), f": {run.why_no_bound}"), width, 2)
        headline = line(f"{kind} {overall.passive_mistakes:,} ≤ ", (bound_text(run), BOLD))
        formula = "(‖g*‖² − Z_A)·B" if run.per_class or overall.active_progress else "‖g*‖²·B"
        items = [headline, line((f"= Σ {formula}" if run.per_class else f"= {formula}", DIM))]
        if overall.harmonic_mean is not None:
            norm = figure(overall.comparator_norm_sq)
            if overall.active_progress:
                norm = f"({norm} − {figure(overall.active_progress)})"
            unfitted = f" + {run.unfitted}" if run.unfitted else ""
            items.append(line(f"= {norm} × {figure(overall.harmonic_mean, 3)}{unfitted}"))
        if run.is_vacuous(overall.bound):
            items.append(self._vacuous(run))
        return flow(items, width, gap=1, indent=2)

    def _cut_bound(self, state: State, run: RunReadout, width: int) -> list[Line]:
        if why_not := state.now.cuts.why_no_bound:
            return wrap(line("cut-size bound ", (f"does not apply: {why_not}", DIM)), width, 2)
        bound = marked(state.cut_bound) if state.cut_bound else PENDING
        items = [line("cut-size bound ", (bound, BOLD))]
        if factors := cut_factors(state):
            words = zip("=××", ("cut", "balance", "structure"), factors, strict=True)
            items += [line((f"{sign} {word} ", DIM), value) for sign, word, value in words]
        elif state.structure:
            items += [
                line(("= Σ cut × balance", DIM)),
                line(("× structure ", DIM), marked(state.structure, 3)),
            ]
        if cut_verdict(state):
            items.append(self._vacuous(run))
        return flow(items, width, gap=1, indent=2)

    @staticmethod
    def _vacuous(run: RunReadout) -> Line:
        trials = counted(run.passive_trials, "passive trial")
        return line(("vacuous", WARNING), (f": {trials}", DIM))

    def _norms(self, state: State, run: RunReadout, width: int) -> list[Line]:
        cuts = state.now.cuts.cuts
        norms = {
            "‖g‖² of the learner": run.overall.norm_sq,
            "labelling": sum(cut.labelling_norm_sq for cut in cuts) if cuts else None,
            "g*": run.overall.comparator_norm_sq,
        }
        items = [line((f"{name} ", DIM), figure(norm)) for name, norm in norms.items()]
        lines = flow(items, width, indent=2)
        if not run.why_no_bound:
            lines += wrap(line((f"g* is {run.comparator}", DIM)), width, 2)
        return lines

    def _of_class(self, name: str, own: Progress, width: int) -> Line:
        brief = line((f"{own.passive_mistakes:>5,} ≤ {figure(own.bound):<9} ", BOLD), name)
        return first_fitting([line(brief, (" against the rest", DIM)), brief], width)
