from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

import click

from tui_olg.base.text import figure
from tui_olg.cli import options, output
from tui_olg.study.readouts.figures import Figure, marked

if TYPE_CHECKING:
    from tui_olg.study.readouts.graph_report import GraphReport
    from tui_olg.study.sessions.session import Session

DIGITS = 7


@click.command()
@click.argument("graph")
@options.files
@options.positive
@options.learner
@options.as_json
def bounds(as_json: bool, **given: Any) -> None:
    """Print a graph's readouts and its cut-size bound."""
    from tui_olg.study.opening.explorations import open_exploration
    from tui_olg.study.readouts.graph_report import GraphReport

    request = options.request_from(given)
    with output.progress_bar():
        session = open_exploration(request)
    output.notices(session.dataset.notes)
    with output.progress_bar():
        report = GraphReport.of(session)
    if as_json:
        output.say_json(report.as_json())
    else:
        _print(session, report)


def _print(session: Session, report: GraphReport) -> None:
    output.say(session.dataset.headline, bold=True)
    output.say_table(_rows(session, report), right=[1])
    if len(report.cuts.cuts) > 1:
        output.say()
        _print_classes(report)


def _row(name: str, value: Figure | None, note: str) -> output.Row:
    if value and not value.exact and value.lower is None:
        note = f"{note}; an estimate"
    return name, marked(value, DIGITS), note


def _rows(session: Session, report: GraphReport) -> list[output.Row]:
    weighted = bool((session.graph.adjacency.data != 1).any())
    rows = [
        _row("λ₂", report.lambda2, "algebraic connectivity"),
        _row("diameter", report.diameter, "an edge's length is 1/weight" if weighted else "hops"),
        _row("max Kᵢᵢ", report.largest_diagonal, str(session.settings.kernel)),
    ]
    if len(report.cuts.cuts) == 1:
        (cut,) = report.cuts.cuts
        balance = None if cut.balance is None else Figure(cut.balance)
        rows += [
            _row("cut", Figure(cut.cut_size), " against ".join(reversed(session.classes.names))),
            _row("labelling's ‖g‖²", Figure(cut.labelling_norm_sq), "4 × cut"),
            _row("balance", balance, "(n / min(n₊, n₋))²"),
        ]
    if math.isfinite(report.structure.value):
        smaller = "the diameter" if report.structure.value == report.diameter.value else "1/λ₂"
        rows.append(_row("structure", report.structure, f"min(1/λ₂, diameter), here {smaller}"))
    return [*rows, _bound_row(report)]


def _bound_row(report: GraphReport) -> output.Row:
    bound = report.bound()
    if bound is None:
        return _row("cut-size bound", None, f"does not apply: {report.cuts.why_no_bound}")
    note = "cut × balance × structure"
    if len(report.cuts.cuts) > 1:
        note += ", summed over the classes"
    if bound.value >= report.vertices:
        note += f"; vacuous: a pass has {report.vertices:,} trials"
    return _row("cut-size bound", bound, note)


def _print_classes(report: GraphReport) -> None:
    rows = [("class", "cut", "balance", "cut-size bound")]
    for cut in report.cuts.cuts:
        bound = marked(report.bound(cut), DIGITS)
        rows.append((cut.name, figure(cut.cut_size, DIGITS), figure(cut.balance), bound))
    output.say_table(rows, right=[1, 2, 3], heading=True)
