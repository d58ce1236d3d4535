"""What the inspector says of a played trial is what a run stopped just before it would say."""

import numpy as np
import pytest

from tui_olg.session.opening import open_lesson
from tui_olg.session.request import Request
from tui_olg.worker.commands import Watch
from tui_olg.worker.handlers import go_to_next, go_to_previous
from tui_olg.worker.inspections import Explainer
from tui_olg.worker.updates import Agreement, Cause


def session_at(trial, graph="karate", labels=None, **flags):
    session = open_lesson(Request(graph, labels=labels, flags=flags))
    session.go_to(trial)
    return session


@pytest.mark.parametrize("learner", ["1-proj", "mni", "c-proj"])
@pytest.mark.parametrize("classes", [2, 3])
def test_the_pulls_of_a_trial_add_up_to_its_lead_then(write, learner, classes):
    labels = write("l.csv", "".join(f"{v},{v * classes // 34}\n" for v in range(34)))
    session = session_at(20, labels=labels, learner=learner)
    inspector = Explainer(session)
    for trial in (19, 4, 11):
        outcome = session.outcomes()[trial]
        vertex = outcome.move.vertex
        found = inspector.inspect(Watch(vertex, inspector=True))
        reasons, effect = found.reasons, found.effect
        total = reasons.other_pull + sum(pull.share for pull in reasons.pulls)
        assert total == pytest.approx(reasons.lead) == sum(reasons.by_class)

        before, after = (
            session_at(at, labels=labels, learner=learner) for at in (trial, trial + 1)
        )
        scores = np.sort(before.catch_up().scores()[vertex])
        lead = outcome.score if classes == 2 else scores[-1] - scores[-2]
        assert reasons.lead == pytest.approx(lead)
        seen = before.catch_up().revealed
        assert all(seen[pull.vertex] == pull.label for pull in reasons.pulls)
        around = seen[session.graph.neighbours(vertex)[0]]
        assert np.array_equal(reasons.neighbourhood.labels, around)
        changed = np.delete(before.predictions() != after.predictions(), vertex)
        assert effect.changed == changed.sum() >= effect.mended + effect.spoilt
    np.testing.assert_allclose(
        session.catch_up().scores(),
        session_at(20, labels=labels, learner=learner).catch_up().scores(),
        atol=1e-9,
    )


def test_a_moment_taken_ahead_does_not_outlive_its_learner():
    session = session_at(9)
    inspector, vertex = Explainer(session), session.upcoming().vertex
    inspector.look_ahead(vertex)
    session.configure({"learner": "mni"})
    session.go_to(10)
    effect = inspector.inspect(Watch(vertex, inspector=True)).effect
    assert effect.score_before == pytest.approx(session.outcomes()[-1].score)


def test_jumps_visit_every_mistake_and_no_other_trial():
    outcomes = session_at(10**6, "digits-even-odd").outcomes()
    mistakes = [trial for trial, outcome in enumerate(outcomes, 1) if outcome.mistake]
    session, visited = session_at(0, "digits-even-odd"), []
    for jump in (go_to_next, go_to_previous):
        while jump(session, ["1-proj"], lambda _, outcome: outcome.mistake):
            visited.append(session.trial_count)
    assert len(mistakes) > 10 and visited == mistakes + mistakes[-2::-1]


def test_an_update_is_reported_whichever_class_it_moved(write):
    labels = write("l.csv", "".join(f"{v},{v % 3}\n" for v in range(34)))
    session = session_at(0, labels=labels)
    explainer, of_another_class = Explainer(session), 0
    for trial in range(1, 35):
        before = np.array(session.catch_up().scores())
        session.go_to(trial)
        vertex, label, *_ = session.outcomes()[-1].move
        shifts = np.abs(session.catch_up().scores() - before)[vertex]
        effect = explainer.inspect(Watch(vertex, inspector=True)).effect
        assert (effect.moved is None) == (shifts.max() < 1e-9)
        if shifts[label] == 0 < shifts.max():
            of_another_class += 1
            assert abs(effect.score_after - effect.score_before) == pytest.approx(shifts.max())
    assert of_another_class


@pytest.mark.parametrize(
    ("trial", "cause", "agreement"),
    [
        (1, Cause.NO_LABELS, Agreement.NONE_LABELLED),
        (2, Cause.FURTHER_OFF, Agreement.NONE_LABELLED),
        (17, Cause.FURTHER_OFF, Agreement.SPLIT),
        (8, Cause.NEIGHBOURS, Agreement.FOR),
    ],
)
def test_the_cause_of_a_prediction(trial, cause, agreement):
    session = session_at(trial)
    outcome = session.outcomes()[-1]
    reasons = Explainer(session).inspect(Watch(outcome.move.vertex, inspector=True)).reasons
    assert (reasons.cause, reasons.neighbourhood.agreement) == (cause, agreement)
    assert sum(reasons.parts.values()) == pytest.approx(outcome.score)
