"""What to try when a run goes badly. A bias is tried on the run's own trials first."""

import math
from dataclasses import replace

import numpy as np

from tui_olg.base.messages import Flag, Message
from tui_olg.learning.loop import TrialLoop
from tui_olg.learning.theorems import bias_would_help
from tui_olg.session.readouts.figures import Baseline, baselines, best_of
from tui_olg.session.session import Session

RECENT_TRIALS, FEWEST_TRIALS = 1000, 10
MOST_TRIED, MOST_TRIED_ON_SCREEN = 2048, 256
HELD_OUT = 0.2
WORTH_SAYING = 0.75  # of the present error
BIASES = (1.0, 0.01)  # over the mean edge weight


def worse_than(baseline: Baseline, title: str, learner: str, flag: str = "learner") -> Message:
    """For a learner that has made more mistakes than the baseline."""
    better = "blend" if learner == "n-proj" else "n-proj"
    remedy = () if learner == "blend" else ("; try ", Flag(flag, better))
    return Message(f"{title} does worse than {baseline.rule}", *remedy)


def advice_on(session: Session, live: bool) -> str:
    """On screen, which is `live`, a run under way has to be worse by more than chance."""
    trials, on_bias = session.trial_count, _on_the_bias(session, live)
    margin = math.sqrt(trials) if live and trials < session.total else 0
    baseline = best_of(baselines(session.majority_mistakes(), session.repeat_mistakes()))
    if trials < FEWEST_TRIALS or session.mistakes() <= baseline.mistakes + margin:
        return on_bias
    worse = worse_than(baseline, session.learner.title, session.settings.learner)
    return Message(worse, ". Also, ", on_bias) if on_bias else worse


def _on_the_bias(session: Session, live: bool) -> str:
    """On screen it is tried again only when the trials have doubled."""
    if not (biases := _worth_trying(session)):
        return ""
    count = min(session.position, int((1 - HELD_OUT) * len(session.truth)), MOST_TRIED)
    if count < FEWEST_TRIALS:
        return ""
    if live:
        count = min(MOST_TRIED_ON_SCREEN, 1 << (count.bit_length() - 1))
    return session.remembered("advice", None, lambda: _tried(session, biases, count), count)


def _worth_trying(session: Session) -> list[float]:
    """Other biases, if the recent mistakes suggest that this one is to blame."""
    theorem, options = session.learner.norm_bound, session.setup.options
    recent = session.outcomes()[-RECENT_TRIALS:]
    if theorem is None or session.learner.own_kernel or len(recent) < FEWEST_TRIALS:
        return []
    labels, predicted = recent.label, recent.prediction
    unit = 1 / session.graph.mean_weight
    if theorem.by_interpolant and bias_would_help(options, labels, predicted, len(session.classes)):
        return [float(f"{bias * unit:.2g}") for bias in BIASES]
    always_the_commonest = 1 - np.bincount(labels).max() / len(labels)
    learns_little = (labels != predicted).mean() >= WORTH_SAYING * always_the_commonest
    return [0.0] if options.bias and learns_little else []


def _tried(session: Session, biases: list[float], count: int) -> str:
    setup, title = session.setup, session.learner.title
    moves = session.catch_up().outcomes[:count]

    def error_with(bias: float) -> float:
        loop = TrialLoop(session.learner, replace(setup, options=replace(setup.options, bias=bias)))
        loop.play(moves)
        return loop.error(session.known) or 0.0

    present = error_with(setup.options.bias)
    errors = {bias: error_with(bias) for bias in biases}
    best = min(errors, key=lambda bias: round(errors[bias], 2))
    if errors[best] >= WORTH_SAYING * present:
        return ""
    cause = f"unbalanced classes are hurting {title}; bias would help"
    if not best:
        cause = f"the bias is hurting {title}"
    result = f"After {count:,} labels it then has {errors[best]:.0%} of the rest wrong"
    return Message(
        f"{cause}: try ",
        Flag("bias", f"{best:g}"),
        f" with this learner. {result}, not {present:.0%}",
    )
