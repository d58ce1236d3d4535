"""The guarantee: against its dense definition, every order on tiny graphs, and its own slack."""

from itertools import permutations, product

import networkx as nx
import numpy as np
import pytest
from literal import OPTIONS, kernel, neighbourhood_kernel, new_loop
from made_up import lots, random_graph, shuffled
from numpy.testing import assert_allclose
from scipy.optimize import minimize

import tui_olg
from tui_olg import Graph
from tui_olg.learning import guarantee_search
from tui_olg.learning.guarantee import Terms, TrialCounts
from tui_olg.learning.guarantee_search import GuaranteeSearch
from tui_olg.learning.prediction_rule import predictions
from tui_olg.learning.structure import Structure
from tui_olg.learning.trial import Move

KERNELS = [("n-proj", OPTIONS[0]), *(("1-proj", options) for options in OPTIONS)]
every_kernel = pytest.mark.parametrize(("learner", "options"), KERNELS, ids=str)


def search(loop, vertices, labels, open_ended=False):
    trials = TrialCounts.of(np.array(vertices), np.array(labels))
    structure = Structure(loop.setup.graph)
    return GuaranteeSearch.of(structure, loop.setup, loop.kind, trials, open_ended).result()


def dense(graph, learner, options):
    """The kernel, and its noise."""
    if learner == "n-proj":
        return neighbourhood_kernel(graph), 2
    return kernel(graph, options), options.noise


def two_sides(graph, classes):
    """Labels that suit the graph, so that most guarantees say something."""
    return np.argsort(np.argsort(tui_olg.Kernel(graph).fiedler)) * classes // len(graph)


def with_slips(seed, labels, classes, count):
    """Trials that repeat some vertices and miss others. One in eight has another label."""
    vertices = (lots(seed, count) * len(labels)).astype(int)
    return vertices, (labels[vertices] + (lots(seed + 1, count) < 1 / 8)) % classes


@pytest.mark.parametrize("problems", [1, 3])
def test_a_part_is_the_most_that_any_shortfall_gains(problems):
    e = 4 * lots(problems, 40 * problems).reshape(40, problems) - 2
    terms = Terms(np.zeros(40, dtype=int), 0.2 + lots(9, 40), e, e)
    grid = np.array(list(product(np.linspace(0, 2, 21), repeat=problems)))
    allows = grid[:, 0] >= 1 if problems == 1 else grid[:, 0] + grid[:, 1:].max(axis=1) >= 1.999
    falls = terms.q[:, None] * (grid * (grid - 2 * e[:, None])).sum(axis=2)
    excess = terms.parts(e, 0.7) - (allows - 0.7 * falls).max(axis=1)
    assert excess.min() > -1e-12 and excess.max() < 0.01


@every_kernel
@pytest.mark.parametrize("classes", [2, 3])
def test_the_slack_is_never_negative_and_accounts_for_the_distance(classes, learner, options):
    for seed in range(4):
        graph = random_graph(seed, 20, decades=seed / 2)
        vertices, labels = with_slips(seed, two_sides(graph, classes), classes, 20 + 30 * seed)
        loop = new_loop(graph, learner, options, classes)
        found = search(loop, vertices, labels)
        loop.play(map(Move, vertices, labels))
        played, comparator = loop.outcomes, found.comparator
        slacks = comparator.slacks(
            vertices, labels, loop.shortfalls(0, len(played)), played.mistake
        )
        assert slacks.min() > -1e-9 and found.mistakes <= len(vertices)

        k, noise = dense(graph, learner, options)
        k -= noise * np.diag(np.bincount(vertices, minlength=20) < 2)
        precision, u = np.linalg.pinv(k, rtol=1e-11, hermitian=True), comparator.u
        assert_allclose(k @ precision @ u, u, atol=1e-6)
        spare = comparator.norm_sq - np.vdot(u, precision @ u)  # where u's coordinates are wasteful
        steps = np.sign(played.amounts) * loop.shortfalls(0, len(played))
        g = k[:, vertices] @ (steps / dense(graph, learner, options)[0].diagonal()[vertices, None])
        distance = np.vdot(g - u, precision @ (g - u)) + spare
        assert spare > -1e-6
        left = played.mistake.sum() + comparator.rate * distance
        assert found.mistakes - slacks.sum() == pytest.approx(left, rel=1e-6)


