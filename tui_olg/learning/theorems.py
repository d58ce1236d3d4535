"""The mistake bounds of Herbster, Pontil and Wainer (2005), and the figures set beside them.

    |M∖A|  ≤  (‖g*‖² − Z_A)·B  ≤  ‖g*‖²·max Kᵢᵢ  ≤  cut · (n / min(n₊, n₋))² · min(1/λ₂, diameter)

With more than two classes each has its own chain, and the chains add up.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from tui_olg.base.arrays import Floats, Ints
from tui_olg.graph.classes import UNKNOWN, Classes, is_cut
from tui_olg.kernel.kernel_options import KernelOptions
from tui_olg.learning.learners.learner import Learner
from tui_olg.learning.tally import Totals

if TYPE_CHECKING:
    from tui_olg.graph.graph import Graph
    from tui_olg.kernel.kernel import GraphKernel

UNBALANCED_SHARE = 0.35  # of the smaller of two classes
SLACK = 1e-3  # mistakes, for rounding
RATES = 2.0 ** np.arange(-4, 4)  # the risk bound's λ
DELTA = 0.05  # and its δ


@dataclass(frozen=True)
class Cuts:
    """Each problem's weight cut, and its smaller side."""

    sizes: Floats
    smaller_sides: Floats
    vertices: int

    @classmethod
    def of(cls, graph: Graph, labels: Ints, classes: Classes) -> Cuts | None:
        if not len(classes) or (labels == UNKNOWN).any():
            return None
        return cls.of_labelled(graph, labels, classes)

    @classmethod
    def of_labelled(cls, graph: Graph, labels: Ints, classes: Classes) -> Cuts:
        """The same, of the labelled vertices and the edges between them."""
        lower, upper, weights = graph.edges
        known = labels != UNKNOWN
        crossing = is_cut(labels[lower], labels[upper])
        ends = np.concatenate([labels[lower[crossing]], labels[upper[crossing]]])
        sizes = np.bincount(ends, np.tile(weights[crossing], 2), len(classes)).astype(float)
        members = np.bincount(labels[known], minlength=len(classes)).astype(float)
        size = int(known.sum())
        own = slice(-len(classes.problems), None)
        return cls(sizes[own], np.minimum(members, size - members)[own], size)

    @property
    def balances(self) -> Floats:
        """(n / min(n₊, n₋))², and NaN where a side is empty."""
        return (self.vertices / np.where(self.smaller_sides > 0, self.smaller_sides, np.nan)) ** 2

    @property
    def defined(self) -> bool:
        return bool(self.smaller_sides.all())


def structure_term(lambda2: float, diameter: float) -> float:
    """min(1/λ₂, diameter), which no Kᵢᵢ of plain L⁺ exceeds."""
    return min(1 / lambda2, diameter)


def why_no_cut_bound(learner: type[Learner], options: KernelOptions, cuts: Cuts | None) -> str:
    """Empty where the cut-size bound is a theorem."""
    if cuts is None:
        return "it needs every vertex's label"
    if not cuts.defined:
        return "one class is empty"
    if not options.plain:
        return "it holds for plain L⁺ only"
    has_it = learner.norm_bound and learner.norm_bound.by_cut_size
    return "" if has_it else "it needs 1-Proj or C-Proj"


def labelling_comparator(kernel: GraphKernel, cuts: Cuts, labels: Ints, classes: Classes) -> Floats:
    """‖g*‖² in each problem, for a g* that has margin 1 at every vertex."""
    options = kernel.options
    size = cuts.vertices
    if options.ridge:  # yᵀ(L + aI)y
        if not options.normalized:
            return 4 * cuts.sizes + options.ridge * size
        scale, _ = options.scale_and_ground(kernel.graph.degrees)
        energy = kernel.graph.energy(classes.targets(labels) / scale[:, None])
        return energy + options.ridge * size
    if options.plain:  # the labelling, centred and scaled
        return cuts.sizes * cuts.balances
    mean = 1 - 2 * cuts.smaller_sides / size
    return 4 * cuts.sizes + size * mean**2 / (size * options.bias + options.noise)


def harmonic_means(totals: Totals, largest_diagonal: float) -> Floats:
    """B: the harmonic mean of K[v,v] over M∖A, or max Kᵢᵢ while that is empty."""
    some = totals.counted > 0
    means = totals.counted / np.where(some, totals.reciprocal_diagonal, 1)
    return np.where(some, means, largest_diagonal)


def mistake_bounds(totals: Totals, comparator: Floats, largest_diagonal: float) -> Floats:
    """(‖g*‖² − Z_A)·B, plus one for each mistake that MNI could not fit."""
    remaining = comparator - totals.active_progress
    remaining = np.where(remaining > 1e-12 * comparator, remaining, 0)
    return remaining * harmonic_means(totals, largest_diagonal) + totals.unfitted


