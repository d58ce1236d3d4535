import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import click

from tui_olg.base.errors import InputError
from tui_olg.cli import options, output


@click.command()
@click.argument("graph")
@options.files
@options.features
@options.positive
@options.learner
@options.seed
@options.predictions
@click.option(
    "--suspects",
    type=options.OUTPUT,
    metavar="FILE",
    help="Write the labels that the others contradict, as CSV.",
)
@options.force
@options.as_json
def predict(as_json: bool, suspects: Path | None, **given: Any) -> None:
    """Predict the labels that are missing, and check the rest.

    --labels may name a recording. By default the learner is gp, on all components.
    """
    from tui_olg.cli.reports.prediction import print_prediction
    from tui_olg.files.exports.writing import STANDARD_OUTPUT, check_writable, csv_text, write_whole
    from tui_olg.session.predicting.prediction import open_prediction
    from tui_olg.session.predicting.report import SUSPECT_COLUMNS, cautions, prediction_json
    from tui_olg.session.saving import export_predictions

    request = options.request_from(given)
    outputs = {"predictions": request.predictions, "suspects": suspects}
    written = {what: path for what, path in outputs.items() if path}
    if len({path.resolve() for path in written.values()}) < len(written):
        raise InputError(f"{suspects}: --predictions and --suspects name the same file")
    for path in written.values():
        check_writable(path, request.force)

    with output.progress_bar():
        session = open_prediction(request)
    output.notices(session.dataset.notes)
    with output.progress_bar():
        report = prediction_json(session)
        if request.predictions:
            export_predictions(session, request.predictions, request.force, probabilities=True)
    if suspects:
        rows = [list(suspect.values()) for suspect in report["suspects"]]
        write_whole(suspects, csv_text([SUSPECT_COLUMNS, *rows]), request.force)

    output.notices(cautions(session))
    for what, path in written.items():
        output.notice(f"{what} written to {'standard output' if path == STANDARD_OUTPUT else path}")
    with redirect_stdout(sys.stderr if STANDARD_OUTPUT in written.values() else sys.stdout):
        if as_json:
            output.say_json(report)
        else:
            print_prediction(session, report)
    if not (request.predictions or as_json):
        output.notice("--predictions FILE writes each vertex's prediction and probability")
