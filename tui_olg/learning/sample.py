"""How the labels were chosen, and so what holding them out says about the other vertices."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from tui_olg.base.arrays import Floats, Ints, Mask
from tui_olg.learning.accuracy import Accuracy, wilson_interval

if TYPE_CHECKING:
    from tui_olg.graph.graph import Graph

# A held-out label also helps to predict the others, so their errors go together. That about
# doubles the variance of the share right, as measured on the graphs of docs/experiments.md.
LABELS_A_CHECK = 2
UNFAIR = 5.0  # standard errors; so many, because linked labels are not independent
FEWEST_ALIKE = 3  # labels, for them to represent the vertices that are like them
FEWEST_CHECKS, LEAST_COVERED = 10, 0.1  # below these, an unfair sample gives no accuracy
UNLIKELY = 1e-4  # a class's count among the labels, if they were drawn at random
GOOD_RECALL, SHARE_TOLERANCE, ONE_OFF_FROM = 0.8, 0.2, 20  # see `_chosen_by_class`
MISDRAWN, LEAST_GAP = 2.0, 0.04  # standard errors, and a difference in share; see `_misdrawn`
DAMPING_LABELS, SHARE_ROUNDS, MOST_ROWS = 3, 100, 5000  # see `_class_shares`


@dataclass(frozen=True)
class Sample:
    """The labels as checks on the predictions. If they are no guide at all, `withheld` says why."""

    weights: Floats  # how much each label counts; 0 if it is no check
    covers: float = 1.0  # the share of the predictions that some check resembles
    matched: bool = False  # whether they are weighted by their neighbours
    by_class: bool = False  # whether their classes' shares are not those of the graph
    class_ratios: Floats | float = 1.0  # if so, the graph's shares over theirs
    withheld: str = ""
    misdrawn: tuple[int, ...] = ()  # classes that may have too many labels or too few

    @classmethod
    def of(
        cls,
        graph: Graph,
        vertices: Ints,
        labels: Ints,
        chances: Floats,
        reached: Mask,
        picked: Mask,
        given: bool,
    ) -> Sample:
        """`chances` are held out at the labels, and mean nothing unless a vertex is `reached`.

        Labels that a strategy `picked` are no checks. Any `given` at once may be chosen by class.
        """
        others = np.flatnonzero(reached & (np.bincount(vertices, minlength=len(graph)) == 0))
        left_out = picked & bool(len(others))
        is_check = reached[vertices] & ~left_out
        checks, weights = vertices[is_check], is_check.astype(float)
        if left_out.any() and len(checks) < FEWEST_CHECKS:
            why = "a strategy chose the labels, and too few are spot checks"
            return cls(0 * weights, covers=0.0, withheld=why)
        if not len(checks):
            return cls(weights, covers=0.0, withheld="no label is within reach of another")

        covers, withheld = 1.0, ""
        matching = matching_weights(graph, checks, others)
        if matched := matching is not None:
            weights[is_check] = matching
            covers = round(weights.sum()) / len(others)
            if covers < 1 and (_effective_size(weights) < FEWEST_CHECKS or covers < LEAST_COVERED):
                why = "too few labels resemble the other vertices"
                return cls(0 * weights, covers=0.0, matched=True, withheld=why)

        if not given or len(others) < len(vertices):
            return cls(weights, covers, matched)
        counts = np.bincount(labels[~left_out], minlength=chances.shape[1])
        elsewhere = chances[spread_among(others)]
        if not _chosen_by_class(counts, labels[is_check], chances[checks], elsewhere, matched):
            misdrawn = _misdrawn(chances[checks], weights[is_check], elsewhere)
            return cls(weights, covers, matched, misdrawn=misdrawn)
        taught = np.bincount(labels, minlength=len(counts)) / len(labels)
        right = chances[checks].argmax(axis=1) == labels[is_check]
        unweighted = Accuracy.of(right.sum(), len(right))
        shares = taught  # unless the predictions are good enough to tell anything of them
        if unweighted and unweighted.low > taught.max():
            shares = _class_shares(elsewhere, taught, len(labels))
        ratios = np.divide(shares, taught, out=np.ones_like(shares), where=taught > 0)
        class_weights = np.bincount(labels, weights)[labels]
        weights = np.divide(weights * shares[labels], class_weights, out=weights, where=weights > 0)
        if counts[counts > 0].min() < FEWEST_ALIKE:
            weights, covers = 0 * weights, 0.0
            withheld = "a class has too few labels to hold one out"
        return cls(weights, covers, matched, True, ratios, withheld)

    @property
    def is_guide(self) -> bool:
        """Whether the checks' accuracy is that of all the predictions."""
        return not self.withheld and self.covers > 1 - LEAST_COVERED

    def is_in_proportion(self, label: int) -> bool:
        """Whether the class seems to be as common among the labels as it is elsewhere."""
        return not self.by_class and label not in self.misdrawn

    def share(self, right: Mask | Floats, among: Mask | bool = True) -> float | None:
        """Of the predictions that are right, given which of the held-out labels were."""
        weights = self.weights * among
        return float(np.average(right, weights=weights)) if weights.any() else None

    def size(self, among: Mask | bool = True) -> int:
        """How many equal checks the labels are worth."""
        return _effective_size(self.weights * among)

    def accuracy(self, right: Mask | Floats, among: Mask | bool = True) -> Accuracy | None:
        share, size = self.share(right, among), self.size(among)
        if share is None or (self.covers < 1 and size < FEWEST_CHECKS):
            return None
        independent = size / LABELS_A_CHECK
        low, high = wilson_interval(np.array(share * independent), np.array(independent))
        return Accuracy(share, float(low), float(high), size)


