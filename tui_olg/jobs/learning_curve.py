"""The accuracy from an eighth, a quarter, a half and all of the labels."""

from typing import Any

import numpy as np

from tui_olg.base.arrays import Floats, Ints
from tui_olg.base.progress import as_part_of
from tui_olg.graph.classes import UNKNOWN
from tui_olg.learning.accuracy import CONFIDENCE_95
from tui_olg.learning.learners.blend import blended
from tui_olg.learning.prediction_rule import predictions
from tui_olg.learning.probabilities import is_fair, scores_from, within_reach
from tui_olg.learning.sample import LABELS_A_CHECK, Sample
from tui_olg.session.session import Session

PARTS = (8, 4, 2)
FEWEST_TAUGHT = 2


def learning_curve(session: Session) -> dict[str, Any]:
    """The JSON's `curve` and `last_gain`. Every point is measured on the same checks."""
    found = session.probabilities()
    sample, count = found.sample, len(found.labels)
    right: dict[int, Floats] = {}  # by the number of labels taught
    for place, parts in enumerate(PARTS):
        if count // parts >= FEWEST_TAUGHT and not sample.withheld:
            with as_part_of("fitting to fewer labels", place / len(PARTS)):
                right[count // parts] = _right_from_a_part(session, parts)
    right[count] = (found.held_out == found.labels) * 1.0
    curve = [
        {"labels": size, "share": accuracy.share, "low": accuracy.low, "high": accuracy.high}
        for size, own in right.items()
        if (accuracy := sample.accuracy(own))
    ]
    gain = _gain(sample, right[count] - right[count // 2]) if len(curve) > 1 else None
    return {"curve": curve, "last_gain": gain}


def _right_from_a_part(session: Session, parts: int) -> Floats:
    """How often each label is predicted right by two such parts, other than by its own."""
    found = session.probabilities()
    places = np.arange(len(found.labels))  # the labels are in the seed's order
    if found.sample.by_class:  # a part is then chosen as the whole was
        places = np.argsort(np.argsort(found.labels, kind="stable"))
    right, tries = np.zeros((2, len(places)))
    for part in (0, 1):
        taught = places % parts == part
        guesses = _guesses(session, found.vertices[taught], found.labels[taught])
        right += ~taught & (guesses[found.vertices] == found.labels)
        tries += ~taught
    return np.asarray(right / tries)


def _guesses(session: Session, vertices: Ints, labels: Ints) -> Ints:
    """What these labels alone predict at the other vertices."""
    setup, found = session.setup, session.probabilities()
    if session.batch_fit():
        picked = found.picked * len(labels) // len(found.labels)
        fair = is_fair(setup.graph, vertices, picked)
        chances = blended(setup, vertices, labels, fair, by_source=False).chances
        guesses = predictions(chances * found.sample.class_ratios)
    else:
        guesses = predictions(scores_from(session.learner, setup, vertices, labels))
    reached = within_reach(setup, vertices, session.learner.uses_features)
    return np.where(reached, guesses, UNKNOWN)


def _gain(sample: Sample, gains: Floats) -> dict[str, float]:
    """The mean of each label's gain, with a 95% interval.

    The variance allows for one more change, so that a few labels that all agree prove nothing.
    """
    mean, checks = float(np.average(gains, weights=sample.weights)), sample.size() / LABELS_A_CHECK
    variance = np.average((gains - mean) ** 2, weights=sample.weights) + 1 / checks
    half = float(CONFIDENCE_95 * np.sqrt(variance / checks))
    return {"share": mean, "low": max(-1.0, mean - half), "high": min(1.0, mean + half)}
