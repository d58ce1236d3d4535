"""What the user asked to open. It is light, so that the screen can hand it to its worker."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tui_olg.files.source import Source


@dataclass(frozen=True)
class Request:
    """`flags` holds only the reading options and settings that were given, as they win over a
    recording's. `piped` is standard input, read already, for whichever file is named `-`."""

    graph: str | None = None
    labels: str | None = None
    vertices: str | None = None
    trials: str | None = None
    features: str | None = None
    answers: str | None = None
    flags: Mapping[str, Any] = field(default_factory=dict)
    piped: Source | None = None
    record: Path | None = None
    predictions: Path | None = None
    log: Path | None = None
    against: str | None = None  # a second learner, on the same trials
    probabilities: bool = False
    force: bool = False
    changed: bool = False  # a labelling may go on although its graph has changed
    on_screen: bool = True
    labelling: bool = False
    picking: bool = False  # chosen on screen, where a bad file is no reason to exit
    classes: tuple[str, ...] = ()

    @property
    def outputs(self) -> list[Path]:
        """The files to write at the end. A labelling's recording is written as it goes."""
        record = None if self.labelling else self.record
        return [path for path in (self.predictions, record, self.log) if path]
