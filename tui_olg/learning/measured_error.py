"""The error that N-Proj's kernel makes on held-out labels, by ridge regression with no factor."""

import numpy as np

from tui_olg.base.arrays import Floats, Ints
from tui_olg.base.progress import report
from tui_olg.graph.classes import UNKNOWN, Classes
from tui_olg.kernel.conjugate_gradients import conjugate_gradients
from tui_olg.kernel.space import Space
from tui_olg.learning.learners.projection import NProj
from tui_olg.learning.prediction_rule import predictions
from tui_olg.learning.trial import random_order

TOLERANCE, MOST_STEPS, COLUMNS_AT_ONCE = 3e-2, 200, 16


def measured_error(space: Space, labels: Ints, classes: Classes) -> float:
    """The share wrong when each random half of the labels predicts the other."""
    labelled = random_order(np.flatnonzero(labels != UNKNOWN), seed=0)
    targets = NProj.goals(classes.targets(np.arange(len(classes))))
    halves, wrong = np.array_split(labelled, 2), 0
    for given, held_out in (halves, halves[::-1]):
        seen, unseen = space.at(given), space.at(held_out)
        scores = np.empty((len(held_out), targets.shape[1]))
        for start in range(0, targets.shape[1], COLUMNS_AT_ONCE):
            report("measuring the error", start / targets.shape[1])
            part = slice(start, start + COLUMNS_AT_ONCE)
            scores[:, part] = unseen.values(_fitted(seen, targets[labels[given], part]))
        wrong += int((predictions(scores) != labels[held_out]).sum())
    return wrong / len(labelled)


def _fitted(space: Space, targets: Floats) -> Floats:
    """The coordinates of the u with the least ‖u‖² + ‖u − targets‖²/noise."""
    stiffness = space.stiffness(np.full(len(targets), 1 / space.noise))[:, None]

    def times(coordinates: Floats) -> Floats:
        pull = space.gradient(space.values(coordinates) / space.noise)
        return np.asarray(space.form @ coordinates + pull)

    sides = space.gradient(targets / space.noise)
    return conjugate_gradients(times, sides, TOLERANCE, MOST_STEPS, lambda r: r / stiffness).found
