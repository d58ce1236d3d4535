"""`predict`, which returns what the command prints as JSON."""

from collections.abc import Hashable
from typing import Any

from tui_olg.api.conversions import Component, Labels, dataset_of, present, public, warn_of
from tui_olg.graph.graph import Graph
from tui_olg.graph.names import names_of
from tui_olg.session.prediction import Prediction, predicting_settings
from tui_olg.session.settings import one_variant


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
) -> dict[str, Any]:
    """What `olg predict --json` prints, with the caller's own vertices and classes.

    A learner's kernel options go in its name, as in "mni:bias=0.1".
    """
    flags = {"positive": positive, "seed": seed, **one_variant(learner)}
    settings = predicting_settings(flags if component is None else flags | {"component": component})
    given = present(graph, labels)
    session = Prediction(dataset_of(graph, given, settings.component, features), settings)
    classes = dict.fromkeys(given.values())
    own = dict(zip(names_of(classes), classes, strict=True))
    in_order = [own.get(name, name) for name in session.classes.names]
    report = session.report(in_order) | {"predictions": session.rows(in_order)}
    warn_of([*session.dataset.notes, *session.cautions()])
    return report
