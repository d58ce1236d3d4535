from typing import Any

import click

from tui_olg.base.text import suggestion
from tui_olg.cli import options
from tui_olg.cli.screen import open_screen, screen_flags


@click.command(cls=options.Command, context_settings={"allow_extra_args": True})
@click.argument("graph", required=False)
@options.takes(
    *("labels", "learner", "trials", "record"),
    more=[*options.PLAYING, *options.EDITS, *options.RESULTS, *options.ON_SCREEN, "follow"],
)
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
    return open_screen(options.request_from(given, picking=picking), given)
