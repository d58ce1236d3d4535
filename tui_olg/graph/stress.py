"""Positions for a small graph, from all its distances. Needs only numpy."""

import numpy as np

from tui_olg.base.arrays import Floats

ITERATIONS = 120


def stress_layout(distances: Floats) -> Floats:
    """Stress majorisation (Gansner, Koren and North, 2004), from classical scaling."""
    size = len(distances)
    if size < 3:
        return np.column_stack([np.arange(size), np.zeros(size)]).astype(float)
    centred = distances**2 - (distances**2).mean(axis=0)
    centred -= centred.mean(axis=1, keepdims=True)
    values, vectors = np.linalg.eigh(-centred / 2)
    points = vectors[:, -2:] * np.sqrt(np.abs(values[-2:]))
    points += np.random.default_rng(0).normal(0, 0.02, points.shape)  # or twins would coincide

    weights = 1 / (distances**2 + np.eye(size)) - np.eye(size)
    inverse = np.linalg.inv(np.diag(weights.sum(axis=1)) - weights + 1 / size)
    for _ in range(ITERATIONS):
        across, down = (axis[:, None] - axis for axis in points.T)
        pushes = weights * distances / np.sqrt(across**2 + down**2 + 1e-12)
        points = inverse @ (pushes.sum(axis=1)[:, None] * points - pushes @ points)
    return upright(points)


def upright(points: Floats) -> Floats:
    """Turned so that the longest extent is level, with the first vertex towards the top left."""
    centred = points - points.mean(axis=0)
    _, directions = np.linalg.eigh(centred.T @ centred)
    turned = centred @ directions[:, ::-1]
    return np.asarray(turned * np.where(turned[0] > 0, -1, 1))
