"""A run's recording, as arrays. Its text takes far longer to make, so that is left to the last."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from tui_olg.base.arrays import Floats, Ints
from tui_olg.base.batches import ROWS_AT_ONCE
from tui_olg.files.recordings.recording import Event, Header, trial_lines
from tui_olg.files.tables.log import NO_ROW, Log
from tui_olg.files.tables.log_columns import Cells
from tui_olg.session.steps import Steps


@dataclass(frozen=True, eq=False)
class Transcript:
    """Only the first steps may have `predictions`, which are places among the `class_names`."""

    header: Header
    preface: Event | None
    steps: Steps
    predictions: Ints
    scores: Floats
    vertex_names: Sequence[str]
    class_names: Sequence[str]
    relabelled: Collection[int]  # the vertices whose labels the header's edits replace
    log: Log | None
    trials: int  # the steps, less the labels that were known beforehand

    def pieces(self) -> Iterator[str]:
        """Its text, some lines at a time."""
        yield self.header.line()
        if self.preface:
            yield self.preface.line()
        steps = self.steps
        notes = {at + 1: typed for at, typed in steps.typed.items() if typed.note or typed.view}
        ends = sorted({*range(0, len(steps), ROWS_AT_ONCE), len(steps), *notes})
        for start, end in pairwise(ends):
            yield self._trials(slice(start, end))
            if typed := notes.get(end):
                yield Event("note", text=typed.note, view=typed.view).line()

    def _trials(self, part: slice) -> str:
        steps = self.steps[part]
        vertices, predictions = steps.vertex.tolist(), self.predictions[part].tolist()
        unplayed = [None] * (len(steps) - len(predictions))
        chosen, unedited = [""] * len(steps), [""] * len(steps)
        for place, typed in steps.typed.items():
            chosen[place] = typed.chosen
        for place in np.flatnonzero(np.isin(steps.vertex, list(self.relabelled))).tolist():
            unedited[place] = steps[place].as_listed
        return trial_lines(
            vertex=[self.vertex_names[vertex] for vertex in vertices],
            label=list(steps.labels()),
            prediction=[self.class_names[label] for label in predictions] + unplayed,
            score=self.scores[part].tolist() + unplayed,
            active=steps.active.tolist(),
            chosen=chosen,
            cells=self._cells(steps.row),
            unedited=unedited,
        )

    def _cells(self, rows: Ints) -> list[Cells]:
        log = self.log
        if log is None or not log.columns.names:
            return [()] * len(rows)
        by_row = zip(*(log.values(name, rows) for name in log.columns.names), strict=True)
        pairs = zip(rows.tolist(), by_row, strict=True)
        return [() if row == NO_ROW else cells for row, cells in pairs]
