from typing import Any

import click

from tui_olg.base.errors import InputError
from tui_olg.cli import options
from tui_olg.cli.screen import open_screen
from tui_olg.files.reading import split_list
from tui_olg.graph.names import clean_name


@click.command()
@click.argument("graph")
@click.option("--classes", metavar="A,B[,...]", default="", help="The classes to choose from.")
@click.option(
    "--record", type=options.OUTPUT, metavar="FILE", required=True, help="Where answers are kept."
)
@options.files
@options.learner
@options.strategy
@options.seed
@options.predictions
@options.force
@options.screen
def label(classes: str, **given: Any) -> int:
    """The learner asks, and you answer.

    Every answer is saved at once, and the same command resumes. The default learner is MNI with
    a bias of 0.01 over the mean edge weight. --labels gives what is already known.
    """
    names = tuple(map(clean_name, split_list(classes)))
    if not all(names) or len(set(names)) < len(names):
        raise InputError("--classes: each class needs a name of its own, as in --classes A,B")
    return open_screen(options.request_from(given, labelling=True, classes=names), given)
