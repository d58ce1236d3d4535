"""The public `Kernel`."""

from tui_olg.api.conversions import flags_of, public, require_graph
from tui_olg.graph.graph import Graph
from tui_olg.kernel.kernel import Kernels
from tui_olg.kernel.options import KernelOptions
from tui_olg.learning.learners.own import PublicKernel


class Kernel(PublicKernel):
    """A graph's kernel, which is never formed whole. A vertex is a position in `graph.vertices`."""

    @public
    def __init__(self, graph: Graph, **options: float | bool) -> None:
        require_graph(graph)
        super().__init__(Kernels(graph), KernelOptions.of(flags_of(options)))
