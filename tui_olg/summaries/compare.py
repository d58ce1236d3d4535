"""A comparison's report as a table."""

from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import Any

from tui_olg.base.text import counted, figure
from tui_olg.files.exports.comparisons import (
    entry_name,
    graph_names,
    interval_scope,
    shared_settings,
)
from tui_olg.learning.prediction_rule import TIE
from tui_olg.session.exploration import TrialPlan
from tui_olg.session.readouts.figures import Baseline, baselines
from tui_olg.summaries.blocks import Block, Heading, Table

TABLE_COUNTS = (10, 20, 50, 100)
PERCENT = 100


def comparison_summary(report: dict[str, Any], plans: Sequence[TrialPlan]) -> Iterator[Block]:
    yield Heading(graph_names(report) if len(plans) > 1 else plans[0].dataset.headline)
    trials, results = report["trials"], report["results"]
    measured = [point["labels"] for point in results[0]["error"]]
    counts = [at for at in measured if at in (*TABLE_COUNTS, report["active"])] or measured[-1:]
    if report["active"] in measured:
        ranked_by = f"the error at {report['active']:,}"
        ranked, scale = [_error_at(result, report["active"]) for result in results], PERCENT
    else:
        ranked_by = "the mistakes"
        ranked, scale = [result["mistakes"] for result in results], 1
    was_repeated = all(summary["low"] is not None for summary in ranked)

    columns = {
        "": [entry_name(result) for result in results],
        "mistakes": [_with_interval(result["mistakes"]) for result in results],
        "wrong": [_share(result["mistakes"]["mean"], trials) for result in results],
    }
    for count in counts:
        errors = (_error_at(result, count) for result in results)
        columns[f"at {count:,}"] = [_with_interval(error, PERCENT) for error in errors]
    if was_repeated and len(results) > 1:
        columns["over best"] = [_over_best(summary["over_best"], scale) for summary in ranked]
    columns["seconds"] = [figure(result["seconds"]["mean"], 2) for result in results]
    rules, blanks = baselines_of(results), [""] * (len(columns) - 3)
    last_rows = [[name, f"{made:,.1f}", _share(made, trials), *blanks] for name, _, made in rules]

    yield f"{_what_was_played(report)} ({shared_settings(report)})."
    if any("±" in cell for column in columns.values() for cell in column):
        yield f"± is a 95% interval {interval_scope(report)}."
    if counts:
        yield "'at N' is the error on the unlabelled vertices after N labels, in percent."
    elif trials:
        yield "The error on the unrevealed vertices needs their labels, from --labels."
    if "over best" in columns:
        pairing = "graph by graph" if report["graphs"][1:] else "order by order"
        yield f"'over best' is how far {ranked_by} lay above the best row's, {pairing}."
    for name, rule, _ in rules:
        yield f"'{name}' is {rule}."
    yield ""
    rows = [list(columns), *zip(*columns.values(), strict=True), *last_rows]
    yield Table(rows, right=range(1, len(columns)), heading=True)
    if not was_repeated and len(results) > 1:
        yield ""
        yield f"No row is ranked, as {ranked_by} came from trials that were not repeated."
        if report["repeats"] > 1:
            yield "Another seed plays the same ones. To repeat them, name several graphs."


def baselines_of(results: list[dict[str, Any]]) -> list[Baseline]:
    """With their mean mistakes over these rows, whose active trials may differ."""
    majority = fmean(result["majority_mistakes"]["mean"] for result in results)
    repeats = [result["repeat_mistakes"] for result in results]
    return baselines(majority, fmean(each["mean"] for each in repeats) if all(repeats) else None)


def _what_was_played(report: dict[str, Any]) -> str:
    lengths = [graph["trials"] for graph in report["graphs"]]
    trials = counted(max(lengths), "trial")
    if min(lengths) < max(lengths):
        trials = f"{min(lengths):,} to {trials}"
    active = f", the first {report['active']:,} active" if report["active"] else ""
    on_each = " on each" if lengths[1:] else ""
    return f"{counted(report['repeats'], 'run')}{on_each} of {trials}{active}"


def _error_at(result: dict[str, Any], count: int) -> Any:
    return next(point for point in result["error"] if point["labels"] == count)


def _over_best(gap: dict[str, Any], scale: float) -> str:
    return f"+{_with_interval(gap, scale)}" if gap["mean"] > TIE else "best"


def _share(mistakes: float, trials: int) -> str:
    return f"{mistakes / trials:.1%}" if trials else ""


def _with_interval(summary: dict[str, Any], scale: float = 1) -> str:
    mean = f"{scale * summary['mean']:,.1f}"
    if summary["high"] is None or summary["high"] - summary["mean"] < TIE:
        return mean
    return f"{mean} ±{scale * (summary['high'] - summary['mean']):,.1f}"
