"""Each command's flags. What it runs is imported late, as the screen must not wait for scipy."""

from collections.abc import Sequence
from typing import Any

import click

from tui_olg.base.errors import InputError
from tui_olg.base.options import Group
from tui_olg.base.text import counted, suggestion
from tui_olg.cli import flags
from tui_olg.cli.screen import open_screen, screen_flags
from tui_olg.files.reading_options import split_list
from tui_olg.graph.names import clean_name
from tui_olg.learning.learners import PAPERS_LEARNERS
from tui_olg.learning.learners.learner import Tuning
from tui_olg.session.request import Request
from tui_olg.session.settings import LABELLING_DEFAULTS, PREDICTING_DEFAULTS

# Options that commands take together. A group means all of its recorded options.
READING = (Group.GRAPH, Group.LABELS, "labels")
RESULTS = ("record", "predictions", "probabilities", "force")
EDITS = ("link", "relabel")
ON_SCREEN = (Group.SCREEN, "vertices")
GROUPING = ("by", "vertices", "vertices_by", "name_column")
TUNING = (Group.KERNEL, *Tuning.declared())
LEARNING = ("learner", "strategy", "features", *TUNING, "seed")
PLAYING = (*READING, *RESULTS, *EDITS, *LEARNING, Group.LEARNING, Group.TRIALS, "against")

as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


@click.command(cls=flags.Command, context_settings={"allow_extra_args": True})
@click.argument("graph", required=False)
@flags.takes("labels", "learner", "trials", "record", more=[*PLAYING, *ON_SCREEN, "follow"])
@screen_flags
@click.pass_context
def explore(context: click.Context, /, **given: Any) -> int:
    """Step through trials on screen."""
    if context.args:
        commands = list(getattr(context.find_root().command, "commands", ()))
        raise click.UsageError(
            f"'{given['graph']}' is not a command{suggestion(given['graph'], commands)}. "
            "The explorer takes one graph, and its labels after --labels."
        )
    picking = given["graph"] is None and given["trials"] is None
    return open_screen(flags.request_from(given, on_screen=True, picking=picking), given)


@click.command(cls=flags.Command)
@click.argument("graphs", metavar="GRAPH...", nargs=-1, required=True)
@flags.takes(
    *("labels", "positive", "csv"),
    more=[*READING, *EDITS, "learner", Group.KERNEL, "force"],
)
@click.option("--exact", is_flag=True, help="Wait for exact figures, even if that takes minutes.")
@as_json
def bounds(graphs: Sequence[str], exact: bool, as_json: bool, **given: Any) -> None:
    """Measure how well the links predict the labels, and print the mistake bounds.

    Several graphs make one table. Give --labels once for all of them, or once for each.
    """
    from tui_olg.cli.bounds import measure_graphs

    measure_graphs(_request_for_each(graphs, given), exact, as_json)


def _request_for_each(graphs: Sequence[str], given: dict[str, Any]) -> list[Request]:
    labels = list(given["labels"]) or [None]
    if len(labels) == 1 or len(graphs) == 1:
        labels = labels[-1:] * len(graphs)
    if len(labels) != len(graphs):
        raise InputError(
            f"--labels is given {counted(len(labels), 'time')} for {len(graphs)} graphs; "
            "give it once for all of them, or once for each"
        )
    return [
        flags.request_from(given | {"graph": graph, "labels": file})
        for graph, file in zip(graphs, labels, strict=True)
    ]


@click.command(cls=flags.Command)
@click.argument("graph")
@flags.takes(
    *("labels", "learner", "trials", "active", "record"),
    more=[*PLAYING, *GROUPING, "log", "follow"],
)
@as_json
def run(as_json: bool, **given: Any) -> int:
    """Play the trials, with no screen."""
    from tui_olg.cli.run import play

    return play(flags.request_from(given), as_json)


@click.command(cls=flags.Command)
@click.argument("trials", metavar="RECORDING")
@click.option(
    "--check", is_flag=True, help="No screen: exit 1 at the first prediction that differs."
)
@flags.takes("graph", "learner", "against", "by", "handout", more=[*PLAYING, *ON_SCREEN, "log"])
@as_json
@screen_flags
def replay(check: bool, as_json: bool, **given: Any) -> int:
    """Play a recording again. A flag wins over its settings."""
    on_screen = not (check or as_json or any(map(given.get, ("log", "against", "by", "handout"))))
    request = flags.request_from(given, on_screen)
    if on_screen:
        return open_screen(request, given)
    from tui_olg.cli.run import play_again

    return play_again(request, check, as_json)


@click.command(cls=flags.Command)
@click.argument("graph")
@click.option("--classes", metavar="A,B[,...]", default="", help="The classes to choose from.")
@click.option(
    "--questions",
    type=click.IntRange(min=0),
    metavar="N",
    help="No screen: the next N, as CSV.",
)
@flags.takes(
    *("out", "record", "answers", "find", "labels", "vertices", "predictions"),
    more=[*READING, *RESULTS, *ON_SCREEN, *LEARNING, "changed", "answers_encoding"],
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
    request = flags.request_from(given, on_screen, labelling=True, classes=names)
    if on_screen:
        return open_screen(request, given)
    from tui_olg.cli.label import label_by_sheet

    label_by_sheet(request, questions)
    return 0


@click.command(cls=flags.Command)
@click.argument("graph")
@flags.takes(
    *("labels", "features", "predictions", "suspects"),
    more=[*READING, *GROUPING, "learner", "positive", *TUNING, "seed", "probabilities", "force"],
    defaults=PREDICTING_DEFAULTS,
)
@click.option("--curve", is_flag=True, help="Measure what fewer labels would have given.")
@as_json
def predict(curve: bool, as_json: bool, **given: Any) -> None:
    """Predict the labels that are missing, and check the rest.

    --labels may name a recording.
    """
    from tui_olg.cli.predict import predict_labels

    predict_labels(flags.request_from(given), curve, as_json)


@click.command(cls=flags.Command)
@click.argument("graphs", metavar="GRAPH...", nargs=-1, required=True)
@click.option(
    "--learners",
    metavar="A,B,...",
    default=",".join(PAPERS_LEARNERS),
    show_default=True,
    help="Each may have options, and / sweeps them: mni:noise=0.1/1.",
)
@click.option("--strategies", metavar="A,B,...", default="progress", show_default=True)
@click.option(
    "--repeats",
    type=click.IntRange(min=1),
    metavar="R",
    help="How many orders.  [default: 5, or 1 with --trials]",
)
@click.option(
    "--jobs", type=click.IntRange(min=1), metavar="N", help="Processes.  [default: one a core]"
)
@flags.takes(
    *("labels", "active", "figure"),
    more=[*READING, Group.TRIALS, *TUNING, "trials", "features", "positive", "csv", "force"],
)
@as_json
def compare(
    graphs: Sequence[str],
    learners: str,
    strategies: str,
    repeats: int | None,
    jobs: int | None,
    as_json: bool,
    **given: Any,
) -> int:
    """Learners and strategies side by side, over many orders.

    With several graphs, the intervals are over those. Give --labels once for all, or once for each.
    """
    from tui_olg.cli.compare import compare_learners

    requests = _request_for_each(graphs, given)
    repeats = repeats or (1 if requests[0].trials else 5)
    names = split_list(learners), split_list(strategies)
    return compare_learners(requests, *names, repeats, jobs, as_json)


for _command in (bounds, compare):
    next(option for option in _command.params if option.name == "labels").multiple = True
