"""From a request to a session: an exploration, or a labelling that starts or resumes."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from tui_olg.base.errors import InputError, explaining_failure
from tui_olg.base.messages import Flag, Level, ReadingNote, warning
from tui_olg.base.text import counted, listed, quoted, vertex_count
from tui_olg.files.bytes.recognition import holds_answers, is_recording
from tui_olg.files.bytes.source import STANDARD_INPUT, Source
from tui_olg.files.exports.writing import STANDARD_OUTPUT
from tui_olg.files.graphs.bundled import EXAMPLE_LOG, EXAMPLE_LOGS_GRAPH, FOLDER, locate
from tui_olg.files.recordings.journal import Journal
from tui_olg.files.recordings.recording import LABELLING, Event, Header, parse_recording
from tui_olg.graph.edits import Edits
from tui_olg.graph.graph import describe_size
from tui_olg.graph.names import case_warnings, sorted_names
from tui_olg.kernel.kernel_options import KernelOptions
from tui_olg.session.dataset import Dataset
from tui_olg.session.exploration import Exploration, TrialPlan
from tui_olg.session.labelling import Labelling
from tui_olg.session.lesson import Lesson
from tui_olg.session.listed_trials import ListedTrials
from tui_olg.session.loading import load_dataset, open_source, table_reading
from tui_olg.session.recorded_plan import recorded_plan
from tui_olg.session.replay import Check, OwnDataset, Replay, check_predictions
from tui_olg.session.request import Request
from tui_olg.session.saving import check_outputs, protect_inputs
from tui_olg.session.session import Session
from tui_olg.session.settings import LABELLING_DEFAULTS, LIBRARY_DEFAULTS, Settings, settings_from
from tui_olg.session.sheets import add_new_classes, add_new_labels

# With few labels a large bias predicts one class everywhere, and none fails on unbalanced classes.
LABELLING_BIAS = 0.01
SHORTEST_LOG = 100  # trials, from which a list with no other columns is shown as a log


def open_exploration(request: Request) -> Exploration:
    session = Exploration(open_plan(request))
    warn_of_unused_options(session)
    if differences := _how_last_view_differs(session, request):
        said = f"these figures are not of the lesson's last view, which {', '.join(differences)}"
        session.dataset.notes.append(warning(said))
    return session


def _how_last_view_differs(session: Exploration, request: Request) -> list[str]:
    """With no screen a lesson is played under one view, which may not be the one it ends on."""
    plan = session.plan
    noted = [work.view for work in plan.listed.typed.values() if work.view] if plan.listed else []
    last = noted[-1] if noted else plan.opening_view
    if last is None:
        return []
    differences = []
    for name, value in Settings.among(last.settings).items():
        if name not in request.flags and value != getattr(session.settings, name):  # a flag wins
            differences.append(f"has {name} {'none' if value is None else value}")
    played, viewed = session.dataset.edits.all, Edits.of(*last.edits.all, *request.edits.all).all
    differences += [f"has the edit {quoted(edit)}" for edit in viewed if edit not in played]
    differences += [f"lacks the edit {quoted(edit)}" for edit in played if edit not in viewed]
    return differences


def open_lesson(request: Request) -> Lesson:
    lesson = Lesson(open_plan(request), request)
    warn_of_unused_options(lesson)
    return lesson


def open_plan(request: Request) -> TrialPlan:
    """Read the files, and settle the trials: a recording's, a list's, or every labelled vertex."""
    check_outputs(request)
    if request.graph is None and request.trials == EXAMPLE_LOG and not Path(EXAMPLE_LOG).exists():
        request = replace(request, graph=str(FOLDER / f"{EXAMPLE_LOGS_GRAPH}.edges"))
    source = None if request.follow else _trials_source(request)
    if request.trials and request.flags.get("order", "random") != "random":
        name = source.name if source else request.trials
        raise InputError(f"{name} fixes the order of the trials; leave ", Flag("order"), " out")
    if source and is_recording(source.data):
        plan = recorded_plan(request, source)
    elif request.graph is None:
        cause = f"{request.trials}: not a recording; a plain trial list needs "
        raise InputError(cause, Flag("graph", placeholder="FILE"))
    else:
        settings = Settings.of(request.flags)
        dataset = load_dataset(request, settings.component).edited(request.edits)
        if request.trials:
            plan = _listed_plan(request, source, dataset, settings)
        else:
            plan = TrialPlan.of(dataset, settings)
    protect_inputs(request, plan.dataset, plan.home)
    plan.dataset.notes += _warnings_on_edits(plan.dataset)
    return plan


def _warnings_on_edits(dataset: Dataset) -> Iterator[ReadingNote]:
    if (pieces := dataset.whole.component_count) > dataset.unedited.whole.component_count:
        yield warning(f"the edits split the graph, which now has {pieces:,} components")
    for vertex, label in dataset.edits.relabel:
        if dataset.labels and label not in dataset.labels.values():
            yield warning(f"the edit of {quoted(vertex)} makes a new class, {quoted(label)}")


def check_recording(request: Request) -> Check:
    source = _trials_source(request)
    assert source is not None
    if not is_recording(source.data):
        raise InputError(f"{source.name}: not a recording, so it holds no predictions to check")
    return check_predictions(request, parse_recording(source.name, source.data))


def _trials_source(request: Request) -> Source | None:
    if request.trials is None:
        return None
    if request.trials == "-":
        return open_source("-", request)
    return Source.open(_trials_path(request.trials))


def _trials_path(given: str) -> Path:
    return locate(given, ".csv" if given == EXAMPLE_LOG else ".jsonl")[0]


def _listed_plan(
    request: Request, source: Source | None, dataset: Dataset, settings: Settings
) -> TrialPlan:
    """With no `source`, the list is followed."""
    reading, file = table_reading(request, dataset), str(request.trials)
    if source:
        name = source.name
    elif file == "-":
        name = STANDARD_INPUT
    else:
        name = str(_trials_path(file))
    listed = ListedTrials(name, dataset, reading, settings.positive)
    if source:
        listed.read(source)
    else:
        listed.follow(Path(name) if request.pipe is None else request.pipe)
    dataset.notes += listed.notes
    steps = listed.steps_from(0)
    is_log = request.follow or listed.log.columns.names or len(steps) >= SHORTEST_LOG
    plan = TrialPlan.of(dataset, settings, steps, log=listed.log if is_log else None)
    return plan if source else replace(plan, live=listed)


def warn_of_unused_options(session: Session) -> None:
    learner, notes = session.learner, session.dataset.notes
    if session.dataset.features and not learner.uses_features:
        notes.append(
            warning(f"{learner.title} ignores ", Flag("features"), "; gp and blend use them")
        )
    if learner.own_kernel and (options := list(session.settings.kernel.non_default())):
        notes.append(warning("N-Proj has its own kernel, and ignores ", Flag(options[0])))


def open_labelling(request: Request, own: OwnDataset | None = None) -> Labelling:
    """Resume the request's recording, or start it. With none, nothing is saved."""
    spared = spares_predictions(request)
    check_outputs(replace(request, force=True) if spared else request)
    journal = Journal(request.record) if request.record else None
    try:
        if journal and journal.recording:
            session = _resume(request, journal, own)
        else:
            session = _start(request, journal, own)
    except BaseException:
        if journal:
            journal.close()
        raise
    warn_of_unused_options(session)
    session.dataset.notes += journal.notes if journal else []
    if spared:
        cause = f"{request.predictions} exists, and will not be replaced without "
        session.dataset.notes.append(warning(cause, Flag("force", True)))
    return session


