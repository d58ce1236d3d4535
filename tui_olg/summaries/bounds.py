"""A graph's report: what was measured, the guarantees, and then the paper's figures."""

import math
import textwrap
from collections.abc import Iterator, Sequence
from itertools import pairwise

from tui_olg.base.text import counted, figure, quoted
from tui_olg.session.readouts.figures import Figure, marked
from tui_olg.session.readouts.graph_report import GUARANTEED, GraphReport, class_rows
from tui_olg.session.readouts.verdict import LONGEST_NAME
from tui_olg.summaries.blocks import Block, Heading, Table

DIGITS = 7
WIDTH, NAME_WIDTH, VALUE_WIDTH = 79, 15, 11
MOST_CLASSES = 7
Row = tuple[str, str, str]  # a readout's name, its value and a note


def graph_summary(report: GraphReport) -> Iterator[Block]:
    """Each block waits only for its own figures."""
    yield Heading(report.session.dataset.headline)
    for sentence in report.verdict().sentences():
        yield from _wrapped(sentence)
    yield ""
    for name, value, note in _rows(report):  # of fixed widths, so that none waits for a later one
        yield Table([[name.ljust(NAME_WIDTH), value.rjust(VALUE_WIDTH), note]])
    if report.is_vacuous and report.ladder:
        yield ""
        yield from _wrapped(_why_vacuous(report))
    if len(report.classes) > 2 and report.baselines.labelled:
        yield ""
        yield from _classes(report)


def _wrapped(sentence: str) -> list[str]:
    return textwrap.wrap(sentence, WIDTH, break_on_hyphens=False)


def _row(name: str, value: Figure | None, note: str) -> Row:
    if value and not value.exact and value.lower is None:
        note = f"{note}; an estimate"
    return name, marked(value, DIGITS), note


def _percent(share: float | None, exact: bool = True) -> str:
    if share is None:
        return "n/a"
    return f"{share:.1%}" if exact else f"≈{share:.1%}"


def _rows(report: GraphReport) -> Iterator[Row]:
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


def _bound_row(report: GraphReport) -> Row:
    bound = report.bound()
    if bound is None:
        return _row("cut-size bound", None, f"does not apply: {report.cuts.why_no_bound}")
    note = f"{'Σ ' if len(report.cuts.cuts) > 1 else ''}cut × balance × structure"
    if report.is_vacuous:
        note += f"; vacuous: {len(report.graph):,} trials"
    return _row("cut-size bound", bound, note)


def _resistance_row(report: GraphReport) -> Row:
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


def _classes(report: GraphReport) -> Iterator[Block]:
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
    yield Table(rows, right=range(1, 6), heading=True)
    if rest := len(classes) - len(shown):
        yield f"and {rest:,} smaller classes, which --json lists"


def table_row(name: str, report: GraphReport) -> list[str]:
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


def table_of_graphs(rows: Sequence[list[str]]) -> Iterator[Block]:
    titles = ["graph", "vertices", "edges", "classes", "error", "majority", "1-Proj", "N-Proj"]
    titles += ["majority's", "cut-size bound", "λ₂", "diameter", "max Kᵢᵢ", "share"]
    yield Table([titles, *rows], right=range(1, len(titles)), heading=True)
    yield "* is vacuous. The error is measured: half the labels predict the rest."
    yield "Under each learner is its guarantee, and then come the majority's mistakes."
