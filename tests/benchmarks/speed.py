"""olg's speed, with each peer run beside it."""

import json
import statistics
import subprocess
import sys
from functools import partial

import graphlearning
import igraph
import networkx as nx
import numpy as np
from scipy import sparse
from scipy.sparse.linalg import cg, splu
from timing import OLG, duration, heading, main, process, row, seconds

import tui_olg
from tui_olg.base.threads import cores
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
BUSY_A_CORE = 3


def against(work, ours, peer, theirs):
    row(work, duration(ours), peer, duration(theirs), f"{theirs / ours:,.1f}×")


def laplacian(graph):
    return sparse.csc_array(sparse.diags_array(graph.degrees) - graph.adjacency)


def fresh(graph):
    return tui_olg.Graph(graph.names, graph.adjacency)


def peers(data):
    heading("work", "olg", "peer", "peer's time", "faster by")
    whole_processes(data)
    cora, pubmed = (data.labelled(name)[0] for name in ("cora", "pubmed"))
    ours = seconds(lambda: Kernels(fresh(cora))(KernelOptions()).diagonal, 9)
    theirs = seconds(partial(np.linalg.pinv, laplacian(cora).toarray()))
    against("the kernel and its exact diagonal, Cora", ours, "`numpy.linalg.pinv`", theirs)

    network = igraph.Graph(np.column_stack(pubmed.edges[:2]).tolist())
    ours = seconds(lambda: Eccentricities(pubmed).all(), 3)
    against("all eccentricities, Pubmed", ours, "igraph", seconds(network.eccentricity))

    reading(data)
    for name in ("cora", "pubmed"):
        one_trial(data, name)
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
        ("facebook", "facebook", SCIPY_LAMBDA2, "scipy's LOBPCG: λ₂ alone"),
        ("github", "github", SCIPY_LAMBDA2, "scipy's LOBPCG: λ₂ alone"),
    ):
        path = data.paths(name)[0]
        ours, theirs = medians(bounds(path), script(source, path))
        against(f"`olg bounds` on {title}, the whole process", ours, peer, theirs)


def busy_machine(data):
    heading("`olg bounds` on Pubmed", "as it comes", "on one thread", "on BLAS's own threads")
    command = bounds(data.paths("pubmed")[0])
    commands = [["env", f"OPENBLAS_NUM_THREADS={count}", *command] for count in (1, cores())]
    row("an idle machine", *map(duration, medians(command, *commands)))
    spin = [sys.executable, "-c", "while True: pass"]
    spinners = [subprocess.Popen(spin) for _ in range(BUSY_A_CORE * cores())]
    try:
        row(f"{BUSY_A_CORE} busy processes a core", *map(duration, medians(command, *commands)))
    finally:
        for spinner in spinners:
            spinner.kill()
            spinner.wait()


def reading(data):
    ends = np.random.default_rng(0).integers(200_000, size=(1_000_000, 2)).tolist()
    path = data.scratch / "million.edges"
    path.write_text("".join(f"v{one} v{other}\n" for one, other in ends))
    ours, theirs = (
        seconds(partial(read, path), 3) for read in (tui_olg.read_graph, nx.read_edgelist)
    )
    against("reading a million edges", ours, "`networkx.read_edgelist`", theirs)


def one_trial(data, name):
    """In a known sequence, and alone, with every score brought up to date after each."""
    graph, labels = data.labelled(name)
    session = Exploration(TrialPlan.of(Dataset(graph, labels=labels), Settings(learner="mni")))
    model = graphlearning.ssl.laplace(sparse.csr_matrix(graph.adjacency))

    def play(count):
        session.go_to(session.trial_count + count)
        session.catch_up().scores()

    for share in (0.05, 0.9):
        play(int(share * len(graph)) - session.trial_count)
        seen = np.array(session.catch_up().labelled)
        theirs = seconds(partial(model.fit, seen, session.known[seen]), 5)
        times = {
            "in a sequence": seconds(partial(play, TRIALS_TIMED)),
            "alone": seconds(lambda: [play(1) for _ in range(TRIALS_TIMED)]),
        }
        for how, ours in times.items():
            work = f"an MNI trial {how}, {name.title()}, {share:.0%} labelled"
            against(work, ours / TRIALS_TIMED, "GraphLearning's refit", theirs)


