"""olg's speed, with each peer run beside it."""

import json
import statistics
import sys
from functools import partial

import graphlearning
import igraph
import networkx as nx
import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu
from timing import OLG, duration, heading, main, process, row, seconds

import tui_olg
from tui_olg.graph.eccentricity import Eccentricities
from tui_olg.kernel.kernel import Kernels
from tui_olg.kernel.options import KernelOptions
from tui_olg.study.dataset import Dataset
from tui_olg.study.opening.explorations import explore
from tui_olg.study.settings import Settings

NETWORKX_BOUNDS = """
import sys, networkx as nx
graph = nx.read_edgelist(sys.argv[1], data=False)
print(nx.algebraic_connectivity(graph, method="tracemin_lu"), nx.diameter(graph, usebounds=True))
"""
TRIALS_TIMED = 100


def against(work, ours, peer, theirs):
    row(work, duration(ours), peer, duration(theirs), f"{theirs / ours:,.1f}×")


def laplacian(graph):
    return sparse.csc_array(sparse.diags_array(graph.degrees) - graph.adjacency)


def fresh(graph):
    return tui_olg.Graph(graph.names, graph.adjacency)


def peers(data):
    heading("work", "olg", "peer", "peer's time", "faster by")
    whole_process(data)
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


def whole_process(data):
    commands = (
        [*OLG, "bounds", "--json", *data.arguments("pubmed")],
        [sys.executable, "-c", NETWORKX_BOUNDS, data.paths("pubmed")[0]],
    )
    ours, theirs = (
        statistics.median(process(command)[0] for _ in range(5)) for command in commands
    )
    against("`olg bounds` on Pubmed, the whole process", ours, "networkx: λ₂ and diameter", theirs)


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
    session = explore(Dataset(graph, labels=labels), Settings(learner="mni"))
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


def growth(data):
    heading("`olg bounds` on", "time", "memory", "estimated")
    cases = [
        ("a 316 × 316 grid", data.grid(316)),
        ("a 1000 × 1000 grid", data.grid(1000)),
        ("Barabási-Albert, 100,000 vertices", data.scale_free(100_000)),
        ("Barabási-Albert, 1,000,000 vertices", data.scale_free(1_000_000)),
    ]
    for name, path in cases:
        elapsed, peak, printed = process([*OLG, "bounds", "--json", path])
        estimated = ", ".join(f"`{key}`" for key in json.loads(printed)["estimated"]) or "nothing"
        row(name, duration(elapsed), f"{peak:.2f} GB", estimated)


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
        session = explore(Dataset(graph, labels=labels), Settings(learner=learner))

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
    main(__doc__, {"peers": peers, "growth": growth, "flatness": flatness})