def _effective_size(weights: Floats) -> int:
    """Kish's."""
    return round(float(weights.sum() ** 2 / (weights @ weights or 1)))


def spread_among(vertices: Ints) -> Ints:
    """Enough of them to take a mean over."""
    return vertices[:: 1 + len(vertices) // MOST_ROWS]


def matching_weights(graph: Graph, vertices: Ints, others: Ints) -> Floats | None:
    """How many of the `others` each labelled vertex represents, or None if they are a fair sample.

    Hubs and crawls are given away by the number of neighbours, and of labelled ones. Vertices are
    alike if both numbers agree to within a doubling (coarsened exact matching). Others that have
    too few labels like them are represented by none.
    """
    if not len(others) or not len(vertices):
        return None
    links, is_labelled = graph.adjacency.sign(), np.bincount(vertices, minlength=len(graph))
    traits = np.log2(1 + np.column_stack([links.sum(axis=1), links @ is_labelled]))
    gap = abs(traits[vertices].mean(axis=0) - traits[others].mean(axis=0))
    error = traits.std(axis=0) * np.sqrt(1 / len(vertices) + 1 / len(others))
    if (gap <= UNFAIR * (error + 1 / len(vertices))).all():
        return None
    kinds = traits.astype(int) @ [64, 1]  # one number for each pair
    own = kinds[vertices]
    labelled = np.bincount(own)
    unlabelled = np.bincount(kinds[others], minlength=len(labelled))
    return np.where(labelled[own] >= FEWEST_ALIKE, unlabelled[own] / labelled[own], 0)


def _chosen_by_class(
    counts: Ints, labels: Ints, held_out: Floats, elsewhere: Floats, matched: bool
) -> bool:
    """Equal `counts` give it away, unless good predictions bear them out.

    So does a class that is predicted far more often at the labels than `elsewhere`, or far less,
    unless hubs or a crawl explain that.
    """
    from scipy.special import bdtr, bdtrc

    classes, present = len(counts), counts > 0
    if present.sum() < 2:
        return False
    guesses = held_out.argmax(axis=1)
    predicted = np.bincount(elsewhere.argmax(axis=1), minlength=classes)
    leeway = 1 if counts.max() >= ONE_OFF_FROM else 0  # for a label that was corrected or lost
    if np.ptp(counts[present]) <= leeway:
        found = np.bincount(labels[guesses == labels], minlength=classes)
        is_good = (found >= GOOD_RECALL * counts).all()
        excess = predicted[present] / len(elsewhere) * present.sum() - 1
        return not (is_good and abs(excess).max() <= SHARE_TOLERANCE)
    if matched:
        return False
    at_labels = np.bincount(guesses, minlength=classes)
    shares = (predicted + at_labels) / (len(elsewhere) + len(labels))
    so_few = bdtr(at_labels, len(labels), shares)
    so_many = bdtrc(at_labels - 1, len(labels), shares)
    return bool(np.minimum(so_few, so_many).min() * classes < UNLIKELY)


def _misdrawn(held_out: Floats, weights: Floats, elsewhere: Floats) -> tuple[int, ...]:
    """The classes whose mean chance at the labels is not what it is `elsewhere`.

    That is too little evidence to correct the predictions by, as one class in twenty shows it by
    luck. But by luck or by choice, the labels would misstate such a class's precision.
    """
    gap = abs(np.average(held_out, axis=0, weights=weights) - elsewhere.mean(axis=0))
    spread = np.vstack([held_out, elsewhere]).std(axis=0)
    error = spread * np.sqrt(1 / _effective_size(weights) + 1 / len(elsewhere))
    return tuple(np.flatnonzero(gap > np.maximum(MISDRAWN * error, LEAST_GAP)).tolist())


def _class_shares(chances: Floats, taught: Floats, labels: int) -> Floats:
    """Among vertices whose chances were learnt from labels with the shares `taught`.

    This is the EM of Saerens, Latinne and Decaestecker (2002). Chances from few labels would lead
    it astray, so each round is drawn back towards `taught`, the more so the fewer a class has.
    """
    damping = min(1.0, DAMPING_LABELS * np.count_nonzero(taught) / labels)
    likelihoods = np.divide(chances + 1e-12, taught, out=np.zeros_like(chances), where=taught > 0)
    shares = taught
    for _ in range(SHARE_ROUNDS):
        implied = shares * (likelihoods.T @ (1 / (likelihoods @ shares))) / len(chances)
        shares = (1 - damping) * implied + damping * taught
    return shares
