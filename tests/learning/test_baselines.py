"""The spine: how its trees are drawn, and its bound."""

import math
from collections import Counter

import networkx as nx
import numpy as np
import pytest
from literal import new_loop

from tui_olg import Graph
from tui_olg.learning.learners.baselines import Spine, random_spanning_tree


def test_a_tree_s_chance_is_the_product_of_its_weights():
    graph = Graph.from_edges([(0, 1, 1), (1, 2, 2), (0, 2, 4)])
    random, left_out = np.random.RandomState(0), Counter()
    for _ in range(700):
        parents = random_spanning_tree(graph, random)
        left_out.update(
            (one, other)
            for one, other in [(0, 1), (1, 2), (0, 2)]
            if parents[one] != other and parents[other] != one
        )
    assert left_out == pytest.approx({(0, 1): 400, (1, 2): 200, (0, 2): 100}, abs=35)


def test_the_bound_with_three_classes():
    loop = new_loop(Graph.from_networkx(nx.path_graph(31)), "spine", classes=3)
    spine = Spine(loop.setup)
    labels = np.empty(31, dtype=int)
    labels[spine._line] = np.arange(31) * 3 // 31
    entropy = 2 / 30 * math.log2(30 / 2) + 28 / 30 * math.log2(30 / 28)
    assert spine.own_bound(labels) == pytest.approx(math.log2(3) + 30 * entropy + 2)
    labels[spine._line] = np.arange(31) % 3
    assert spine.own_bound(labels) is None
