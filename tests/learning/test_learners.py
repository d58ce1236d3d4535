import networkx as nx
import numpy as np
import pytest
from literal import OPTIONS, kernel, new_loop, play
from made_up import communities, lots, random_graph, shuffled
from numpy.testing import assert_allclose
from solvers import solving_by

from tui_olg import Graph
from tui_olg.base.progress import listening
from tui_olg.kernel import interpolant
from tui_olg.kernel import kernel as kernel_module
from tui_olg.kernel.kernel_options import KernelOptions
from tui_olg.learning.learners import LEARNERS
from tui_olg.learning.learners.learner import Learner
from tui_olg.learning.prediction_rule import first_best, predictions
from tui_olg.learning.trial import Move

PROJECTING = [name for name, kind in LEARNERS.items() if kind.norm_bound and name != "n-proj"]
WORKED = {
    "1-proj": [(7, 1, -3, -5, 7), (59, 13, -23, -49, 49), (-13, -11, 49, -25, 49)],
    "mni": [(7, 1, -3, -5, 7), (3, 1, -1, -3, 3), (1, -1, 1, -1, 1)],
    "c-proj": [(7, 1, -3, -5, 7), (59, 13, -23, -49, 49), (343, -15, 157, -485, 343)],
}


@pytest.fixture(autouse=True)
def small_windows(monkeypatch):
    """So that small graphs cross the seams between blocks and anchors."""
    monkeypatch.setattr(interpolant, "FEWEST_RECENT", 8)
    monkeypatch.setattr(interpolant, "MOST_RECENT", 8)
    monkeypatch.setattr(kernel_module, "LARGEST_BLOCK", 5)


def random_moves(seed, size, classes=2):
    labels = lots(seed + 100, size) * classes
    return [Move(vertex, int(labels[vertex])) for vertex in shuffled(seed, size)]


def path(*weights):
    edges = [(at, at + 1, {"weight": weight}) for at, weight in enumerate(weights)]
    return Graph.from_networkx(nx.Graph(edges))


@pytest.mark.parametrize("learner", WORKED)
def test_the_worked_example(learner):
    loop = new_loop(path(1, 1, 1), learner)
    for move, (*g, denominator) in zip(
        [Move(0, 1), Move(3, 0), Move(2, 1)], WORKED[learner], strict=True
    ):
        loop.play([move])
        assert_allclose(loop.scores()[:, 0] * denominator, g, atol=1e-11)
    assert [outcome.mistake for outcome in loop.outcomes] == [False, False, True]
    assert loop.outcomes[2].extra_projections == (learner == "c-proj")


