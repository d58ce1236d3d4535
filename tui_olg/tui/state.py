"""Everything that the screen knows: the worker's messages, and what the user is looking at."""

from __future__ import annotations

import operator
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
from rich.style import Style

from tui_olg.base.arrays import Floats, Ints, Mask
from tui_olg.base.text import PENDING, signed
from tui_olg.graph.classes import UNKNOWN
from tui_olg.learning.prediction_rule import TIE
from tui_olg.learning.trial import Outcome
from tui_olg.session.readouts.figures import Figure, kernel_ceiling, marked
from tui_olg.tui.drawing.ink import (
    BAD,
    BOLD,
    DIM,
    KEY,
    Line,
    class_colours,
    class_glyph,
    line,
)
from tui_olg.tui.timeline import Timeline
from tui_olg.worker.mode import Mode
from tui_olg.worker.updates import (
    Assessment,
    Facts,
    Failure,
    Inspection,
    KernelDiagonal,
    Matches,
    Message,
    Prompt,
    Race,
    Readout,
    Scene,
    Snapshot,
)

Cell = tuple[int, int]  # a label and a prediction
STRUCTURE = (Readout.LAMBDA2, Readout.DIAMETER)


class Log:
    """The arrays are by vertex. `trial_of` counts from 1, and is 0 where there has been none."""

    def __init__(self, size: int) -> None:
        self.outcomes: list[Outcome] = []
        self.confusion: Counter[Cell] = Counter()
        self.trial_of, self.trials_at, self.mistakes_at = np.zeros((3, size), dtype=np.int32)
        self.label_at, self.prediction_at = np.full((2, size), UNKNOWN, dtype=np.int32)
        self._earlier_trials: list[int] = []

    def __len__(self) -> int:
        return len(self.outcomes)

    def latest(self, vertex: int) -> Outcome | None:
        trial = int(self.trial_of[vertex])
        return self.outcomes[trial - 1] if trial else None

    def earlier(self, trial: int) -> int:
        """The same vertex's trial before this one, or 0."""
        return self._earlier_trials[trial - 1]

    def update(self, kept: int, new: list[Outcome]) -> None:
        while len(self.outcomes) > kept:
            self._count(self.outcomes.pop(), -1, self._earlier_trials.pop())
        for outcome in new:
            self._earlier_trials.append(int(self.trial_of[outcome.move.vertex]))
            self.outcomes.append(outcome)
            self._count(outcome, 1, len(self.outcomes))

    def _count(self, outcome: Outcome, change: int, latest_trial: int) -> None:
        vertex = outcome.move.vertex
        self.confusion[outcome.move.label, outcome.prediction] += change
        self.trials_at[vertex] += change
        if outcome.mistake:
            self.mistakes_at[vertex] += change
        self.trial_of[vertex] = latest_trial
        latest = self.outcomes[latest_trial - 1] if latest_trial else None
        self.label_at[vertex] = latest.move.label if latest else UNKNOWN
        self.prediction_at[vertex] = latest.prediction if latest else UNKNOWN

    def confusions(self) -> list[Cell]:
        """The cells that hold mistakes: by the two classes' mistakes together, the most first."""

        def rank(cell: Cell) -> tuple[int, list[int], int, Cell]:
            own = self.confusion[cell]
            return -own - self.confusion[cell[1], cell[0]], sorted(cell), -own, cell

        return sorted((cell for cell in +self.confusion if cell[0] != cell[1]), key=rank)


def same_objects(these: Sequence[object], those: Sequence[object]) -> bool:
    """For caches. They keep the objects themselves, since a freed object's id is used again."""
    return len(these) == len(those) and all(map(operator.is_, these, those))


class Filter(NamedTuple):
    """One of a `kind` replaces another. `filters.py` has them all."""

    name: str
    test: Callable[[State], Mask]
    kind: str = ""
    of_mistakes: bool = False
    cell: Cell | None = None
    value: tuple[str, str] | None = None  # a log's column and a value, which filter the trials too


