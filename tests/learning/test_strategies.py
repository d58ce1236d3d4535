from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
from literal import OPTIONS, kernel, new_loop, posterior, random_graph
from numpy.testing import assert_allclose

from tui_olg import Graph, InputError, Run
from tui_olg.learning.strategies import STRATEGIES
from tui_olg.learning.trial import Move


def expected_right(g, c, vertex):
    """Zhu, Lafferty and Ghahramani's rule, one answer at a time."""
    by_class = np.hstack([-g, g]) if g.shape[1] == 1 else g
    chances = np.clip((by_class[vertex] + 1) / 2, 1e-9, 1)
    right = 0
    for answer, chance in zip(2 * np.eye(len(chances)) - 1, chances / chances.sum(), strict=True):
        after = by_class + np.outer(c[:, vertex] / c[vertex, vertex], answer - by_class[vertex])
        right += chance * np.clip((after.max(axis=1) + 1) / 2, 0, 1).sum()
    return right


def literal_values(name, graph, options, g, labelled, others):
    if name == "sigma-opt" and not (options.bias or options.ridge):
        options = replace(options, bias=1 / graph.mean_weight)
    k = kernel(graph, options)
    c = posterior(k, labelled)
    ranked = np.sort(g, axis=1)
    margin = (np.abs(g[:, 0]) if g.shape[1] == 1 else (ranked[:, -1] - ranked[:, -2]) / 2)[others]
    uncertainty, variance = 1 - np.minimum(margin, 1), c.diagonal()[others]
    return {
        "progress": uncertainty**2 / k.diagonal()[others],
        "margin": 1 - margin,
        "v-opt": (c[others] ** 2).sum(axis=1) / variance,
        "weighted-v-opt": (c[others] ** 2).sum(axis=1) / variance * uncertainty,
        "sigma-opt": c[others].sum(axis=1) ** 2 / variance,
        "expected-risk": [expected_right(g, c, vertex) for vertex in others],
    }[name]


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("options", OPTIONS[::2], ids=str)
@pytest.mark.parametrize("name", sorted(set(STRATEGIES) - {"random"}))
def test_against_the_literal_definition(name, options, classes):
    graph = random_graph(3)
    loop = new_loop(graph, "mni", options, classes)
    strategy = STRATEGIES[name](loop.setup, 0)
    for back_to, vertices in ((0, []), (0, [3, 9, 20]), (3, [5, 6]), (2, [11, 0])):
        loop.seek(back_to)
        loop.play([Move(vertex, vertex % classes) for vertex in vertices])
        others = np.setdiff1d(np.arange(len(graph)), loop.labelled)
        expected = literal_values(name, graph, options, loop.scores(), loop.labelled, others)
        assert_allclose(
            strategy.values(loop.scores(), loop.labelled)[others], expected, rtol=1e-7, atol=2e-9
        )


@pytest.mark.parametrize(
    ("learner", "picks"),
    [("1-proj", "33 2 8 32 19 30"), ("c-proj", "33 2 8 32 19 30"), ("mni", "33 2 8 32 30 19")],
)
def test_karate_s_first_picks(olg, learner, picks):
    trials = olg(f"run karate --active 6 --json --learner {learner}").json["trials"]
    assert [trial["vertex"] for trial in trials if trial["active"]] == picks.split()
    assert sorted(int(trial["vertex"]) for trial in trials) == list(range(34))


@pytest.mark.parametrize("name", STRATEGIES)
def test_a_strategy_can_ask_every_vertex_once(olg, name):
    trials = olg(f"run two-cliques --learner mni --active 99 --json --strategy {name}").json[
        "trials"
    ]
    assert sorted(int(trial["vertex"]) for trial in trials if trial["active"]) == list(range(20))


@pytest.mark.parametrize("name", sorted(set(STRATEGIES) - {"random"}))
def test_on_a_symmetric_graph_the_first_vertex_wins(name):
    assert Run(Graph.from_networkx(nx.cycle_graph(301)), "ab", strategy=name).suggest() == 0


def test_random_picks_follow_the_seed(olg):
    def picks(seed):
        report = olg(f"run karate --strategy random --active 5 --steps 5 --json --seed {seed}").json
        return [trial["vertex"] for trial in report["trials"]]

    assert picks(1) == picks(1) != picks(2)


@pytest.mark.parametrize("name", ["v-opt", "weighted-v-opt", "expected-risk"])
def test_one_that_cannot_scale_says_so_before_it_starts(name):
    with pytest.raises(InputError, match=r"too much with 120,000 vertices.*--strategy progress"):
        Run(Graph.from_networkx(nx.path_graph(120_000)), "ab", strategy=name)
