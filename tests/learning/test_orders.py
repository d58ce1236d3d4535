import networkx as nx
import numpy as np
import pytest
from literal import OPTIONS, kernel, play

from tui_olg import Graph, read_graph, read_labels
from tui_olg.learning.prediction_rule import predictions
from tui_olg.learning.trial import crawl_order
from tui_olg.session.opening import open_lesson
from tui_olg.session.readouts.ceiling import guarantee_of
from tui_olg.session.request import Request


@pytest.mark.parametrize("seed", range(4))
def test_a_crawl_is_breadth_first_in_one_component_after_another(seed):
    whole = nx.disjoint_union_all([nx.karate_club_graph(), nx.cycle_graph(9), nx.empty_graph(1)])
    order = crawl_order(Graph.from_networkx(whole), range(1, 44), seed).tolist()
    assert sorted(order) == list(range(1, 44))
    order = crawl_order(Graph.from_networkx(whole), range(44), seed).tolist()
    while order:
        hops = nx.single_source_shortest_path_length(whole, order[0])
        part, order = order[: len(hops)], order[len(hops) :]
        assert [hops[vertex] for vertex in part] == sorted(hops.values())


def test_with_no_guarantee_the_adversary_takes_the_least_lesson(olg):
    graph = read_graph("karate")
    y = np.where(np.array(list(read_labels(graph).values())) == "Officer", 1, -1)
    k, g, trials = kernel(graph, OPTIONS[0]), np.zeros(34), []
    shuffled = [int(trial["vertex"]) for trial in olg("run karate --json").json["trials"]]
    while left := [vertex for vertex in shuffled if vertex not in dict(trials)]:
        wrong = sorted(vertex for vertex in left if (g[vertex] >= -1e-9) != (y[vertex] > 0))
        lessons = np.round((1 - y * g) ** 2 / k.diagonal(), 8)
        vertex = min(wrong, key=lessons.__getitem__, default=left[0])
        trials.append((vertex, y[vertex]))
        *_, (g, _) = play(k, "c-proj", trials, plain=True)
    report = olg("run karate --order adversary --learner c-proj --json").json
    assert [int(trial["vertex"]) for trial in report["trials"]] == [vertex for vertex, _ in trials]
    assert report["mistakes"] == report["passive_mistakes"] >= 6


@pytest.mark.parametrize(("learner", "for_hubs"), [("1-proj", 0), ("n-proj", 0.03)])
def test_against_a_guarantee_it_takes_the_wrong_vertex_with_the_least_slack(learner, for_hubs):
    lesson = open_lesson(Request("karate", flags={"order": "adversary", "learner": learner}))
    comparator, truth, everyone = guarantee_of(lesson).comparator, lesson.known, np.arange(34)
    for trial in range(34):
        loop = lesson.catch_up()
        wrong, left = predictions(loop.scores()) != truth, loop.revealed < 0
        shortfalls = loop.shortfalls_of(loop.scores(), truth)
        slacks = comparator.slacks(everyone, truth, shortfalls, wrong)
        slacks += for_hubs * np.log(lesson.graph.degrees)
        among = left & (wrong if (wrong & left).any() else shortfalls[:, 0] > 1e-9)
        lesson.go_to(trial + 1)
        picked = lesson.steps[trial].vertex
        assert not among.any() or (among[picked] and slacks[picked] < slacks[among].min() + 1e-5)


@pytest.mark.parametrize("order", ["crawl", "adversary"])
def test_an_order_is_recorded_and_replayed(olg, order):
    played = olg(f"run k-out-6 --order {order} --active 2 --json --record r.jsonl").json
    assert olg("replay r.jsonl --check").out.startswith("36 predictions checked, all")
    again = olg("replay r.jsonl --json --learner mni").json
    assert [trial["vertex"] for trial in again["trials"]] == [
        trial["vertex"] for trial in played["trials"]
    ]
    assert again["settings"]["order"] == order
    assert olg("replay r.jsonl --json --order crawl").refuses("fixes the order")


def test_a_switch_of_order_keeps_the_trials_so_far():
    session = open_lesson(Request("karate"))
    for trial, order in enumerate(["crawl", "adversary", "random"], 1):
        session.go_to(8 * trial + 3)
        session.go_to(8 * trial)
        before = [step.vertex for step in session.steps[: 8 * trial]]
        session.configure({"order": order})
        assert [step.vertex for step in session.steps] == before and session.total == 34
    session.go_to_end()
    assert sorted(step.vertex for step in session.steps) == list(range(34))
