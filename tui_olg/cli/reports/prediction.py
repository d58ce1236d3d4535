"""Printing what `olg predict` found."""

from typing import Any

from tui_olg.base.text import counted, vertex_count
from tui_olg.cli import output
from tui_olg.session.base import Session

MOST_CLASSES, MOST_SUSPECTS = 20, 5


def print_prediction(session: Session, report: dict[str, Any]) -> None:
    labelled, undecided, accuracy = report["labelled"], report["undecided"], report["accuracy"]
    predicted, labels = report["vertices"] - labelled - undecided, counted(labelled, "label")
    work = f"predicts {vertex_count(predicted)} from {labels}" if predicted else f"checks {labels}"
    unreached = f"; no label reaches {vertex_count(undecided)}" if undecided else ""
    output.say(session.dataset.headline, bold=True)
    output.say(f"{session.learner.title} {work}{unreached}")
    folds = accuracy["folds"]
    method = "each label left out in turn" if folds == labelled else f"over {folds} folds"
    interval = f"95% interval {accuracy['low']:.1%} to {accuracy['high']:.1%}"
    rows = [
        ("accuracy", f"{accuracy['share']:.1%}", f"{method}; {interval}"),
        ("baseline", f"{accuracy['baseline']:.1%}", "always the commonest class"),
    ]
    output.say_table(rows, right=[1])
    output.say()
    _print_classes(report["per_class"])
    output.say()
    _print_suspects(report["suspects"])


def _print_classes(per_class: dict[str, dict[str, Any]]) -> None:
    largest = sorted(per_class, key=lambda name: -per_class[name]["labelled"])[:MOST_CLASSES]
    rows = [["class", "labels", "recall", "precision", "predicted"]]
    for name in largest:
        own = per_class[name]
        shares = (
            "n/a" if own[key] is None else f"{own[key]:.0%}" for key in ("recall", "precision")
        )
        rows.append([name, f"{own['labelled']:,}", *shares, f"{own['predicted']:,}"])
    output.say_table(rows, right=[1, 2, 3, 4], heading=True)
    if more := len(per_class) - len(largest):
        output.say(f"and {counted(more, 'smaller class', 'smaller classes')}, which --json lists")


def _print_suspects(suspects: list[dict[str, Any]]) -> None:
    if not suspects:
        output.say("No label is contradicted by the others.")
        return
    rows = [["suspect", "label", "suggested", "probability"]]
    for row in suspects[:MOST_SUSPECTS]:
        rows.append([row["vertex"], row["label"], row["suggested"], f"{row['probability']:.0%}"])
    output.say_table(rows, right=[3], heading=True)
    if (more := len(suspects) - MOST_SUSPECTS) > 0:
        output.say(f"and {more:,} more; --suspects FILE writes them all")
