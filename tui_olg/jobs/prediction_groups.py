"""What `olg predict --by` reports: each group's error on its held-out labels."""

from typing import Any

import numpy as np

from tui_olg.graph.classes import UNKNOWN
from tui_olg.jobs.prediction import Prediction
from tui_olg.learning.groups import GroupBy, largest_first
from tui_olg.session.groupings import vertex_grouping


def held_out_groups(session: Prediction, by: GroupBy) -> list[dict[str, Any]]:
    """A group's `trials` are its labels that were held out.

    Its error is weighted as the whole accuracy is, and withheld where that would be.
    """
    grouping = vertex_grouping(session.dataset, session.settings.seed, by)
    found = session.probabilities()
    judged = np.flatnonzero(found.held_out != UNKNOWN)
    counts = grouping.errors(judged, found.vertices, found.held_out != found.labels)
    share, low, high = np.full((3, len(grouping)), np.nan)
    for place in np.flatnonzero(counts.trials).tolist():
        if right := session.accuracy_among(grouping.places == place):
            share[place], low[place], high[place] = 1 - right.share, 1 - right.high, 1 - right.low
    errors = counts._replace(share=share, low=low, high=high)
    order = largest_first(errors.low, grouping.sizes)
    return [
        {"value": grouping.values[place], "vertices": int(grouping.sizes[place])}
        | errors.of_group(place)
        for place in order.tolist()
    ]
