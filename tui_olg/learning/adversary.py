"""Nature at its worst: the next vertex, picked to force as many mistakes as it can."""

import numpy as np

from tui_olg.base.arrays import Floats, Ints, Mask
from tui_olg.graph.classes import UNKNOWN
from tui_olg.learning.guarantee import Comparator
from tui_olg.learning.loop import TrialLoop
from tui_olg.learning.prediction_rule import TIE, first_best, predictions

NEARLY_VACUOUS = 0.99  # of the trials: λ is then near 0, and slack says nothing
HUBS_LAST = 0.03  # the slack that a vertex is given for each e-fold of neighbours
DIGITS = 6  # of a slack, so that rounding decides no tie


def worst_vertex(
    loop: TrialLoop, truth: Ints, among: Mask, comparator: Comparator | None = None
) -> int | None:
    """Against a guarantee, the least slack; else the wrong vertex that teaches the least.

    The first takes a vertex that is predicted wrong or, if none is, one that would move g.
    """
    scores, among = loop.scores(), among & (truth != UNKNOWN)
    wrong = among & (predictions(scores) != truth)
    vertices = np.flatnonzero(among if comparator and not wrong.any() else wrong)
    shortfalls = loop.shortfalls_of(scores[vertices], truth[vertices])
    if comparator:
        costs = comparator.slacks(vertices, truth[vertices], shortfalls, wrong[vertices])
        costs = np.round(costs + _for_hubs(loop, vertices), DIGITS)
    else:
        costs = _lessons(loop, vertices, shortfalls)
    least = first_best(-costs, np.asarray((shortfalls > TIE).any(axis=1)) | wrong[vertices])
    return None if least is None else int(vertices[least])


def _for_hubs(loop: TrialLoop, vertices: Ints) -> Floats | float:
    """A hub teaches many others. 1-Proj's slack sees that in Kᵢᵢ, but N-Proj's Kᵢᵢ is always 3."""
    if not loop.kind.own_kernel:
        return 0.0
    neighbours = np.diff(loop.setup.graph.adjacency.indptr)[vertices]
    return HUBS_LAST * np.log(np.maximum(neighbours, 1), dtype=float)


def _lessons(loop: TrialLoop, vertices: Ints, shortfalls: Floats) -> Floats:
    """Σ shortfall² / Kᵢᵢ over the problems."""
    squares: Floats = np.einsum("ip,ip->i", shortfalls, shortfalls)
    return squares / loop.setup.kernel.diagonal[vertices] if loop.kind.norm_bound else squares
