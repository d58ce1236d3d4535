"""What a cell shows, when its last line is one of the library's objects."""

import json
import pickle

import pytest

import tui_olg


@pytest.fixture
def karate():
    graph = tui_olg.read_graph("karate")
    return graph, tui_olg.read_labels(graph)


def test_a_graph_a_kernel_and_a_run_each_show_a_line(karate):
    graph, labels = karate
    assert repr(graph) == "<Graph: 34 vertices, 78 edges>"
    assert repr(tui_olg.Kernel(graph, ridge=0.1)) == f"<Kernel: ridge 0.1, of {graph!r}>"
    with tui_olg.Run(graph, set(labels.values()), "mni", record="r.jsonl") as run:
        run.learn("0", labels["0"])
    said = "MNI on 34 vertices, 78 edges, 2 classes, 1 trial, recorded in r.jsonl"
    assert repr(run) == f"<Run: {said}>"


@pytest.mark.parametrize(
    ("command", "options"),
    [
        ("bounds karate", {}),
        ("predict karate --learner gp", {"learner": "gp"}),
        ("compare karate --repeats 2 --jobs 1", {"repeats": 2}),
    ],
)
def test_a_report_shows_its_command_s_summary_and_stays_a_dict(olg, karate, command, options):
    report = getattr(tui_olg, command.split()[0])(*karate, **options)
    shown, printed = repr(report).splitlines()[1:], olg(command).out.splitlines()[1:]
    assert 5 < len(shown) < 30
    for ours, theirs in zip(shown, printed, strict=False):
        if command.startswith("compare"):  # whose last column is a time
            ours, theirs = ours.split()[:-1], theirs.split()[:-1]
        assert ours == theirs
    assert isinstance(report, dict) and json.loads(json.dumps(report)) == report
    assert str(report) == str(dict(report))
    assert repr(pickle.loads(pickle.dumps(report))) == repr(report)


@pytest.mark.filterwarnings("ignore:probabilities are rough")
def test_a_summary_takes_any_objects_for_vertices_and_classes():
    edges = [
        ((one,), (other,)) for one in range(12) for other in range(one) if one // 6 == other // 6
    ]
    graph = tui_olg.Graph.from_edges([*edges, ((0,), (11,))])
    labels = {(vertex,): 10 * (vertex // 6) for vertex in range(12)}
    assert "\n10 " in repr(tui_olg.predict(graph, labels, learner="gp"))
