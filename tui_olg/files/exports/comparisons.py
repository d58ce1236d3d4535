"""A comparison's report as CSV, and as a figure for a paper."""

import io
from importlib.util import find_spec
from itertools import cycle
from pathlib import Path
from typing import Any

from tui_olg.base.errors import InputError
from tui_olg.files.exports.writing import csv_text
from tui_olg.learning.learners import LEARNERS

Report = dict[str, Any]
FIGURE_SUFFIXES = (".pdf", ".svg", ".png")
STATISTICS = ("mean", "low", "high")
TOTALS = ("mistakes", "passive_mistakes", "seconds")


def entry_name(result: Report) -> str:
    return ", ".join(filter(None, (LEARNERS[result["learner"]].title, result["strategy"])))


def curve_points(report: Report, result: Report) -> list[Report]:
    """With active trials, a curve ends where they do."""
    last = report["active"] or report["trials"]
    return [point for point in result["error"] if point["labels"] <= last]


def as_csv(report: Report) -> str:
    rows: list[tuple[object, ...]] = [("learner", "strategy", "measure", "labels", *STATISTICS)]
    for result in report["results"]:
        totals = [(name, report["trials"], result[name]) for name in TOTALS]
        errors = [("error", point["labels"], point) for point in result["error"]]
        for measure, labels, summary in totals + errors:
            statistics = [summary[key] for key in STATISTICS]
            rows.append((result["learner"], result["strategy"], measure, labels, *statistics))
    return csv_text(rows)


def check_figure(path: Path) -> None:
    if path.suffix.lower() not in FIGURE_SUFFIXES:
        raise InputError(f"{path}: a figure's name ends in {', '.join(FIGURE_SUFFIXES)}")
    if find_spec("matplotlib") is None:
        raise InputError("--figure needs matplotlib: pip install matplotlib, or olg's [plot] extra")


def as_figure(report: Report, suffix: str) -> bytes:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(5.5, 3.6), layout="constrained")
    axes = figure.subplots()
    for result, dashes in zip(report["results"], cycle(["-", "--", "-.", ":"]), strict=False):
        points = curve_points(report, result)
        labels = [point["labels"] for point in points]
        means = [100 * point["mean"] for point in points]
        (line,) = axes.plot(labels, means, dashes, label=entry_name(result))
        if report["repeats"] > 1:
            low, high = ([100 * point[end] for point in points] for end in ("low", "high"))
            axes.fill_between(labels, low, high, color=line.get_color(), alpha=0.15, linewidth=0)
    axes.set(xlabel="labels", ylabel="error on unlabelled vertices (%)")
    axes.set_xscale("linear" if report["active"] else "log")
    axes.set_ylim(0, min(100, axes.get_ylim()[1]))
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False)
    image = io.BytesIO()
    figure.savefig(image, format=suffix[1:].lower(), dpi=300)
    return image.getvalue()
