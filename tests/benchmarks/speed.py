"""olg's speed beside other tools, and as the graph grows."""

import json
import statistics
import sys
import warnings
from functools import partial

import graphlearning
import igraph
import networkx as nx
import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu
from timing import OLG, duration, heading, main, process, row, seconds

import tui_olg
from tui_olg.graph.distances import Eccentricities
from tui_olg.kernel.kernel import Kernels
from tui_olg.kernel.kernel_options import KernelOptions
from tui_olg.session.dataset import Dataset
from tui_olg.session.exploration import Exploration, TrialPlan
from tui_olg.session.settings import Settings

NETWORKX_BOUNDS = """
import sys, networkx as nx
graph = nx.read_edgelist(sys.argv[1], data=False)
print(nx.algebraic_connectivity(graph, method="tracemin_lu"), nx.diameter(graph, usebounds=True))
"""
SCIPY_LAMBDA2 = """
import sys, numpy as np
from scipy import sparse
from scipy.sparse.linalg import lobpcg
top = open(sys.argv[1]).read(999).split("\\n")
skipped = next(at for at, line in enumerate(top) if line[0].isdigit())
csv = {"delimiter": "," if "," in top[skipped] else None, "skiprows": skipped}
ends = np.loadtxt(sys.argv[1], dtype=int, **csv).T
size = ends.max() + 1
adjacency = sparse.csr_array((np.ones(ends.shape[1]), ends), shape=(size, size))
adjacency = adjacency.maximum(adjacency.T)
degrees = adjacency.sum(axis=1)
start = np.random.default_rng(0).standard_normal((size, 1))
laplacian, diagonal = sparse.diags_array(degrees) - adjacency, sparse.diags_array(1 / degrees)
options = {"Y": np.ones((size, 1)), "tol": 1e-6, "maxiter": 2000, "largest": False}
print(lobpcg(laplacian, start, M=diagonal, **options)[0])
"""
TRIALS_TIMED = 100
SIZES = 3_000, 30_000
COMMANDS = (
    "bounds",
    "run",
    "run --learner mni",
    "run --learner c-proj",
    "run --learner blend",
    "run --active 100 --steps 100",
    "run --order adversary --steps 200",
    "compare --steps 1000",
    "predict",
)
LEARNERS = "n-proj", "1-proj", "mni", "c-proj", "gp", "blend"
CALLS = 50


def against(work, ours, peer, theirs):
    row(work, duration(ours), peer, duration(theirs), f"{theirs / ours:,.1f}×")


def laplacian(graph):
    return sparse.csc_array(sparse.diags_array(graph.degrees) - graph.adjacency)


def fresh(graph):
    return tui_olg.Graph(graph.names, graph.adjacency)


def peers(data):
    heading("work", "olg", "peer", "peer's time", "over olg's")
    whole_processes(data)
    cora, pubmed = (data.labelled(name)[0] for name in ("cora", "pubmed"))
    ours = seconds(lambda: Kernels(fresh(cora))(KernelOptions()).diagonal, 9)
    theirs = seconds(partial(np.linalg.pinv, laplacian(cora).toarray()))
    against("the kernel and its exact diagonal, Cora", ours, "`numpy.linalg.pinv`", theirs)

    network = igraph.Graph(np.column_stack(pubmed.edges[:2]).tolist())
    ours = seconds(lambda: Eccentricities(pubmed).all(), 3)
    against("all eccentricities, Pubmed", ours, "igraph", seconds(network.eccentricity))

    reading(data)
    one_trial(data)
    whole_pass(data, pubmed)


def bounds(path):
    return [*OLG, "bounds", "--json", path]


def script(source, path):
    """On one BLAS thread, which is these scripts' quickest."""
    return ["env", "OPENBLAS_NUM_THREADS=1", sys.executable, "-c", source, path]


def medians(*commands, repeats=5):
    """Taking turns, so that a change in the machine's load falls on all alike."""
    rounds = [[process(command)[0] for command in commands] for _ in range(repeats)]
    return map(statistics.median, zip(*rounds, strict=True))


def whole_processes(data):
    for name, title, source, peer in (
        ("pubmed", "Pubmed", NETWORKX_BOUNDS, "networkx: λ₂ and diameter"),
        ("github", "github", SCIPY_LAMBDA2, "scipy's LOBPCG: λ₂ alone"),
    ):
        path = data.paths(name)[0]
        ours, theirs = medians(bounds(path), script(source, path))
        against(f"`olg bounds` on {title}, the whole process", ours, peer, theirs)


