import sys
from contextlib import redirect_stdout
from typing import Any

import click

from tui_olg.base.options import Group
from tui_olg.cli import options, output
from tui_olg.cli.asking import reading_files
from tui_olg.session.settings import PREDICTING_DEFAULTS


@click.command(cls=options.Command)
@click.argument("graph")
@options.takes(
    *("labels", "features", "predictions", "suspects"),
    more=[*options.READING, "learner", "positive", Group.KERNEL, "seed", "probabilities", "force"],
    defaults=PREDICTING_DEFAULTS,
)
@options.as_json
def predict(as_json: bool, **given: Any) -> None:
    """Predict the labels that are missing, and check the rest.

    --labels may name a recording.
    """
    from tui_olg.cli.reports.predict_text import print_prediction
    from tui_olg.files.exports.writing import STANDARD_OUTPUT, csv_text, write_whole
    from tui_olg.session.prediction import SUSPECT_COLUMNS, open_prediction
    from tui_olg.session.saving import check_outputs, export_predictions

    request = options.request_from(given, on_screen=False)
    check_outputs(request)
    written, suspects = request.files_written, request.suspects

    with reading_files(request):
        session = open_prediction(request)
    output.notices(session.dataset.notes)
    with output.progress_bar():
        report = session.report()
        if request.predictions:
            export_predictions(session, request.predictions, request.force, probabilities=True)
    if suspects:
        rows = [list(suspect.values()) for suspect in report["suspects"]]
        write_whole(suspects, csv_text([SUSPECT_COLUMNS, *rows]), request.force)

    output.notices(session.cautions())
    for what, path in written.items():
        output.notice(f"{what} written to {'standard output' if path == STANDARD_OUTPUT else path}")
    with redirect_stdout(sys.stderr if STANDARD_OUTPUT in written.values() else sys.stdout):
        if as_json:
            output.say_json(report | {"predictions": session.rows()})
        else:
            print_prediction(session, report)
    if not (request.predictions or as_json):
        output.notice("--predictions FILE writes each vertex's prediction and probability")
