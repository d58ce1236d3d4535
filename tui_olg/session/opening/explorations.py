"""From a request to an exploration."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from tui_olg.base.errors import InputError
from tui_olg.base.messages import Note, warning
from tui_olg.base.text import counted, listed, vertex_count
from tui_olg.files.bundled import locate
from tui_olg.files.recordings.format import RUN
from tui_olg.files.recordings.reader import is_recording, parse_recording
from tui_olg.files.source import Source
from tui_olg.files.vertices.trials import read_trial_list
from tui_olg.session.dataset import Dataset
from tui_olg.session.exploration import Exploration
from tui_olg.session.history import History
from tui_olg.session.opening.features import load_features, load_recorded_features, warn_if_unused
from tui_olg.session.opening.loading import load_dataset, open_source, reading_from
from tui_olg.session.opening.recorded_graph import recorded_dataset, recorded_settings
from tui_olg.session.opening.recordings import Replayer
from tui_olg.session.request import Request
from tui_olg.session.saving import check_outputs
from tui_olg.session.settings import Settings
from tui_olg.session.steps import Step, mark_drawn

NO_CLASSES = ("-1", "+1")


def open_exploration(request: Request) -> Exploration:
    check_outputs(request)
    session = _open(request)
    warn_if_unused(session)
    return session


def _open(request: Request) -> Exploration:
    source = trials_source(request)
    if source and request.flags.get("order", "random") != "random":
        raise InputError(f"{source.name} fixes the order of the trials; leave --order out")
    if source and is_recording(source.data):
        return _replay(request, source)
    if request.graph is None:
        raise InputError(
            f"{request.trials}: not a recording; a plain trial list needs --graph FILE"
        )
    reading = reading_from(request.flags)
    settings = Settings().updated(request.flags)
    dataset = load_dataset(request, reading, settings.component)
    load_features(dataset, request)
    if source is None:
        return explore(dataset, settings)
    known = dataset.whole.positions
    trials, warnings = read_trial_list(source, reading, known, dataset.labels, settings.positive)
    positions = dataset.graph.positions
    steps = [Step(positions[vertex], label) for vertex, label in trials if vertex in positions]
    dataset.notes += warnings
    _note_outside(dataset, len(trials) - len(steps))
    return explore(dataset, settings, steps)


def explore(
    dataset: Dataset,
    settings: Settings,
    trials: Sequence[Step] | None = None,
    given: Sequence[Step] = (),
    class_names: Iterable[str] = (),
) -> Exploration:
    oracle = dataset.in_use(dataset.labels)
    own = [*given, *(trials or ())]
    if overruled := sum(oracle.get(step.vertex, step.label) != step.label for step in trials or ()):
        dataset.notes.append(
            warning(
                f"in {counted(overruled, 'trial')} the trial's own label differs from the "
                "labels file's, and wins"
            )
        )
    oracle |= {step.vertex: step.label for step in reversed(own)}
    names = {*class_names, *oracle.values(), *(step.label for step in own)}
    if len(names) < 2 or (settings.positive and settings.positive not in names):
        names.update(dataset.labels.values())  # a class may lie wholly outside the component
    if len(names) == 1 and settings.positive is None:
        settings = replace(settings, positive=next(iter(names)))
    if oracle and (unlabelled := len(dataset.graph) - len(oracle)):
        dataset.notes.append(Note(f"{vertex_count(unlabelled)} in use without a label"))
    if not names and settings.positive:
        raise InputError("--positive: there are no labels; give them with --labels FILE")
    return Exploration(dataset, settings, sorted(names) or NO_CLASSES, oracle, trials, given)


def trials_source(request: Request) -> Source | None:
    if request.trials is None:
        return None
    if request.trials == "-":
        return open_source("-", request)
    path, _ = locate(request.trials, ".jsonl")
    return Source.open(path)


def _replay(request: Request, source: Source) -> Exploration:
    recording = parse_recording(source.name, source.data)
    dataset = recorded_dataset(request, recording, source.name)
    load_recorded_features(dataset, request, recording.header, source.name)
    replayer = Replayer(History, dataset, recording, source.name, request.flags)
    past = replayer.apply_all(recording.events)
    _note_outside(dataset, past.answers_outside)
    # The recording's trials already show what --active and --steps did.
    settings = past.settings.updated({"active": 0, "steps": None, **request.flags})
    given, trials = past.steps[: past.given], past.steps[past.given :]
    if recording.header.kind == RUN and past.settings.order == "random":
        seed = recorded_settings(recording.header, source.name).seed
        trials = list(mark_drawn(trials, dataset.in_use(recording.header.labels), seed))
    session = explore(dataset, settings, trials, given, past.class_names)
    session.preface = past.preface
    return session


def _note_outside(dataset: Dataset, count: int) -> None:
    if count:
        trials = counted(count, "trial")
        dataset.notes.append(warning(f"skipped {trials} outside the component in use"))


def require_labels(session: Exploration) -> None:
    if session.oracle:
        return
    labels = session.dataset.labels
    elsewhere = f" in the component in use, only {listed(labels, 3)}" if labels else ""
    raise InputError(
        f"{session.dataset.name}: there are no labels{elsewhere} to learn from; "
        "give them with --labels FILE or --label-attribute NAME"
    )
