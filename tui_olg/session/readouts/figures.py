"""The figures that the screen, the commands and the library report. None means: does not apply."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple, Self

from tui_olg.base.arrays import Floats, Ints
from tui_olg.base.text import figure
from tui_olg.learning.accuracy import Accuracy
from tui_olg.learning.theorems import SLACK, exceeds, structure_term


class Figure(NamedTuple):
    """A number that may be an estimate, or the upper end of an interval that starts at `lower`."""

    value: float
    exact: bool = True
    lower: float | None = None


def marked(found: Figure | None, digits: int = 4) -> str:
    """An interval shows both its ends, and an estimate has ≈ before it."""
    if found is None:
        return "n/a"
    if found.lower is not None:
        return f"{figure(found.lower, digits)}–{figure(found.value, digits)}"
    return figure(found.value, digits) if found.exact else f"≈{figure(found.value, min(digits, 4))}"


def whole_of(bound: Figure) -> int:
    """The most mistakes that a bound allows. Every guarantee and ceiling is shown so."""
    return math.floor(bound.value + SLACK)


def whole(bound: Figure) -> str:
    return f"{'' if bound.exact else '≈'}{whole_of(bound):,}"


class Baseline(NamedTuple):
    """A rule that needs no graph, and so is the least that a learner has to beat."""

    name: str
    rule: str
    mistakes: float  # a mean, where runs are compared


def baselines(majority_mistakes: float, repeat_mistakes: float | None) -> list[Baseline]:
    found = [Baseline("majority", "always guessing the commonest class", majority_mistakes)]
    if repeat_mistakes is not None:
        found.append(Baseline("last label", "repeating a vertex's last label", repeat_mistakes))
    return found


def best_of(found: list[Baseline]) -> Baseline:
    return min(found, key=lambda baseline: baseline.mistakes)


class Promise(NamedTuple):
    """A guarantee, with what it has to beat: the number of its trials, and the majority."""

    mistakes: Figure
    trials: int
    majority_mistakes: int

    @classmethod
    def of(cls, mistakes: Figure, sizes: Ints) -> Self:
        """`sizes` counts the trials by class."""
        return cls(mistakes, int(sizes.sum()), int(sizes.sum() - sizes.max()))

    @property
    def is_vacuous(self) -> bool:
        return whole_of(self.mistakes) >= self.trials

    def __str__(self) -> str:
        return "vacuous" if self.is_vacuous else whole(self.mistakes)


class Ceiling(NamedTuple):
    """A run's guarantee, and what is `left` of it after the trials played.

    `most` is what the run can still end with, which is also no more than a mistake for every trial
    ahead. It is None if that says nothing. A followed log `goes_on` beyond the trials covered.
    """

    guarantee: Promise
    left: float
    most: Figure | None
    goes_on: bool
    parts: Floats  # by vertex


@dataclass(frozen=True)
class ClassCut:
    name: str
    cut_size: float
    balance: float | None

    @property
    def labelling_norm_sq(self) -> float:
        return 4 * self.cut_size


@dataclass(frozen=True)
class CutReadout:
    """One cut for two classes, one a class for more, and none without every label."""

    cuts: tuple[ClassCut, ...]
    why_no_bound: str

    def bound(self, structure: Figure, cut: ClassCut | None = None) -> Figure | None:
        """The cut-size formula, for one class or summed, whether or not it is a theorem here."""
        cuts = (cut,) if cut else self.cuts
        if not cuts or any(part.balance is None for part in cuts) or math.isinf(structure.value):
            return None
        product = sum(part.cut_size * (part.balance or 0) for part in cuts)
        return Figure(product * structure.value, structure.exact)


def kernel_ceiling(lambda2: Figure, diameter: Figure) -> Figure:
    """min(1/λ₂, diameter). An interval that lies wholly above 1/λ₂ leaves it exact."""
    if not lambda2.value:
        return Figure(math.inf)
    least_diameter = diameter.value if diameter.lower is None else diameter.lower
    by_lambda = 1 / lambda2.value <= least_diameter
    # An unconverged λ₂ is too large, so a diameter below its reciprocal is below the true one too.
    exact = lambda2.exact if by_lambda else diameter.exact
    return Figure(structure_term(lambda2.value, diameter.value), exact)


@dataclass(frozen=True)
class Progress:
    """One class's figures, or the sums. The names are the JSON keys."""

    mistakes: int
    passive_mistakes: int
    norm_sq: float | None = None
    progress: float | None = None
    active_progress: float | None = None
    harmonic_mean: float | None = None
    comparator_norm_sq: float | None = None
    bound: float | None = None


class Risk(NamedTuple):
    """At 95%, `bound` is above `mean_error`: the mean of `error` before each passive trial.

    `error` is the share now predicted wrong, of the unrevealed vertices whose label is known.
    """

    bound: float | None = None
    why_not: str = ""
    mean_error: Figure | None = None
    error: float | None = None


@dataclass(frozen=True)
class RunReadout:
    """`loose_bound` is ‖g*‖²·max Kᵢᵢ. A bound is vacuous from `passive_trials`, the whole run's."""

    overall: Progress
    per_class: dict[str, Progress]
    passive_trials: int
    comparator: str = ""
    loose_bound: Figure | None = None
    why_no_bound: str = ""
    estimated: tuple[str, ...] = ()
    advice: str = ""
    unfitted: int = 0
    risk: Risk = field(default_factory=Risk)
    own_bound: bool = False  # the learner states it, and it has no factors
    so_far: bool = False  # it is for the labels seen, and grows with them
    own_kernel: bool = False  # N-Proj, whose only bound is its guarantee
    ceiling: Ceiling | None = None  # it is pending if there is no `why_no_ceiling`
    why_no_ceiling: str = ""
    trials: int = 0
    majority_mistakes: int = 0
    repeat_mistakes: int | None = None

    @property
    def baselines(self) -> list[Baseline]:
        return baselines(self.majority_mistakes, self.repeat_mistakes)

    @property
    def violated(self) -> bool:
        return exceeds(self.overall.passive_mistakes, self.overall.bound)

    @property
    def by_class(self) -> bool:
        """Whether each class has a bound of its own, and these add up."""
        return any(own.bound is not None for own in self.per_class.values())

    def is_vacuous(self, bound: float | None) -> bool:
        return bound is not None and bound >= self.passive_trials


@dataclass(frozen=True)
class LabellingProgress:
    """How a labelling is going, with no truth to go by."""

    known: int
    skipped: int
    recent_changes: list[int]
    accuracy: Accuracy | None
    spot_checks: frozenset[int]
