"""`olg predict`."""

from tui_olg.cli import output
from tui_olg.cli.asking import reading_files
from tui_olg.cli.groups import print_groups
from tui_olg.files.exports.writing import write_csv, written_to
from tui_olg.jobs.learning_curve import learning_curve
from tui_olg.jobs.prediction import SUSPECT_COLUMNS, open_prediction
from tui_olg.jobs.prediction_groups import held_out_groups
from tui_olg.session.groupings import grouping_named
from tui_olg.session.request import Request
from tui_olg.session.saving import check_outputs, export_predictions
from tui_olg.summaries.predict import prediction_summary


def predict_labels(request: Request, curve: bool, as_json: bool) -> None:
    check_outputs(request)
    with reading_files(request):
        session = open_prediction(request)
    output.notices(session.dataset.notes)
    by = grouping_named(request.by, session.dataset) if request.by else None
    with output.progress_bar():
        report = session.report() | (learning_curve(session) if curve else {})
        if by:
            report["groups"] = held_out_groups(session, by)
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
            output.say_blocks(prediction_summary(session, report))
            if request.by:
                print_groups(request.by, report["groups"], tried="held out")
    if not (request.predictions or as_json):
        output.notice("--predictions FILE writes each vertex's prediction and probability")
