"""The trials of a plain list or a log: read all at once, or followed as its rows arrive."""

from pathlib import Path

import numpy as np

from tui_olg.base.arrays import Ints
from tui_olg.base.errors import InputError
from tui_olg.base.growing import Growing
from tui_olg.base.messages import Flag, Message, ReadingNote, warning
from tui_olg.base.text import counted
from tui_olg.files.bytes.source import LineError, Source
from tui_olg.files.bytes.tail import Tail
from tui_olg.files.questions import settled
from tui_olg.files.reading_options import Reading
from tui_olg.files.tables.coded import Coded
from tui_olg.files.tables.log import Log
from tui_olg.files.vertices.trial_feed import TrialFeed
from tui_olg.files.vertices.trials import TrialList, TrialReader, TrialRows
from tui_olg.session.dataset import Dataset
from tui_olg.session.steps import Steps

POLL_INTERVAL = 0.2  # seconds


class ListedTrials:
    """Their `vertices`, `classes` and the `log` of their other cells, in the order of play.

    While it has a `tail`, `read_more` adds to them.
    """

    def __init__(self, name: str, dataset: Dataset, reading: Reading, positive: str | None) -> None:
        self.name, self.positive = name, positive
        self._vertices = Growing(np.zeros(0, dtype=np.int32))
        self.classes = Coded.of([])
        self.log = Log()
        self.tail: Tail | None = None
        self._dataset = dataset
        known, labels = dataset.whole.positions, dataset.edited_labels
        self._reader = TrialReader(reading, known, labels, positive)
        self._feed = TrialFeed(name, self._reader)
        self._skipped: list[LineError] = []
        self._outside = 0
        dataset.inputs.append(Path(name))

    @property
    def vertices(self) -> Ints:
        """By their positions in the graph."""
        return self._vertices.array

    def steps_from(self, first: int) -> Steps:
        """Those of the rows from this one on."""
        vertices, classes = self.vertices[first:], self.classes.only(slice(first, None))
        rows = np.arange(first, len(self.log))
        return Steps.of_columns(vertices, classes, as_listed=classes, row=rows)

    def read(self, source: Source) -> None:
        read = settled(self._reader.read, source, self._reader.reading, self._dataset.notes)
        self._take(read, read.rows)
        self._skipped = read.skipped
        self._dataset.notes += read.notes

    def follow(self, file: Path | int) -> None:
        """Give it a path, or an open descriptor."""
        reading = self._reader.reading
        if reading.trial_order == "time":
            order, follow = Flag("trial_order", "time"), Flag("follow", True)
            raise InputError(order, " needs the whole log, and ", follow, " plays it as it comes")
        self.tail = Tail(file, reading.encoding)
        self.read_more()

    def read_more(self) -> list[ReadingNote]:
        """Take in the rows that have arrived, and return what there is to say of them."""
        tail, self.tail = self.tail, None  # an error ends the following
        if tail is None:
            return []
        feed = self._feed
        told, skipped = len(feed.notes), len(feed.skipped)
        had_met_a_copy = tail.has_met_a_copy
        if lines := tail.read():
            rows = feed.add(lines, tail.ended)
            if feed.first:
                self._take(feed.first, rows)
        self.tail, self._skipped = None if tail.ended else tail, feed.skipped
        causes = (warning("skipped ", _cause(error)) for error in feed.skipped[skipped:])
        notes = [*list(feed.notes.values())[told:], *causes]
        if tail.has_met_a_copy and not had_met_a_copy:
            said = "was replaced by a copy, so only its new and changed rows are played"
            notes.append(ReadingNote(f"{self.name} {said}"))
        return notes

    def stop_following(self) -> list[ReadingNote]:
        tail, self.tail = self.tail, None
        if tail and tail.has_half_a_line:
            return [warning(f"the last row of {self.name} has no line end, and was not played")]
        return []

    def _take(self, read: TrialList, rows: TrialRows) -> None:
        self._dataset.note_reading(self.name, read.options)
        places = self._dataset.graph.positions
        is_inside = rows.vertices.where(name in places for name in rows.vertices.values)
        if not is_inside.all():
            self._outside += int((~is_inside).sum())
            rows = rows.only(is_inside)
        positions = np.array([places[name] for name in rows.vertices.values], dtype=np.int32)
        self._vertices = self._vertices.appended(positions[rows.vertices.codes])
        self.classes.extend(rows.classes)
        self.log.extend(rows.log)

    @property
    def notes(self) -> list[ReadingNote]:
        """With the counts of what was left out."""
        notes = list(self._feed.notes.values())
        if self._skipped:
            rows, first = counted(len(self._skipped), "bad row"), _cause(self._skipped[0])
            notes.append(warning(f"skipped {rows} of {self.name}, the first on ", first))
        return notes + outside_warnings(self._outside)

    @property
    def status(self) -> str:
        name, skipped = Path(self.name).name, len(self._skipped) + self._outside
        doing = f"following {name}" if self.tail else f"stopped following {name}"
        return f"{doing} · {counted(skipped, 'row')} skipped" if skipped else doing


def _cause(error: LineError) -> Message:
    return Message(f"line {error.line}: ", error.cause)


def outside_warnings(trials: int) -> list[ReadingNote]:
    text = f"skipped {counted(trials, 'trial')} outside the component in use"
    return [warning(text)] if trials else []