@pytest.mark.parametrize("in_blocks", [False, True])
@pytest.mark.parametrize("options", OPTIONS, ids=str)
@pytest.mark.parametrize("learner", PROJECTING)
def test_against_the_literal_definition(learner, options, in_blocks):
    graph, moves = random_graph(5, decades=0.5), random_moves(5, 24, classes=3)
    moves[12:12] = [moves[3], Move(moves[5].vertex, (moves[5].label + 1) % 3)]
    moves += [moves[-1], moves[0]]
    loop, k = new_loop(graph, learner, options, classes=3), kernel(graph, options)
    for stretch in [moves] if in_blocks else [[move] for move in moves]:
        loop.play(stretch)
        loop.scores()
    precision = np.linalg.pinv(k, rtol=1e-12, hermitian=True)
    totals = loop.tally.totals(np.arange(1, len(moves) + 1))
    before = np.zeros((len(moves), 3))
    for label in range(3):
        trials = [(move.vertex, 1 if move.label == label else -1) for move in moves]
        gs, progress = zip(*play(k, learner, trials, options.plain), strict=True)
        assert_allclose(loop.scores()[:, label], gs[-1], atol=1e-8)
        assert_allclose(totals.progress[:, label], np.cumsum(progress), rtol=1e-8)
        assert_allclose(totals.norm_sq[:, label], [g @ precision @ g for g in gs], rtol=1e-8)
        before[1:, label] = [g[move.vertex] for g, move in zip(gs, moves[1:], strict=False)]
    assert [outcome.prediction for outcome in loop.outcomes] == predictions(before).tolist()
    assert_allclose([outcome.score for outcome in loop.outcomes], before.max(axis=1), atol=1e-8)


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("learner", LEARNERS)
class TestEveryLearner:
    graph = random_graph(7, 40)

    def test_going_back_or_forward_is_as_if_played_afresh(self, learner, classes):
        moves, loop = random_moves(1, 40, classes), new_loop(self.graph, learner, classes=classes)
        loop.play(moves)
        for position in (39, 38, 12, 11, 30, 0, 40):
            fresh = new_loop(self.graph, learner, classes=classes)
            fresh.play(moves[:position])
            loop.seek(position)
            assert_allclose(loop.scores(), fresh.scores(), atol=1e-8)
            assert loop.labelled == fresh.labelled

    def test_a_new_branch_forgets_the_old_one(self, learner, classes):
        moves, loop = random_moves(2, 40, classes), new_loop(self.graph, learner, classes=classes)
        loop.play(moves[:30])
        loop.seek(10)
        loop.play(moves[:19:-1])
        fresh = new_loop(self.graph, learner, classes=classes)
        for move in moves[:10] + moves[:19:-1]:
            assert fresh.guess(move.vertex)[0] == predictions(fresh.scores())[move.vertex]
            fresh.play([move])
        assert_allclose(loop.scores(), fresh.scores(), atol=1e-8)
        assert [done.prediction for done in loop.outcomes] == [
            done.prediction for done in fresh.outcomes
        ]

    def test_the_unit_of_weight_does_not_matter(self, learner, classes):
        loops = [
            new_loop(Graph.from_sparse(self.graph.adjacency * unit), learner, classes=classes)
            for unit in (1e-6, 1e6)
        ]
        for loop in loops:
            loop.play(random_moves(3, 40, classes)[:25])
        assert_allclose(loops[0].scores(), loops[1].scores(), atol=1e-7)

    def test_it_learns_clear_communities(self, learner, classes):
        graph = Graph.from_networkx(nx.connected_caveman_graph(classes, 15))
        loop = new_loop(graph, learner, classes=classes)
        order = shuffled(0, len(graph))
        loop.play([Move(vertex, vertex // 15) for vertex in order])
        assert loop.tally.mistakes(len(graph)) <= (loop.own_bound(loop.revealed) or 2 * classes)

    def test_the_pulls_add_up_to_the_score(self, learner, classes):
        loop = new_loop(self.graph, learner, OPTIONS[3], classes)
        moves = random_moves(4, 40, classes)
        loop.play(moves[:21])
        for vertex in (moves[0].vertex, moves[30].vertex):
            pulls = loop.pulls(vertex, 0)
            assert (pulls is None) == (LEARNERS[learner].pulls is Learner.pulls)
            if pulls is not None:
                assert pulls.sum() == pytest.approx(loop.scores()[vertex, 0])
                assert set(np.flatnonzero(pulls)) <= set(loop.labelled)

    def test_an_interrupted_run_goes_on_unharmed(self, learner, classes):
        moves, loop = random_moves(5, 40, classes), new_loop(self.graph, learner, classes=classes)
        reports = iter(range(10**9))

        def interrupt_now_and_then(*_):
            if next(reports) in (0, 3, 7):
                raise KeyboardInterrupt

        with listening(interrupt_now_and_then):
            while loop.position < len(moves):
                try:
                    loop.play(moves[loop.position :])
                except KeyboardInterrupt:
                    continue
        fresh = new_loop(self.graph, learner, classes=classes)
        fresh.play(moves)
        assert_allclose(loop.scores(), fresh.scores(), atol=1e-8)


@pytest.mark.parametrize("solver", ["sparse", "iterative"])
@pytest.mark.parametrize("learner", PROJECTING)
def test_the_solver_does_not_change_a_run(learner, solver):
    graph, moves = random_graph(8, 40, decades=0.5), random_moves(8, 40)
    loops = [new_loop(graph, learner) for _ in range(2)]
    loops[0].play(moves)
    with solving_by(solver):
        loops[1].play(moves)
    assert_allclose(*([done.score for done in loop.outcomes] for loop in loops), atol=1e-7)


def test_mni_keeps_its_digits_on_wild_weights():
    """On a path with a large bias, g is linear in resistance between its labels."""
    weights = 10 ** np.random.default_rng(0).uniform(-6, 6, 59)
    loop = new_loop(path(*weights), "mni", KernelOptions(bias=1e22))
    moves = random_moves(0, 60)
    loop.play(moves)
    for count, (vertex, *_) in enumerate(moves):
        left = max((move for move in moves[:count] if move.vertex < vertex), default=None)
        right = min((move for move in moves[:count] if move.vertex > vertex), default=None)
        if left and right:
            before = (1 / weights[left.vertex : vertex]).sum()
            after = (1 / weights[vertex : right.vertex]).sum()
            g = 2 * (left.label * after + right.label * before) / (before + after) - 1
            assert loop.outcomes[count].score == pytest.approx(g, abs=1e-9)


def test_mni_leaves_g_alone_at_the_last_vertex():
    loop = new_loop(path(1, 1), "mni")
    loop.play([Move(0, 1), Move(1, 1), Move(2, 1)])
    assert_allclose(loop.scores()[:, 0], [1, 1, -2])
    assert "last vertex" in loop.outcomes[2].notice
    assert loop.tally.totals(3).unfitted == 1


def test_c_proj_skips_a_cycle_that_cannot_end():
    loop = new_loop(path(1, 1), "c-proj")
    loop.play([Move(0, 1), Move(1, 1), Move(2, 1)])
    assert "one class" in loop.outcomes[2].notice
    assert loop.outcomes[2].extra_projections == 0


def test_c_proj_does_not_leave_a_label_at_a_score_of_zero():
    one_proj, c_proj = (new_loop(path(1, 1, 1, 1), learner) for learner in ("1-proj", "c-proj"))
    for loop in (one_proj, c_proj):
        loop.play([Move(1, 1), Move(4, 1)])
    assert abs(one_proj.scores()[1, 0]) < 1e-12 and (c_proj.scores()[[1, 4]] > 0.01).all()


def test_c_proj_stops_a_cycle_that_drags_on():
    loop = new_loop(path(0.001, 1000, 1), "c-proj")
    loop.play([Move(1, 1), Move(2, 0)])
    assert loop.outcomes[1].extra_projections == 10_000
    assert "stopped after 10,000" in loop.outcomes[1].notice


def test_the_vote_is_by_weight():
    loop = new_loop(path(1, 3, 1), "vote")
    loop.play([Move(0, 1), Move(2, 0)])
    assert loop.scores()[:, 0].tolist() == [1, -0.5, -1, -1]


def test_blend_does_not_collapse_on_a_small_class():
    sizes, chances = [285, 15], [[0.03, 0.004], [0.004, 0.4]]
    graph = Graph.from_networkx(communities(sizes, chances))
    moves = [Move(vertex, int(vertex >= 285)) for vertex in shuffled(0, 300)]
    mistakes = {}
    for learner in ("mni", "blend"):
        loop = new_loop(graph, learner)
        loop.play(moves)
        mistakes[learner] = loop.tally.mistakes(300)
    assert mistakes["blend"] < 15 < 150 < mistakes["mni"]


def test_ties():
    assert predictions(np.array([[-1e-9], [-2e-9], [0.0]])).tolist() == [1, 0, 1]
    assert predictions(np.array([[1, 1 - 5e-10, 0], [1, 1 - 2e-9, 0], [0, 0, 0]])).tolist() == [
        1,
        0,
        2,
    ]
    values = np.array([9, 1 - 2e-9, 1 - 5e-10, 1])
    assert first_best(values, np.array([False, True, True, True])) == 2
