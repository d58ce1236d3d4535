"""`bounds`, `compare` and `predict`, which return what the commands print as JSON."""

from collections.abc import Hashable, Iterable, Sequence
from concurrent.futures import Executor
from typing import Any, Self

from tui_olg.api import conversions
from tui_olg.api.conversions import Component, Labels, flags_of, present, public, warn_of
from tui_olg.base.errors import InputError
from tui_olg.base.messages import warning
from tui_olg.files.reading_options import split_list
from tui_olg.graph.graph import Graph
from tui_olg.jobs.comparison import broken_bounds, compare_on, variants_among
from tui_olg.jobs.learning_curve import learning_curve
from tui_olg.jobs.prediction import Prediction
from tui_olg.learning.learners import PAPERS_LEARNERS
from tui_olg.session.dataset import Dataset
from tui_olg.session.exploration import Exploration, TrialPlan
from tui_olg.session.readouts.graph_report import GraphReport, graph_json
from tui_olg.session.settings import PREDICTING_DEFAULTS, Settings, one_variant, settings_from
from tui_olg.summaries.blocks import Block, as_text
from tui_olg.summaries.bounds import graph_summary
from tui_olg.summaries.compare import comparison_summary
from tui_olg.summaries.predict import prediction_summary


class Report(dict[str, Any]):
    """A dict that shows itself as its command's summary. `dict(report)` shows every key."""

    summary = ""

    @classmethod
    def of(cls, figures: dict[str, Any], summary: Iterable[Block]) -> Self:
        report = cls(figures)
        report.summary = as_text(summary)
        return report

    def __repr__(self) -> str:
        return self.summary or dict.__repr__(self)

    def __str__(self) -> str:
        return dict.__repr__(self)  # `print` is for programs, which may read what it wrote


@public
def bounds(
    graph: Graph,
    labels: Labels | None = None,
    *,
    positive: Hashable | None = None,
    component: Component | None = None,
    exact: bool = False,
    **options: float | bool,
) -> dict[str, Any]:
    """What `olg bounds --json` prints."""
    settings = Settings.of(flags_of(options, positive=positive, component=component))
    session = Exploration(TrialPlan.of(_dataset(graph, labels, settings), settings))
    report = GraphReport.started(session, exact)
    return Report.of(graph_json(report), graph_summary(report))


@public
def compare(
    graph: Graph | Sequence[Graph],
    labels: Labels | Sequence[Labels],
    *,
    learners: Sequence[str | type] | type = PAPERS_LEARNERS,
    strategies: Sequence[str] = (Settings.strategy,),
    active: int | None = None,
    steps: int | None = None,
    repeats: int = 5,
    seed: int | None = None,
    order: str | None = None,
    trials: Iterable[Hashable] | None = None,
    positive: Hashable | None = None,
    component: Component | None = None,
    features: Any = None,
    executor: Executor | None = None,
    **options: float | bool,
) -> dict[str, Any]:
    """What `olg compare --json` prints. The runs go to `executor`, or else are played here.

    A list of graphs takes a list of labels, and of any features, with an entry for each.
    """
    sequence = flags_of({}, seed=seed, active=active, steps=steps, order=order)
    settings = Settings.of(flags_of(options, positive=positive, component=component) | sequence)
    variants = variants_among(_listed(learners))
    vertices = None if trials is None else list(trials)
    plans = []
    for own_graph, own_labels, own_features in _by_graph(graph, labels, features):
        dataset = _dataset(own_graph, own_labels, settings, own_features)
        listed = None if vertices is None else conversions.steps_of(dataset, vertices)
        plans.append(TrialPlan.of(dataset, settings, listed))
        plans[-1].require_labels()
    names = [f"graph {place}" for place in range(len(plans))]
    report = compare_on(plans, names, variants, _listed(strategies), repeats, executor)
    warn_of(map(warning, broken_bounds(report)))
    return Report.of(report, comparison_summary(report, plans))


def _by_graph(graphs: Any, labels: Any, features: Any) -> list[tuple[Graph, Labels, Any]]:
    if not isinstance(graphs, list | tuple):
        return [(graphs, labels, features)]
    if not graphs:
        raise InputError("a comparison needs at least one graph")
    features = [None] * len(graphs) if features is None else features
    for what, given in (("labels", labels), ("features", features)):
        if not isinstance(given, list | tuple) or len(given) != len(graphs):
            raise InputError(f"a list of graphs needs a list of {what}, with an entry for each")
    return list(zip(graphs, labels, features, strict=True))


def _listed(names: Any) -> Any:
    """One name, or one class, is a list of one."""
    if isinstance(names, type):
        return [names]
    return split_list(names) if isinstance(names, str) else names


@public
def predict(
    graph: Graph,
    labels: Labels,
    *,
    features: Any = None,
    learner: str | type = "blend",
    positive: Hashable | None = None,
    component: Component | None = None,
    seed: int = 0,
    curve: bool = False,
) -> dict[str, Any]:
    """What `olg predict --json` prints, with the caller's own vertices and classes.

    A learner's kernel options go in its name, as in "mni:bias=0.1".
    """
    flags = flags_of({}, positive=positive, seed=seed, component=component)
    settings = settings_from(flags | one_variant(learner), PREDICTING_DEFAULTS)
    given = present(graph, labels)
    dataset = conversions.dataset_of(graph, given, settings.component, features)
    session = Prediction(dataset, settings)
    own = conversions.class_keys(given.values())
    in_order = [own.get(name, name) for name in session.classes.names]
    report = session.report(in_order) | {"predictions": session.rows(in_order)}
    if curve:
        report |= learning_curve(session)
    warn_of([*session.dataset.notes, *session.cautions()])
    return Report.of(report, prediction_summary(session, report))


def _dataset(
    graph: Graph, labels: Labels | None, settings: Settings, features: Any = None
) -> Dataset:
    dataset = conversions.dataset_of(graph, present(graph, labels), settings.component, features)
    warn_of(dataset.notes, depth=4)
    return dataset
