"""The screen's copy of the trials."""

import numpy as np

from tui_olg.learning.trial import Outcomes, Trials
from tui_olg.tui.timeline import ReceivedOutcomes


def on_vertices(*vertices):
    outcomes = Outcomes.copy_of(Trials.blank(len(vertices), 1))
    outcomes.vertex[:] = vertices
    return outcomes


def test_a_whole_run_is_taken_over_and_later_trials_leave_it_as_it_was():
    received, whole = ReceivedOutcomes(), on_vertices(4, 5, 6)
    received.update(0, whole)
    assert np.shares_memory(received.table.vertex, whole.vertex)
    received.update(2, on_vertices(7, 8))
    assert received.table.vertex.tolist() == [4, 5, 7, 8]
    assert whole.vertex.tolist() == [4, 5, 6]
