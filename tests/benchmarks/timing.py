"""What the benchmarks share: the data, clocks, and Markdown tables."""

import argparse
import os
import platform
import statistics
import subprocess
import sys
import time
import warnings
from functools import cache
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

import networkx as nx
import numpy as np
import psutil
from scipy.spatial import Delaunay

import tui_olg

OLG = [sys.executable, "-m", "tui_olg"]
FILES = {
    "polblogs": ("polblogs/polblogs.edges", "polblogs/polblogs.clusters"),
    "citeseer": ("citeseer/edges.csv", "citeseer/group-edges.csv"),
    "cora": ("cora/cora.cites", "cora/group-edges.csv"),
    "pubmed": ("pubmed/pubmed_edgelist.txt", "pubmed/pubmed_labels.txt"),
    "dolphins": ("dolphins/dolphins.edges", "dolphins/dolphins.clusters"),
    "email": (
        "email-eu-core/email-Eu-core.txt",
        "email-eu-core/email-Eu-core-department-labels.txt",
    ),
    "yeast": ("yeast-vonmering/edges.tsv", "yeast-vonmering/labels.tsv"),
    "internet": ("as-internet/as.edges", "as-internet/as.clusters"),
    "facebook": ("facebook/facebook_edges.csv", "facebook/facebook_target.csv"),
    "github": ("github/git_edges.csv", "github/git_target.csv"),
}


class Data:
    def __init__(self, folder, scratch):
        self.folder, self.scratch = folder.resolve(), scratch.resolve()
        scratch.mkdir(parents=True, exist_ok=True)

    def paths(self, name):
        return [self.folder / part for part in FILES[name]]

    def arguments(self, name):
        edges, labels = self.paths(name)
        return [edges, "--labels", labels]

    def labelled(self, name):
        """The largest component, and its labels."""
        edges, table = self.paths(name)
        with warnings.catch_warnings(action="ignore"):
            whole = tui_olg.read_graph(edges)
            graph = whole.subgraph((whole.components == 0).nonzero()[0])
            return graph, tui_olg.read_labels(graph, table)

    def grid(self, side):
        path = self.scratch / f"grid-{side}.edges"
        if not path.exists():
            process([*OLG, "make", "grid", "--rows", side, "--columns", side, "--out", path])
        return path

    def scale_free(self, size):
        """Barabási-Albert with m = 3."""
        path = self.scratch / f"scale-free-{size}.edges"
        if not path.exists():
            nx.write_edgelist(nx.barabasi_albert_graph(size, 3, seed=0), path, data=False)
        return path

    def power_law(self, size, classes=2):
        """The arguments for that graph. A vertex has the class of one of the three it linked to."""
        path = self.scale_free(size)
        table = path.with_suffix(f".{classes}.labels")
        if not table.exists():
            edges = np.random.default_rng(0).permutation(np.sort(np.loadtxt(path, dtype=int)))
            parents = {newer: older for older, newer in edges.tolist()}
            labels = np.arange(size) % classes
            for vertex in range(4 * classes, size):
                labels[vertex] = labels[parents[vertex]]
            np.savetxt(table, np.column_stack([np.arange(size), labels]), fmt="%d")
        return [path, "--labels", table]

    def small_world(self, size):
        """A ring with 8 neighbours a vertex, and 5% of its edges moved. Its classes are arcs."""
        edges = np.array(nx.watts_strogatz_graph(size, 8, 0.05, seed=0).edges)
        return self._written(f"small-world-{size}", edges, 4 * np.arange(size) // size)

    def roads(self, size):
        """60% of a Delaunay triangulation's edges. Its classes are six rectangles."""
        random = np.random.default_rng(0)
        points = random.random((size, 2))
        corners = Delaunay(points).simplices
        sides = np.vstack([corners[:, :2], corners[:, 1:], corners[:, ::2]])
        edges = np.unique(np.sort(sides), axis=0)
        classes = (points * [3, 2]).astype(int) @ [1, 3]
        return self._written(f"roads-{size}", edges[random.random(len(edges)) < 0.6], classes)

    def _written(self, name, edges, classes):
        """Files of the edges, of every label, and of a twentieth of the labels."""
        paths = [self.scratch / f"{name}.{end}" for end in ("edges", "all", "few")]
        labels = np.column_stack([np.arange(len(classes)), classes])[np.unique(edges)]
        for path, table in zip(paths, (edges, labels, labels[::20]), strict=True):
            np.savetxt(path, table, fmt="%d")
        return paths


def seconds(work, repeats=1):
    """The median."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


# A child inherits its parent's peak memory, so a small process in between takes the measure.
MEASURER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, time.perf_counter() - start, used.ru_maxrss * 1024)
"""


def process_measures(command):
    """Its seconds of CPU and of the clock, its peak bytes, and what it printed."""
    words = [sys.executable, "-c", MEASURER, *map(str, command)]
    done = subprocess.run(words, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    printed, _, measures = done.stdout.rstrip().rpartition("\n")
    return *map(float, measures.split()), printed


def process(command):
    """Its seconds, its peak memory in GB, and what it printed."""
    _, elapsed, peak, printed = process_measures(command)
    return elapsed, peak / 1e9, printed


def duration(value):
    if value >= 1000:
        return f"{value / 60:.0f} min"
    return f"{value:.3g} s" if value >= 1 else f"{1000 * value:.3g} ms"


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def heading(*cells):
    print()
    row(*cells)
    print("|---" * len(cells) + "|")


@cache
def machine():
    cpu = platform.processor()
    if (info := Path("/proc/cpuinfo")).exists():
        names = (line for line in info.read_text().splitlines() if line.startswith("model name"))
        cpu = next(names, ":").partition(":")[2].strip()
    libraries = ("numpy", "scipy", "networkx", "textual", "igraph", "graphlearning")
    return (
        f"{cpu}, {os.cpu_count()} cores, {psutil.virtual_memory().total / 2**30:.0f} GiB, "
        f"{platform.system()}; Python {platform.python_version()}, "
        + ", ".join(f"{name} {version(name)}" for name in libraries if find_spec(name))
    )


def parser_for(description, parts):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder of real graphs")
    parser.add_argument("scratch", type=Path, help="a folder for generated graphs")
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(parts)}; by default all")
    return parser


def main(description, parts):
    arguments = parser_for(description, parts).parse_args()
    print(machine())
    for name in arguments.parts or parts:
        parts[name](Data(arguments.data, arguments.scratch))
