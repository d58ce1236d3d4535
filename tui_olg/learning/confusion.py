"""Which classes are taken for which."""

from collections.abc import Sequence

import numpy as np

from tui_olg.base.arrays import Ints
from tui_olg.learning.trial import Outcome


def confusion(outcomes: Sequence[Outcome], classes: int) -> Ints:
    """How many trials had each label (the row) and each prediction (the column)."""
    cells = np.array([done.move.label * classes + done.prediction for done in outcomes], dtype=int)
    return np.bincount(cells, minlength=classes**2).reshape(classes, classes)


def commonest_mistakes(counts: Ints, most: int) -> list[tuple[int, int]]:
    """The labels and predictions of the fullest cells off the diagonal."""
    cells = np.argwhere((counts > 0) & ~np.eye(len(counts), dtype=bool))
    fullest = cells[np.argsort(-counts[tuple(cells.T)], kind="stable")[:most]]
    return [(label, prediction) for label, prediction in fullest.tolist()]
