"""All that the user can change in a session, as one value."""

from dataclasses import dataclass

from tui_olg.files.recordings.recording import View
from tui_olg.graph.edits import Edits
from tui_olg.session.settings import Settings
from tui_olg.session.steps import Steps


@dataclass(frozen=True)
class SessionState:
    """A change makes a new state, so to undo it is to go back to the earlier one.

    The rest of a session follows from this and from its files: the edited graph, the classes,
    the trials still to come, and what each learner has played.
    """

    settings: Settings
    edits: Edits
    steps: Steps
    position: int  # how many of the steps have been taken
    skipped: frozenset[int] = frozenset()
    preface: str = ""  # the note before the first trial
    opening_view: View | None = None
    listed: Steps | None = None  # Nature's sequence, if a file fixes it
    active_until: float = 0  # the position up to which the learner picks the vertices
