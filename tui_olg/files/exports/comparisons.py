"""A comparison's report as CSV, and as a figure for a paper."""

import io
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from tui_olg.base.errors import InputError
from tui_olg.files.exports.writing import csv_text
from tui_olg.learning.learners import LEARNERS

Report = dict[str, Any]
FIGURE_SUFFIXES = (".pdf", ".svg", ".png")
STATISTICS = ("mean", "low", "high")
DASHES = ("-", "--", "-.", ":")
TOTALS = ("mistakes", "passive_mistakes", "seconds")


def entry_name(result: Report) -> str:
    name = result["learner"]
    title = LEARNERS[name].title if name in LEARNERS else name
    own_strategy = ":strategy=" in name
    return title if own_strategy else ", ".join(filter(None, (title, result["strategy"])))


def shared_settings(report: Report) -> str:
    """The order and the seed, and any other setting that is in use and that no name shows."""
    results = report["results"]
    parts = [f"order {results[0]['settings']['order']}", f"seed {report['seed']}"]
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
    yield from (("error_over_best", at["labels"], at["over_best"]) for at in result["error"])
    yield from (("cumulative", point["trials"], point) for point in result["cumulative"])


def check_figure(path: Path) -> None:
    if path.suffix.lower() not in FIGURE_SUFFIXES:
        raise InputError(f"{path}: a figure's name ends in {', '.join(FIGURE_SUFFIXES)}")
    if find_spec("matplotlib") is None:
        raise InputError("--figure needs matplotlib: pip install matplotlib, or olg's [plot] extra")


def as_figure(report: Report, suffix: str) -> bytes:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(9, 3.9), layout="constrained")
    errors, mistakes = figure.subplots(1, 2)
    for number, result in enumerate(report["results"]):
        style = {"color": f"C{number}", "linestyle": DASHES[number % len(DASHES)]}
        name = entry_name(result).replace("$", r"\$")  # or matplotlib would read mathematics
        _draw_curve(errors, curve_points(report, result), "labels", 100, **style)
        _draw_curve(mistakes, result["cumulative"], "trials", 1, label=f" {name}", **style)
        bound = result["bound"]
        if bound and bound["mean"] < report["trials"] - report["active"]:
            level = {"color": style["color"], "linewidth": 0.8, "label": f" bound of {name}"}
            when_active = result["mistakes"]["mean"] - result["passive_mistakes"]["mean"]
            mistakes.axhline(bound["mean"] + when_active, **level)  # it limits the passive ones
    errors.set(xlabel="labels", ylabel="error on unlabelled vertices (%)")
    errors.set_xscale("linear" if report["active"] else "log")
    errors.set_ylim(0, min(100, errors.get_ylim()[1]))
    mistakes.set(xlabel="trials", ylabel="mistakes so far", xlim=(0, None), ylim=(0, None))
    for axes in (errors, mistakes):
        axes.spines[["top", "right"]].set_visible(False)
    figure.legend(frameon=False, loc="outside lower center", ncols=4)
    figure.suptitle(shared_settings(report), fontsize="small", parse_math=False)
    image = io.BytesIO()
    figure.savefig(image, format=suffix[1:].lower(), dpi=300)
    return image.getvalue()


def _draw_curve(axes: Any, points: list[Report], along: str, scale: float, **style: Any) -> None:
    x = [point[along] for point in points]
    axes.plot(x, [scale * point["mean"] for point in points], **style)
    if points and points[0]["low"] is not None:
        low, high = ([scale * point[end] for point in points] for end in ("low", "high"))
        axes.fill_between(x, low, high, color=style["color"], alpha=0.15, linewidth=0)
