"""Which vertices the table and the picture show."""

import numpy as np

from tui_olg.base.arrays import Mask
from tui_olg.graph.classes import UNKNOWN
from tui_olg.tui.state import Filter, State


def _wrong_now(state: State) -> Mask:
    return np.asarray((state.labels != UNKNOWN) & (state.now.predicted != state.labels))


def _on_the_cut(state: State) -> Mask:
    scene, labels = state.scene, state.labels
    owners = np.repeat(np.arange(len(labels)), np.diff(scene.starts))
    one, other = labels[owners], labels[scene.neighbours]
    cut = (one != other) & (one != UNKNOWN) & (other != UNKNOWN)
    return np.asarray(np.bincount(owners[cut], minlength=len(labels)) > 0)


def _disputed(state: State) -> Mask:
    return np.asarray(state.now.predicted != (state.now.rival or state.now).predicted)


MISTAKEN = Filter("mistaken", lambda state: state.log.mistakes_at > 0, of_mistakes=True)
DISPUTED = Filter("disputed", _disputed)
EXPLAINED = {
    MISTAKEN: "predicted wrongly at its trial",
    Filter("wrong now", _wrong_now): "the present prediction is not its label",
    Filter("unrevealed", lambda state: ~state.now.revealed): "has had no trial yet",
    Filter("revealed", lambda state: state.now.revealed): "the learner has seen its label",
    Filter("on the cut", _on_the_cut): "has a neighbour of another class",
    DISPUTED: "the two learners now predict differently",
}


def labelled(state: State, label: int) -> Filter:
    name = state.now.classes.names[label]
    return Filter(f"class {name}", lambda state: state.labels == label, kind="class")


def predicted(state: State, label: int) -> Filter:
    name = state.now.classes.names[label]
    return Filter(f"predicted {name}", lambda state: state.now.predicted == label, kind="predicted")


def confused(state: State, label: int, prediction: int) -> Filter:
    """A cell of the confusion table."""

    def test(state: State) -> Mask:
        log = state.log
        is_in_cell = (log.labels == label) & (log.predictions == prediction)
        return np.asarray(np.append(False, is_in_cell)[log.trial_of])

    names = state.now.classes.names
    name = f"{names[label]} taken for {names[prediction]}"
    return Filter(name, test, "cell", label != prediction, (label, prediction))


def with_value(column: str, value: str) -> Filter:
    """A log's trials with this value, and their vertices."""

    def test(state: State) -> Mask:
        tried = np.zeros_like(state.now.revealed)
        tried[state.log.vertices[np.array(state.listed_trials) - 1]] = True
        return tried

    return Filter(f"{column} {value}", test, "value", value=(column, value))


def holding(text: str) -> Filter:
    """Its vertices come from the worker, which has their rows."""

    def test(state: State) -> Mask:
        return (state.facts.matches or {}).get(text, np.zeros_like(state.now.revealed))

    return Filter(f"“{text}”", test, "text")
