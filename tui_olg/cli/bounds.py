"""`olg bounds`: what was measured, the guarantee, and then the paper's figures."""

import math
import textwrap
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

from tui_olg.base.text import counted, figure, quoted
from tui_olg.cli import output
from tui_olg.cli.asking import reading_files
from tui_olg.files.exports.writing import write_csv
from tui_olg.session import what_if
from tui_olg.session.opening import open_exploration
from tui_olg.session.readouts.figures import Figure, marked
from tui_olg.session.readouts.graph_report import GUARANTEED, GraphReport, class_rows, graph_json
from tui_olg.session.readouts.verdict import LONGEST_NAME
from tui_olg.session.request import Request
from tui_olg.session.saving import check_outputs

DIGITS = 7
WIDTH, NAME_WIDTH, VALUE_WIDTH = 79, 15, 11
MOST_CLASSES = 7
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
        report = GraphReport.started(session, exact)
        if in_words:
            _print_report(report)
        with output.progress_bar():
            figures = graph_json(report)
            edited = what_if.summary(session, with_mistakes=False)
        if edited and in_words:
            output.say()
        for line in edited:
            (output.say if in_words else output.notice)(line)
        found.append({"graph": graph, **figures})
        flat.append(_flat(found[-1], report.bound()))
        table.append(_table_row(graph if stems_clash else session.dataset.name, report))
    if request.csv:
        rows = [list(flat[0]), *(list(row.values()) for row in flat)]
        write_csv(request.csv, rows, request.force)
    if as_json:
        output.say_json(figures if len(graphs) == 1 else found)
    elif not in_words:
        _print_table(table)


def _flat(row: dict[str, Any], bound: Figure | None) -> dict[str, Any]:
    """One graph's JSON as cells. With many classes, `cut_bound` is the sum of theirs."""
    return {key: value for key, value in row.items() if key not in NESTED} | {
        "cut_bound": bound and bound.value,
        "classes": sum(each["size"] > 0 for each in row["classes"]),
        "estimated": " ".join(row["estimated"]),
        "guarantee_1_proj": row["guarantees"]["1-proj"],
    }


def _print_report(report: GraphReport) -> None:
    output.say(report.session.dataset.headline, bold=True)
    with output.progress_bar():
        sentences = report.verdict().sentences()
    _say_wrapped(sentences)
    output.say()
    rows = _rows(report)
    while True:  # the columns have fixed widths, so that no row waits for a later one
        with output.progress_bar():
            row = next(rows, None)
        if row is None:
            break
        name, value, note = row
        output.say_table([[name.ljust(NAME_WIDTH), value.rjust(VALUE_WIDTH), note]])
    if report.is_vacuous and report.ladder:
        output.say()
        _say_wrapped([_why_vacuous(report)])
    if len(report.classes) > 2 and report.baselines.labelled:
        output.say()
        _print_classes(report)


def _say_wrapped(sentences: Sequence[str]) -> None:
    for sentence in sentences:
        for line in textwrap.wrap(sentence, WIDTH, break_on_hyphens=False):
            output.say(line)


def _row(name: str, value: Figure | None, note: str) -> output.Row:
    if value and not value.exact and value.lower is None:
        note = f"{note}; an estimate"
    return name, marked(value, DIGITS), note


def _percent(share: float | None, exact: bool = True) -> str:
    return "n/a" if share is None else f"{'' if exact else '≈'}{share:.1%}"


def _rows(report: GraphReport) -> Iterator[output.Row]:
    weighted = bool((report.graph.adjacency.data != 1).any())
    yield _row("λ₂", report.lambda2, "algebraic connectivity")
    yield _row("diameter", report.diameter, "an edge's length is 1/weight" if weighted else "hops")
    where = f"{report.session.settings.kernel}, at {quoted(report.furthest_vertex, LONGEST_NAME)}"
    yield _row("max Kᵢᵢ", report.largest_diagonal, where)
    if len(report.cuts.cuts) == 1:
        (cut,) = report.cuts.cuts
        classes = zip(report.classes.names, report.baselines.sizes, strict=True)
        sides = " against ".join(f"{name} ({size:,})" for name, size in reversed(list(classes)))
        yield _row("cut", Figure(cut.cut_size), sides)
        balance = None if cut.balance is None else Figure(cut.balance)
        yield _row("balance", balance, "(n / min(n₊, n₋))²")
    if math.isfinite(report.structure.value):
        smaller = f"min(1/λ₂, diameter), here {report.structure_source}"
        yield _row("structure", report.structure, smaller)
    yield _bound_row(report)
    if split := report.split:
        sizes = " and ".join(f"{size:,}" for size in split.sizes)
        yield _row("suggested cut", Figure(split.cut), f"by λ₂'s vector, between sides of {sizes}")
    elif report.baselines.labelled:
        yield _resistance_row(report)


