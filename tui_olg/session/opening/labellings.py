"""Starting a labelling, or taking it up where its recording ends."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from tui_olg.base.errors import InputError, explaining_failure
from tui_olg.base.messages import Level, Note, warning
from tui_olg.base.text import counted, listed
from tui_olg.files.exports.writing import STANDARD_OUTPUT
from tui_olg.files.recordings.format import LABELLING
from tui_olg.files.recordings.journal import Journal
from tui_olg.files.recordings.reader import Recording
from tui_olg.graph.names import case_warnings, sorted_names
from tui_olg.session.dataset import Dataset
from tui_olg.session.history import known_beforehand
from tui_olg.session.labelling import Labelling
from tui_olg.session.opening.features import (
    features_differ,
    load_features,
    load_recorded_features,
    warn_if_unused,
)
from tui_olg.session.opening.graph_change import account_of_change, moved_to
from tui_olg.session.opening.loading import load_dataset, reading_from
from tui_olg.session.opening.recorded_graph import recorded_dataset
from tui_olg.session.opening.recordings import Replayer
from tui_olg.session.request import Request
from tui_olg.session.saving import check_outputs
from tui_olg.session.settings import LABELLING_DEFAULTS, Settings, settings_from
from tui_olg.session.sheets import add_new_labels

# With few labels a large bias predicts one class everywhere, and none fails on unbalanced classes.
KERNEL_BIAS = 0.01


def open_labelling(request: Request) -> Labelling:
    assert request.record is not None
    spared = spares_predictions(request)
    check_outputs(replace(request, force=True) if spared else request)

    def load(recording: Recording | None) -> tuple[Dataset, Settings]:
        if recording is None:
            check_outputs(request)  # a new labelling cannot have written those predictions
            return _load_afresh(request)
        dataset = recorded_dataset(request, recording, str(request.record))
        load_recorded_features(dataset, request, recording.header, str(request.record))
        return dataset, Settings()

    session = start_or_resume(request.record, load, request.classes, request.flags, request.changed)
    warn_if_unused(session)
    if request.labels:
        add_new_labels(session)
    if spared:
        session.dataset.notes.append(
            warning(f"{request.predictions} exists, and will not be replaced without --force")
        )
    return session


def spares_predictions(request: Request) -> bool:
    """The same command has to open the screen again, though it left a --predictions file behind.

    A script is refused instead, or it would go on reading the old file.
    """
    path = request.predictions
    if path is None or path == STANDARD_OUTPUT or request.force:
        return False
    if not (request.labelling and request.on_screen):
        return False
    with explaining_failure(path):
        return path.is_file()


def _load_afresh(request: Request) -> tuple[Dataset, Settings]:
    settings = settings_from(request.flags, LABELLING_DEFAULTS)
    reading = reading_from(request.flags)
    dataset = load_dataset(request, reading, settings.component)
    load_features(dataset, request)
    asked_for = request.labels or reading.label_attribute
    if not asked_for and len(dataset.labels) == len(dataset.whole):
        dataset.labels = {}
        dataset.notes.append(
            Note("the labels beside the graph leave nothing to ask, so they are not used")
        )
    unit = 1.0 if settings.normalized else 1 / dataset.graph.mean_weight  # K scales as this
    return dataset, settings.updated(
        {"bias": KERNEL_BIAS * unit * settings.uses_kernel, **request.flags}
    )


def start(dataset: Dataset, settings: Settings, class_names: Sequence[str]) -> Labelling:
    others = sorted_names(set(dataset.labels.values()) - set(class_names))
    if others and class_names:
        dataset.notes.append(warning(f"the known labels add {listed(others)} to the classes"))
    names = [*class_names, *others]
    if len(set(names)) < 2:
        raise InputError("labelling needs at least two classes, as in --classes A,B")
    dataset.notes += case_warnings(set(names), "classes")
    given = known_beforehand(dataset, dataset.labels, settings.seed)
    return Labelling(dataset, settings, names, given)


def start_or_resume(
    path: Path,
    load: Callable[[Recording | None], tuple[Dataset, Settings]],
    class_names: Sequence[str],
    flags: Mapping[str, Any],
    changed: bool = False,
) -> Labelling:
    """`load` gives the dataset and a new recording's settings. `flags` win over an old one's."""
    journal = Journal(path)
    try:
        if journal.recording and journal.recording.header.kind != LABELLING:
            raise InputError(f"{path}: this records a run, not a labelling; name another file")
        dataset, settings = load(journal.recording)
        dataset.notes += journal.notes
        if journal.recording:
            return _resume(dataset, journal, class_names, flags, changed)
        session = start(dataset, settings, class_names)
        journal.append(session.header(LABELLING, path, dataset.labels))
        session.journal = journal
        return session
    except BaseException:
        journal.close()
        raise


def _resume(
    dataset: Dataset,
    journal: Journal,
    class_names: Sequence[str],
    flags: Mapping[str, Any],
    changed: bool,
) -> Labelling:
    assert journal.recording is not None
    recording, header, path = journal.recording, journal.recording.header, journal.path
    if dataset.component != header.settings.get("component", "largest"):
        raise InputError(f"{path}: it labels another --component; leave that option out")
    other_graph = bool(dataset.difference_from(header.graph))
    other_features = features_differ(dataset, header)
    if changed and (other_graph or other_features):
        recording = moved_to(dataset, recording, path)
    elif other_features and not other_graph:
        raise InputError(
            f"{path}: it was begun with other --features; --changed goes on with these"
        )
    session = Replayer(Labelling, dataset, recording, str(path), {}).apply_all(recording.events)
    if recording is not journal.recording:
        journal.append(recording.events[-1])
        dataset.notes += account_of_change(session, header)
    session.journal = journal
    for name in class_names:
        if name not in session.class_names:
            session.add_class(name)
    session.configure(flags)
    answers = counted(session.trial_count, "answer")
    dataset.notes.append(Note(f"resumed {path.name} after {answers}", level=Level.NOTICE))
    return session