def spares_predictions(request: Request) -> bool:
    """Whether to open the screen without the --predictions file that an earlier run left.

    A script is refused instead, or it would go on reading the old file.
    """
    path, record = request.predictions, request.record
    on_screen = request.labelling and request.on_screen
    if not (on_screen and path and record) or path == STANDARD_OUTPUT or request.force:
        return False
    with explaining_failure(path):
        return path.is_file() and record.is_file() and holds_answers(record)


def _start(request: Request, journal: Journal | None, own: OwnDataset | None) -> Labelling:
    if own:
        chose_a_kernel = KernelOptions.among(request.flags)
        settings = Settings.of({**({} if chose_a_kernel else LIBRARY_DEFAULTS), **request.flags})
        dataset = own(settings.component)
    else:
        dataset, settings = _load_for_labelling(request)
    protect_inputs(request, dataset)
    names = _class_names(dataset, request.classes)
    session = Labelling(dataset, settings, names, dataset.labels, settings.seed)
    if journal:
        journal.append(session.header(LABELLING, journal.path, dataset.labels))
        session.journal = journal
    return session


def _load_for_labelling(request: Request) -> tuple[Dataset, Settings]:
    settings = settings_from(request.flags, LABELLING_DEFAULTS)
    dataset = load_dataset(request, settings.component)
    asked_for = request.labels or request.flags.get("label_attribute")
    if not asked_for and len(dataset.labels) == len(dataset.whole):
        dataset.labels = {}
        dataset.notes.append(
            ReadingNote("the labels beside the graph leave nothing to ask, so they are not used")
        )
    if settings.uses_kernel and settings.learner != "n-proj" and "bias" not in request.flags:
        unit = 1.0 if settings.normalized else 1 / dataset.graph.mean_weight  # K scales as this
        settings = replace(settings, bias=LABELLING_BIAS * unit)
    return dataset, settings


