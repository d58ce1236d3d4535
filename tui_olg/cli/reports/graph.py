"""Printing `olg bounds`: the paper's figures as they come, then how hard the labelling is."""

import math
from collections.abc import Iterator, Sequence

from tui_olg.base.text import counted, figure, quoted
from tui_olg.cli import output
from tui_olg.learning.resistance_cut import ResistanceCut, verdict
from tui_olg.session.readouts.figures import Figure, marked
from tui_olg.session.readouts.graph_json import class_rows
from tui_olg.session.readouts.graph_report import GraphReport

DIGITS = 7
NAME_WIDTH, VALUE_WIDTH = 19, 11
MOST_CLASSES, MOST_NAMED, LONGEST_NAME = 7, 3, 24


def print_report(report: GraphReport) -> None:
    output.say(report.session.dataset.headline, bold=True)
    for section in (_paper_s_rows, _share_rows, _ladder_rows):
        _print_rows(section(report), spaced=section is not _paper_s_rows)
    if report.resistance and report.forecasts:
        output.say()
        _print_classes(report)
        _print_hardest(report, report.resistance)


def _print_rows(rows: Iterator[output.Row], spaced: bool) -> None:
    """The columns have fixed widths, so that no row waits for a later one."""
    while True:
        with output.progress_bar():
            row = next(rows, None)
        if row is None:
            return
        if spaced:
            output.say()
            spaced = False
        name, value, note = row
        if value:
            output.say_table([[name.ljust(NAME_WIDTH), value.rjust(VALUE_WIDTH), note]])
        else:
            output.say(name, bold=True)


def _row(name: str, value: Figure | None, note: str) -> output.Row:
    if value and not value.exact and value.lower is None:
        note = f"{note}; an estimate"
    return name, marked(value, DIGITS), note


def _percent(share: float | None, exact: bool = True) -> str:
    return "n/a" if share is None else f"{'' if exact else '≈'}{share:.1%}"


def _paper_s_rows(report: GraphReport) -> Iterator[output.Row]:
    weighted = bool((report.graph.adjacency.data != 1).any())
    yield _row("λ₂", report.lambda2, "algebraic connectivity")
    yield _row("diameter", report.diameter, "an edge's length is 1/weight" if weighted else "hops")
    where = f"{report.session.settings.kernel}, at {quoted(report.furthest_vertex, LONGEST_NAME)}"
    yield _row("max Kᵢᵢ", report.largest_diagonal, where)
    if len(report.cuts.cuts) == 1:
        (cut,) = report.cuts.cuts
        sides = " against ".join(reversed(report.session.classes.names))
        yield _row("cut", Figure(cut.cut_size), sides)
        yield _row("labelling's ‖g‖²", Figure(cut.labelling_norm_sq), "4 × cut")
        balance = None if cut.balance is None else Figure(cut.balance)
        yield _row("balance", balance, "(n / min(n₊, n₋))²")
    if math.isfinite(report.structure.value):
        smaller = f"min(1/λ₂, diameter), here {report.structure_source}"
        yield _row("structure", report.structure, smaller)
    yield _bound_row(report)


def _bound_row(report: GraphReport) -> output.Row:
    bound = report.bound()
    if bound is None:
        return _row("cut-size bound", None, f"does not apply: {report.cuts.why_no_bound}")
    note = "Σ " * (len(report.cuts.cuts) > 1) + "cut × balance × structure"
    if report.is_vacuous:
        note += f"; vacuous: {len(report.graph):,} trials"
    return _row("cut-size bound", bound, note)


def _share_rows(report: GraphReport) -> Iterator[output.Row]:
    cut, baselines = report.resistance, report.baselines
    if split := report.split:
        sizes = " and ".join(f"{size:,}" for size in split.sizes)
        yield "With no labels, λ₂'s vector suggests a split.", "", ""
        yield _row("its cut", Figure(split.cut), f"between sides of {sizes} vertices")
    if not baselines.labelled:
        return
    if cut is None:
        yield _row("resistance cut", None, "no edge is labelled at both ends")
    else:
        yield verdict(cut, baselines), "", ""
        note = "each cut edge times its resistance"
        if baselines.labelled < len(report.graph):
            note = f"among the {baselines.labelled:,} labelled vertices"
        yield _row("resistance cut", Figure(cut.total, cut.exact), note)
        chance, majority = _percent(baselines.chance), _percent(baselines.majority_error)
        kind = "a forecast" if report.forecasts else f"of {counted(cut.labelled_edges, 'edge')}"
        beside = f"{kind}; chance {chance}, majority's error {majority}"
        yield "its share", _percent(cut.share, cut.exact), beside


