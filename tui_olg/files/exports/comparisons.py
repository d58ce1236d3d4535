"""A comparison's report as CSV, and as a figure for a paper."""

import io
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

from tui_olg.base.errors import InputError
from tui_olg.base.messages import Flag
from tui_olg.base.text import counted, listed
from tui_olg.files.exports.writing import csv_text
from tui_olg.learning.learners import LEARNERS

Report = dict[str, Any]
FIGURE_SUFFIXES = (".pdf", ".svg", ".png")
STATISTICS = ("mean", "low", "high")
DASHES = ("-", "--", "-.")
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#000000", "#E69F00", "#56B4E9")  # Okabe-Ito
LEGEND_WIDTH = 110  # in letters
MOST_WHISKERS, WHISKER_SPREAD = 7, 14  # for each curve; in points, for all curves together
TOTALS = ("mistakes", "passive_mistakes", "seconds")


def entry_name(result: Report) -> str:
    """One spelling for tables and figures: `mni:bias=1` is "MNI (bias 1)"."""
    name = result["learner"]
    learner, *options = name.split(":")
    if learner in LEARNERS:
        details = ", ".join(option.replace("=", " ") for option in options)
        name = LEARNERS[learner].title + (f" ({details})" if details else "")
    own_strategy = ":strategy=" in result["learner"]
    return name if own_strategy else ", ".join(filter(None, (name, result["strategy"])))


def graph_names(report: Report) -> str:
    names = [graph["graph"] for graph in report["graphs"]]
    return f"{len(names)} graphs: {listed(names, 3)}" if names[1:] else str(names[0])


def interval_scope(report: Report) -> str:
    return "over the graphs" if report["graphs"][1:] else "over the orders, on this graph alone"


def shared_settings(report: Report) -> str:
    """The order and the seed, and any other setting that is in use and that no name shows."""
    results = report["results"]
    order = results[0]["settings"]["order"]
    parts = ["in the listed order" if order == "listed" else f"order {order}"]
    parts.append(f"seed {report['seed']}")
    for key in ("positive", "bias", "noise", "ridge", "normalized"):
        unnamed = (each for each in results if f":{key}=" not in each["learner"])
        if value := next((each["settings"][key] for each in unnamed), None):
            parts.append(key if value is True else f"{key} {value}")
    return ", ".join(parts)


def curve_points(report: Report, result: Report) -> list[Report]:
    """With active trials, a curve ends where they do."""
    last = report["active"] or report["trials"]
    return [point for point in result["error"] if point["labels"] <= last]


def as_csv(report: Report) -> str:
    """A row for each figure, with the settings that made it."""
    keys = [key for key in report["results"][0]["settings"] if key not in ("learner", "strategy")]
    heading = ("learner", "strategy", "measure", "labels", *STATISTICS, *keys)
    named = dict.fromkeys(key for result in report["results"] for key in result["parameters"])
    parameters = [key for key in named if key not in heading]
    rows: list[tuple[object, ...]] = [(*heading, *parameters)]
    for result in report["results"]:
        settings = [result["settings"][key] for key in keys]
        cells = ["+".join(value) if isinstance(value, list) else value for value in settings]
        cells += map(result["parameters"].get, parameters)
        for measure, labels, summary in _measures(result, report["trials"]):
            statistics = [summary[key] for key in STATISTICS]
            rows.append(
                (result["learner"], result["strategy"], measure, labels, *statistics, *cells)
            )
    return csv_text(rows)


def _measures(result: Report, trials: int) -> Iterator[tuple[str, int, Report]]:
    yield from ((name, trials, result[name]) for name in TOTALS)
    yield from (("error", point["labels"], point) for point in result["error"])
    if result["bound"]:
        yield "bound", trials, result["bound"]
    yield "mistakes_over_best", trials, result["mistakes"]["over_best"]
    yield from (
        ("error_over_best", point["labels"], point["over_best"]) for point in result["error"]
    )
    yield from (("cumulative", point["trials"], point) for point in result["cumulative"])
    yield "majority_mistakes", trials, result["majority_mistakes"]
    if result["repeat_mistakes"]:
        yield "repeat_mistakes", trials, result["repeat_mistakes"]


def check_figure(path: Path) -> None:
    if path.suffix.lower() not in FIGURE_SUFFIXES:
        raise InputError(f"{path}: a figure's name ends in {', '.join(FIGURE_SUFFIXES)}")
    if find_spec("matplotlib") is None:
        raise InputError(
            Flag("figure"), " needs matplotlib: pip install matplotlib, or olg's [plot] extra"
        )


