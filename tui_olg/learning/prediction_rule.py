"""From scores to decisions. Symmetric graphs tie exactly, and rounding must not decide."""

import numpy as np

from tui_olg.base.arrays import Floats, Ints, Mask

TIE = 1e-9
FEW_CLASSES = 16


def signs(scores: Floats) -> Floats:
    """±1, with a score at zero counting as +1."""
    return np.where(scores >= -TIE, 1.0, -1.0)


def predictions(scores: Floats) -> Ints:
    """The winning class along the last axis; the last class wins a tie."""
    if scores.shape[-1] == 1:
        return (scores[..., 0] >= -TIE).astype(np.int16)
    if scores.ndim == 2 and scores.shape[1] <= FEW_CLASSES:  # numpy is slow along a short axis
        rows = np.ascontiguousarray(scores.T)
        classes = np.arange(len(rows), dtype=np.int16)[:, None]
        return np.asarray((classes * (rows >= rows.max(axis=0) - TIE)).max(axis=0))
    leading = scores >= scores.max(axis=-1, keepdims=True) - TIE
    return np.asarray(scores.shape[-1] - 1 - leading[..., ::-1].argmax(axis=-1))


def by_class(scores: Floats) -> Floats:
    """A row for each class, where two classes have −g and g."""
    return np.concatenate([-scores.T, scores.T]) if scores.shape[1] == 1 else scores.T.copy()


def winning_scores(scores: Floats, predicted: Ints) -> Floats:
    """g itself for two classes; otherwise each vertex's score for its predicted class."""
    return scores[:, 0] if scores.shape[1] == 1 else scores[np.arange(len(scores)), predicted]


def two_best(rows: Floats) -> tuple[Floats, Floats]:
    """The largest and second largest along the first axis."""
    best = second = np.full(rows.shape[1:], -np.inf)
    for scores in rows:
        best, second = np.maximum(best, scores), np.maximum(second, np.minimum(best, scores))
    return best, second


def margins(scores: Floats) -> Floats:
    """|g|, or half the gap between the two best scores."""
    if scores.shape[1] == 1:
        return np.abs(scores[:, 0])
    best, second = two_best(np.ascontiguousarray(scores.T))
    return np.asarray((best - second) / 2)


def snapped(values: Floats) -> Floats:
    return np.where(np.abs(values) <= TIE, 0.0, values)


def uncertainty_at(margin: Floats) -> Floats:
    """1 − min(|g|, 1)."""
    return snapped(1 - np.minimum(margin, 1))


def uncertainties(scores: Floats) -> Floats:
    return uncertainty_at(margins(scores))


def first_best(values: Floats, allowed: Mask) -> int | None:
    """The first allowed position whose value is the largest, to a relative 1e-9."""
    if not allowed.any():
        return None
    best = values[allowed].max()
    return int((allowed & (values >= best - TIE * abs(best))).argmax())
