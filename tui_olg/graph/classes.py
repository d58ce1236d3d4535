"""The classes of a run, and the ±1 problems that they make."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tui_olg.base.arrays import Floats, Ints, Mask
from tui_olg.base.errors import InputError
from tui_olg.base.messages import Flag
from tui_olg.base.text import listed, quoted
from tui_olg.graph.names import sorted_names

UNKNOWN = -1


def is_cut(labels: Ints, other_labels: Ints) -> Mask:
    """Whether each edge joins two classes, given the labels at its two ends."""
    return np.asarray((labels != other_labels) & (labels != UNKNOWN) & (other_labels != UNKNOWN))


def rest_of(positive: str) -> str:
    return "not rest" if positive == "rest" else "rest"


@dataclass(frozen=True)
class Classes:
    """Class names in order. A label is a position among them; of two, the second is +1."""

    names: tuple[str, ...]
    positive: str | None = None

    @classmethod
    def among(cls, names: Iterable[str], positive: str | None = None) -> Classes:
        """These classes or, given `positive` or only one class, that class against the rest."""
        ordered = sorted_names(names)
        if positive is None and len(ordered) == 1:
            positive = ordered[0]
        if positive is None:
            return cls(ordered)
        if positive not in ordered:
            known = f"the classes are {listed(ordered, 12)}" if ordered else "there are no labels"
            raise InputError(Flag("positive"), f": there is no class {quoted(positive)}; {known}")
        return cls((rest_of(positive), positive), positive)

    def __len__(self) -> int:
        return len(self.names)

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {name: position for position, name in enumerate(self.names)}

    def label(self, name: str) -> int:
        return self._positions[name] if self.positive is None else int(name == self.positive)

    @property
    def problems(self) -> tuple[str, ...]:
        """The +1 class of each ±1 problem: two classes make one, and more make one each."""
        return self.names[1:] if len(self) == 2 else self.names

    def targets(self, labels: np.typing.ArrayLike) -> Floats:
        """The ±1 value of each label in each problem, with problems along the last axis."""
        positives = np.arange(len(self) - len(self.problems), len(self))
        return np.where(np.asarray(labels)[..., None] == positives, 1.0, -1.0)


def answer_keys(names: Sequence[str]) -> dict[str, str]:
    """The class of each digit key. A class named by a digit has that digit."""
    keys = {name: name for name in names if len(name) == 1 and name in "0123456789"}
    free = (key for key in "123456789" if key not in keys)
    return keys | dict(zip(free, (name for name in names if name not in keys), strict=False))
