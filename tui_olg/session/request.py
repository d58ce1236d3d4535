"""What the user asked to open. It is light, so that the screen can hand it to its worker."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tui_olg.base.options import Group, Options, option
from tui_olg.files.bytes.source import Source
from tui_olg.files.reading_options import Reading
from tui_olg.graph.edits import Edits, Link, Relabel

FILE = "FILE"


def _as_given(learner: str) -> str:
    """The name of a user's own learner carries its class, which `str` would drop."""
    return learner


@dataclass(frozen=True)
class Request(Options):
    """A FILE option is read if its type is `str`, and written if its type is `Path`.

    `flags` holds only the reading options and settings that were given, as they win over a
    recording's. `piped` is standard input, read already, for whichever file is named `-`.
    """

    graph: str | None = option(
        None, "The graph, if it has moved or for a plain trial list.", Group.TRIALS, FILE
    )
    labels: str | None = option(None, "A table of vertices and their classes.", Group.LABELS, FILE)
    vertices: str | None = option(
        None, "A table of things to show for each vertex.", Group.SCREEN, FILE
    )
    trials: str | None = option(
        None, "A recording, or a log: vertex[,label] and any other columns.", Group.TRIALS, FILE
    )
    follow: bool = option(False, "Go on reading --trials as it grows.", Group.TRIALS)
    by: str | None = option(
        None,
        "The error by region, class, degree, or a column of the log or of --vertices.",
        Group.TRIALS,
        "COLUMN",
    )
    features: str | None = option(None, "Numbers about each vertex.", Group.LEARNING, FILE)
    answers: str | None = option(None, "No screen: add a sheet of answers.", Group.LABELS, FILE)
    answers_encoding: str | None = option(
        None,
        "That sheet's encoding, if not UTF-8.",
        Group.LABELS,
        "NAME",
        check=Reading.declared()["encoding"].check,
    )
    against: str | None = option(
        None, "A second learner on the same trials.", Group.LEARNING, "LEARNER", check=_as_given
    )
    link: tuple[Link, ...] = option(
        (),
        "Add or reweight an edge; weight 0 cuts it. Repeatable.",
        Group.WHAT_IF,
        "A,B[,WEIGHT]",
        check=Link.parse,
        repeatable=True,
    )
    relabel: tuple[Relabel, ...] = option(
        (),
        "Change a label. Repeatable.",
        Group.WHAT_IF,
        "VERTEX,CLASS",
        check=Relabel.parse,
        repeatable=True,
    )
    record: Path | None = option(None, "Keep the trials in a recording.", Group.OUTPUT, FILE)
    out: Path | None = option(None, "Write the questions here.", Group.OUTPUT, FILE)
    predictions: Path | None = option(
        None, "Write predictions: CSV, .graphml, .gexf, or - to print them.", Group.OUTPUT, FILE
    )
    probabilities: bool = option(False, "Add each one's probability and runner-up.", Group.OUTPUT)
    log: Path | None = option(None, "Write a row for each trial as CSV.", Group.OUTPUT, FILE)
    suspects: Path | None = option(
        None, "Write the labels that the others contradict, as CSV.", Group.OUTPUT, FILE
    )
    csv: Path | None = option(None, "Write the figures as CSV.", Group.OUTPUT, FILE)
    figure: Path | None = option(None, "Draw the curves: PDF, SVG or PNG.", Group.OUTPUT, FILE)
    handout: Path | None = option(
        None, "No screen: write each note with its picture, as HTML.", Group.OUTPUT, FILE
    )
    force: bool = option(False, "Overwrite files that exist.", Group.OUTPUT)
    changed: bool = option(False, "Go on although the graph has changed.", Group.GRAPH)
    flags: Mapping[str, Any] = field(default_factory=dict)
    piped: Source | None = None
    pipe: int | None = None  # in place of `piped`, a descriptor to follow
    on_screen: bool = True
    labelling: bool = False
    picking: bool = False  # chosen on screen, where a bad file is no reason to exit
    classes: tuple[str, ...] = ()

    @property
    def edits(self) -> Edits:
        return Edits.of(*self.link, *self.relabel)

    def _files(self, kind: type) -> dict[str, Any]:
        options = (each for each in self.declared().values() if each.placeholder == FILE)
        named = {each.name: getattr(self, each.name) for each in options if each.type is kind}
        return {name: file for name, file in named.items() if file is not None}

    @property
    def files_read(self) -> dict[str, str]:
        return self._files(str)

    @property
    def files_written(self) -> dict[str, Path]:
        return self._files(Path)

    @property
    def outputs(self) -> list[Path]:
        """The files to write at the end. A labelling's recording is written as it goes."""
        written = self.files_written
        return [path for name, path in written.items() if name != "record" or not self.labelling]
