"""From a recording's events back to its session."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, Generic, TypeVar

from tui_olg.base.errors import InputError
from tui_olg.base.messages import warning
from tui_olg.files.recordings.format import LABELLING, Event
from tui_olg.files.recordings.reader import Recording
from tui_olg.learning.learners import LEARNERS
from tui_olg.session.dataset import Dataset
from tui_olg.session.history import History, known_beforehand
from tui_olg.session.opening.recorded_graph import recorded_settings
from tui_olg.session.settings import Settings

Kind = TypeVar("Kind", bound=History)


class Replayer(Generic[Kind]):
    """A recording's session, taking its events one at a time. Flags win over its settings."""

    def __init__(
        self,
        kind: type[Kind],
        dataset: Dataset,
        recording: Recording,
        name: str,
        flags: Mapping[str, Any],
    ) -> None:
        header = recording.header
        if difference := dataset.difference_from(header.graph):
            way_on = (
                "\nIf the graph has changed, go on labelling with --changed to keep the answers"
            )
            raise InputError(f"{name}: {difference}{way_on if header.kind == LABELLING else ''}")
        self._name = name
        self._flags = Settings.among(flags)
        recorded = recorded_settings(header, name)
        asked = self._flags.get("learner", recorded.learner)
        if recorded.learner not in LEARNERS and asked != recorded.learner:
            dataset.notes.append(warning(f"it was recorded with {recorded.learner}, not {asked}"))
        known = header.labels if header.kind == LABELLING else {}
        given = known_beforehand(dataset, known, recorded.seed)
        names = [*header.classes, *known.values()]
        self.session = kind(dataset, recorded.updated(self._flags), names, given)
        self.session.graph_changed = recording.graph_changed

    def apply(self, event: Event, number: int) -> None:
        if event.type == "settings":
            event = replace(event, settings={**event.settings, **self._flags})
        try:
            self.session.apply(event)
        except InputError as error:
            raise InputError(f"{self._name}, event {number}: {error}") from None

    def apply_all(self, events: Iterable[Event]) -> Kind:
        for number, event in enumerate(events, 1):
            self.apply(event, number)
        return self.session
