"""Labelling away from the screen: questions go out as a table, and answers come back as one."""

from tui_olg.base.messages import Level, Note, warning
from tui_olg.base.text import counted, listed
from tui_olg.files.answers import read_answers
from tui_olg.files.column import heading_key
from tui_olg.files.options import Reading
from tui_olg.files.source import Source
from tui_olg.session.labelling import Labelling


def question_table(session: Labelling, count: int) -> list[list[str]]:
    """The learner's guess is left out, since it would sway whoever answers."""
    names = [session.graph.names[vertex] for vertex in session.questions(count)]
    rows = session.dataset.rows
    shown = [dict(rows[name].fields) if rows else {} for name in names]
    if titles := rows and rows.titles(names):
        shown = [{"title": title, **fields} for title, fields in zip(titles, shown, strict=True)]
    columns = list(dict.fromkeys(column for fields in shown for column in fields))
    own = ("vertex", "label")
    heading = [f"{column} (shown)" if heading_key(column) in own else column for column in columns]
    body = (
        [name, "", *(fields.get(column, "") for column in columns)]
        for name, fields in zip(names, shown, strict=True)
    )
    return [[*own, *heading], *body]


def add_answers(session: Labelling, source: Source, reading: Reading) -> str:
    """All of them or none. Returns an account."""
    positions = session.graph.positions
    classes = list(dict.fromkeys([*session.class_names, *session.classes.names]))
    answers, empty = read_answers(source, reading, positions, classes)
    batch = session.answer_all({positions[name]: label for name, label in answers.items()})
    kinds = [event.type for event in batch.events] if batch else []
    counts = {
        "corrected": kinds.count("correction"),
        "already there": len(answers) - len(kinds),
        "left open": empty,
    }
    others = "".join(f", {count:,} {kind}" for kind, count in counts.items() if count)
    return f"{source.name}: {counted(kinds.count('trial'), 'answer')} saved{others}"


def add_new_labels(session: Labelling) -> None:
    """On resuming, known labels that are new become answers. An earlier answer is never undone."""
    labels, notes = session.dataset.in_use(session.dataset.labels), session.dataset.notes
    earlier = {step.vertex: step.label for step in session.steps}
    new = {vertex: label for vertex, label in labels.items() if vertex not in earlier}
    for label in dict.fromkeys(new.values()):
        if label not in session.class_names:
            session.add_class(label)
            notes.append(warning(f"the known labels add {listed([label])} to the classes"))
    if session.answer_all(new):
        notes.append(
            Note(f"added {counted(len(new), 'new label')} from --labels", level=Level.NOTICE)
        )
    names = session.graph.names
    if unlike := [names[at] for at, label in labels.items() if earlier.get(at, label) != label]:
        notes.append(
            warning(
                f"--labels differs from the recording on {listed(unlike)}; the recording stands, "
                "and --answers would correct it"
            )
        )
