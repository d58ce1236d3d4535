"""`olg bounds`: one graph in words, several as a table, or any as JSON or CSV."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from tui_olg.cli import output
from tui_olg.cli.asking import reading_files
from tui_olg.files.exports.writing import write_csv
from tui_olg.session import what_if
from tui_olg.session.opening import open_exploration
from tui_olg.session.readouts.figures import Figure
from tui_olg.session.readouts.graph_report import GraphReport, graph_json
from tui_olg.session.request import Request
from tui_olg.session.saving import check_outputs
from tui_olg.summaries.blocks import Block
from tui_olg.summaries.bounds import graph_summary, table_of_graphs, table_row

NESTED = (
    *("per_class", "costliest_vertices", "hardest_vertices", "hardest_edges", "ladder", "split"),
    *("guarantees", "reading", "warnings"),
)


def measure_graphs(requests: Sequence[Request], exact: bool, as_json: bool) -> None:
    for request in requests:
        check_outputs(request)
    graphs = [str(request.graph) for request in requests]
    in_words = len(graphs) == 1 and not as_json
    stems_clash = len({Path(graph).stem for graph in graphs}) < len(graphs)
    found, flat, table = [], [], []
    for graph, request in zip(graphs, requests, strict=True):
        with reading_files(request):
            session = open_exploration(request)
        output.notices(session.dataset.notes)
        with output.progress_bar():
            report = GraphReport.started(session, exact)
        if in_words:
            _print_as_it_comes(graph_summary(report))
        with output.progress_bar():
            figures = graph_json(report)
            edited = what_if.summary(session, with_mistakes=False)
        if edited and in_words:
            output.say_blocks(["", *edited])
        else:
            output.notices(edited)
        found.append({"graph": graph, **figures})
        flat.append(_flat(found[-1], report.bound()))
        table.append(table_row(graph if stems_clash else session.dataset.name, report))
    if request.csv:
        rows = [list(flat[0]), *(list(row.values()) for row in flat)]
        write_csv(request.csv, rows, request.force)
    if as_json:
        output.say_json(figures if len(graphs) == 1 else found)
    elif not in_words:
        output.say_blocks(table_of_graphs(table))


def _flat(row: dict[str, Any], bound: Figure | None) -> dict[str, Any]:
    """One graph's JSON as cells. With many classes, `cut_bound` is the sum of theirs."""
    return {key: value for key, value in row.items() if key not in NESTED} | {
        "cut_bound": bound and bound.value,
        "classes": sum(each["size"] > 0 for each in row["classes"]),
        "estimated": " ".join(row["estimated"]),
        "guarantee_1_proj": row["guarantees"]["1-proj"],
    }


def _print_as_it_comes(blocks: Iterator[Block]) -> None:
    while True:
        with output.progress_bar():
            block = next(blocks, None)
        if block is None:
            return
        output.say_blocks([block])
