from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from tui_olg.base.errors import InputError
from tui_olg.base.options import Group
from tui_olg.base.text import counted
from tui_olg.cli import options, output
from tui_olg.cli.asking import reading_files
from tui_olg.cli.screen import open_screen, screen_flags
from tui_olg.files.options import split_list
from tui_olg.graph.names import clean_name
from tui_olg.session.request import Request
from tui_olg.session.settings import LABELLING_DEFAULTS

LEARNING = ("learner", "strategy", "features", Group.KERNEL, "seed", "changed")


@click.command(cls=options.Command)
@click.argument("graph")
@click.option("--classes", metavar="A,B[,...]", default="", help="The classes to choose from.")
@click.option(
    "--questions",
    type=click.IntRange(min=0),
    metavar="N",
    help="No screen: the next N, as CSV.",
)
@options.takes(
    *("out", "record", "answers", "find", "labels", "vertices", "predictions"),
    more=[*options.READING, *options.RESULTS, *options.ON_SCREEN, *LEARNING, "answers_encoding"],
    defaults=LABELLING_DEFAULTS,
)
@screen_flags
def label(classes: str, questions: int | None, **given: Any) -> int:
    """The learner asks, and you answer.

    Every answer is saved at once in the --record file, and the same command resumes. --labels
    gives what is already known.
    """
    if given["record"] is None:
        raise click.UsageError("Missing option '--record': the file that keeps the answers.")
    if given["out"] and not questions:
        raise click.UsageError("--out is where --questions N writes its sheet.")
    names = tuple(map(clean_name, split_list(classes)))
    if not all(names) or len(set(names)) < len(names):
        raise InputError("--classes: each class needs a name of its own, as in --classes A,B")
    on_screen = questions is None and given["answers"] is None
    request = options.request_from(given, labelling=True, classes=names, on_screen=on_screen)
    return open_screen(request, given) if on_screen else _by_batch(request, questions)


def _by_batch(request: Request, questions: int | None) -> int:
    from tui_olg.files.exports.writing import STANDARD_OUTPUT
    from tui_olg.session import sheets
    from tui_olg.session.loading import open_source
    from tui_olg.session.opening import open_labelling
    from tui_olg.session.saving import save_requested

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
    return 0
