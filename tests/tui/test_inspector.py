"""The inspector, drawn with no terminal after every trial of many runs."""

import re

import numpy as np
import pytest

from tui_olg.learning.learners import LEARNERS
from tui_olg.session.opening import open_lesson
from tui_olg.session.request import Request
from tui_olg.tui.drawing.ink import HOLLOW, width_of
from tui_olg.tui.panes.inspector import Inspector
from tui_olg.tui.panes.why import why
from tui_olg.tui.state import EXPLORING, State
from tui_olg.worker.commands import Watch
from tui_olg.worker.inspections import Explainer
from tui_olg.worker.snapshots import SnapshotMaker, scene_of

# What a sentence credits, by its wording. The first that matches counts.
CREDITS = {
    r"blind guess|tied": "nothing",
    r"does not say|other evidence": "unknown",
    r"distant": "further off",
    r"itself|own earlier labels": "own label",
    r"neighbour": "neighbours",
}


def states(request, trials, start=0):
    """The lesson, and what the screen knows of it, after each of these many trials."""
    lesson = open_lesson(request)
    maker, explainer, state = SnapshotMaker(lesson), Explainer(lesson), None
    for trial in range(start + 1, start + trials + 1):
        lesson.go_to(trial)
        now = maker.snapshot(None)
        now.inspection = explainer.inspect(Watch(now.focus, inspector=True))
        state = state or State(EXPLORING, scene_of(lesson, False), now)
        state.take(now)
        maker.sent(now)
        yield lesson, state


def text_of(row):
    return "".join(part.text for part in row)


def drawn(state, width=30, height=10):
    lines = Inspector().draw(state, width, height)
    assert max(map(width_of, lines)) <= width
    return [text_of(row).rstrip() for row in lines]


def credited(state):
    sentence = text_of(why(state, state.inspected.reasons, past=True)[0])
    assert sentence.endswith(".") and ". " not in sentence.replace("Mr. ", "")
    return next(part for words, part in CREDITS.items() if re.search(words, sentence))


def parts_towards_the_guess(lesson):
    """Those of the last trial, from the learner as it was just before. None if it has no pulls."""
    outcome = lesson.outcomes()[-1]
    vertex, guess = outcome.move.vertex, outcome.prediction
    loop = lesson.loop_at(lesson.settings.learner, lesson.position - 1)
    scores = np.array(loop.scores()[vertex])
    if loop.pulls(vertex, 0) is None:
        return None
    if len(scores) == 1:
        pulls, lead = (2 * guess - 1) * loop.pulls(vertex, 0), abs(scores[0])
    else:
        others = [label for label in range(len(scores)) if label != guess]
        second = max(reversed(others), key=lambda label: round(scores[label], 9))
        pulls = loop.pulls(vertex, guess) - loop.pulls(vertex, second)
        lead = scores[guess] - scores[second]
    own, near = pulls[vertex], pulls[lesson.graph.neighbours(vertex)[0]].sum()
    return {"own label": own, "neighbours": near, "further off": lead - own - near}


def noisy_log(write, classes, names="pqrs", vertex="{}"):
    """A weighted graph, and trials that come back to its vertices, at times with another label."""
    draw = np.random.default_rng(classes)
    ends = [(v, (v + 1) % 20) for v in range(20)] + [(v, (v + 7) % 20) for v in range(0, 20, 3)]
    edges = (f"{vertex.format(a)},{vertex.format(b)},{draw.integers(1, 4)}\n" for a, b in ends)
    rows = ["time,vertex,label\n"]
    for time, v in enumerate(draw.integers(20, size=40)):
        label = draw.integers(classes) if draw.random() < 0.15 else v * classes // 20
        rows.append(f"{time},{vertex.format(v)},{names[label]}\n")
    return write("g.edges", "source,target,weight\n" + "".join(edges)), write(
        "log.csv", "".join(rows)
    )