def _ladder_rows(report: GraphReport) -> Iterator[output.Row]:
    if not (report.forecasts and report.ladder):
        return
    trials = report.baselines.labelled
    past = next((rung for rung in report.ladder if rung.found.value >= trials), None)
    part = "" if trials == len(report.graph) else ", on the labelled part"
    if past:
        yield f"What makes the cut-size bound vacuous{part}: {past.factor}.", "", ""
    else:
        yield f"The cut-size bound stays under {counted(trials, 'trial')}{part}.", "", ""
    below = 0.0
    for name, found, factor in report.ladder:
        note = f"×{figure(found.value / below, 2)} for {factor}" if below else factor
        yield name, marked(found), note
        below = found.value


def _print_classes(report: GraphReport) -> None:
    classes = sorted(class_rows(report), key=lambda row: -row["size"])
    cuts = {cut.name: cut for cut in report.cuts.cuts} if len(report.cuts.cuts) > 1 else {}
    shown = classes if len(classes) <= MOST_CLASSES else classes[: MOST_CLASSES - 2]
    exact = bool(report.resistance and report.resistance.exact)
    shares = [_percent(row["resistance_share"], exact) for row in shown]
    if len(classes) == 2:
        pairs = zip(classes, shares, strict=True)
        parts = (f"{quoted(row['class'])} {row['size']:,}, share {share}" for row, share in pairs)
        output.say(f"Classes: {'; '.join(parts)}")
        return
    rows = [["class", "size", "share", *["cut", "balance", "cut-size bound"] * bool(cuts)]]
    for row, share in zip(shown, shares, strict=True):
        rows.append([row["class"], f"{row['size']:,}", share])
        if cut := cuts.get(row["class"]):
            bound = marked(report.bound(cut), DIGITS)
            rows[-1] += [figure(cut.cut_size, DIGITS), figure(cut.balance), bound]
    output.say_table(rows, right=range(1, 6), heading=True)
    if rest := len(classes) - len(shown):
        output.say(f"and {rest:,} smaller classes, which --json lists")


def _print_hardest(report: GraphReport, cut: ResistanceCut) -> None:
    def part(value: float) -> str:
        return marked(Figure(value, cut.exact), 2)

    def short(name: str) -> str:
        return quoted(name, LONGEST_NAME)

    vertices = [f"{short(name)} {part(value)}" for name, value in report.hardest_vertices()]
    edges = [f"{short(a)}–{short(b)} {part(value)}" for a, b, value in report.hardest_edges()]
    if edges:
        output.say(f"Hardest vertices: {', '.join(vertices[:MOST_NAMED])}")
        output.say(f"Hardest edges: {', '.join(edges[: MOST_NAMED - 1])}")


def table_row(name: str, report: GraphReport) -> list[str]:
    cut, baselines = report.resistance, report.baselines
    counts = len(report.graph), report.graph.edge_count, int((baselines.sizes > 0).sum())
    figures = map(marked, (report.lambda2, report.diameter, report.largest_diagonal))
    bound = marked(report.bound()) + ("*" if report.is_vacuous else " ")
    share = _percent(cut.share, cut.exact) if cut and report.forecasts else "n/a"
    others = map(_percent, (baselines.chance, baselines.majority_error))
    return [name, *(f"{count:,}" for count in counts), *figures, bound, share, *others]


def print_table(rows: Sequence[list[str]]) -> None:
    titles = "graph|vertices|edges|classes|λ₂|diameter|max Kᵢᵢ|cut-size bound|share|chance|majority"
    output.say_table([titles.split("|"), *rows], right=range(1, len(rows[0])), heading=True)
    output.say("* is vacuous. The share forecasts the error: hold it against the last two columns.")
