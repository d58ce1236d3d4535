"""What the trial loop asks of a learner."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, ClassVar, NamedTuple

import numpy as np

from tui_olg.base.arrays import Floats, Ints
from tui_olg.base.options import Group, Options, from_zero, option
from tui_olg.graph.classes import Classes
from tui_olg.kernel.gaussian_field import smoothed
from tui_olg.kernel.kernel_options import KernelOptions
from tui_olg.learning.trial import Trials

if TYPE_CHECKING:
    from tui_olg.graph.features import Features
    from tui_olg.graph.graph import Graph
    from tui_olg.kernel.kernel import GraphKernel, Kernels
    from tui_olg.kernel.neighbourhood import NeighbourhoodKernel


@dataclass(frozen=True)
class Tuning(Options):
    """The options that only one learner reads."""

    cycle_limit: int = option(
        10_000, "The most projections in a trial of C-Proj.", Group.LEARNING, "N", check=from_zero
    )


@dataclass(frozen=True)
class Setup:
    """What a learner or a strategy is given. No kernel is computed until it is used."""

    kernels: Kernels
    options: KernelOptions
    classes: Classes
    seed: int = 0
    tuning: Tuning = field(default_factory=Tuning)
    features: Features | None = None
    neighbourhood: bool = False  # whether `kernel` is N-Proj's, and not that of the options

    @property
    def graph(self) -> Graph:
        return self.kernels.graph

    @cached_property
    def kernel(self) -> GraphKernel | NeighbourhoodKernel:
        from tui_olg.kernel.neighbourhood import NeighbourhoodKernel

        return NeighbourhoodKernel(self.kernels) if self.neighbourhood else self.graph_kernel

    @property
    def graph_kernel(self) -> GraphKernel:
        return self.kernels(self.options)

    def of(self, learner: type[Learner]) -> Setup:
        """The same, with this learner's kernel."""
        return replace(self, neighbourhood=learner.own_kernel)

    @cached_property
    def smooth_features(self) -> Floats | None:
        return smoothed(self.graph, self.features.components) if self.features else None

    @cached_property
    def targets(self) -> list[Floats]:
        """For each label, its ±1 in each problem."""
        return list(self.classes.targets(np.arange(len(self.classes))))

    @property
    def size(self) -> int:
        return len(self.graph)

    @property
    def problems(self) -> int:
        """How many ±1 problems are learnt side by side."""
        return len(self.classes.problems)


class NormBound(NamedTuple):
    """The theorem |M∖A| ≤ (‖g*‖² − Z_A)·B, and which of its variants a learner has."""

    by_interpolant: bool = False  # g* is the smallest g through the labels seen
    by_cut_size: bool = False


class Learner(ABC):
    """Scores every vertex in every problem. Arrays that it returns are never changed later."""

    title: ClassVar[str]
    summary: ClassVar[str]
    norm_bound: ClassVar[NormBound | None] = None
    uses_kernel: ClassVar[bool] = False
    own_kernel: ClassVar[bool] = False  # N-Proj's, in place of that of the options
    has_guarantee: ClassVar[bool] = False  # it steps just as `learning.guarantee` says
    uses_features: ClassVar[bool] = False
    keeps_guesses: ClassVar[bool] = False  # a resumed labelling reads its old predictions back
    revision: ClassVar[int] = 0  # raise it when the predictions change, so that --check can say so

    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self.graph = setup.graph
        self.start()

    @classmethod
    def effort(cls, trials: int, vertices: int) -> float:
        """The work of the first so many trials, in plain trials. The time left is told by it."""
        return trials

    @abstractmethod
    def start(self) -> None:
        """Become the learner that has seen no label."""

    @abstractmethod
    def play(self, trials: Trials) -> None:
        """Score each vertex and then learn its label, writing the workings into its row."""

    @abstractmethod
    def restore(self, history: Trials, learnt: int) -> None:
        """Become the learner that has played just these. It is now `learnt` trials into the run."""

    @abstractmethod
    def scores(self) -> Floats:
        """g, with a row for each vertex and a column for each problem."""

    def play_watched(self, trials: Trials, stops: Sequence[int]) -> Iterator[Floats]:
        """Play them, and yield `scores` as they are just before each of these rows."""
        start = 0
        for stop in stops:
            if stop > start:
                self.play(trials[start:stop])
            yield self.scores()
            start = stop
        self.play(trials[start:])

    @staticmethod
    def goals(targets: Floats) -> Floats:
        """The scores that it aims at, given the ±1 targets along the last axis."""
        return targets

    def score(self, vertex: int) -> Floats:
        return np.array(self.scores()[vertex])

    @property
    def block_size(self) -> int:
        """How many trials of a known sequence are played together."""
        return self.setup.kernel.block_size if self.uses_kernel else 64

    def own_bound(self, labels: Ints) -> float | None:
        """For a learner with no `norm_bound`: the most mistakes it can make on these labels."""
        return None

    def held_out_scores(self) -> Floats | None:
        """Each label's scores without it, in the order first seen, if there is a quick way."""
        return None

    def pulls(self, vertex: int, history: Trials, problem: int) -> Floats | None:
        """Each vertex's share of g[vertex], where g is a sum over the labels."""
        return None


class TrialByTrial(Learner):
    """A learner that takes one label at a time, and goes back by starting again."""

    @abstractmethod
    def learn(self, vertex: int, targets: Floats) -> object:
        """Take in that the vertex is ±1 in each problem. What it returns is the trial's `memo`."""

    def expect(self, vertices: Sequence[int]) -> None:
        """A hint that these vertices come next, so that they can be solved together."""

    def play(self, trials: Trials) -> None:
        vertices, targets = trials.vertex.tolist(), self.setup.targets
        if len(vertices) > 1:
            self.expect(vertices)
        for row, (vertex, label) in enumerate(zip(vertices, trials.label.tolist(), strict=True)):
            if trials.asked[row]:
                trials.scores[row] = self.score(vertex)
            trials.memo[row] = self.learn(vertex, targets[label])

    def restore(self, history: Trials, learnt: int) -> None:
        if learnt > len(history):
            self.start()
            learnt = 0
        missed = history[learnt:]
        for vertex, label in zip(missed.vertex.tolist(), missed.label.tolist(), strict=True):
            self.learn(vertex, self.setup.targets[label])
