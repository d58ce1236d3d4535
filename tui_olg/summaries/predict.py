"""A prediction's report: its accuracy, its classes and its suspects."""

from collections.abc import Iterator
from typing import Any

from tui_olg.base.text import counted, listed, vertex_count
from tui_olg.session.session import Session
from tui_olg.summaries.blocks import Block, Heading, Table

MOST_CLASSES, MOST_SUSPECTS = 20, 5
UNBALANCED = 3  # the largest class over the smallest
SOURCES = {
    "links": "from the labels around a vertex alone",
    "features": "from its own and its neighbours' features alone",
    "degrees": "from its own and its neighbours' degrees alone",
}


def prediction_summary(session: Session, report: dict[str, Any]) -> Iterator[Block]:
    labelled, undecided, accuracy = report["labelled"], report["undecided"], report["accuracy"]
    predicted, labels = report["vertices"] - labelled - undecided, counted(labelled, "label")
    work = f"predicts {vertex_count(predicted)} from {labels}" if predicted else f"checks {labels}"
    unreached = f"; no label reaches {vertex_count(undecided)}" if undecided else ""
    yield Heading(session.dataset.headline)
    if accuracy["baseline"] is not None and accuracy["low"] <= accuracy["baseline"]:
        yield Heading("Not clearly better than always guessing the commonest class.")
    yield f"{session.learner.title} {work}{unreached}"
    yield from _accuracy(accuracy)
    if report.get("curve"):
        yield ""
        yield from _curve(report["curve"], report["last_gain"])
    yield ""
    yield from _classes(report["per_class"])
    yield ""
    yield from _suspects(report["suspects"], report["per_class"])


def _accuracy(accuracy: dict[str, Any]) -> Iterator[Block]:
    if accuracy["share"] is None:
        yield f"No accuracy can be given: {accuracy['withheld']}."
        return
    interval = f"95% interval {accuracy['low']:.1%} to {accuracy['high']:.1%}"
    if (uncovered := 1 - accuracy["covers"]) >= 0.005:
        yield f"No accuracy can be given for {uncovered:.0%} of those, which no labels resemble."
        yield f"On the other {accuracy['covers']:.0%}:"
    rows = [("accuracy", f"{accuracy['share']:.1%}", f"on labels held out in turn; {interval}")]
    if accuracy["baseline"] is not None:
        rows.append(("baseline", f"{accuracy['baseline']:.1%}", "always the commonest class"))
    alone = {source: share for source, share in accuracy["alone"].items() if share is not None}
    for source, share in sorted(alone.items(), key=lambda pair: -pair[1]):
        rows.append((source, f"{share:.1%}", SOURCES[source]))
    yield Table(rows, right=[1])
    if accuracy["weighted"]:
        yield "The labels are weighted to resemble the vertices that are predicted."


def _curve(curve: list[dict[str, Any]], gain: dict[str, float] | None) -> Iterator[Block]:
    rows = [["from labels", "accuracy", "95% interval"]]
    for point in curve:
        interval = f"{point['low']:.1%} to {point['high']:.1%}"
        rows.append([f"{point['labels']:,}", f"{point['share']:.1%}", interval])
    yield Table(rows, right=[0, 1, 2], heading=True)
    if gain is None:
        yield "There are too few labels to try half of them."
        return
    share, low, high = (100 * gain[key] for key in ("share", "low", "high"))
    change = f"{'lost' if share < 0 else 'gained'} {abs(share):.1f} points"
    yield f"The last doubling {change} (95% interval {low:+.1f} to {high:+.1f})."


def _classes(per_class: dict[str, dict[str, Any]]) -> Iterator[Block]:
    largest = sorted(per_class, key=lambda name: -per_class[name]["labelled"])[:MOST_CLASSES]
    wanted = ["recall", "precision"]
    if per_class[largest[0]]["labelled"] >= UNBALANCED * per_class[largest[-1]]["labelled"]:
        wanted.append("average_precision")
    shown = [key for key in wanted if any(per_class[name][key] is not None for name in largest)]
    rows = [["class", "labels", *(key.replace("_", " ") for key in shown), "predicted"]]
    for name in largest:
        own = per_class[name]
        shares = ("n/a" if own[key] is None else f"{own[key]:.0%}" for key in shown)
        rows.append([name, f"{own['labelled']:,}", *shares, f"{own['predicted']:,}"])
    yield Table(rows, right=range(1, len(rows[0])), heading=True)
    if more := len(per_class) - len(largest):
        yield f"and {counted(more, 'smaller class', 'smaller classes')}, which --json lists"
    if misdrawn := [name for name in largest if not per_class[name]["in_proportion"]]:
        yield f"There is no precision for {listed(misdrawn)}, whose labels seem out of proportion."


def _suspects(
    suspects: list[dict[str, Any]], per_class: dict[str, dict[str, Any]]
) -> Iterator[Block]:
    unchecked = [name for name, own in per_class.items() if not own["checked"]]
    if len(unchecked) == len(per_class):
        yield "The predictions are too weak to check the labels."
        return
    if unchecked:
        yield f"The predictions are too weak to check the labels of {listed(unchecked)}."
    if not suspects:
        yield f"No {'other ' if unchecked else ''}label is contradicted by the rest."
        return
    rows = [["suspect", "label", "suggested", "probability"]]
    for row in suspects[:MOST_SUSPECTS]:
        rows.append([row["vertex"], row["label"], row["suggested"], f"{row['probability']:.0%}"])
    yield Table(rows, right=[3], heading=True)
    if (more := len(suspects) - MOST_SUSPECTS) > 0:
        yield f"and {more:,} more; --suspects FILE writes them all"
