"""The paper's definitions, dense and slow, to check the real thing against."""

import numpy as np

from tui_olg.graph.classes import Classes
from tui_olg.kernel.kernel import Kernels
from tui_olg.kernel.kernel_options import KernelOptions
from tui_olg.learning.learners import LEARNERS
from tui_olg.learning.learners.learner import Setup
from tui_olg.learning.loop import TrialLoop
from tui_olg.learning.trial import Moves

TIE = 1e-9
OPTIONS = [
    KernelOptions(),
    KernelOptions(bias=0.7),
    KernelOptions(noise=0.3),
    KernelOptions(bias=2, noise=0.5),
    KernelOptions(ridge=0.2),
    KernelOptions(ridge=0.1, normalized=True),
    KernelOptions(ridge=0.3, bias=1.5),
    KernelOptions(ridge=0.1, normalized=True, bias=0.4, noise=4),
]


class ListLoop(TrialLoop):
    """It takes its moves as a list."""

    def play(self, moves, guesses=None):
        super().play(Moves.of(moves), guesses)


def new_loop(graph, learner, options=OPTIONS[0], classes=2):
    named = Classes.among(map(str, range(classes)))
    setup = Setup(Kernels(graph), options, named)
    return ListLoop(LEARNERS[learner], setup)


def laplacian(graph, normalized=False):
    adjacency = graph.adjacency.toarray()
    degrees = adjacency.sum(axis=1)
    matrix = np.diag(degrees) - adjacency
    return matrix / np.sqrt(np.outer(degrees, degrees)) if normalized else matrix


def kernel(graph, options):
    matrix, identity = laplacian(graph, options.normalized), np.eye(len(graph))
    if options.ridge:
        base = np.linalg.inv(matrix + options.ridge * identity)
    else:
        base = np.linalg.inv(matrix + 1 / len(graph)) - 1 / len(graph)
    return base + options.bias + options.noise * identity


def neighbourhood_kernel(graph):
    adjacency = graph.adjacency.toarray()
    degrees, size = adjacency.sum(axis=1), adjacency.any(axis=1).sum()
    ridge, divisors = 3 / size, np.where(degrees > 0, degrees, 1)
    g = np.linalg.inv(laplacian(graph) + ridge * np.diag(divisors)) - 1 / (ridge * degrees.sum())
    walk = adjacency / divisors[:, None]
    r = walk @ g @ walk.T + 0.1 * size**2 / (degrees.sum() * np.count_nonzero(adjacency))
    return r / np.sqrt(np.outer(r.diagonal(), r.diagonal())) + 2 * np.eye(len(graph))


def posterior(k, labelled):
    return k - k[:, labelled] @ np.linalg.solve(k[np.ix_(labelled, labelled)], k[labelled])


def play(k, learner, trials, plain):
    """Yields g and the trial's progress, after each (vertex, ±1)."""
    g, seen, precision = np.zeros(len(k)), {}, np.linalg.pinv(k, rtol=1e-12, hermitian=True)
    for vertex, y in trials:
        steps = [g]

        def project(v, target, steps=steps):
            steps.append(steps[-1] + (target - steps[-1][v]) / k[v, v] * k[:, v])

        if learner == "mni":
            if not (plain and len(seen) == len(k) - 1 and vertex not in seen):
                seen[vertex] = y
                s = list(seen)
                steps.append(k[:, s] @ np.linalg.solve(k[np.ix_(s, s)], list(seen.values())))
        elif learner == "perceptron":
            if (1 if g[vertex] >= -TIE else -1) != y:
                project(vertex, y)
        elif y * g[vertex] < 1:
            project(vertex, y)
        if learner == "c-proj":
            seen[vertex] = y
            hopeless = plain and len(seen) == len(k) and len(set(seen.values())) == 1
            before = None
            while before != len(steps) and not hopeless:
                before = len(steps)
                for v, target in seen.items():
                    if target * steps[-1][v] <= TIE:
                        project(v, target)
        g = steps[-1]
        yield g, sum(step @ precision @ step for step in np.diff(steps, axis=0))
