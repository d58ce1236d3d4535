"""What a learner would have said of each labelled vertex, had it not been given that label."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

import numpy as np

from tui_olg.base.arrays import Floats, Ints
from tui_olg.base.progress import as_part_of
from tui_olg.kernel.gaussian_field import Field, normalized_adjacency, unit_vectors
from tui_olg.learning.learners.base import Learner, Setup
from tui_olg.learning.learners.gp import GaussianProcess

if TYPE_CHECKING:
    from tui_olg.graph.graph import Graph

FOLDS = 10
MOST_LEFT_OUT, MOST_LEFT_OUT_WORK = 1000, 1.5e8  # labels, and labels × (vertices + edges)
TOLERANCE, COLUMNS_AT_ONCE = 1e-5, 16

# The latest labelled vertices of each graph, and the kernel among them.
_kernels: WeakKeyDictionary[Graph, tuple[list[int], Floats]] = WeakKeyDictionary()


def leaves_one_out(kind: type[Learner], graph: Graph, count: int) -> bool:
    """Whether there is a formula for it, and one that is quick enough. If not, folds are used."""
    work = count * (len(graph) + graph.edge_count)
    return kind is GaussianProcess and count <= MOST_LEFT_OUT and work <= MOST_LEFT_OUT_WORK


def held_out_scores(
    kind: type[Learner], setup: Setup, vertices: Sequence[int], labels: Ints
) -> Floats:
    """A row for each of these distinct vertices, and a column for each problem."""
    vertices, targets = list(vertices), setup.classes.targets(labels)
    if leaves_one_out(kind, setup.graph, len(vertices)):
        learner = GaussianProcess(setup)
        _teach(learner, vertices, targets)
        return learner.left_out(_kernel_among(setup.graph, vertices))

    scores = np.zeros_like(targets)
    folds = np.arange(len(vertices)) % FOLDS
    for fold in np.unique(folds):
        with as_part_of("cross-validating", fold / FOLDS):
            held, other = folds == fold, kind(setup)
            _teach(other, np.compress(~held, vertices).tolist(), targets[~held])
            scores[held] = other.scores()[np.compress(held, vertices)]
    return scores


def _teach(learner: Learner, vertices: list[int], targets: Floats) -> None:
    stride = learner.block_size
    for place, vertex in enumerate(vertices):
        if place % stride == 0:
            learner.expect(vertices[place : place + stride])
        learner.learn(vertex, targets[place])


def _kernel_among(graph: Graph, vertices: list[int]) -> Floats:
    """`gp`'s kernel without features. Only the vertices that are new since last time are solved."""
    earlier, known = _kernels.get(graph, ([], np.empty((0, 0))))
    shared = min(len(earlier), len(vertices))
    kept = next((at for at in range(shared) if earlier[at] != vertices[at]), shared)
    if kept == len(vertices):
        return known[:kept, :kept]
    kernel = np.empty((len(vertices), len(vertices)))
    kernel[:kept, :kept] = known[:kept, :kept]
    prior = Field(normalized_adjacency(graph))
    for start in range(kept, len(vertices), COLUMNS_AT_ONCE):
        with as_part_of("leaving each label out", start / len(vertices)):
            part = slice(start, start + COLUMNS_AT_ONCE)
            units = unit_vectors(len(graph), vertices[part])
            columns = prior.times(units, TOLERANCE, single=True)[vertices]
            kernel[:, part], kernel[part] = columns, columns.T
    _kernels[graph] = vertices, kernel
    return kernel