def least_by_dense_features(k, noise, vertices, signs, targets):
    """Over λ, λu and a ceiling on each part, by SLSQP. It shares no code with olg's search."""
    once = np.bincount(vertices, minlength=len(k)) < 2
    values, vectors = np.linalg.eigh(k - noise * np.diag(once))
    features = (vectors * np.sqrt(np.maximum(values, 0)))[vertices]
    a = k.diagonal()[vertices]
    r = a - noise * once[vertices]
    q, count = (2 * a - r) / a**2, len(vertices)

    def gains(x):
        rate, w, parts = x[0], x[1:-count], x[-count:]
        e = signs * (targets - features @ w / rate) * a / (2 * a - r)
        right, wrong = (-rate * q * s * (s - 2 * e) for s in (np.maximum(e, 0), np.maximum(e, 1)))
        return np.append(parts - right, parts - 1 - wrong)

    return minimize(
        lambda x: x[1:-count] @ x[1:-count] / x[0] + x[-count:].sum(),
        np.concatenate([[a.mean()], np.zeros(len(k)), np.full(count, 3)]),
        bounds=[(1e-3, None)] + [(None, None)] * (len(k) + count),
        constraints={"type": "ineq", "fun": gains},
        options={"maxiter": 500, "ftol": 1e-9},
    ).fun


@every_kernel
@pytest.mark.filterwarnings("ignore:Values in x were outside")  # SLSQP, in scipy 1.15
def test_the_search_comes_near_the_least_and_a_rough_one_only_loosens_it(
    learner, options, monkeypatch
):
    graph, vertices = (
        Graph.from_networkx(nx.barbell_graph(5, 1)),
        np.append(np.arange(11), [0, 0, 9]),
    )
    labels = (vertices > 4).astype(int)
    loop, signs = new_loop(graph, learner, options), 2.0 * labels - 1
    least = least_by_dense_features(*dense(graph, learner, options), vertices, signs, signs)
    assert least * (1 - 1e-4) < search(loop, vertices, labels).mistakes < 1.01 * least < 13
    monkeypatch.setattr(guarantee_search, "MOST_EVALUATIONS", 1)
    assert search(loop, vertices, labels).mistakes > 1.01 * least


def most_mistakes(k, loop, vertices, labels):
    """Over every order, all played at once by the dense rule."""
    orders = np.array(list(permutations(range(len(vertices)))))
    signs = loop.setup.classes.targets(labels)
    goals, runs = loop.kind.goals(signs), np.arange(len(orders))
    g, mistakes = np.zeros((len(orders), len(k), signs.shape[1])), 0
    for trials in orders.T:
        scores = g[runs, vertices[trials]]
        mistakes += predictions(scores) != labels[trials]
        shortfalls = np.maximum(0, signs[trials] * (goals[trials] - scores))
        steps = signs[trials] * shortfalls / k.diagonal()[vertices[trials], None]
        g += k[vertices[trials], :, None] * steps[:, None]
    return mistakes.max()


def test_no_order_on_a_tiny_graph_makes_more_mistakes_and_some_make_as_many():
    reached = 0
    for (learner, options), seed in product(KERNELS, range(8)):
        graph, classes = random_graph(seed, 5, decades=seed % 3), 2 + seed // 6
        vertices, labels = with_slips(seed, two_sides(graph, classes), classes, 7)
        loop = new_loop(graph, learner, options, classes)
        allowed = int(search(loop, vertices, labels).mistakes + 1e-3)
        most = most_mistakes(dense(graph, learner, options)[0], loop, vertices, labels)
        assert most <= allowed
        reached += most == allowed < 7
    assert reached >= 5


@pytest.mark.parametrize("options", OPTIONS, ids=str)
def test_it_is_never_above_the_paper_s_bound(options):
    graph = Graph.from_networkx(nx.barbell_graph(14, 0))
    labels = {vertex: vertex >= 14 for vertex in range(28)}
    report = tui_olg.bounds(graph, labels, **options.non_default())
    norm_sq = np.ones(28) * np.repeat([-1, 1], 14)
    norm_sq = norm_sq @ np.linalg.pinv(kernel(graph, options)) @ norm_sq
    assert report["guarantees"]["1-proj"] <= norm_sq * report["max_kernel_diagonal"] + 1e-9


