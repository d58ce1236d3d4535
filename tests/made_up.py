"""Seeded graphs, and workbooks. The graphs draw only on `Random.random`, which never changes."""

import io
import random
from itertools import combinations

import networkx as nx
import numpy as np
import openpyxl

from tui_olg import Graph


def lots(seed, count):
    """Numbers from 0 to 1."""
    draw = random.Random(seed).random
    return np.array([draw() for _ in range(count)])


def shuffled(seed, count):
    return np.argsort(lots(seed, count)).tolist()


def communities(sizes, chances, seed=0):
    """A stochastic block model, with its vertices numbered block by block."""
    blocks = np.repeat(np.arange(len(sizes)), sizes)
    pairs = np.array(list(combinations(range(len(blocks)), 2)))
    linked = lots(seed, len(pairs)) < np.asarray(chances)[tuple(blocks[pairs].T)]
    graph = nx.empty_graph(len(blocks))
    graph.add_edges_from(pairs[linked].tolist())
    return graph


def planted(count, size, inside, outside, seed=0):
    """Communities of one size."""
    return communities([size] * count, np.where(np.eye(count), inside, outside), seed)


def expander(size, cycles=3, seed=0):
    """Shuffled cycles laid over each other, so that nearly every vertex has the same degree."""
    graph = nx.empty_graph(size)
    for cycle in range(cycles):
        nx.add_cycle(graph, shuffled(100 * seed + cycle, size))
    return graph


def scale_free(size, links, seed=0):
    """Each new vertex links to a few earlier ones, in proportion to their degrees."""
    graph = nx.complete_graph(links + 1)
    ends = list(graph) * links
    for vertex in range(links + 1, size):
        for lot in lots(seed * size + vertex, links):
            graph.add_edge(vertex, ends[int(lot * len(ends))])
        ends += [*graph[vertex], *[vertex] * graph.degree(vertex)]
    return graph


def random_graph(seed, size=24, decades=1.0):
    """A tree and as many edges again, with weights spread over 10^±decades."""
    draw, order = random.Random(seed).random, shuffled(seed + 1000, size)
    graph = nx.Graph((order[at], order[int(draw() * at)]) for at in range(1, size))
    graph.add_edges_from((int(draw() * size), int(draw() * size)) for _ in range(size))
    for _, _, data in graph.edges(data=True):
        data["weight"] = 10 ** (decades * (2 * draw() - 1))
    return Graph.from_networkx(graph)


def workbook(**sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()
