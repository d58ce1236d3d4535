from dataclasses import replace
from types import SimpleNamespace

import networkx as nx
import numpy as np
import pytest
from literal import OPTIONS, kernel, laplacian, new_loop, posterior
from made_up import random_graph
from numpy.testing import assert_allclose

from tui_olg import Graph, InputError, Run
from tui_olg.kernel.kernel_options import KernelOptions
from tui_olg.learning.learners import LEARNERS
from tui_olg.learning.prediction_rule import first_best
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


def weighted_sigma(graph, classes, margin, labelled, others):
    k = kernel(graph, KernelOptions(ridge=0.03, normalized=True, noise=2))
    doubts = np.exp(-margin / max(np.median(margin), 1e-4)) if labelled else np.ones(len(others))
    reach = (posterior(k, labelled) - 2 * np.eye(len(k)))[np.ix_(others, others)] @ doubts
    walk = np.eye(len(k)) - laplacian(graph, normalized=True)
    variance = 1 + 3 * (walk @ walk).diagonal() + graph.degrees / graph.degrees.sum() / 0.03
    breadth = (walk > 1e-12).sum(axis=1) / (2 * len(k) / classes)
    return doubts * reach**2 / ((variance + 2) * (1 + breadth**2))[others]


DEFINITIONS = {
    "progress": lambda at: at.uncertainty**2 / at.k.diagonal()[at.others],
    "margin": lambda at: 1 - at.margin,
    "v-opt": lambda at: (at.c[at.others] ** 2).sum(axis=1) / at.variance,
    "weighted-v-opt": lambda at: DEFINITIONS["v-opt"](at) * at.uncertainty,
    "sigma-opt": lambda at: at.c[at.others].sum(axis=1) ** 2 / at.variance,
    "expected-risk": lambda at: [expected_right(at.g, at.c, vertex) for vertex in at.others],
    "weighted-sigma-opt": lambda at: weighted_sigma(
        at.graph, max(2, at.g.shape[1]), at.margin, at.labelled, at.others
    ),
}


def literal_values(name, graph, options, g, labelled, others):
    if name == "sigma-opt" and not (options.bias or options.ridge):
        options = replace(options, bias=1 / graph.mean_weight)
    at = SimpleNamespace(graph=graph, g=g, labelled=labelled, others=others)
    at.k = kernel(graph, options)
    at.c = posterior(at.k, labelled)
    ranked = np.sort(g, axis=1)
    at.margin = (abs(g[:, 0]) if g.shape[1] == 1 else (ranked[:, -1] - ranked[:, -2]) / 2)[others]
    at.uncertainty, at.variance = 1 - np.minimum(at.margin, 1), at.c.diagonal()[others]
    return DEFINITIONS[name](at)


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("options", OPTIONS[::2], ids=str)
@pytest.mark.parametrize("name", DEFINITIONS)
def test_against_the_literal_definition(name, options, classes):
    graph = random_graph(3)
    loop = new_loop(graph, "mni", options, classes)
    strategy = STRATEGIES[name](loop.setup, 0)
    for back_to, vertices in ((0, []), (0, [3, 9, 20]), (3, [5, 6]), (2, [11, 0])):
        loop.seek(back_to)
        loop.play([Move(vertex, vertex % classes) for vertex in vertices])
        others = np.setdiff1d(np.arange(len(graph)), loop.labelled)
        expected = literal_values(name, graph, options, loop.scores(), loop.labelled, others)
        digits = 1e-4 if name == "weighted-sigma-opt" else 1e-7  # it rounds its values
        assert_allclose(
            strategy.values(loop.scores(), loop.labelled)[others], expected, rtol=digits, atol=2e-9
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
class TestEveryStrategy:
    def test_it_can_ask_every_vertex_once(self, olg, name):
        report = olg(f"run two-cliques --learner mni --active 99 --json --strategy {name}").json
        asked = [int(trial["vertex"]) for trial in report["trials"] if trial["active"]]
        assert sorted(asked) == list(range(20))

    def test_on_a_symmetric_graph_the_first_vertex_wins_unless_lots_are_drawn(self, name):
        graph = Graph.from_networkx(nx.cycle_graph(301))
        picks = {Run(graph, "ab", strategy=name, seed=seed).suggest() for seed in (0, 1)}
        assert picks == {0} or len(picks) == 2

    def test_it_asks_the_same_after_going_back_as_afresh(self, name):
        loop = new_loop(random_graph(4), "gp", classes=3)
        strategy, asked = STRATEGIES[name](loop.setup, 0), []
        for _ in range(8):
            asked += strategy.batch(loop.scores(), loop.labelled, loop.revealed < 0, 1)
            loop.play([Move(asked[-1], asked[-1] % 3)])
        for position in (6, 2, 7, 0):
            loop.seek(position)
            for one in (strategy, STRATEGIES[name](loop.setup, 0)):
                values = one.values(loop.scores(), loop.labelled)
                assert first_best(values, loop.revealed < 0) == asked[position]

    def test_a_batch_starts_with_the_next_question_and_repeats_none(self, name):
        loop = new_loop(random_graph(5), "mni", classes=3)
        loop.play([Move(0, 0), Move(1, 2)])
        strategy, askable = STRATEGIES[name](loop.setup, 0), np.arange(24) >= 14
        batch = strategy.batch(loop.scores(), loop.labelled, askable, 99)
        assert batch[0] == first_best(strategy.values(loop.scores(), loop.labelled), askable)
        assert sorted(batch) == np.flatnonzero(askable).tolist()

    def test_it_says_whether_it_needs_the_kernel(self, name):
        """Plain L⁺ refuses a graph in two pieces."""
        loop = new_loop(Graph.from_networkx(nx.Graph([(0, 1), (2, 3)])), "vote")
        try:
            STRATEGIES[name](loop.setup, 0).values(loop.scores(), [])
        except InputError:
            assert STRATEGIES[name].uses_kernel
        else:
            assert not STRATEGIES[name].uses_kernel


@pytest.mark.parametrize("learner", LEARNERS)
def test_a_batch_visits_every_community(learner):
    loop = new_loop(Graph.from_networkx(nx.connected_caveman_graph(6, 12)), learner, classes=6)
    loop.play([Move(3, 0)])
    strategy = STRATEGIES["weighted-sigma-opt"](loop.setup, 0)
    batch = strategy.batch(loop.scores(), loop.labelled, loop.revealed < 0, 5)
    assert sorted(vertex // 12 for vertex in batch) == [1, 2, 3, 4, 5]


def test_random_picks_follow_the_seed(olg):
    def picks(seed):
        report = olg(f"run karate --strategy random --active 5 --steps 5 --json --seed {seed}").json
        return [trial["vertex"] for trial in report["trials"]]

    assert picks(1) == picks(1) != picks(2)


@pytest.mark.parametrize("name", ["v-opt", "weighted-v-opt", "expected-risk"])
def test_one_that_cannot_scale_says_so_before_it_starts(name):
    with pytest.raises(InputError, match=r"too much with 120,000 vertices.*strategy=.progress."):
        Run(Graph.from_networkx(nx.path_graph(120_000)), "ab", strategy=name)
