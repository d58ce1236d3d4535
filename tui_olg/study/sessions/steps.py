"""Trials as a session keeps them: labels by name, so that they outlive a change of classes."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from tui_olg.learning.orders import random_order

UNPLANNED = -1


class Step(NamedTuple):
    """`planned` is the step's place in the sequence, unless someone picked it."""

    vertex: int
    label: str
    active: bool = False
    spot_check: bool = False
    planned: int = UNPLANNED
    drawn: bool = False  # uniformly at random, as the risk bound needs
    annotation: str = ""


class Question(NamedTuple):
    """A vertex that waits for its label."""

    vertex: int
    active: bool = False
    spot_check: bool = False


def mark_drawn(steps: Iterable[Step], vertices: Iterable[int], seed: int) -> Iterator[Step]:
    """Tell which recorded trials the seed's random order drew, as a recording does not say."""
    order = iter(random_order(vertices, seed).tolist())
    seen: set[int] = set()
    for step in steps:
        unseen = (vertex for vertex in order if vertex not in seen)
        yield step._replace(drawn=not step.active and step.vertex == next(unseen, None))
        seen.add(step.vertex)
