"""What the tour's notes say is true, as each is shown."""

import runpy
import shutil
from pathlib import Path

import numpy as np
import pytest

from tui_olg.files.graphs.bundled import FOLDER
from tui_olg.graph.edits import Link
from tui_olg.session.opening import open_lesson
from tui_olg.session.readouts.ceiling import final_ceiling
from tui_olg.session.readouts.graph_report import GraphReport
from tui_olg.session.readouts.measures import final_readout
from tui_olg.session.request import Request


@pytest.fixture
def tour():
    return open_lesson(Request(trials="tour"))


def at(tour, trial, *words):
    """Go there with another learner in use, and check that the note has these words."""
    tour.configure({"learner": "vote"})
    tour.go_to(trial)
    tour.bring_back_view()
    assert all(str(word) in tour.notes()[trial] for word in words)
    return tour.outcomes()[-1] if trial else None


def figures(session):
    return {name: float(text) for name, text in GraphReport(session).key_figures().items() if text}


def test_the_file_is_what_its_script_writes(olg, tour):
    runpy.run_path(shutil.copy(FOLDER / "tour.py", "tour.py"))
    again = open_lesson(Request(trials=str(Path("tour.jsonl"))))
    assert (again.all_steps(), again.preface) == (tour.all_steps(), tour.preface)
    assert olg("replay tour --check").out == "18 predictions checked, all as recorded\n"


def test_trials_and_margins(tour):
    at(tour, 0, f"{len(tour.graph)} members")
    first = at(tour, 1, "member 2", "was wrong")
    assert (first.move.vertex, first.mistake, first.score) == (2, True, 0)
    second = at(tour, 2, "member 11 up", "+ means Officer")
    assert (second.move.vertex, second.mistake, tour.classes.names[1]) == (11, True, "Officer")
    assert second.score > 0 and tour.catch_up().scores().sum() == pytest.approx(0, abs=1e-9)
    fourth = at(tour, 4, "margin", "0.35", "1-Proj")
    assert not fourth.mistake and round(fourth.score, 2) == 0.35
    assert tour.catch_up().scores()[fourth.move.vertex, 0] == pytest.approx(1)
    at(tour, 6, "ceiling", "guarantee of 11")
    assert str(final_ceiling(tour).guarantee) == "11" and final_ceiling(tour).most.value < 11
    at(tour, 7, f"{figures(tour)['cut']:.0f} of the {tour.graph.edge_count} edges")
    at(tour, 8, "Now MNI")
    assert np.abs(tour.catch_up().scores()[tour.catch_up().labelled]) == pytest.approx(1)
    ninth = at(tour, 9, "g stayed", "like 33", "like 16")
    assert ninth.score > 1 and ninth.norm_sq == tour.outcomes()[-2].norm_sq
    diagonal = tour.setup.kernel.diagonal
    assert diagonal[33] == diagonal.min() and diagonal[16] > np.quantile(diagonal, 0.9)


def test_the_bounds(tour):
    at(tour, 10, "harmonic mean", "here 9.5")
    run, at_mistakes = final_readout(tour).overall, tour.setup.kernel.diagonal[[2, 11]]
    assert run.harmonic_mean == pytest.approx(2 / (1 / at_mistakes).sum())
    assert round(run.comparator_norm_sq * run.harmonic_mean, 1) == 9.5
    at(tour, 11, f"is {figures(tour)['bound']:.1f}", "vacuous")
    assert not at(tour, 12, "From here the learner").move.active
    asked = at(tour, 13, "member 8", "9.5 to 8.2")
    assert (asked.move.vertex, asked.move.active, asked.mistake) == (8, True, True)
    assert {tour.oracle[friend] for friend in tour.graph.neighbours(8)[0]} == {"Mr. Hi", "Officer"}
    assert round(final_readout(tour).overall.bound, 1) == 8.2


def test_the_edit_and_the_guarantee(tour):
    at(tour, 14, "2 and 32")
    assert tour.edits.all == (Link("2", "32", 0),) and tour.oracle[2] != tour.oracle[32]
    then, now = figures(tour.before_edits()), figures(tour)
    at(
        tour,
        14,
        f"{then['cut']:.0f} to {now['cut']:.0f}",
        f"{then['bound']:.1f} to {now['bound']:.1f}",
    )
    at(tour, 16, "N-Proj", "guarantee was 8", "met its 2 mistakes", "either trial left")
    ceiling = final_ceiling(tour)
    assert (str(ceiling.guarantee), int(ceiling.left), tour.mistakes()) == ("8", 2, 2)
    assert (tour.learner.title, bool(tour.edits), tour.total) == ("N-Proj", False, 18)
