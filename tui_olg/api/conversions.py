"""Between a caller's own vertices, classes and warnings, and olg's names and notes."""

from collections.abc import Hashable, Iterable, Mapping
from typing import Any, Literal

from tui_olg.api.wording import warn_of as warn_of
from tui_olg.base.errors import InputError
from tui_olg.base.notes import warning
from tui_olg.base.text import quoted
from tui_olg.graph.graph import Graph
from tui_olg.graph.names import clean_name, names_of
from tui_olg.study.dataset import Dataset
from tui_olg.study.sessions.session import Session
from tui_olg.study.sessions.steps import Step

Component = Literal["largest", "all"] | int


def require_graph(graph: object) -> None:
    if not isinstance(graph, Graph):
        raise TypeError(
            "expected a tui_olg.Graph; see read_graph, Graph.from_edges and Graph.from_networkx"
        )


def dataset_of(graph: Graph, labels: Mapping[Any, Hashable] | None, component: str) -> Dataset:
    require_graph(graph)
    given = present(labels)
    classes = dict.fromkeys(given.values())
    class_names = dict(zip(classes, names_of(classes), strict=True))
    by_name = {
        graph.names[position_of(graph, key)]: class_names[label] for key, label in given.items()
    }
    dataset = Dataset(graph, component, by_name)
    dataset.notes = [warning(note) for note in dataset.notes if component == "largest"]
    return dataset


def present(labels: Mapping[Any, Hashable] | None) -> dict[Any, Hashable]:
    """The labels without those that are None or NaN."""
    items = () if labels is None else labels.items()
    return {key: label for key, label in items if label is not None and label == label}


def position_of(graph: Graph, vertex: Hashable) -> int:
    position = graph.key_positions.get(vertex)
    return graph.position(clean_name(str(vertex))) if position is None else position


def steps_of(session: Session, vertices: Iterable[Hashable]) -> list[Step]:
    """Trials on these vertices, with their own labels."""
    whole, steps = session.dataset.whole, []
    for vertex in vertices:
        name = whole.names[position_of(whole, vertex)]
        position = session.graph.positions.get(name)
        if position is None or position not in session.oracle:
            raise InputError(f"{quoted(name)} has no label, or is outside the component in use")
        steps.append(Step(position, session.oracle[position]))
    return steps
