"""`bounds` and `compare`, which return what the commands print as JSON."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from concurrent.futures import Executor
from typing import Any

from tui_olg.api.conversions import Component, dataset_of, steps_of
from tui_olg.api.wording import public, warn_of
from tui_olg.base.messages import warning
from tui_olg.files.options import split_list
from tui_olg.graph.graph import Graph
from tui_olg.learning.learners import PAPERS_LEARNERS
from tui_olg.session.comparing.sweep import (
    LEAST_DEMANDING,
    broken_bounds,
    compare_on,
    variants_among,
)
from tui_olg.session.exploration import Exploration
from tui_olg.session.opening.explorations import explore, require_labels
from tui_olg.session.readouts.graph_json import graph_json
from tui_olg.session.readouts.graph_report import GraphReport
from tui_olg.session.settings import Settings


@public
def bounds(
    graph: Graph,
    labels: Mapping[Any, Hashable] | None = None,
    *,
    positive: Hashable | None = None,
    component: Component = "largest",
    bias: float = 0.0,
    noise: float = 0.0,
    ridge: float = 0.0,
    normalized: bool = False,
    exact: bool = False,
) -> dict[str, Any]:
    """What `olg bounds --json` prints."""
    settings = Settings(bias=bias, noise=noise, ridge=ridge, normalized=normalized)
    settings = settings.updated({"positive": positive, "component": component})
    session = _exploration(graph, labels, settings)
    session.dataset.structure.exact = exact
    return graph_json(GraphReport(session))


@public
def compare(
    graph: Graph,
    labels: Mapping[Any, Hashable],
    *,
    learners: Sequence[str | type] | type = PAPERS_LEARNERS,
    strategies: Sequence[str] = ("progress",),
    active: int = 0,
    steps: int | None = None,
    repeats: int = 5,
    seed: int = 0,
    order: str = "random",
    trials: Iterable[Hashable] | None = None,
    positive: Hashable | None = None,
    component: Component = "largest",
    bias: float = 0.0,
    noise: float = 0.0,
    ridge: float = 0.0,
    normalized: bool = False,
    features: Any = None,
    executor: Executor | None = None,
) -> dict[str, Any]:
    """What `olg compare --json` prints. The runs go to `executor`, or else are played here."""
    settings = Settings(bias=bias, noise=noise, ridge=ridge, normalized=normalized)
    settings = settings.updated({"positive": positive, "component": component})
    settings = settings.updated({"seed": seed, "active": active, "steps": steps, "order": order})
    variants = variants_among(_listed(learners))
    session = _exploration(graph, labels, settings.updated(LEAST_DEMANDING), features)
    if trials is not None:
        steps_given = steps_of(session, trials)
        session = explore(session.dataset, session.settings, steps_given)
    require_labels(session)
    report = compare_on(session, variants, _listed(strategies), repeats, executor)
    warn_of(map(warning, broken_bounds(report)))
    return report


def _listed(names: Any) -> Any:
    """One name, or one class, is a list of one."""
    if isinstance(names, type):
        return [names]
    return split_list(names) if isinstance(names, str) else names


def _exploration(
    graph: Graph, labels: Mapping[Any, Hashable] | None, settings: Settings, features: Any = None
) -> Exploration:
    dataset = dataset_of(graph, labels, settings.component, features)
    warn_of(dataset.notes, depth=4)
    return explore(dataset, settings)