@pytest.mark.parametrize("learner", LEARNERS)
@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("is_log", [False, True], ids=["karate", "log"])
def test_why_names_the_part_that_did_most_for_the_guess(write, learner, classes, is_log):
    labels = write("l.csv", "".join(f"{v},c{v * classes // 34}\n" for v in range(34)))
    request = Request("karate", labels=labels, flags={"learner": learner})
    if is_log:
        graph, log = noisy_log(write, classes)
        request = Request(graph, trials=log, flags={"learner": learner})
    named = []
    for lesson, state in states(request, 33, start=1):
        named.append(credited(state))
        parts = parts_towards_the_guess(lesson)
        if named[-1] == "nothing":
            assert abs(state.inspected.reasons.lead) < 1e-8
        elif parts is None:
            assert named[-1] == "unknown"
        else:
            assert parts[named[-1]] == pytest.approx(max(parts.values())) and parts[named[-1]] > 0
    assert set(named) - {"nothing"}


def test_a_label_of_long_ago_is_not_given_the_credit():
    [(_, state)] = states(Request(trials="incident"), 1, start=899)
    rows = drawn(state)
    assert "already labelled ● 0, and distant labels added the most." in " ".join(rows)
    assert [row.split()[:3] for row in rows[5:9]] == [
        ["own", "label", "−0.09"],
        ["neighbours", "+0.00"],
        ["further", "off", "−2.85"],
        ["score", "−2.94", "→"],
    ]


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("against", [None, "vote"])
@pytest.mark.parametrize("long_names", [False, True])
def test_the_sentences_are_whole_and_the_figures_stay_put(write, classes, against, long_names):
    names = [f"a class whose name goes on {letter}" for letter in "pqrs"] if long_names else "pqrs"
    graph, log = noisy_log(write, classes, names, "a very long name {}" if long_names else "{}")
    for _, state in states(Request(graph, trials=log, against=against), 39, start=1):
        for width, height in ((30, 10), (30, 11), (48, 9)):
            rows = drawn(state, width, height)[:height]
            names_of_rows = [row.split()[0] for row in rows[-4:]]
            total = "score" if classes == 2 else "lead"
            assert names_of_rows == ["neighbours", "further", total, "changed"], rows
            prose = " ".join(row for row in rows[:-4] if not row.startswith("own label"))
            assert re.fullmatch(r"[✓✗] .*\. Why: .*\. *", prose), rows


@pytest.mark.parametrize("height", range(4, 26))
def test_the_pane_s_edge_cuts_nothing(height):
    *_, (_, state) = states(Request("karate", flags={"active": 9}), 4)
    rows = drawn(state, 30, height)[:height]
    shown = " ".join(rows)
    assert re.match(r"[✓✗] .*\.", shown) and ("Why:" not in shown or re.search(r"Why: .*\.", shown))
    assert ("neighbours  " in shown) == ("score  " in shown)
    assert ("next pick" in shown) == (sum(bool(re.match(r". \d+ +0\.", r)) for r in rows) == 4)


def test_the_next_pick_comes_after_the_trial_s_account():
    *_, (_, state) = states(Request("karate", flags={"active": 9}), 4)
    text = "\n".join(drawn(state, 48, 30))
    assert re.search(
        r"Why:[\s\S]*\nscore .*\nchanged .*\n\nThe learner's next pick\n.*active", text
    )
    assert len(re.findall(r"(?<!active )score", text)) == 1


def test_only_the_guess_is_hollow(write):
    labels = write("l.csv", "".join(f"{v},c{v % 3}\n" for v in range(34)))
    for _, state in states(Request("karate", labels=labels), 20):
        text = " ".join(drawn(state, 70, 40))
        assert re.findall(rf"(\w+) [{HOLLOW}]", text) == ["guessed"]
        assert sum(map(text.count, HOLLOW)) == 1


def test_the_opening_screen_keeps_the_first_label_to_itself():
    [(_, state)] = states(Request("karate"), 1, start=-1)
    shown = " ".join(drawn(state)[:10])
    assert shown.strip().endswith("The learner has no guess for vertex 2 yet.")
