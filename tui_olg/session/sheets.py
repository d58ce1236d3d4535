"""Labelling away from the screen: questions go out as a table, and answers come back as one."""

import re
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path

from tui_olg.base.errors import InputError
from tui_olg.base.messages import Flag, Level, ReadingNote, warning
from tui_olg.base.text import counted, listed
from tui_olg.files.bytes.source import Source
from tui_olg.files.exports.writing import (
    STANDARD_OUTPUT,
    check_not_input,
    csv_text,
    write_whole,
)
from tui_olg.files.questions import settled
from tui_olg.files.reading_options import Reading
from tui_olg.files.tables.column import heading_key
from tui_olg.files.tables.formulas import unguard
from tui_olg.files.vertices.answers import EXACT_NAME, FRAGILE, Sheet, read_sheet_of_answers
from tui_olg.graph.names import clean_name, sorted_names
from tui_olg.session.labelling import Labelling
from tui_olg.session.loading import table_reading
from tui_olg.session.request import Request


def question_table(session: Labelling, count: int) -> list[list[str]]:
    """The learner's guess is left out, since it would sway whoever answers."""
    return _table(session, [session.graph.names[vertex] for vertex in session.questions(count)])


def _table(session: Labelling, names: list[str]) -> list[list[str]]:
    rows = session.dataset.rows
    shown = [dict(rows[name].fields) if rows else {} for name in names]
    if titles := rows and rows.titles(names):
        shown = [{"title": title, **fields} for title, fields in zip(titles, shown, strict=True)]
    columns = list(dict.fromkeys(column for fields in shown for column in fields))
    own = ("vertex", "label", heading_key(EXACT_NAME))
    heading = [f"{column} (shown)" if heading_key(column) in own else column for column in columns]
    table = [["vertex", "label", *heading]]
    for name, fields in zip(names, shown, strict=True):
        table.append([name, "", *(fields.get(column, "") for column in columns)])
    if any(map(FRAGILE.fullmatch, session.graph.names)):
        exact = [EXACT_NAME, *(f"[{name}]" for name in names)]
        return [[*row, cell] for row, cell in zip(table, exact, strict=True)]
    return table


def _read(session: Labelling, source: Source, reading: Reading) -> Sheet:
    classes = list(dict.fromkeys([*session.class_names, *session.classes.names]))
    return read_sheet_of_answers(source, reading, session.graph.positions, classes)


def read_answers(session: Labelling, source: Source, request: Request) -> Sheet:
    """Beside --labels, the options for a table of labels are that file's."""
    reading = replace(table_reading(request, session.dataset), encoding=request.answers_encoding)
    if request.labels:
        reading = replace(reading, label_columns=None, label_sheet=None)
    notes: list[ReadingNote] = []
    sheet = settled(partial(_read, session), source, reading, notes, may_keep=False)
    return replace(sheet, notes=[*notes, *sheet.notes])


def add_answers(session: Labelling, sheet: Sheet) -> str:
    """All of them or none, but for those that are out of date. Returns a summary."""
    positions, outdated = session.graph.positions, _outdated(session, sheet.answers)
    current = {name: label for name, label in sheet.answers.items() if name not in outdated}
    batch = session.answer_all({positions[name]: label for name, label in current.items()})
    events = batch.events if batch else ()
    corrected = [event.vertex for event in events if event.type == "correction"]
    counts = {
        "corrected": len(corrected),
        "already there": len(current) - len(events),
        "left open": sheet.left_open,
    }
    summary = f"{counted(len(events) - len(corrected), 'answer')} saved"
    summary += "".join(f", {count:,} {kind}" for kind, count in counts.items() if count)
    if corrected:
        summary += f"; it corrects {listed(corrected)}"
    if outdated:
        summary += (
            f"; {len(outdated):,} left out, as corrected since: {listed(sorted_names(outdated))}. "
            "To take a correction back, use the screen"
        )
    return summary


def _outdated(session: Labelling, answers: Mapping[str, str]) -> set[str]:
    """The vertices whose answer here is one that the recording once held, and has replaced."""
    recording = session.journal.recording if session.journal else None
    if recording is None:
        return set()
    parts = (part for event in recording.events for part in event.parts)
    once_held = {*recording.header.labels.items(), *((part.vertex, part.label) for part in parts)}
    held = session.given_labels()
    saved = {name: session.saved_name(label) for name, label in answers.items()}
    return {
        name
        for name, label in saved.items()
        if name in held and held[name] != label and (name, label) in once_held
    }