def _class_names(dataset: Dataset, declared: Sequence[str]) -> list[str]:
    others = sorted_names(set(dataset.labels.values()) - set(declared))
    if others and declared:
        dataset.notes.append(warning(f"the known labels add {listed(others)} to the classes"))
    names = [*declared, *others]
    if len(set(names)) < 2:
        raise InputError(
            "labelling needs at least two classes, as in ", Flag("classes", placeholder="A,B")
        )
    dataset.notes += case_warnings(names)
    return names


def _resume(request: Request, journal: Journal, own: OwnDataset | None) -> Labelling:
    assert journal.recording is not None
    header, path = journal.recording.header, journal.path
    if header.kind != LABELLING:
        raise InputError(f"{path}: this records a run, not a labelling; name another file")
    replay = Replay(Labelling, request, journal.recording, own)
    dataset = replay.session.dataset
    if dataset.component != replay.first_settings.component:
        raise InputError(
            f"{path}: it labels another ", Flag("component"), "; leave that option out"
        )
    protect_inputs(request, dataset)
    session = replay.to_the_end()
    if replay.files_changed:
        journal.append(Event("graph", **dataset.description(path, LABELLING)))
        dataset.notes += _what_changed(session, header)
    _warn_of_unused_answers(session)
    session.journal = journal
    for name in request.classes:
        if name not in session.class_names:
            session.add_class(name)
    if request.labels:
        add_new_classes(session)  # before the settings, which may name one
    session.configure(request.flags)
    answers = counted(session.trial_count, "answer")
    dataset.notes.append(ReadingNote(f"resumed {path.name} after {answers}", level=Level.NOTICE))
    if request.labels:
        add_new_labels(session)
    elif own and dataset.labels and dataset.labels != header.labels:
        dataset.notes.append(warning("the known labels have changed; the recording's own are used"))
    return session


def _what_changed(session: Labelling, before: Header) -> list[ReadingNote]:
    whole, stamp = session.dataset.whole, before.graph
    if stamp.fingerprint == whole.fingerprint:
        return [ReadingNote("the features have changed; the answers are kept", level=Level.NOTICE)]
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
    notes = [ReadingNote("; ".join(parts), level=Level.NOTICE)]
    if gone := [name for name in session.given_labels() if name not in whole.positions]:
        kept = counted(len(gone), "answer")
        notes.append(warning(f"kept {kept} for vertices that have gone: {listed(gone)}"))
    return notes


def _warn_of_unused_answers(session: Labelling) -> None:
    """A change of the graph can move an answered vertex out of the component in use."""
    whole, in_use = session.dataset.whole.positions, session.graph.positions
    answered = dict.fromkeys(event.vertex for event in session.label_events())
    if outside := [name for name in answered if name in whole and name not in in_use]:
        session.dataset.notes.append(
            warning(
                f"{counted(len(outside), 'answer')} outside the component in use: "
                f"{listed(outside)}. olg keeps and exports those, but cannot learn from them"
            )
        )
