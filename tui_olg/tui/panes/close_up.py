"""The vertices around one, for a picture that has room for only some of them."""

from collections.abc import Sequence

import numpy as np

from tui_olg.base.arrays import Floats, Ints
from tui_olg.graph.stress import stress_layout
from tui_olg.tui.state import State
from tui_olg.worker.updates import Scene

HOPS = 3


def nearest(state: State, centre: int, most: int, pulling: Sequence[int]) -> Ints:
    """Ring by ring, in order of number. Those that are `pulling` are the last to be left out."""
    members = ring = np.array([centre])
    for _ in range(HOPS):
        if len(members) == most:
            break
        reached, links = np.unique(state.scene.edges_from(ring)[:, 1], return_counts=True)
        is_new = ~np.isin(reached, members)
        ring = _fair_sample(state, reached[is_new], links[is_new], most - len(members), pulling)
        members = np.concatenate([members, ring])
    return np.sort(members)


def _fair_sample(state: State, ring: Ints, links: Ints, room: int, pulling: Sequence[int]) -> Ints:
    """Each class keeps its share of the ring, as do the revealed and the mistaken within it."""
    if len(ring) <= room:
        return ring
    now = state.now
    sure = ring[np.isin(ring, pulling)][:room]
    label = state.labels[ring] if state.mode.knows_truth else now.predicted[ring]
    shown = np.where(now.revealed[ring], now.labels[ring], now.predicted[ring])
    # Like vertices lie together in this order, so evenly spaced places make a fair sample.
    order = np.lexsort((-links, state.log.mistakes_at[ring] > 0, now.revealed[ring], label, shown))
    places = ((np.arange(room) + 0.5) * len(ring) / room).astype(int)

    # A vertex that must be drawn takes the nearest of those places.
    is_taken = np.zeros(room, dtype=bool)
    for own in np.flatnonzero(np.isin(ring[order], sure)).tolist():
        given_up = np.where(is_taken, len(ring), np.abs(places - own)).argmin()
        places[given_up], is_taken[given_up] = own, True
    return np.asarray(ring[order[places]])


def laid_out(scene: Scene, members: Ints) -> Floats:
    """A point in the unit square for each, by the distances along their own edges."""
    edges = scene.edges_from(members)
    edges = members.searchsorted(edges[np.isin(edges[:, 1], members)])
    hops = np.where(np.eye(len(members)), 0, np.inf)
    hops[edges[:, 0], edges[:, 1]] = 1
    for via in range(len(members)):
        hops = np.minimum(hops, hops[:, via, None] + hops[via])
    points = stress_layout(hops)
    spans = np.ptp(points, axis=0)
    centred = points - points.min(axis=0) - spans / 2
    return np.asarray(0.5 + 0.96 * centred / np.maximum(spans, 1))
