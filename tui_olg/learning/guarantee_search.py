"""The search for the u and λ that give the least guarantee. Any are safe, so it may be rough."""

import math
import threading
from collections.abc import Iterator

import numpy as np

from tui_olg.base.arrays import Floats
from tui_olg.base.memory import fits
from tui_olg.base.progress import holding, report
from tui_olg.kernel.neighbourhood import DIAGONAL
from tui_olg.kernel.space import Space
from tui_olg.learning.descent import descend
from tui_olg.learning.guarantee import Comparator, Guarantee, Projection, TrialCounts
from tui_olg.learning.learners.learner import Learner, Setup
from tui_olg.learning.structure import Structure

# A stage rounds F's kink over ± a width, and ends when its last steps gain under a share.
FINE = ((0.1, 1e-3), (0.01, 1e-4), (0.001, 1e-4))
USUAL = ((0.1, 2e-3), (0.02, 2e-3))
ROUGH = ((0.1, 2e-2),)
MOST_FINE, MOST_USUAL = 5_000, 60_000  # (vertices + edges) × problems
MOST_EVALUATIONS = 150  # in a stage
START = 0.6  # of the labels' targets
TASK = "finding the guarantee"
COPIES = 30  # of u, in memory at once


class GuaranteeSearch:
    """One guarantee, which is found by the first thread to ask for it. Get one from `of`.

    If `open_ended`, it can be extended by any trials, as every vertex is taken to return.
    """

    def __init__(
        self,
        structure: Structure,
        setup: Setup,
        learner: type[Learner],
        trials: TrialCounts,
        open_ended: bool,
    ) -> None:
        self._structure, self._setup, self._learner = structure, setup, learner
        self.trials, self._open_ended = trials, open_ended
        self.found: Guarantee | None = None
        self._searching = threading.Lock()

    @classmethod
    def of(
        cls,
        structure: Structure,
        setup: Setup,
        learner: type[Learner],
        trials: TrialCounts,
        open_ended: bool = False,
    ) -> "GuaranteeSearch":
        """The verdict, the adversary and the runs of one graph mostly ask for the same ones."""
        options = None if learner.own_kernel else setup.options
        key = learner, options, setup.classes, np.array(trials).tobytes(), open_ended
        return structure.shared(key, lambda: cls(structure, setup, learner, trials, open_ended))

    def result(self) -> Guarantee:
        with holding(self._searching, TASK):
            if self.found is None:
                self.found = self._least()
            return self.found

    def _least(self) -> Guarantee:
        """Of the descent's, the paper's ‖g*‖²·max Kᵢᵢ, and the number of trials, at λ = 0."""
        setup, trials = self._setup, self.trials
        if self._learner.own_kernel:
            lengths, exact = self._structure.lengths
            space, a = Space.of_neighbourhood(setup.graph, lengths), np.full(setup.size, DIAGONAL)
        else:
            a, exact = self._structure.diagonal(setup.options)
            space = Space.of_options(setup.graph, setup.options)
        visits = np.bincount(trials.vertices, trials.counts, setup.size)
        returns = (visits > 1) | self._open_ended
        r = np.where(returns, a, a - space.noise)
        signs = np.array(setup.targets)
        projection = Projection(a, r, signs, self._learner.goals(signs), exact)
        space = space.with_private(np.flatnonzero(returns & (visits > 0)))
        least = Comparator(projection, np.zeros((setup.size, setup.problems)), 0, 0).guarantee(
            trials
        )
        for u, rate in _Descent(space, projection, trials).candidates():
            found = Comparator(projection, space.values(u), space.norm_sq(u), rate).guarantee(
                trials
            )
            if found.mistakes < least.mistakes:
                least = found
        return least


class _Descent:
    """A point is log λ and then u's coordinates, each scaled to a curvature of about 1."""

    def __init__(self, space: Space, projection: Projection, trials: TrialCounts) -> None:
        self._space, self._trials = space.at(trials.vertices), trials
        self._terms = terms = projection.terms(trials.vertices, trials.labels)
        self._largest_a = float(projection.a[trials.vertices].max())
        self._labelling = space.near(trials.vertices, terms.target, trials.counts)
        self._first_rate = 1 / float(np.average(terms.q, weights=trials.counts))
        pulls = trials.counts * terms.q * terms.gain[:, 0] ** 2
        self._scales = 1 / np.sqrt(2 * self._first_rate * self._space.stiffness(pulls))[:, None]
        self._rate_scale = 1 / math.sqrt(trials.total)

    def candidates(self) -> Iterator[tuple[Floats, float]]:
        """Coordinates, each with its λ."""
        margins = np.sign(self._terms.target) * self._space.values(self._labelling)
        if (least := margins.min(axis=0)).min() > 0:  # then the labelling, scaled, is a g*
            yield self._labelling / least, self._largest_a
        if fits(8.0 * COPIES * self._labelling.size):
            yield self._descended()

    def _descended(self) -> tuple[Floats, float]:
        graph = self._space.graph
        work = (len(graph) + graph.edge_count) * self._labelling.shape[1]
        stages = FINE if work <= MOST_FINE else USUAL if work <= MOST_USUAL else ROUGH
        point = np.append(0, START * self._labelling / self._scales)
        for self._width, tolerance in stages:
            point = descend(self._rounded_total, point, MOST_EVALUATIONS, tolerance)
        return self._unpacked(point)

    def _unpacked(self, point: Floats) -> tuple[Floats, float]:
        coordinates = point[1:].reshape(len(self._scales), -1) * self._scales
        return coordinates, self._first_rate * math.exp(min(point[0] * self._rate_scale, 50))

    def _rounded_total(self, point: Floats) -> tuple[float, Floats]:
        """λ·‖u‖² + Σ F, with the max in F rounded, and its gradient."""
        report(TASK)
        space, terms, counts, width = self._space, self._terms, self._trials.counts, self._width
        coordinates, rate = self._unpacked(point)
        stretched = space.form @ coordinates
        e = terms.e(space.values(coordinates))
        free, mistaken = terms.worst_shortfalls(e)
        if_right = -rate * terms.fall(free, e)
        lead = 1 - rate * terms.fall(mistaken, e) - if_right  # F = if_right + max(0, lead)
        slope = np.clip((lead + width) / (2 * width), 0, 1)
        if_all_right = rate * np.vdot(coordinates, stretched) + counts @ if_right
        total = if_all_right + counts @ (slope * (lead + width - width * slope))

        by_log_rate = if_all_right + counts @ (slope * (lead - 1))
        s = free + slope[:, None] * (mistaken - free)
        by_coordinate = stretched - space.gradient((counts * terms.q)[:, None] * terms.gain * s)
        by_coordinate *= 2 * rate * self._scales
        return float(total), np.append(by_log_rate * self._rate_scale, by_coordinate)