def exceeds(mistakes: int, bound: float | None) -> bool:
    """A bound that is met exactly may have been rounded to just below the mistakes."""
    return bound is not None and mistakes > bound + SLACK


def bias_would_help(options: KernelOptions, labels: Ints, predicted: Ints, classes: int) -> bool:
    """Whether the zero sum is making MNI miss the commonest class far too often.

    `labels` and `predicted` are those of the trials so far.
    """
    if options.bias or options.ridge or len(labels) < 10:
        return False
    counts = np.bincount(labels, minlength=classes)
    commonest = counts.argmax()
    if classes == 2:
        unbalanced = counts.min() < UNBALANCED_SHARE * len(labels)
    else:
        unbalanced = counts.max() > 1.5 * len(labels) / classes
    missed = int(((labels == commonest) & (predicted != commonest)).sum())
    claimed = int(((labels != commonest) & (predicted == commonest)).sum())
    return bool(unbalanced and missed >= 5 and missed > 3 * claimed)


def risk_bound(trials: int, mistakes: int) -> float:
    """From mistakes to generalisation, after Cesa-Bianchi, Conconi and Gentile (2004).

    Let εₛ be the share of the labelled, unrevealed vertices that the learner gets wrong just before
    passive trial s. If each of t such trials is drawn uniformly, and M are mistakes, then with
    probability 1 − δ and for every t at once

        mean εₛ  ≤  min over λ of  (1 − exp(−(λM + ln(rates/δ)) / t)) / (1 − e^−λ).

    That is Ville's inequality for exp(−λM) / Π(1 − εₛ(1 − e^−λ)), a union over λ, then Jensen's.
    """
    exponents = (RATES * mistakes + np.log(len(RATES) / DELTA)) / trials
    return min(1.0, float((np.expm1(-exponents) / np.expm1(-RATES)).min()))


@dataclass(frozen=True)
class ResistanceCut:
    """Φ = Σ wₑ·Rₑ over the edges whose ends differ in class, Rₑ being the effective resistance.

    wₑ·Rₑ is the chance that the edge lies in a random spanning tree, so `share` is the part of such
    a tree that is cut (Cesa-Bianchi, Gentile, Vitale and Zappella, 2010). Only edges labelled at
    both ends count. A vertex has half of each of its edges, and a class has its vertices' parts.
    """

    total: float
    share: float
    exact: bool
    labelled_edges: int
    by_edge: Floats
    by_vertex: Floats
    by_class: Floats
    class_shares: Floats

    @classmethod
    def of(
        cls, graph: Graph, labels: Ints, classes: int, resistances: Floats, exact: bool
    ) -> ResistanceCut | None:
        """None where no edge is labelled at both ends."""
        lower, upper, weights = graph.edges
        labelled = (labels[lower] != UNKNOWN) & (labels[upper] != UNKNOWN)
        if not labelled.any():
            return None
        in_tree = np.where(labelled, weights * resistances, 0)
        cut = np.where(labels[lower] != labels[upper], in_tree, 0)

        def halves(of_edges: Floats) -> Floats:
            ends = np.concatenate([lower, upper])
            return np.bincount(ends, np.tile(of_edges, 2), len(graph)) / 2

        def by_class(of_vertices: Floats) -> Floats:
            return np.asarray(np.bincount(labels + 1, of_vertices, classes + 1)[1:], dtype=float)

        by_vertex = halves(cut)
        parts, wholes = by_class(by_vertex), by_class(halves(in_tree))
        shares = parts / np.where(wholes > 0, wholes, np.nan)
        total = float(cut.sum())
        share = total / float(in_tree.sum())
        return cls(total, share, exact, int(labelled.sum()), cut, by_vertex, parts, shares)


@dataclass(frozen=True)
class Baselines:
    """What the classes' sizes alone would give."""

    sizes: Ints

    @classmethod
    def of(cls, labels: Ints, classes: int) -> Baselines:
        return cls(np.bincount(labels[labels != UNKNOWN], minlength=classes))

    @property
    def labelled(self) -> int:
        return int(self.sizes.sum())

    @property
    def chance(self) -> float | None:
        """The share under shuffled labels: 1 − Σ n_c(n_c − 1) / (n(n − 1))."""
        pairs = self.labelled * (self.labelled - 1)
        return 1 - float(self.sizes @ (self.sizes - 1)) / pairs if pairs else None

    @property
    def majority_error(self) -> float | None:
        return 1 - int(self.sizes.max()) / self.labelled if self.labelled else None
