"""The public `regions`."""

from collections.abc import Hashable

from tui_olg.api.conversions import public, require_graph
from tui_olg.graph.graph import Graph
from tui_olg.session.dataset import Dataset
from tui_olg.session.groupings import region_grouping
from tui_olg.session.settings import Settings


@public
def regions(graph: Graph, *, seed: int = 0) -> dict[Hashable, str]:
    """Each vertex's region, named as `--by region` names it."""
    require_graph(graph)
    settings = Settings.of({"seed": seed, "component": "all"})
    found = region_grouping(Dataset(graph, settings.component), settings.seed)
    names = [found.values[place] for place in found.places.tolist()]
    return dict(zip(graph.vertices, names, strict=True))