def _bound_row(report: GraphReport) -> output.Row:
    bound = report.bound()
    if bound is None:
        return _row("cut-size bound", None, f"does not apply: {report.cuts.why_no_bound}")
    note = f"{'Σ ' if len(report.cuts.cuts) > 1 else ''}cut × balance × structure"
    if report.is_vacuous:
        note += f"; vacuous: {len(report.graph):,} trials"
    return _row("cut-size bound", bound, note)


def _resistance_row(report: GraphReport) -> output.Row:
    if not (cut := report.resistance):
        return _row("resistance cut", None, "no edge is labelled at both ends")
    share, chance = _percent(cut.share, cut.exact), _percent(report.baselines.chance)
    note = f"a share of {share}; shuffled labels have {chance}"
    if cut.labelled_edges < report.graph.edge_count:
        note = f"{share} of {counted(cut.labelled_edges, 'labelled edge')}; if shuffled, {chance}"
    return "resistance cut", marked(Figure(cut.total, cut.exact), DIGITS), note


def _why_vacuous(report: GraphReport) -> str:
    ladder = report.ladder
    past = next((rung for rung in ladder if rung.found.value >= len(report.graph)), ladder[-1])
    factors = (
        f"×{figure(upper.found.value / lower.found.value, 2)} for {upper.factor}"
        for lower, upper in pairwise(ladder)
    )
    return (
        f"What makes the cut-size bound vacuous: {past.factor}. It starts at "
        f"{marked(ladder[0].found)} for {ladder[0].factor}, and grows {', '.join(factors)}."
    )


def _print_classes(report: GraphReport) -> None:
    classes = sorted(class_rows(report), key=lambda row: -row["size"])
    cuts = {cut.name: cut for cut in report.cuts.cuts}
    shown = classes if len(classes) <= MOST_CLASSES else classes[: MOST_CLASSES - 2]
    exact = bool(report.resistance and report.resistance.exact)
    shares = [_percent(row["resistance_share"], exact) for row in shown]
    rows = [["class", "size", "share", *(("cut", "balance", "cut-size bound") if cuts else ())]]
    for row, share in zip(shown, shares, strict=True):
        rows.append([row["class"], f"{row['size']:,}", share])
        if cut := cuts.get(row["class"]):
            bound = marked(report.bound(cut), DIGITS)
            rows[-1] += [figure(cut.cut_size, DIGITS), figure(cut.balance), bound]
    output.say_table(rows, right=range(1, 6), heading=True)
    if rest := len(classes) - len(shown):
        output.say(f"and {rest:,} smaller classes, which --json lists")


def _table_row(name: str, report: GraphReport) -> list[str]:
    cut, baselines = report.resistance, report.baselines
    counts = len(report.graph), report.graph.edge_count, int((baselines.sizes > 0).sum())
    return [
        name,
        *(f"{count:,}" for count in counts),
        *map(_percent, (report.measured_error, baselines.majority_error)),
        *(str(report.guarantee(learner) or "n/a") for learner in GUARANTEED),
        f"{baselines.labelled - baselines.sizes.max(initial=0):,}",
        marked(report.bound()) + ("*" if report.is_vacuous else " "),
        *map(marked, (report.lambda2, report.diameter, report.largest_diagonal)),
        _percent(cut.share, cut.exact) if cut else "n/a",
    ]


def _print_table(rows: Sequence[list[str]]) -> None:
    titles = ["graph", "vertices", "edges", "classes", "error", "majority", "1-Proj", "N-Proj"]
    titles += ["majority's", "cut-size bound", "λ₂", "diameter", "max Kᵢᵢ", "share"]
    output.say_table([titles, *rows], right=range(1, len(titles)), heading=True)
    output.say("* is vacuous. The error is measured: half the labels predict the rest.")
    output.say("Under each learner is its guarantee, and then come the majority's mistakes.")
