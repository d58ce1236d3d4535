"""Trials as a session keeps them: labels by name, so that they outlive a change of classes."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from tui_olg.base.arrays import Mask
from tui_olg.files.recordings.recording import Chosen, View
from tui_olg.files.tables.log_columns import Cells
from tui_olg.learning.trial import random_order

UNPLANNED = -1


class Step(NamedTuple):
    """`planned` is its place among a file's trials. `view` is what was on screen with its note."""

    vertex: int
    label: str
    active: bool = False
    spot_check: bool = False
    planned: int = UNPLANNED
    drawn: bool = False  # uniformly at random, as the risk bound needs
    chosen: Chosen = ""
    annotation: str = ""
    view: View | None = None
    cells: Cells = ()
    as_listed: str = ""  # the label that a file gave this trial, before any edit

    @property
    def is_typed(self) -> bool:
        """Whether it holds someone's work, which only a cut may drop."""
        return bool(self.annotation or self.view or self.chosen)


def relabelled(steps: Iterable[Step], labels: Mapping[int, str]) -> list[Step]:
    """With these vertices' labels changed, except where the user gave one as Nature."""
    return [
        step._replace(label=labels[step.vertex])
        if step.vertex in labels and step.chosen != "label"
        else step
        for step in steps
    ]


class LabelQuestion(NamedTuple):
    """A vertex that waits for its label."""

    vertex: int
    active: bool = False
    spot_check: bool = False


class Marks(NamedTuple):
    """A flag for each step."""

    passive: Mask
    drawn: Mask
    typed: Mask


class MarkIndex:
    """Keeps the marks of a long list of steps, so that a snapshot need not go through it."""

    def __init__(self) -> None:
        self._flags = np.zeros((len(Marks._fields), 0), dtype=bool)

    def forget_from(self, first: int) -> None:
        self._flags = self._flags[:, :first]

    def of(self, steps: Sequence[Step], count: int) -> Marks:
        """Those of the first `count` steps."""
        if new := steps[self._flags.shape[1] : count]:
            flags = [(not step.active, step.drawn, step.is_typed) for step in new]
            self._flags = np.hstack([self._flags, np.transpose(flags)])
        return Marks(*self._flags[:, :count])


def mark_drawn(steps: Iterable[Step], vertices: Iterable[int], seed: int) -> Iterator[Step]:
    """Tell which recorded trials the seed's random order drew, as a recording does not say."""
    order = iter(random_order(vertices, seed).tolist())
    seen: set[int] = set()
    for step in steps:
        unseen = (vertex for vertex in order if vertex not in seen)
        yield step._replace(drawn=not step.active and step.vertex == next(unseen, None))
        seen.add(step.vertex)
