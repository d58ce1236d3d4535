import numpy as np
import pytest

from tui_olg.learning import loop
from tui_olg.learning.theorems import risk_bound
from tui_olg.session.opening import open_lesson
from tui_olg.session.readouts.measures import risk_of
from tui_olg.session.request import Request


def test_the_worked_value():
    assert risk_bound(300, 20) == pytest.approx(0.1246, abs=1e-4)
    assert risk_bound(3, 3) == 1


def failures(bound, errors):
    """How many of these runs, a row each, have the mean error above the bound at any trial."""
    mistakes = (np.random.default_rng(0).random(errors.shape) < errors).cumsum(axis=1)
    trials = np.arange(1, errors.shape[1] + 1)
    table = np.array([[bound(t, m) for m in range(mistakes.max() + 1)] for t in trials])
    return (errors.cumsum(axis=1) / trials > table[trials - 1, mistakes]).any(axis=1).mean()


@pytest.mark.parametrize(
    "curve", [np.full(150, 0.1), np.full(150, 0.5), 0.8 ** np.sqrt(range(150))]
)
def test_it_covers_the_true_error_at_every_trial_at_once(curve):
    errors = np.tile(curve, (4000, 1))
    assert failures(risk_bound, errors) < 0.05
    assert failures(lambda trials, mistakes: 0.6 * risk_bound(trials, mistakes), errors) > 0.05


@pytest.mark.parametrize("learner", ["1-proj", "vote"])
def test_it_covers_real_runs(learner):
    covered = 0
    for seed in range(20):
        flags = {"learner": learner, "seed": seed, "steps": 60}
        session = open_lesson(Request("k-out-26", flags=flags))
        session.go_to_end()
        found = risk_of(session)
        covered += found.mean_error.value <= found.bound < 1
    assert covered >= 19


def test_the_true_error_is_the_mean_over_the_passive_trials(olg, monkeypatch):
    session = open_lesson(Request("grid", flags={"active": 3}))
    errors = []
    for trial in range(3, 80):
        session.go_to(trial)
        unrevealed = session.catch_up().revealed < 0
        errors.append((session.predictions() != session.known)[unrevealed].mean())
    command = "run grid --active 3 --steps 80 --json"
    report = olg(command).json
    assert report["risk_bound"] == risk_bound(77, report["passive_mistakes"])
    assert report["true_error"]["mean"] == pytest.approx(np.mean(errors))
    assert not report["true_error"]["sampled"]

    monkeypatch.setattr(loop, "MEASURED_EVERY_TRIAL_UP_TO", 10)
    sampled = olg(command).json["true_error"]
    assert sampled["sampled"] and sampled["mean"] == pytest.approx(np.mean(errors), abs=0.01)


def test_it_does_not_apply_unless_the_order_was_random(olg, write):
    write("t", "0\n33\n")
    for flags in ("--order crawl", "--order adversary", "--trials t"):
        assert olg(f"run karate --json {flags}").json["risk_bound"] is None
        assert "does not apply: the order was not random" in olg(f"run karate {flags}").out
    for meddle in (lambda session: session.pick(5), lambda session: session.skip()):
        session = open_lesson(Request("karate"))
        session.go_to(4)
        assert risk_of(session).bound
        meddle(session)
        session.go_to(8)
        assert risk_of(session).bound is None


def test_planned_active_trials_are_not_counted_as_passive():
    session = open_lesson(Request("k-out-6", flags={"active": 6}))
    for trial in (0, 2, 20, 1):
        session.go_to(trial)
        assert session.passive_total == 30
