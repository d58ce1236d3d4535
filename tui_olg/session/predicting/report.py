"""What `olg predict` finds, as its JSON."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from tui_olg.base.arrays import Ints
from tui_olg.base.messages import Note, warning
from tui_olg.graph.classes import UNKNOWN
from tui_olg.session.labelling_progress import Accuracy
from tui_olg.session.predicting.prediction import Prediction

SUSPECT_COLUMNS = ("vertex", "label", "suggested", "probability")


def prediction_json(
    session: Prediction, classes: Sequence[Hashable] | None = None
) -> dict[str, Any]:
    """`classes` are the caller's own objects for the session's classes."""
    classes = classes or session.classes.names
    vertices, loop, found = session.graph.vertices, session.catch_up(), session.probabilities()
    labels, predicted = loop.revealed[loop.labelled], session.predictions()
    right = found.held_out == labels
    accuracy = Accuracy.of(int(right.sum()), len(labels))
    assert accuracy is not None

    def by_class(these: Ints) -> list[int]:
        counts: list[int] = np.bincount(these[these != UNKNOWN], minlength=len(classes)).tolist()
        return counts

    given, hits, claims = by_class(labels), by_class(labels[right]), by_class(found.held_out)
    others = predicted[loop.revealed == UNKNOWN]
    rows = zip(
        vertices,
        predicted.tolist(),
        found.probability.tolist(),
        found.runner_up.tolist(),
        loop.revealed.tolist(),
        strict=True,
    )
    return {
        "vertices": len(vertices),
        "edges": session.graph.edge_count,
        "learner": session.settings.as_json()["learner"],
        "labelled": len(labels),
        "undecided": int((others == UNKNOWN).sum()),
        "accuracy": {
            "share": accuracy.share,
            "low": accuracy.low,
            "high": accuracy.high,
            "baseline": max(given) / len(labels),
            "folds": found.folds,
        },
        "per_class": {
            name: {
                "labelled": given[at],
                "recall": hits[at] / given[at] if given[at] else None,
                "precision": hits[at] / claims[at] if claims[at] else None,
                "predicted": count,
            }
            for at, (name, count) in enumerate(zip(classes, by_class(others), strict=True))
        },
        "suspects": [
            dict(
                zip(
                    SUSPECT_COLUMNS,
                    (vertices[at], classes[label], classes[other], chance),
                    strict=True,
                )
            )
            for at, label, other, chance in found.suspects
        ],
        "predictions": [
            {
                "vertex": vertex,
                "prediction": None if guess == UNKNOWN else classes[guess],
                "probability": None if guess == UNKNOWN else chance,
                "runner_up": None if guess == UNKNOWN else classes[second],
                "label": None if label == UNKNOWN else classes[label],
            }
            for vertex, guess, chance, second, label in rows
        ],
    }


def cautions(session: Prediction) -> list[Note]:
    found = session.probabilities()
    notes = [warning(found.caveat)] if found.caveat else []
    if len(session.picked) > session.given / 2:
        notes.append(
            warning(
                "these labels were asked for as the hardest, so their accuracy is no fair guide"
            )
        )
    if found.collapsed:
        notes.append(warning("nearly every prediction is of one class"))
    return notes
