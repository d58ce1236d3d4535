"""Taking a labelling over to a graph, or to features, that have changed."""

from dataclasses import replace
from pathlib import Path

from tui_olg.base.messages import Level, Note, warning
from tui_olg.base.text import counted, listed, vertex_count
from tui_olg.files.recordings.format import Event, Header
from tui_olg.files.recordings.reader import Recording
from tui_olg.graph.graph import describe_size
from tui_olg.session.dataset import Dataset
from tui_olg.session.history import History


def moved_to(dataset: Dataset, recording: Recording, path: Path) -> Recording:
    """The recording as it will be once its last event, the change, has been saved."""
    description = dataset.description(path, with_names=True)
    return replace(
        recording,
        header=replace(recording.header, **description),
        events=[*recording.events, Event("graph", **description)],
    )


def account_of_change(session: History, before: Header) -> list[Note]:
    whole, stamp = session.dataset.whole, before.graph
    if stamp.fingerprint == whole.fingerprint:
        return [Note("the features have changed; the answers stand", level=Level.NOTICE)]
    sizes = describe_size(stamp.vertices, stamp.edges), describe_size(len(whole), whole.edge_count)
    parts = ["the graph has changed from {} to {}".format(*sizes)]
    if stamp.names is not None:
        earlier = set(stamp.names)
        came = [name for name in whole.names if name not in earlier]
        went = [name for name in stamp.names if name not in whole.positions]
        moves = (("came", came), ("went", went))
        parts += [
            f"{vertex_count(len(who))} {verb} ({listed(who, 3)})" for verb, who in moves if who
        ]
    notes = [Note("; ".join(parts), level=Level.NOTICE)]
    answered = [event.vertex for event in session.standing_events() if event.type == "trial"]
    gone = [
        name for name in dict.fromkeys([*before.labels, *answered]) if name not in whole.positions
    ]
    if gone:
        kept = counted(len(gone), "answer")
        notes.append(warning(f"kept {kept} for vertices that have gone: {listed(gone)}"))
    return notes
