"""Everything that the screen knows: the worker's latest word, and what the user is looking at."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from tui_olg.base.arrays import Floats, Ints
from tui_olg.base.text import PENDING, signed
from tui_olg.graph.classes import UNKNOWN
from tui_olg.learning.ties import TIE
from tui_olg.learning.trial import Outcome
from tui_olg.study.readouts.figures import Figure, kernel_ceiling
from tui_olg.tui.drawing.ink import BOLD, DIM, KEY, Line, class_colour, class_glyph, line
from tui_olg.worker import messages
from tui_olg.worker.messages import Diagonal, Facts, Inspection, Prompt, Race, Scene, Snapshot


@dataclass
class State:
    """There is one for each opened graph, from its first snapshot on."""

    scene: Scene
    now: Snapshot
    facts: Facts = field(default_factory=Facts)
    latest_diagonal: Diagonal | None = None
    race: Race | None = None
    inspection: Inspection | None = None
    log: list[Outcome] = field(default_factory=list)
    cursor: int = 0
    following: bool = True
    cursor_claimed: bool = False  # moved by hand since the last command, whose answer may be late
    labels_hidden: bool = False

    @cached_property
    def mistakes_at(self) -> Ints:
        return np.zeros(len(self.scene.names), dtype=np.int32)

    def take(self, message: messages.Message) -> None:
        match message:
            case Snapshot():
                self._take_snapshot(message)
            case Facts():
                arrived = {name: fact for name, fact in vars(message).items() if fact is not None}
                self.facts = replace(self.facts, **arrived)
            case Diagonal():
                self.latest_diagonal = message
            case Inspection():
                self.inspection = message
            case Race():
                self.race = message

    def _count_mistakes(self, outcomes: list[Outcome], change: int) -> None:
        for outcome in outcomes:
            if outcome.mistake:
                self.mistakes_at[outcome.move.vertex] += change

    def _take_snapshot(self, snapshot: Snapshot) -> None:
        self._count_mistakes(self.log[snapshot.log_kept :], -1)
        self._count_mistakes(snapshot.log_new, 1)
        self.log[snapshot.log_kept :] = snapshot.log_new
        self.now = snapshot
        self.inspection = snapshot.inspection
        if self.following and not self.cursor_claimed and snapshot.new_focus is not None:
            self.cursor = snapshot.new_focus

    @property
    def diagonal(self) -> Diagonal | None:
        latest = self.latest_diagonal
        return latest if latest and latest.options == self.now.settings.kernel else None

    @property
    def inspected(self) -> Inspection | None:
        latest = self.inspection
        return latest if latest and latest.vertex == self.cursor else None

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
    def labels(self) -> Ints:
        """The labels that may be shown."""
        now = self.now
        return np.where(now.revealed, now.labels, UNKNOWN) if self.labels_hidden else now.labels

    def label_of(self, vertex: int) -> int:
        shown = self.now.revealed[vertex] or not self.labels_hidden
        return int(self.now.labels[vertex]) if shown else UNKNOWN

    def neighbours(self, vertex: int) -> Ints:
        return self.scene.neighbours[self.scene.starts[vertex] : self.scene.starts[vertex + 1]]

    @property
    def active_values(self) -> Floats | None:
        return self.now.belief.active_values if self.now.belief else None

    def glyph(self, label: int, revealed: bool = True) -> Line:
        if label == UNKNOWN:
            return line(("·", DIM))
        return line((class_glyph(label, len(self.now.classes), revealed), class_colour(label)))

    def class_text(self, label: int, revealed: bool = True, unknown: str = "undecided") -> Line:
        if label == UNKNOWN:
            return line((unknown, DIM))
        glyph = class_glyph(label, len(self.now.classes), revealed)
        return line((f"{glyph} {self.now.classes.names[label]}", class_colour(label)))

    def prediction_text(self, vertex: int) -> Line:
        belief = self.now.belief
        return self.class_text(int(belief.predicted[vertex]), False) if belief else line(PENDING)

    def guess_text(self, prompt: Prompt) -> Line:
        """The class that a trial would predict, with the score behind it."""
        belief = self.now.belief
        tie = belief is not None and belief.margins[prompt.vertex] <= TIE
        reason = "a tie" if tie else f"g {signed(prompt.score)}"
        return line(self.class_text(prompt.prediction, revealed=False), (f" ({reason})", DIM))

    def class_keys(self) -> list[Line]:
        names = self.now.classes.names
        keys = []
        for key, label in sorted(self.now.keys.items()):
            name = f"is {key}" if names[label] == key else names[label]  # not a puzzling "3 3"
            keys.append(line((key, KEY), " ", (name, class_colour(label) + BOLD)))
        if len(keys) < len(names):
            keys.append(line(("c", KEY), " others"))
        return keys