def as_figure(report: Report, suffix: str) -> bytes:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    figure = Figure(figsize=(9, 4.1), layout="constrained")
    errors, mistakes = figure.subplots(1, 2)
    errors.set_xscale("linear" if report["active"] else "log")
    results, trials = report["results"], report["trials"]
    equally_long = all(graph["trials"] == trials for graph in report["graphs"])
    bounded = False
    for number, result in enumerate(results):
        colour = COLOURS[number % len(COLOURS)]
        style = {"color": colour, "linestyle": DASHES[number % len(DASHES)]}
        aside = WHISKER_SPREAD * (number - (len(results) - 1) / 2) / max(len(results), 5)
        name = entry_name(result).replace("$", r"\$")  # or matplotlib would read mathematics
        _draw_curve(errors, curve_points(report, result), "labels", 100, aside, **style)
        _draw_curve(mistakes, result["cumulative"], "trials", 1, aside, label=f" {name}", **style)
        bound = result["bound"]
        if bound and equally_long and bound["mean"] < trials - report["active"]:
            # A bound limits only the passive mistakes.
            when_active = result["mistakes"]["mean"] - result["passive_mistakes"]["mean"]
            mistakes.axhline(bound["mean"] + when_active, color=colour, linewidth=0.6)
            bounded = True
    errors.set(xlabel="labels", ylabel="error on unlabelled vertices (%)")
    if not results[0]["error"]:
        why = "no unrevealed vertex has a known label"
        errors.text(0.5, 0.5, why, horizontalalignment="center", transform=errors.transAxes)
    errors.set_ylim(0, min(100, errors.get_ylim()[1]))
    mistakes.set(xlabel="trials", ylabel="mistakes so far", xlim=(0, None), ylim=(0, None))
    by_trial = list(zip(*(result["cumulative"] for result in results), strict=True))
    counts = [points[0]["trials"] for points in by_trial]
    majority = [fmean(point["majority"] for point in points) for points in by_trial]
    mistakes.plot(counts, majority, ":", color="grey", label=" majority")
    if all(result["repeat_mistakes"] for result in results):
        repeating = fmean(result["repeat_mistakes"]["mean"] for result in results)
        mistakes.plot(trials, repeating, "x", color="grey", clip_on=False, label=" last label")
    if bounded:
        mistakes.plot([], [], color="grey", linewidth=0.6, label=" a learner's bound")
    if report["active"]:
        errors.locator_params("x", integer=True)
    for axes in (errors, mistakes):
        axes.spines[["top", "right"]].set_visible(False)
    longest = max(map(len, mistakes.get_legend_handles_labels()[1]))
    figure.legend(
        frameon=False, loc="outside lower center", ncols=max(1, LEGEND_WIDTH // (longest + 9))
    )
    figure.suptitle(_title(report), fontsize="medium", parse_math=False)
    image = io.BytesIO()
    with rc_context({"pdf.fonttype": 42}):  # publishers refuse matplotlib's usual Type 3
        figure.savefig(image, format=suffix[1:].lower(), dpi=300)
    return image.getvalue()


def _title(report: Report) -> str:
    graphs = report["graphs"]
    repeats = counted(report["repeats"], "repeat")
    title = f"{len(graphs)} graphs: {repeats} on each"
    if len(graphs) == 1:
        title = f"{graphs[0]['graph']}: {repeats}"
    if any(result["mistakes"]["low"] is not None for result in report["results"]):
        title += f", with 95% intervals {interval_scope(report)}"
    return f"{title} ({shared_settings(report)})"


def _draw_curve(
    axes: Any, points: list[Report], along: str, scale: float, aside: float, **style: Any
) -> None:
    """A few whiskers, each curve's set a little aside: bands would overlap and hide each other."""
    from matplotlib.transforms import offset_copy

    means = [scale * point["mean"] for point in points]
    axes.plot([point[along] for point in points], means, **style)
    if not points:
        return
    # The counts are not evenly spaced, so take those that are nearest to being so.
    counts = np.array([point[along] for point in points])
    spaced = np.linspace if axes.get_xscale() == "linear" else np.geomspace
    places = np.searchsorted(counts, spaced(counts[0], counts[-1], MOST_WHISKERS + 1)[1:].round())
    marked = [points[place] for place in np.unique(places)]
    shifted = offset_copy(axes.transData, axes.figure, x=aside, units="points")
    for point in marked:
        if point["low"] is not None:
            x, ends = point[along], (scale * point["low"], scale * point["high"])
            axes.update_datalim([(x, end) for end in ends])
            axes.plot([x, x], ends, color=style["color"], linewidth=0.7, transform=shifted)
