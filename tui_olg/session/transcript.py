"""A run's recording, as arrays. Its text takes far longer to make, so that is left to the last."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from tui_olg.base.arrays import Floats, Ints
from tui_olg.files.recordings.recording import Event, Header, recording_text
from tui_olg.files.tables.log import Log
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

    def text(self) -> str:
        return recording_text(self.header, self._events())

    def _events(self) -> Iterator[Event]:
        if self.preface:
            yield self.preface
        for place, step in enumerate(self.steps):
            is_played = place < len(self.predictions)
            yield Event(
                "trial",
                self.vertex_names[step.vertex],
                step.label,
                self.class_names[self.predictions[place]] if is_played else None,
                float(self.scores[place]) if is_played else None,
                step.active,
                chosen=step.chosen,
                cells=() if self.log is None else self.log.cells(step.row),
                unedited=step.as_listed if step.vertex in self.relabelled else "",
            )
            if step.note or step.view:
                yield Event("note", text=step.note, view=step.view)
