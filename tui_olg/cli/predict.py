"""`olg predict`."""

from typing import Any

from tui_olg.base.text import counted, listed, vertex_count
from tui_olg.cli import output
from tui_olg.cli.asking import reading_files
from tui_olg.files.exports.writing import write_csv, written_to
from tui_olg.jobs.learning_curve import learning_curve
from tui_olg.jobs.prediction import SUSPECT_COLUMNS, open_prediction
from tui_olg.session.request import Request
from tui_olg.session.saving import check_outputs, export_predictions
from tui_olg.session.session import Session

MOST_CLASSES, MOST_SUSPECTS = 20, 5
UNBALANCED = 3  # the largest class over the smallest
SOURCES = {
    "links": "from the labels around a vertex alone",
    "features": "from its own and its neighbours' features alone",
    "degrees": "from its own and its neighbours' degrees alone",
}


def predict_labels(request: Request, curve: bool, as_json: bool) -> None:
    check_outputs(request)
    with reading_files(request):
        session = open_prediction(request)
    output.notices(session.dataset.notes)
    with output.progress_bar():
        report = session.report() | (learning_curve(session) if curve else {})
        if request.predictions:
            export_predictions(session, request.predictions, request.force, probabilities=True)
    if request.suspects:
        rows = [list(suspect.values()) for suspect in report["suspects"]]
        write_csv(request.suspects, [SUSPECT_COLUMNS, *rows], request.force)

    output.notices(session.cautions())
    output.notices(written_to(what, path) for what, path in request.files_written.items())
    with output.beside(request.outputs):
        if as_json:
            output.say_json(report | {"predictions": session.rows()})
        else:
            _print_prediction(session, report)
    if not (request.predictions or as_json):
        output.notice("--predictions FILE writes each vertex's prediction and probability")


def _print_prediction(session: Session, report: dict[str, Any]) -> None:
    labelled, undecided, accuracy = report["labelled"], report["undecided"], report["accuracy"]
    predicted, labels = report["vertices"] - labelled - undecided, counted(labelled, "label")
    work = f"predicts {vertex_count(predicted)} from {labels}" if predicted else f"checks {labels}"
    unreached = f"; no label reaches {vertex_count(undecided)}" if undecided else ""
    output.say(session.dataset.headline, bold=True)
    if accuracy["baseline"] is not None and accuracy["low"] <= accuracy["baseline"]:
        output.say("Not clearly better than always guessing the commonest class.", bold=True)
    output.say(f"{session.learner.title} {work}{unreached}")
    _print_accuracy(accuracy)
    if report.get("curve"):
        output.say()
        _print_curve(report["curve"], report["last_gain"])
    output.say()
    _print_classes(report["per_class"])
    output.say()
    _print_suspects(report["suspects"], report["per_class"])


def _print_accuracy(accuracy: dict[str, Any]) -> None:
    if accuracy["share"] is None:
        output.say(f"No accuracy can be given: {accuracy['withheld']}.")
        return
    interval = f"95% interval {accuracy['low']:.1%} to {accuracy['high']:.1%}"
    rows = [("accuracy", f"{accuracy['share']:.1%}", f"on labels held out in turn; {interval}")]
    if accuracy["baseline"] is not None:
        rows.append(("baseline", f"{accuracy['baseline']:.1%}", "always the commonest class"))
        for source, share in sorted(accuracy["alone"].items(), key=lambda pair: -pair[1]):
            rows.append((source, f"{share:.1%}", SOURCES[source]))
    output.say_table(rows, right=[1])
    if accuracy["weighted"]:
        output.say("The labels are weighted to resemble the vertices that are predicted.")
    if (uncovered := 1 - accuracy["covers"]) >= 0.005:
        output.say(f"No figure holds for {uncovered:.0%} of those, which no labels resemble.")


def _print_curve(curve: list[dict[str, Any]], gain: dict[str, float] | None) -> None:
    rows = [["from labels", "accuracy", "95% interval"]]
    for point in curve:
        interval = f"{point['low']:.1%} to {point['high']:.1%}"
        rows.append([f"{point['labels']:,}", f"{point['share']:.1%}", interval])
    output.say_table(rows, right=[0, 1, 2], heading=True)
    if gain is None:
        output.say("There are too few labels to try half of them.")
        return
    share, low, high = (100 * gain[key] for key in ("share", "low", "high"))
    change = f"{'lost' if share < 0 else 'gained'} {abs(share):.1f} points"
    output.say(f"The last doubling {change} (95% interval {low:+.1f} to {high:+.1f}).")


def _print_classes(per_class: dict[str, dict[str, Any]]) -> None:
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
    output.say_table(rows, right=range(1, len(rows[0])), heading=True)
    if more := len(per_class) - len(largest):
        output.say(f"and {counted(more, 'smaller class', 'smaller classes')}, which --json lists")


def _print_suspects(suspects: list[dict[str, Any]], per_class: dict[str, dict[str, Any]]) -> None:
    unchecked = [name for name, own in per_class.items() if not own["checked"]]
    if len(unchecked) == len(per_class):
        output.say("The predictions are too weak to check the labels.")
        return
    if unchecked:
        output.say(f"The predictions are too weak to check the labels of {listed(unchecked)}.")
    if not suspects:
        output.say(f"No {'other ' if unchecked else ''}label is contradicted by the rest.")
        return
    rows = [["suspect", "label", "suggested", "probability"]]
    for row in suspects[:MOST_SUSPECTS]:
        rows.append([row["vertex"], row["label"], row["suggested"], f"{row['probability']:.0%}"])
    output.say_table(rows, right=[3], heading=True)
    if (more := len(suspects) - MOST_SUSPECTS) > 0:
        output.say(f"and {more:,} more; --suspects FILE writes them all")