def write_sheet(
    session: Labelling,
    table: list[list[str]],
    path: Path,
    force: bool,
    saved: tuple[Source, Sheet] | None,
) -> None:
    """It may replace the sheet that was just `saved`, but never one with answers that are not."""
    check_not_input(path, session.dataset.inputs)
    if path != STANDARD_OUTPUT and path.is_file() and path.stat().st_size:
        source = Source(str(path), path.read_bytes())
        if saved and saved[0].data == source.data:
            if (edited := _edited_columns(session, saved[1])) and not force:
                advice = "write to another file, or add ", Flag("force", True)
                raise InputError(f"{path}: what is in {listed(edited)} would be lost; ", *advice)
            force = True
        elif _has_unsaved_work(session, source):
            cause = f"{path}: it may hold answers that are not saved; save them with "
            raise InputError(cause, Flag("answers"), ", or write to another file")
    text = csv_text(table)
    # Without the mark, Excel takes the file to be in the computer's own encoding.
    write_whole(path, text if text.isascii() or path == STANDARD_OUTPUT else f"\ufeff{text}", force)


def _edited_columns(session: Labelling, sheet: Sheet) -> list[str]:
    """Those that were added, or hold words that olg did not write. A spreadsheet alters numbers."""
    heading, *rows = _table(session, [*sheet.asked, *sheet.answers])
    written = {word for row in rows for cell in row for word in _words(cell)}

    def is_edited(title: str, cells: list[str]) -> bool:
        words = (word for cell in cells if not FRAGILE.fullmatch(cell) for word in _words(cell))
        return unguard(title) not in heading or not written.issuperset(words)

    return [title for title, cells in sheet.others if is_edited(title, cells)]


def _words(cell: str) -> list[str]:
    return re.findall(r"[^\W\d]+", clean_name(cell))


def _has_unsaved_work(session: Labelling, source: Source) -> bool:
    try:
        sheet = _read(session, source, Reading())
    except InputError:  # it may be no sheet at all, or one with a slip in it
        words = re.split(r'[\s,;"]+', source.data.replace(b"\0", b"").decode(errors="ignore"))
        return not {"vertex", "label", *session.class_names}.isdisjoint(words)
    held, outdated = session.given_labels(), _outdated(session, sheet.answers)
    has_new_answers = any(
        held.get(name) != session.saved_name(label) and name not in outdated
        for name, label in sheet.answers.items()
    )
    return has_new_answers or bool(_edited_columns(session, sheet))


def add_new_classes(session: Labelling) -> None:
    """On resuming, those of the known labels on vertices that have no answer yet."""
    dataset, answered = session.dataset, {step.vertex for step in session.steps}
    for vertex, label in dataset.in_use(dataset.labels).items():
        if vertex not in answered and label not in session.class_names:
            session.add_class(label)
            dataset.notes.append(warning(f"the known labels add {listed([label])} to the classes"))


def add_new_labels(session: Labelling) -> None:
    """On resuming, known labels that are new become answers. An earlier answer is never undone."""
    labels, notes = session.dataset.in_use(session.dataset.labels), session.dataset.notes
    earlier = {step.vertex: step.label for step in session.steps}
    new = {vertex: label for vertex, label in labels.items() if vertex not in earlier}
    sources = session.dataset.sources(session.journal.path) if session.journal else ()
    if session.answer_all(new, sources):
        added = f"added {counted(len(new), 'new label')} from "
        notes.append(ReadingNote(added, Flag("labels"), level=Level.NOTICE))
    names = session.graph.names
    differing = [names[at] for at, label in labels.items() if earlier.get(at, label) != label]
    corrected_since = _outdated(session, session.dataset.labels)
    if unlike := [name for name in differing if name not in corrected_since]:
        differs = f" differs from the recording on {listed(unlike)}; the recording is used, and "
        notes.append(warning(Flag("labels"), differs, Flag("answers"), " would correct it"))
