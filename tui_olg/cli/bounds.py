from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from tui_olg.base.errors import InputError
from tui_olg.base.options import Group
from tui_olg.base.text import counted
from tui_olg.cli import options, output
from tui_olg.cli.asking import reading_files
from tui_olg.session.readouts.figures import Figure
from tui_olg.session.request import Request

NESTED = (
    *("per_class", "costliest_vertices", "hardest_vertices", "hardest_edges", "ladder", "split"),
    *("reading", "warnings"),
)


@click.command(cls=options.Command)
@click.argument("graphs", metavar="GRAPH...", nargs=-1, required=True)
@options.takes(
    *("labels", "positive", "csv"),
    more=[*options.READING, *options.EDITS, "learner", Group.KERNEL, "force"],
)
@click.option("--exact", is_flag=True, help="Wait for exact figures, even if that takes minutes.")
@options.as_json
def bounds(graphs: Sequence[str], exact: bool, as_json: bool, **given: Any) -> None:
    """Measure how well the links predict the labels, and print the mistake bounds.

    Several graphs make one table. Give --labels once for all of them, or once for each.
    """
    from tui_olg.cli.reports.bounds_text import print_report, print_table, table_row
    from tui_olg.files.exports.writing import csv_text, write_whole
    from tui_olg.session import what_if
    from tui_olg.session.opening import open_exploration
    from tui_olg.session.readouts.graph_report import GraphReport, graph_json
    from tui_olg.session.saving import check_outputs

    requests = _requests(graphs, given)
    for request in requests:
        check_outputs(request)
    rows, table, summed_bounds = [], [], []
    stems_clash = len({Path(graph).stem for graph in graphs}) < len(graphs)
    for graph, request in zip(graphs, requests, strict=True):
        with reading_files(request):
            session = open_exploration(request)
        output.notices(session.dataset.notes)
        session.dataset.structure.exact = session.dataset.unedited.structure.exact = exact
        report = GraphReport(session)
        if in_words := len(graphs) == 1 and not as_json:
            print_report(report)
        with output.progress_bar():
            rows.append(graph_json(report))
            edited = what_if.summary(session, with_mistakes=False)
        if edited and in_words:
            output.say()
        for line in edited:
            (output.say if in_words else output.notice)(line)
        table.append(table_row(graph if stems_clash else session.dataset.name, report))
        summed_bounds.append(report.bound())
    named = [{"graph": graph, **row} for graph, row in zip(graphs, rows, strict=True)]
    if csv := given["csv"]:
        flat = list(map(_flat, named, summed_bounds))
        lines = [list(flat[0]), *(list(row.values()) for row in flat)]
        write_whole(csv, csv_text(lines), given["force"])
    if as_json:
        output.say_json(rows[0] if len(rows) == 1 else named)
    elif len(rows) > 1:
        print_table(table)


def _flat(row: dict[str, Any], bound: Figure | None) -> dict[str, Any]:
    """One graph's JSON as cells. With many classes, `cut_bound` is the sum of theirs."""
    return {key: value for key, value in row.items() if key not in NESTED} | {
        "cut_bound": bound and bound.value,
        "classes": sum(each["size"] > 0 for each in row["classes"]),
        "estimated": " ".join(row["estimated"]),
    }


def _requests(graphs: Sequence[str], given: dict[str, Any]) -> list[Request]:
    labels = list(given["labels"]) or [None]
    if len(labels) == 1 or len(graphs) == 1:
        labels = labels[-1:] * len(graphs)
    if len(labels) != len(graphs):
        raise InputError(
            f"--labels is given {counted(len(labels), 'time')} for {len(graphs)} graphs; "
            "give it once for all of them, or once for each"
        )
    pairs = zip(graphs, labels, strict=True)
    return [
        options.request_from(given | {"graph": graph, "labels": file}, on_screen=False)
        for graph, file in pairs
    ]


next(option for option in bounds.params if option.name == "labels").multiple = True
