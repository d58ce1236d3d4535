"""The public `Kernel`."""

from tui_olg.api.conversions import require_graph
from tui_olg.api.wording import public
from tui_olg.graph.graph import Graph
from tui_olg.kernel.kernel import Kernels
from tui_olg.kernel.options import KernelOptions
from tui_olg.learning.public_kernel import PublicKernel


class Kernel(PublicKernel):
    """A graph's kernel, which is never formed whole. A vertex is a position in `graph.vertices`."""

    @public
    def __init__(
        self,
        graph: Graph,
        *,
        bias: float = 0.0,
        noise: float = 0.0,
        ridge: float = 0.0,
        normalized: bool = False,
    ) -> None:
        require_graph(graph)
        super().__init__(Kernels(graph), KernelOptions(bias, noise, ridge, normalized))