def whole_pass(data, pubmed):
    grounded = sparse.csc_array(laplacian(pubmed)[1:, 1:])
    factors = splu(grounded, "MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True})

    def solve_for_each_trial():
        for vertex in range(len(pubmed) - 1):
            factors.solve(np.eye(1, len(pubmed) - 1, vertex)[0])

    theirs = seconds(solve_for_each_trial)
    for learner, title in (("1-proj", "1-Proj"), ("mni", "MNI")):
        ours, peak, _ = process([*OLG, "run", *data.arguments("pubmed"), "--learner", learner])
        work = f"`olg run` on Pubmed, {title}, the whole process ({peak:.2f} GB)"
        against(work, ours, "one `splu` solve a trial", theirs)


def long_passes(data):
    heading("`olg run`, the whole process", "olg", "peer", "peer's time", "faster by")
    trials_without_a_factor(data)
    points = data.neighbours(12_000)
    for title, (edges, table) in (
        ("Pubmed", data.paths("pubmed")),
        ("12,000 points", (points, points.with_suffix(".labels"))),
    ):
        ours, peak, _ = process([*OLG, "run", edges, "--labels", table, "--learner", "blend"])
        graph = tui_olg.read_graph(edges)
        labels = tui_olg.read_labels(graph, table)
        _, known = np.unique([labels[vertex] for vertex in graph.vertices], return_inverse=True)
        model = graphlearning.ssl.laplace(sparse.csr_matrix(graph.adjacency))
        order = np.random.default_rng(0).permutation(len(graph))
        seen = [order[: int(share * len(graph))] for share in np.arange(0.05, 1, 0.1)]
        refit = statistics.mean(seconds(partial(model.fit, some, known[some])) for some in seen)
        peer = "GraphLearning's refit at each trial, from ten"
        against(f"`blend`, {title} ({peak:.2f} GB)", ours, peer, refit * len(graph))
    cycling(data)


def trials_without_a_factor(data, trials=3_000):
    path = data.neighbours(30_000)
    command = [*OLG, "run", path, "--labels", path.with_suffix(".labels"), "--steps", trials]
    matrix = laplacian(tui_olg.read_graph(path)).tocsr()
    size = matrix.shape[0]
    diagonal = sparse.diags_array(1 / matrix.diagonal())
    solve = partial(cg, matrix, np.eye(1, size)[0] - 1 / size, rtol=1e-12, M=diagonal)
    work = f"a 1-Proj trial, 30,000 points, over {trials:,}"
    against(work, process(command)[0] / trials, "one solve by scipy's `cg`", seconds(solve, 21))


def cycling(data):
    command = [*OLG, "run", *data.arguments("email"), "--learner", "c-proj", "--json"]
    ours, _, printed = process(command)
    graph, _ = data.labelled("email")
    trials = json.loads(printed)["trials"]
    order = np.array([graph.position(trial["vertex"]) for trial in trials])
    labels = np.array([trial["label"] for trial in trials])

    def by_the_definition():
        k = np.linalg.pinv(laplacian(graph).toarray(), hermitian=True)
        for y in np.where(labels == np.unique(labels)[:, None], 1.0, -1.0):
            g = np.zeros(len(k))
            for count, vertex in enumerate(order, 1):
                if y[count - 1] * g[vertex] < 1:
                    g += (y[count - 1] - g[vertex]) / k[vertex, vertex] * k[vertex]
                at = -1
                while len(wrong := np.flatnonzero(y[:count] * g[order[:count]] <= 1e-9)):
                    at = wrong[wrong.searchsorted(at + 1) % len(wrong)]
                    g += (y[at] - g[order[at]]) / k[order[at], order[at]] * k[order[at]]

    against("C-Proj, email-eu-core", ours, "numpy on the dense K", seconds(by_the_definition))


def sizes(data):
    heading("`olg bounds` on", "vertices", "time", "memory", "estimated", "scipy's λ₂ alone")
    families = [
        ("an expander", data.expander, (5_000, 10_000, 15_000, 20_000, 30_000, 40_000)),
        ("10 neighbours", data.neighbours, (6_000, 9_000, 12_000, 18_000, 24_000, 30_000)),
        ("a cubic mesh", data.cube, (20, 28, 34, 40, 46)),
        ("a square grid", data.grid, (100, 200, 316)),
        ("Barabási-Albert", data.scale_free, (10_000, 20_000, 50_000, 100_000)),
    ]
    for family, make, steps in families:
        for path in map(make, steps):
            cells = one_size(path)
            row(family, *cells, duration(process(script(SCIPY_LAMBDA2, path))[0]))


def a_million(data):
    heading("`olg bounds` on", "vertices", "time", "memory", "estimated")
    row("a square grid", *one_size(data.grid(1000)))
    row("Barabási-Albert", *one_size(data.scale_free(1_000_000)))


def one_size(path):
    elapsed, peak, printed = process(bounds(path))
    report = json.loads(printed)
    names = {"lambda2": "λ₂", "diameter": "diameter", "max_kernel_diagonal": "max Kᵢᵢ"}
    estimated = ", ".join(name for key, name in names.items() if key in report["estimated"])
    return f"{report['vertices']:,}", duration(elapsed), f"{peak:.2f} GB", estimated or "nothing"


def flatness(data):
    heading(
        "Pubmed, one at a time",
        "after 1,000",
        "after 10,000",
        "after 18,000",
        "one back",
        "a far jump back",
    )
    graph, labels = data.labelled("pubmed")
    for learner, title in (("1-proj", "1-Proj"), ("mni", "MNI")):
        session = Exploration(
            TrialPlan.of(Dataset(graph, labels=labels), Settings(learner=learner))
        )

        def go(trial, session=session):
            session.go_to(trial)
            session.catch_up().scores()

        means = []
        for start in (1_000, 10_000, 18_000):
            go(start)
            means.append(
                seconds(lambda start=start: list(map(go, range(start + 1, start + 1101)))) / 1100
            )
        back = seconds(lambda: list(map(go, range(19_099, 19_049, -1)))) / 50
        row(title, *map(duration, (*means, back, seconds(partial(go, 9_000)))))


if __name__ == "__main__":
    parts = peers, long_passes, busy_machine, sizes, a_million, flatness
    main(__doc__, {part.__name__.replace("_", "-"): part for part in parts})