@dataclass
class State:
    """There is one for each opened graph, from its first snapshot on."""

    scene: Scene
    now: Snapshot
    facts: Facts = field(default_factory=Facts)
    failures: dict[Readout, str] = field(default_factory=dict)
    latest_diagonal: KernelDiagonal | None = None
    race: Race | None = None
    inspection: Inspection | None = None
    assessment: Assessment | None = None
    assessed: bool = False  # whether that is of the present snapshot, and not an earlier one
    matches: Matches | None = None
    filters: tuple[Filter, ...] = ()
    trail: list[int] = field(default_factory=list)  # the vertices that a walk has left
    cursor: int = 0
    following: bool = True
    cursor_claimed: bool = False  # moved by hand since the last command, whose answer may be late
    labels_hidden: bool = False
    _listed: tuple[tuple[object, ...], Mask] | None = None

    def __post_init__(self) -> None:
        self.log, self.rival_log = Log(len(self.scene.names)), Log(len(self.scene.names))
        self.timeline = Timeline()
        self.colours = class_colours(self.now.classes.names)

    def take(self, message: Message) -> None:
        match message:
            case Snapshot():
                self._take_snapshot(message)
            case Scene():  # the graph has been edited
                self.scene, self.facts = message, Facts(layout=self.facts.layout)
                self.failures, self.latest_diagonal, self.race = {}, None, None
            case Facts():
                arrived = {name: fact for name, fact in vars(message).items() if fact is not None}
                self.facts = replace(self.facts, **arrived)
            case Failure(readout, cause):
                self.failures[readout] = cause
            case KernelDiagonal():
                self.failures.pop(Readout.DIAGONAL, None)
                self.latest_diagonal = message
            case Inspection():
                self.failures.pop(Readout.INSPECTION, None)
                self.inspection = message
            case Assessment():
                self.assessment, self.assessed = message, True
            case Matches():
                self.matches = message
            case Race():
                self.race = message

    def _take_snapshot(self, snapshot: Snapshot) -> None:
        self.log.update(snapshot.log_kept, snapshot.log_new)
        self.timeline.update(snapshot.played)
        if rival := snapshot.rival:
            self.rival_log.update(rival.log_kept, rival.log_new)
        if snapshot.classes != self.now.classes:  # filters know a class by its position
            self.filters = ()
            self.colours = class_colours(snapshot.classes.names)
            self.facts = replace(self.facts, share=None)
        if snapshot.classes != self.now.classes or not snapshot.revealed.any():
            self.assessment = None
        self.now, self.assessed = snapshot, False
        if snapshot.belief and (checked := self.spot_check) is not None:
            snapshot.belief.predicted[checked] = UNKNOWN  # the guess would sway the answer
            snapshot.belief.scores[checked] = snapshot.belief.margins[checked] = 0
        self.inspection = snapshot.inspection
        if self.following and not self.cursor_claimed and snapshot.new_focus is not None:
            self.cursor = snapshot.new_focus

    @property
    def mode(self) -> Mode:
        return self.scene.mode

    @property
    def is_log(self) -> bool:
        return self.now.played.columns is not None

    @property
    def chosen_value(self) -> tuple[str, str] | None:
        return next((each.value for each in self.filters if each.value), None)

    @property
    def listed_trials(self) -> Sequence[int] | Ints:
        """Those up to the present one that have the chosen value, if there is one."""
        if self.chosen_value is None:
            return range(1, len(self.log) + 1)
        trials = self.timeline.holding(*self.chosen_value)
        return trials[trials <= len(self.log)]

    @property
    def wrong(self) -> Style:
        """The style of a mistake: red, unless a class is."""
        return BOLD if Style(color="red") in self.colours else BAD

    def missing(self, *readouts: Readout) -> str:
        """What to show in place of a figure that needs these."""
        return "failed" if any(map(self.failures.__contains__, readouts)) else PENDING

    def shown(self, found: Figure | None, *readouts: Readout) -> str:
        return marked(found) if found else self.missing(*readouts)

    @property
    def expects_diagonal(self) -> bool:
        """Otherwise Kᵢᵢ is computed only for a view that asks for it."""
        return self.diagonal is not None or (
            self.now.learner.uses_kernel and self.mode.waits_for_kernel
        )

    @property
    def diagonal(self) -> KernelDiagonal | None:
        latest = self.latest_diagonal
        return latest if latest and latest.options == self.now.settings.kernel else None

    @property
    def inspected(self) -> Inspection | None:
        latest = self.inspection
        return latest if latest and latest.vertex == self.cursor else None

    @property
    def probabilities(self) -> Floats | None:
        """Of each prediction, where there is one."""
        if not (self.assessment and self.assessed):
            return None
        return np.where(self.predicted == UNKNOWN, np.nan, self.assessment.probability)

    @property
    def note(self) -> str:
        return self.now.notes.get(self.now.trial, "")

    @property
    def at_a_stop(self) -> bool:
        """Whether the trials have run out, or wait for the user."""
        return self.now.belief is not None and (self.now.prompt is None or self.now.prompt.waiting)

    @property
    def structure(self) -> Figure | None:
        lambda2, diameter = self.facts.lambda2, self.facts.diameter
        return kernel_ceiling(lambda2, diameter) if lambda2 and diameter else None

    @property
    def cut_bound(self) -> Figure | None:
        return self.structure and self.now.cuts.bound(self.structure)

    @property
    def waiting(self) -> Prompt | None:
        return self.now.prompt if self.now.prompt and self.now.prompt.waiting else None

    @property
    def spot_check(self) -> int | None:
        return self.now.prompt.vertex if self.now.prompt and self.now.prompt.spot_check else None

    @property
    def labels(self) -> Ints:
        """The labels that may be shown."""
        now = self.now
        return np.where(now.revealed, now.labels, UNKNOWN) if self.labels_hidden else now.labels

    @property
    def predicted(self) -> Ints:
        belief = self.now.belief
        return belief.predicted if belief else np.full_like(self.now.labels, UNKNOWN)

    @property
    def listed(self) -> Mask | None:
        """The vertices that pass every filter, if there is one."""
        if not self.filters:
            return None
        basis = self.now, self.filters, self.matches, self.labels_hidden
        if self._listed is None or not same_objects(basis, self._listed[0]):
            self._listed = basis, np.logical_and.reduce([each.test(self) for each in self.filters])
        return self._listed[1]

    def seen_around(self, vertex: int) -> Ints:
        """Each neighbour's label, if it is revealed."""
        around = self.neighbours(vertex)
        return np.where(self.now.revealed[around], self.now.labels[around], UNKNOWN)

    def label_of(self, vertex: int) -> int:
        shown = self.now.revealed[vertex] or not self.labels_hidden
        return int(self.now.labels[vertex]) if shown else UNKNOWN

    def neighbours(self, vertex: int) -> Ints:
        return self.scene.neighbours[self.scene.starts[vertex] : self.scene.starts[vertex + 1]]

    def weights(self, vertex: int) -> Floats | None:
        """Of its edges, if the graph has weights."""
        weights, starts = self.scene.weights, self.scene.starts
        return None if weights is None else weights[starts[vertex] : starts[vertex + 1]]

    @property
    def active_values(self) -> Floats | None:
        return self.now.belief.active_values if self.now.belief else None

    def glyph(self, label: int, revealed: bool = True) -> Line:
        if label == UNKNOWN:
            return line(("·", DIM))
        return line((class_glyph(label, revealed), self.colours[label]))

    def class_text(self, label: int, revealed: bool = True, unknown: str = "undecided") -> Line:
        if label == UNKNOWN:
            return line((unknown, DIM))
        return line(
            (f"{class_glyph(label, revealed)} {self.now.classes.names[label]}", self.colours[label])
        )

    def prediction_text(self, vertex: int) -> Line:
        if self.now.belief is None:
            return line(PENDING)
        blank = "hidden" if vertex == self.spot_check else "undecided"
        return self.class_text(int(self.predicted[vertex]), False, blank)

    def signed(self, score: float, decimals: int = 2) -> str:
        """Without the kernel's margin of 1, a learner's scores may all be tiny."""
        if self.now.learner.uses_kernel or not TIE < abs(score) < 10.0**-decimals:
            return signed(score, decimals)
        return f"{score:+.0e}".replace("e-0", "e-").replace("-", "−")

    def guess_text(self, prompt: Prompt) -> Line:
        """The class that a trial would predict, with the score behind it."""
        belief = self.now.belief
        tie = belief is not None and belief.margins[prompt.vertex] <= TIE
        reason = "a tie" if tie else f"score {self.signed(prompt.score)}"
        return line(self.class_text(prompt.prediction, revealed=False), (f" ({reason})", DIM))

    def class_keys(self) -> list[Line]:
        names = self.now.classes.names
        keys = []
        for key, label in sorted(self.now.keys.items()):
            shown = (
                self.glyph(label)
                if names[label] == key
                else line((names[label], self.colours[label] + BOLD))
            )
            keys.append(line((key, KEY), " ", shown))  # not a puzzling "3 3"
        if len(keys) < len(names):
            keys.append(line(("c", KEY), " others"))
        return keys
