"""No figure at a trial depends on the rows after it, unless it is plainly about the whole list."""

import random
from dataclasses import asdict, is_dataclass
from pathlib import Path

import numpy as np
import pytest

from tui_olg.session.opening import open_lesson
from tui_olg.session.readouts import measures
from tui_olg.session.readouts.graph_report import GraphReport
from tui_olg.session.request import Request
from tui_olg.worker.snapshots import SnapshotMaker

# How many trials there are and which is next, and the guarantee, which is for all of them.
ABOUT_THE_WHOLE_LIST = {"total", "passive_trials", "next_trial", "ceiling", "guarantee"}
NOT_FIGURES = {"reading", "warnings", "settings", "seconds", "played"}
LEARNERS = ["1-proj", "mni", "c-proj", "n-proj", "vote"]


def figures(value, path=""):
    """Every number and text within, by its path."""
    if is_dataclass(value):
        value = asdict(value)
    elif hasattr(value, "_asdict"):
        value = value._asdict()
    elif isinstance(value, np.ndarray):
        value = value.tolist()
    if isinstance(value, list | tuple):
        value = dict(enumerate(value))
    if not isinstance(value, dict):
        return {path: value}
    found = {}
    for key, part in value.items():
        if key not in ABOUT_THE_WHOLE_LIST | NOT_FIGURES:
            found |= figures(part, f"{path}/{key}")
    return found


def assert_alike(whole, short):
    assert figures(whole) == pytest.approx(figures(short), abs=1e-7, nan_ok=True)


@pytest.fixture(params=range(10))
def case(request, write):
    """A log whose labels change after the cut. There are no other labels, or some, or all."""
    draw = random.Random(request.param)
    write("g.edges", "".join(f"{v},{(v + 1) % 24}\n{v},{(v + 5) % 24}\n" for v in range(24)))
    early, late = ([draw.choice("pq") for _ in range(24)] for _ in range(2))
    early[:2] = "pq"
    cut = draw.randint(3, 20)
    rows = [f"{v},{early[v]},web\n" for v in [0, 1, *draw.choices(range(24), k=cut - 2)]]
    rows += [f"{v},{late[v]},app\n" for v in draw.sample(range(24), 24)]
    for name, count in (("whole.csv", None), ("short.csv", cut)):
        write(name, "vertex,label,source\n" + "".join(rows[:count]))
    known = [0, 12, 24][request.param % 3]
    labels = write("known.csv", "".join(f"{v},{early[v]}\n" for v in range(known)))
    return cut, labels if known else None, LEARNERS[request.param % len(LEARNERS)]


def on_screen(request, trial):
    lesson = open_lesson(request)
    lesson.go_to(trial)
    snapshot = SnapshotMaker(lesson).snapshot(measures.largest_diagonal(lesson.setup.graph_kernel))
    snapshot.active_values = lesson.active_values()  # the list says which vertices may be picked
    return snapshot, GraphReport(lesson).key_figures(7)


def test_on_screen_and_from_a_recording(olg, case):
    cut, labels, learner = case
    whole, short = (
        Request("g.edges", labels=labels, trials=name, flags={"learner": learner})
        for name in ("whole.csv", "short.csv")
    )
    olg("run g.edges --trials whole.csv --record r.jsonl", *_options(labels, "--learner", learner))
    for trial in (0, cut // 2, cut - 1):
        expected = on_screen(short, trial)
        assert_alike(on_screen(whole, trial), expected)
        assert_alike(on_screen(Request(trials="r.jsonl"), trial), expected)


def _options(labels, *others):
    return ["--labels", labels, *others] if labels else others


def test_a_run_that_stops_early(olg, case):
    cut, labels, learner = case
    reports, exports = [], []
    for name in ("whole", "short"):
        command = f"run g.edges --trials {name}.csv --steps {cut} --json --predictions {name}.out"
        reports.append(olg(command, *_options(labels, "--learner", learner)).json)
        exports.append([row.split(",")[-1] for row in Path(f"{name}.out").read_text().split()])
    for report in reports if learner == "n-proj" else ():
        assert report.pop("bound") == report["guarantee"]  # which is the only bound that it has
    assert_alike(*reports)
    assert exports[0] == exports[1]
    assert (reports[0]["true_error"]["last"] is None) == (labels is None)


def test_a_run_says_why_it_gives_no_error(olg, write):
    write("g.edges", "a b\nb c\n")
    write("log.csv", "vertex,label\na,x\nc,y\nb,x\n")
    why = "it needs the unrevealed vertices' --labels"
    assert why in olg("run g.edges --trials log.csv --steps 2").out
    assert why not in olg("run g.edges --trials log.csv").out


def test_a_comparisons_curves(olg, case):
    cut, labels, learner = case
    whole, short = (
        olg(
            f"compare g.edges --trials {name} --json --jobs 1",
            *_options(labels, "--learners", learner),
        )
        for name in ("whole.csv", "short.csv")
    )
    for curve, count in (("error", "labels"), ("cumulative", "trials")):
        ours, theirs = (
            {point[count]: point["mean"] for point in each.json["results"][0][curve]}
            for each in (whole, short)
        )
        early = {at for at in ours if at <= cut}
        assert {at: ours[at] for at in early} == {at: theirs.get(at) for at in early}
        assert bool(early) == (labels is not None or curve == "cumulative")


def test_a_labellings_later_answers_score_nothing(olg, write):
    answers = write("answers.csv", "vertex,label\n0,a\n33,b\n1,a\n32,b\n")
    olg("label karate --classes a,b --record r.jsonl --answers", answers)
    lesson = open_lesson(Request(trials="r.jsonl"))
    lesson.go_to(2)
    assert lesson.total == 4 and (lesson.labels() >= 0).sum() == 2
    assert measures.risk_of(lesson).error is None


def test_nor_do_the_first_rows_that_an_older_recording_of_a_log_has_in_its_header():
    path = Path(__file__).parents[1] / "recordings/version-3/log.jsonl"
    lesson = open_lesson(Request(trials=str(path)))
    unedited = set(lesson.steps.vertex.tolist()) - lesson.dataset.relabelled.keys()
    assert unedited and unedited.isdisjoint(lesson.truth)