def test_one_that_is_open_ended_covers_any_later_trials():
    graph = random_graph(1, 20)
    vertices, labels = with_slips(1, two_sides(graph, 2), 2, 300)
    loop = new_loop(graph, "n-proj")
    first = search(loop, vertices[:15], labels[:15], open_ended=True)
    found = first.extended(TrialCounts.of(vertices[15:], labels[15:]))
    loop.play(map(Move, vertices, labels))
    slacks = found.comparator.slacks(
        vertices, labels, loop.shortfalls(0, 300), loop.outcomes.mistake
    )
    assert loop.outcomes.mistake.sum() <= found.mistakes - slacks.sum() < found.mistakes
    assert found.sizes.tolist() == np.bincount(labels).tolist() and slacks.min() > -1e-9


def test_a_union_has_each_trial_as_often_as_either_list():
    log = TrialCounts.of(np.array([0, 0, 0, 1]), np.array([1, 1, 1, 0]))
    union = log.union(TrialCounts.one_pass(np.array([1, 2, 0])))
    assert np.transpose(union).tolist() == [[0, 1, 3], [1, 0, 1], [1, 2, 1], [2, 0, 1]]


def test_one_graph_shares_a_search_only_among_runs_with_the_same_kernel():
    graph = random_graph(0)
    structure, trials = Structure(graph), TrialCounts.one_pass(two_sides(graph, 2))
    loops = [new_loop(graph, "1-proj", options) for options in (OPTIONS[0], *OPTIONS[:2])]
    first, again, other = (GuaranteeSearch.of(structure, at.setup, at.kind, trials) for at in loops)
    assert first is again and first.result().mistakes != other.result().mistakes


@pytest.mark.parametrize("learner", ["1-proj", "n-proj"])
def test_the_unit_of_weight_changes_no_guarantee(learner):
    graph = random_graph(0)
    labels, found = two_sides(graph, 2), []
    for unit in (1e-30, 1, 1e30):
        loop = new_loop(Graph.from_sparse(graph.adjacency * unit), learner)
        found.append(search(loop, shuffled(0, 24), labels[shuffled(0, 24)]).mistakes)
    assert found == pytest.approx([found[1]] * 3, rel=1e-3) and found[1] < 23


def test_weights_of_any_spread_give_figures(olg, write):
    write("star.csv", "source,target,weight\nhub,a,1e-13\nhub,b,2e-5\nhub,c,4e12\n")
    write("star.labels", "hub,1\na,2\nb,3\nc,0\n")
    assert olg("bounds star.csv --json").json["guarantees"] == {"1-proj": 4, "n-proj": 4}


@pytest.mark.parametrize(
    ("graph", "one_proj", "n_proj"),
    [("two-cliques", 1.327, 1.86), ("karate", 13.57, 9.245), ("digits-even-odd", 115.8, 105.9)],
)
def test_the_worked_values_for_one_pass(olg, graph, one_proj, n_proj):
    report = olg(f"bounds {graph} --json").json
    assert report["guarantees"] == pytest.approx({"1-proj": one_proj, "n-proj": n_proj}, rel=2e-3)
    assert report["guarantee"] == report["guarantees"]["n-proj"]


def test_the_worked_values_with_three_classes_and_with_a_slip(olg, write):
    ring = Graph.from_networkx(nx.ring_of_cliques(3, 6))
    report = tui_olg.bounds(ring, {vertex: vertex // 6 for vertex in range(18)})
    assert report["guarantees"] == pytest.approx({"1-proj": 5.31, "n-proj": 5.40}, abs=0.015)
    vertices = [*range(20), *range(20), 3]
    labels = [*(vertex // 10 for vertex in vertices[:40]), 1]
    loop = new_loop(tui_olg.read_graph("two-cliques"), "1-proj")
    assert search(loop, vertices, labels).mistakes == pytest.approx(5.55, abs=0.015)


@pytest.mark.parametrize(("learner", "share"), [("1-proj", 0.65), ("n-proj", 2 / 3)])
def test_the_adversary_forces_most_of_it(olg, learner, share):
    run = olg(f"run digits-even-odd --learner {learner} --order adversary --json").json
    assert share * run["guarantee"] <= run["mistakes"] <= run["ceiling"] <= run["guarantee"]
