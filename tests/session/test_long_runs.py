"""The word of a run that will take more than ten minutes."""

import networkx as nx
import numpy as np
import pytest

import tui_olg
from tui_olg.base.progress import listening, report
from tui_olg.session import long_runs
from tui_olg.session.opening import open_exploration
from tui_olg.session.request import Request


@pytest.fixture
def told(monkeypatch):
    """When a run is warned of and how, given the seconds that it needs to reach each share."""

    def told(seconds_at, task="playing trials", on_screen=False, **flags):
        session, now, said = open_exploration(Request("karate", flags=flags)), [0.0], []
        monkeypatch.setattr(long_runs, "monotonic", lambda: now[0])

        def tell(text):
            said.append((now[0], text))

        with long_runs.warning_of_a_long_run(session, None, tell, on_screen):
            for share in np.linspace(0, 1, 2001).tolist():
                now[0] = seconds_at(share)
                report(task, share)
        return said

    return told


@pytest.mark.parametrize("power", [1, 2, 3])
def test_a_long_run_is_told_once_and_early_even_if_it_slows_down(told, power):
    [(when, text)] = told(lambda share: 900 * share**power, learner="c-proj")
    assert when < 15
    assert text == "this will take about 15 min. Quicker: --learner blend, or --steps N"


@pytest.mark.parametrize(
    "seconds_at",
    [
        lambda share: 500 * share,
        lambda share: 500 * share**2,
        lambda share: 40 * (share > 0) + 100 * share,  # after setting up
        lambda share: 6 * min(1, share / 0.003) + 100 * share,  # slow at first
        lambda share: 300 * share + 4 * (share > 0.025),  # held up once
    ],
)
def test_a_shorter_one_is_not(told, seconds_at):
    assert told(seconds_at) == []


@pytest.mark.parametrize(
    ("task", "flags", "option", "keys"),
    [
        ("playing trials", {}, "--learner blend", "Blend (L)"),
        ("playing trials", {"learner": "blend"}, "--learner spine, which errs more", "Spine (L)"),
        ("playing active trials", {"strategy": "v-opt"}, "--strategy progress", "progress"),
        ("playing active trials", {}, "a smaller --active", "passive trials (a)"),
        ("playing the adversary", {}, "--order random", "a random order (O)"),
    ],
)
def test_the_remedy_suits_the_cause(told, task, flags, option, keys):
    [(_, printed)] = told(lambda share: 7200 * share, task, **flags)
    [(_, shown)] = told(lambda share: 7200 * share, task, on_screen=True, **flags)
    assert "about 2.0 h" in printed and option in printed
    assert keys in shown and "esc" in shown and "--" not in shown


def test_blend_is_no_remedy_with_many_classes(told, monkeypatch):
    monkeypatch.setattr(long_runs, "MOST_FOR_BLEND", 1)
    [(_, text)] = told(lambda share: 7200 * share)
    assert "--learner spine, which errs more" in text and "blend" not in text


@pytest.mark.parametrize(("learner", "is_slow_at_first"), [("vote", False), ("blend", True)])
def test_progress_counts_work_rather_than_trials(learner, is_slow_at_first):
    session = open_exploration(Request("k-out-26", flags={"learner": learner}))
    tenth = session.total // 10
    session.go_to(tenth)
    share = session.catch_up().share_done(0, 10 * tenth)
    assert share > 0.25 if is_slow_at_first else share == pytest.approx(0.1)


def test_a_comparison_moves_on_within_each_run():
    graph = tui_olg.Graph.from_networkx(nx.path_graph(1000))
    labels, shares = {vertex: vertex < 500 for vertex in range(1000)}, []
    with listening(lambda task, share: task == "comparing" and shares.append(share)):
        tui_olg.compare(graph, labels, learners=["1-proj"], repeats=2)
    assert shares == sorted(shares) and shares[-1] == 1
    assert any(0 < share < 0.5 for share in shares) and any(0.5 < share < 1 for share in shares)


@pytest.mark.parametrize(
    ("command", "remedy"),
    [
        ("run k-out-26 --learner mni", "--learner blend"),
        ("run karate --active 20", "a smaller --active"),
        ("compare karate --jobs 1", "fewer --repeats"),
    ],
)
def test_the_commands_say_so(olg, monkeypatch, command, remedy):
    assert "this will take" not in olg(command).err
    clock = iter(range(0, 10**9, 100))
    monkeypatch.setattr(long_runs, "monotonic", lambda: next(clock))
    result = olg(command)
    assert result.status == 0 and result.err.count("this will take") == 1 and remedy in result.err