def reading(data):
    ends = np.random.default_rng(0).integers(200_000, size=(1_000_000, 2)).tolist()
    path = data.scratch / "million.edges"
    path.write_text("".join(f"v{one} v{other}\n" for one, other in ends))
    ours, theirs = (
        seconds(partial(read, path), 3) for read in (tui_olg.read_graph, nx.read_edgelist)
    )
    against("reading a million edges", ours, "`networkx.read_edgelist`", theirs)


def one_trial(data):
    """With every score brought up to date after each, as on screen."""
    graph, labels = data.labelled("pubmed")
    session = Exploration(TrialPlan.of(Dataset(graph, labels=labels), Settings(learner="mni")))
    model = graphlearning.ssl.laplace(sparse.csr_matrix(graph.adjacency))

    def play(count):
        session.go_to(session.trial_count + count)
        session.catch_up().scores()

    for share in (0.05, 0.9):
        play(int(share * len(graph)) - session.trial_count)
        seen = np.array(session.catch_up().labelled)
        theirs = seconds(partial(model.fit, seen, session.known[seen]), 5)
        ours = seconds(lambda: [play(1) for _ in range(TRIALS_TIMED)]) / TRIALS_TIMED
        against(
            f"one MNI trial, Pubmed, {share:.0%} labelled", ours, "GraphLearning's refit", theirs
        )


def whole_pass(data, pubmed):
    grounded = sparse.csc_array(laplacian(pubmed)[1:, 1:])
    factors = splu(grounded, "MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True})

    def solve_for_each_trial():
        for vertex in range(len(pubmed) - 1):
            factors.solve(np.eye(1, len(pubmed) - 1, vertex)[0])

    ours = process([*OLG, "run", *data.arguments("pubmed"), "--learner", "mni"])[0]
    theirs = seconds(solve_for_each_trial)
    against("a pass of MNI, Pubmed, the whole process", ours, "one `splu` solve a trial", theirs)


def commands(data):
    """On graphs that no cost in `solver_choice` was fitted to."""
    graphs = {
        f"{family}, {size:,}": make(size)
        for family, make in (("roads", data.roads), ("small world", data.small_world))
        for size in SIZES
    }

    def measure(command, edges, every_label, few_labels):
        labels = few_labels if command == "predict" else every_label
        return process([*OLG, *command.split(), edges, "--labels", labels])[0]

    heading("command", *graphs)
    for command in COMMANDS:
        row(f"`{command}`", *(duration(measure(command, *paths)) for paths in graphs.values()))


def library(data):
    edges, every_label, few_labels = data.roads(SIZES[-1])
    graph = tui_olg.read_graph(edges)
    truth, known = (tui_olg.read_labels(graph, path) for path in (every_label, few_labels))
    heading(
        "learner",
        "the first `suggest`",
        "`suggest`, `learn`",
        "`learn`, `bound`",
        "`undo`, `scores`",
    )
    for learner in LEARNERS:
        run = tui_olg.Run(graph, learner=learner, labels=known)
        row(learner, *map(duration, calls_of(run, truth, known)))


def calls_of(run, truth, known):
    """What `undo` puts off is done by asking for the scores."""
    coming = (vertex for vertex in run.vertices if vertex not in known)

    def learn(vertex):
        run.learn(vertex, truth[vertex])

    return (
        seconds(run.suggest),
        seconds(lambda: learn(run.suggest()), CALLS),
        seconds(lambda: (learn(next(coming)), run.bound), CALLS // 5),
        seconds(lambda: (run.undo(), run.scores()), CALLS // 5),
    )


def sizes(data):
    heading("`olg bounds` on", "vertices", "time", "memory", "estimated")
    for side in (316, 1000):
        row("a square grid", *one_size(data.grid(side)))
    for size in (100_000, 1_000_000):
        row("a power-law graph", *one_size(data.scale_free(size)))


def one_size(path):
    elapsed, peak, printed = process(bounds(path))
    report = json.loads(printed)
    names = {"lambda2": "λ₂", "diameter": "diameter", "max_kernel_diagonal": "max Kᵢᵢ"}
    estimated = ", ".join(name for key, name in names.items() if key in report["estimated"])
    return f"{report['vertices']:,}", duration(elapsed), f"{peak:.2f} GB", estimated or "nothing"


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    parts = peers, commands, library, sizes
    main(__doc__, {part.__name__: part for part in parts})
