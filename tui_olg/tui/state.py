"""Everything that the screen knows: the worker's updates, and what the user is looking at."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any, NamedTuple, TypeVar

import numpy as np
from rich.cells import cell_len
from rich.style import Style

from tui_olg.base.arrays import Floats, Ints, Mask
from tui_olg.base.text import PENDING, signed
from tui_olg.graph.classes import UNKNOWN
from tui_olg.graph.regions import RegionPath
from tui_olg.learning.groups import GroupBy
from tui_olg.learning.prediction_rule import TIE
from tui_olg.learning.trial import Outcome, Outcomes
from tui_olg.session.readouts.figures import Ceiling, Figure, kernel_ceiling, marked
from tui_olg.tui.drawing.ink import BAD, BOLD, DIM, KEY, Line, class_colours, class_glyph, line
from tui_olg.tui.timeline import Cell, ConfusionCounts, PastTrials, ReceivedOutcomes, Timeline
from tui_olg.worker.updates import (
    Assessment,
    Facts,
    Inspection,
    KernelDiagonal,
    NextTrial,
    Readout,
    Result,
    Scene,
    Snapshot,
)

STRUCTURE = (Readout.LAMBDA2, Readout.DIAMETER)
Found = TypeVar("Found")


class Mode(NamedTuple):
    """Exploring a labelled graph, or labelling one. The keys and the layout are found by `name`."""

    name: str
    knows_truth: bool  # so a wrong guess is a mistake, and there are bounds on them
    hidden_columns: tuple[str, ...]
    empty_log: str


EXPLORING = Mode(
    "exploring", True, ("probability",), "Press space for the first trial, or p to play."
)
LABELLING = Mode(
    "labelling", False, ("eccentricity", "g", "active score"), "Each answer will be listed here."
)


class Group(NamedTuple):
    """One that the user has gone into."""

    by: GroupBy
    value: str
    place: int

    @property
    def name(self) -> str:
        return f"{self.by.title} {self.value or '(empty)'}"


@dataclass(frozen=True)
class Filter:
    """A test of the vertices. It replaces any of its `kind`.

    That of a `group` tests the trials too. The others are in `actions/mistakes.py`.
    """

    name: str
    test: Callable[[State], Mask]
    kind: str = ""
    of_mistakes: bool = False
    cell: Cell | None = None
    group: Group | None = None
    test_trials: Callable[[State], Mask] | None = None


class State:
    """There is one for each opened graph, from its first snapshot on."""

    def __init__(self, mode: Mode, scene: Scene, first: Snapshot) -> None:
        self.mode, self.scene, self.now = mode, scene, first
        self.facts = Facts()
        self.failures: dict[Readout, str] = {}
        self.timeline = Timeline()
        self.log = PastTrials(self.timeline.outcomes, len(scene.names))
        self._of_rival = ReceivedOutcomes()
        self.filters: tuple[Filter, ...] = ()
        self.trail: list[int] = []  # the vertices that a walk has left
        self.cursor = 0
        self.pinned = False  # whether the cursor stays put when a trial is played
        # Whether the user has moved it since the last command, whose late answer must leave it.
        self.cursor_moved = False
        self.labels_hidden = False
        self._kept: dict[str, tuple[Hashable, Any]] = {}

    def take(self, update: Scene | Snapshot | Result) -> None:
        match update:
            case Snapshot():
                self._take_snapshot(update)
            case Scene():  # the graph has been edited
                self._take_edited_scene(update)
            case Result(readout, _, failure) if failure:
                self.failures[readout] = failure
                self.facts = replace(self.facts)  # so that its place is drawn again
            case Result(readout, value):
                self.failures.pop(readout, None)
                if readout is Readout.INSPECTION:  # which changes no other pane
                    self.now.inspection = value
                elif readout is Readout.GROUPINGS:
                    self.facts = replace(self.facts, groupings={**self.facts.groupings, **value})
                else:
                    self.facts = replace(self.facts, **{readout.name.lower(): value})

    def _take_edited_scene(self, scene: Scene) -> None:
        """What was found of the vertices stays, unless they are other vertices."""
        old = self.facts
        if scene.names == self.scene.names:
            self.facts = Facts(old.layout, old.region_layout, old.groupings, old.matches)
        else:
            self.facts, self.filters = Facts(), ()
        self.scene, self.failures = scene, {}

    def _take_snapshot(self, snapshot: Snapshot) -> None:
        if snapshot.classes != self.now.classes:  # these refer to classes by number
            self.filters, self.facts = (), replace(self.facts, share=None, assessment=None)
        elif not snapshot.revealed.any():
            self.facts = replace(self.facts, assessment=None)
        self.now = snapshot
        self.timeline.update(snapshot.played)
        goes_on = len(self.log.vertices) <= min(snapshot.trial, snapshot.played.kept)
        so_far = self.timeline.outcomes[: snapshot.trial]
        self.log = PastTrials(so_far, len(self.scene.names), self.log if goes_on else None)
        self.colours = class_colours(snapshot.classes.names)
        self.class_width = len("● ") + max(map(cell_len, snapshot.classes.names))
        self._old_assessment = self.facts.assessment
        if rival := snapshot.rival:
            self._of_rival.update(rival.kept, rival.new)
        if (checked := self.spot_check) is not None:
            snapshot.predicted[checked] = UNKNOWN  # the guess would sway the answer
            snapshot.scores[checked] = snapshot.margins[checked] = 0
        if snapshot.new_focus is not None and not (self.pinned or self.cursor_moved):
            self.cursor = snapshot.new_focus

    @property
    def version(self) -> Hashable:
        """A value that changes whenever anything does, except the cursor and its inspection."""
        return self.now, self.facts, self.filters, self.labels_hidden

    def kept(self, name: str, work: Callable[[], Found], *basis: Hashable) -> Found:
        """The result of `work`, which is done again only when `basis` changes."""
        if name not in self._kept or self._kept[name][0] != basis:
            self._kept[name] = basis, work()
        found: Found = self._kept[name][1]
        return found

    @property
    def rival_outcomes(self) -> Outcomes:
        return self._of_rival.table

    def latest_trial(self, vertex: int) -> Outcome | None:
        trial = self.log.trial_of[vertex]
        return self.timeline.outcomes[trial - 1] if trial else None

    @property
    def is_log(self) -> bool:
        return self.now.played.more_of_log is not None

    @property
    def groups(self) -> list[Group]:
        """Those that the user is in, the outermost first."""
        return [each.group for each in self.filters if each.group]

    @property
    def region(self) -> RegionPath:
        return tuple(group.place for group in self.groups if group.by.is_region)

    def leave_group(self) -> Group:
        """The innermost."""
        group = self.groups[-1]
        self.filters = tuple(each for each in self.filters if each.group != group)
        return group

    def clear_filters(self) -> None:
        """But stay in the groups."""
        self.filters = tuple(each for each in self.filters if each.group)

    @property
    def vertices_within(self) -> Mask | None:
        """Those in the open groups, if there are any."""
        return self._passing("vertices within", [each.test for each in self.filters if each.group])

    @property
    def trials_within(self) -> Mask | None:
        """The same, of all the trials of the timeline."""
        tests = [each.test_trials for each in self.filters if each.test_trials]
        return self._passing("trials within", tests)

    def _passing(self, name: str, tests: Sequence[Callable[[State], Mask]]) -> Mask | None:
        if not tests:
            return None
        passed = (test(self) for test in tests)
        return self.kept(name, lambda: reduce(np.logical_and, passed), self.version)

    @property
    def listed_trials(self) -> Sequence[int] | Ints:
        """Those up to the present one that are in the open groups."""
        if (within := self.trials_within) is None:
            return range(1, self.now.trial + 1)
        return np.flatnonzero(within[: self.now.trial]) + 1

    @property
    def confusion(self) -> ConfusionCounts:
        """Of the listed trials."""

        def count() -> ConfusionCounts:
            within = self.trials_within
            kept = slice(None) if within is None else within[: self.now.trial]
            return ConfusionCounts.of(self.log.labels[kept], self.log.predictions[kept])

        return self.kept("confusion", count, self.now, self.filters)

    @property
    def wrong(self) -> Style:
        """The style of a mistake: red, unless a class is."""
        return BOLD if Style(color="red") in self.colours else BAD

    def missing(self, *readouts: Readout) -> str:
        """What to show in place of a figure that needs these."""
        return "failed" if any(each in self.failures for each in readouts) else PENDING

    def shown(self, found: Figure | None, *readouts: Readout) -> str:
        """The figure, or what stands in for it until these readouts have come."""
        return marked(found) if found else self.missing(*readouts)

    @property
    def expects_diagonal(self) -> bool:
        """Whether Kᵢᵢ is here or on its way. If not, it is computed when a view asks for it."""
        return self.diagonal is not None or (self.now.uses_kernel and self.mode.knows_truth)

    @property
    def diagonal(self) -> KernelDiagonal | None:
        latest = self.facts.diagonal
        return latest if latest and latest.options == self.now.settings.kernel else None

    def diagonal_values(self) -> Floats | None:
        return self.diagonal.values if self.diagonal else None

    @property
    def ceiling(self) -> Ceiling | None:
        return self.now.run.ceiling if self.now.run else None

    def parts(self) -> Floats | None:
        """Each vertex's part of the guarantee. None while that is pending, or if there is none."""
        return self.ceiling.parts if self.ceiling else None

    @property
    def expects_parts(self) -> bool:
        return self.now.run is not None and not self.now.run.why_no_ceiling

    @property
    def inspected(self) -> Inspection | None:
        latest = self.now.inspection
        return latest if latest and latest.vertex == self.cursor else None

    @property
    def assessment(self) -> Assessment | None:
        """That of the present snapshot, once it has come. `facts` keeps the last meanwhile."""
        return None if self.facts.assessment is self._old_assessment else self.facts.assessment

    @property
    def note(self) -> str:
        return self.now.notes.get(self.now.trial, "")

    @property
    def at_a_stop(self) -> bool:
        """Whether the trials have run out, or wait for the user."""
        next_trial = self.now.next_trial
        return self.now.whole and (next_trial is None or next_trial.waiting)

    @property
    def structure(self) -> Figure | None:
        """min(1/λ₂, diameter), once both have come."""
        lambda2, diameter = self.facts.lambda2, self.facts.diameter
        return kernel_ceiling(lambda2, diameter) if lambda2 and diameter else None

    @property
    def cut_bound(self) -> Figure | None:
        return self.now.cuts.bound(structure) if (structure := self.structure) else None

    @property
    def waiting(self) -> NextTrial | None:
        next_trial = self.now.next_trial
        return next_trial if next_trial and next_trial.waiting else None

    @property
    def spot_check(self) -> int | None:
        next_trial = self.now.next_trial
        return next_trial.vertex if next_trial and next_trial.spot_check else None

    @property
    def labels(self) -> Ints:
        """The labels that may be shown."""
        now = self.now
        return np.where(now.revealed, now.labels, UNKNOWN) if self.labels_hidden else now.labels

    @property
    def listed(self) -> Mask | None:
        """The vertices that pass every filter, if there is one."""
        return self._passing("listed", [each.test for each in self.filters])

    def seen_around(self, vertex: int) -> Ints:
        """Each neighbour's label, if it is revealed."""
        around = self.neighbours(vertex)
        return np.where(self.now.revealed[around], self.now.labels[around], UNKNOWN)

    def label_of(self, vertex: int) -> int:
        shown = self.now.revealed[vertex] or not self.labels_hidden
        return int(self.now.labels[vertex]) if shown else UNKNOWN

    def label_text(self, vertex: int) -> str:
        """What the picture shows for it, unstyled, for a list to choose from."""
        if self.now.revealed[vertex]:
            text = self.class_text(int(self.now.labels[vertex]))
        elif (guess := int(self.now.predicted[vertex])) != UNKNOWN:
            text = line(self.class_text(guess, revealed=False), ", a guess")
        else:
            text = []
        return "".join(part.text for part in text)

    def neighbours(self, vertex: int) -> Ints:
        return self.scene.neighbours[self.scene.starts[vertex] : self.scene.starts[vertex + 1]]

    def weights(self, vertex: int) -> Floats | None:
        """Of its edges, if the graph has weights."""
        weights, starts = self.scene.weights, self.scene.starts
        return None if weights is None else weights[starts[vertex] : starts[vertex + 1]]

    def glyph(self, label: int, revealed: bool = True) -> Line:
        if label == UNKNOWN:
            return line(("·", DIM))
        return line((class_glyph(label, revealed), self.colours[label]))

    def class_text(self, label: int, revealed: bool = True, unknown: str = "undecided") -> Line:
        if label == UNKNOWN:
            return line((unknown, DIM))
        name = self.now.classes.names[label]
        return line((f"{class_glyph(label, revealed)} {name}", self.colours[label]))

    def prediction_text(self, vertex: int) -> Line:
        blank = "hidden" if vertex == self.spot_check else "undecided"
        return self.class_text(int(self.now.predicted[vertex]), False, blank)

    def signed(self, score: float, decimals: int = 2, narrow: bool = False) -> str:
        """A tiny score still decides, so it is not rounded to 0, except in a `narrow` column.

        Not even there for a learner with no kernel, which may have no other scores.
        """
        if (narrow and self.now.uses_kernel) or not TIE < abs(score) < 10.0**-decimals:
            return signed(score, decimals)
        return format(score, "+.0e" if narrow else "+.1g").replace("e-0", "e-").replace("-", "−")

    def class_keys(self) -> list[Line]:
        names = self.now.classes.names
        keys = []
        for key, label in sorted(self.now.keys.items()):
            name = line((names[label], self.colours[label] + BOLD))
            # A class that is named by its key shows its shape, since "3 3" would puzzle.
            keys.append(line((key, KEY), " ", self.glyph(label) if names[label] == key else name))
        if len(keys) < len(names):
            keys.append(line(("c", KEY), " others"))
        return keys
