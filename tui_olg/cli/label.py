"""`olg label` with no screen: take in a sheet of answers, and give out the next questions."""

from contextlib import closing
from dataclasses import replace
from pathlib import Path

from tui_olg.base.errors import InputError
from tui_olg.base.text import counted
from tui_olg.cli import output
from tui_olg.cli.asking import reading_files
from tui_olg.files.exports.writing import STANDARD_OUTPUT
from tui_olg.session import sheets
from tui_olg.session.loading import open_source
from tui_olg.session.opening import open_labelling
from tui_olg.session.request import Request
from tui_olg.session.saving import save_requested


def label_by_sheet(request: Request, questions: int | None) -> None:
    out = request.out or STANDARD_OUTPUT
    if questions and out == request.predictions == STANDARD_OUTPUT:
        raise InputError("--questions and --predictions - would both print; name a file")
    if out.suffix.lower() in (".xlsx", ".xls", ".ods"):
        raise InputError(f"{out}: a sheet is written as CSV; end its name in .csv")
    source = open_source(request.answers, request) if request.answers else None
    if request.answers and out.resolve() == Path(request.answers).resolve():
        request = replace(request, out=None)  # once its answers are saved, it may be replaced
    with reading_files(request):
        session = open_labelling(request)
    assert session.journal is not None
    with closing(session.journal):
        output.notices(session.dataset.notes)
        answered = None
        if source:
            with reading_files(request):
                sheet = sheets.read_answers(session, source, request)
                summary, answered = sheets.add_answers(session, sheet), (source, sheet)
            output.notices([*sheet.notes, f"{source.name}: {summary}"])
        with output.progress_bar():
            table = sheets.question_table(session, questions) if questions else []
            saved = save_requested(session, request)
    output.notices(saved)
    if len(table) == 1:
        output.notice("no question is left")
    if table:
        sheets.write_sheet(session, table, out, request.force, answered)
    if out != STANDARD_OUTPUT:
        output.notice(f"{counted(len(table) - 1, 'question')} written to {out}")
