"""The options that several commands share, and the request that they add up to."""

import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

import click

from tui_olg.base.errors import InputError
from tui_olg.cli import reading_options
from tui_olg.files.options import Reading
from tui_olg.files.source import STANDARD_INPUT, Source
from tui_olg.learning.learners import LEARNERS
from tui_olg.learning.orders import ORDERS
from tui_olg.learning.strategies import STRATEGIES
from tui_olg.session.learner_options import one_variant
from tui_olg.session.request import Request
from tui_olg.session.settings import Settings, own_fields

Function = TypeVar("Function", bound=Callable[..., Any])
Decorator = Callable[[Function], Function]
INPUTS = ("graph", "labels", "vertices", "trials", "features", "answers")
COUNT = click.IntRange(min=0)
OUTPUT = click.Path(path_type=Path, readable=False)


def together(*decorators: Decorator[Any]) -> Decorator[Any]:
    def apply(function: Any) -> Any:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return apply


# An option left out is None, so that a recording's setting can stand.
force = click.option("--force", is_flag=True, help="Overwrite files that exist.")
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
seed = click.option(
    "--seed", type=COUNT, metavar="N", help="The seed of random choices.  [default: 0]"
)
files = together(*reading_options.FILES)
positive = click.option("--positive", metavar="CLASS", help="Learn this class against the rest.")
kernel = together(
    click.option("--bias", type=float, metavar="B", help="Add B to all of K: lifts the zero sum."),
    click.option(
        "--noise", type=float, metavar="C", help="Add C to K's diagonal: tolerates odd labels."
    ),
    click.option(
        "--ridge", type=float, metavar="A", help="Use the inverse of L + AI as the kernel."
    ),
    click.option(
        "--normalized/--no-normalized", default=None, help="Normalize L by degree; needs a ridge."
    ),
)
learner = together(
    click.option("--learner", metavar="NAME", help=f"{', '.join(LEARNERS)}, or FILE.py:CLASS."),
    kernel,
)
strategy = click.option("--strategy", metavar="NAME", help=f"How to pick: {', '.join(STRATEGIES)}.")
sequence = together(
    seed,
    click.option("--order", metavar="|".join(ORDERS), help="How Nature picks.  [default: random]"),
    click.option(
        "--active", type=COUNT, metavar="N", help="The learner picks the first N vertices."
    ),
    click.option("--steps", type=COUNT, metavar="N", help="Stop after N trials."),
)
trial_list = click.option(
    "--trials", metavar="FILE", help="A recording, or rows of vertex[,label]."
)
features = click.option(
    "--features", metavar="FILE", help="Numbers about each vertex, for gp and blend."
)
predictions = together(
    click.option(
        "--predictions",
        type=OUTPUT,
        metavar="FILE",
        help="Write predictions at the end: CSV, .graphml, .gexf, or - to print them.",
    ),
    click.option("--probabilities", is_flag=True, help="Add each one's probability and runner-up."),
)
log = click.option("--log", type=OUTPUT, metavar="FILE", help="Write a row for each trial as CSV.")
results = together(
    click.option("--record", type=OUTPUT, metavar="FILE", help="Write a recording at the end."),
    predictions,
    force,
)
against = click.option("--against", metavar="LEARNER", help="A second learner on the same trials.")
playing = together(files, features, positive, learner, strategy, sequence, against, results)
screen = together(
    *reading_options.VERTEX_ROWS,
    click.option("--ascii", "ascii_only", is_flag=True, help="Draw with ASCII only."),
    click.option(
        "--mouse/--no-mouse", default=True, help="Without the mouse, text can be selected."
    ),
)


def request_from(options: Mapping[str, Any], **fixed: Any) -> Request:
    """Check the options' values, and read standard input if a file is named -."""
    given = {name: value for name, value in {**options, **fixed}.items() if value is not None}
    if "learner" in given:
        given |= one_variant(given["learner"])
    if "against" in given:
        given["against"] = _rival(given["against"])
    flags = own_fields(Reading, given) | own_fields(Settings, given)
    _check_flags(flags, recorded=bool(given.get("trials") or given.get("labelling")))
    given |= {name: "-" for name in INPUTS if given.get(name) == "/dev/stdin"}
    piped = [name for name in INPUTS if given.get(name) == "-"]
    if len(piped) > 1:
        both = " and the ".join(piped)
        raise InputError(f"standard input can be only one file, not both the {both}")
    if empty := [name for name in INPUTS if given.get(name) == ""]:
        raise InputError(f"the name of the {empty[0]} file is empty")
    if piped:
        if sys.stdin is None:
            raise InputError("standard input is closed")
        given["piped"] = Source.unpack(STANDARD_INPUT, sys.stdin.buffer)
    return Request(**own_fields(Request, given), flags=flags)


def _rival(name: str) -> str:
    changes = one_variant(name)
    if len(changes) > 1:
        raise InputError("--against shares the run's kernel; to vary that, use olg compare")
    return Settings().updated(changes).learner


def _check_flags(flags: dict[str, Any], recorded: bool) -> None:
    """Refuse bad values before any file is read. A recording may hold a ridge that they need."""
    Reading(**own_fields(Reading, flags))
    Settings().updated({"ridge": 1, **flags} if recorded else flags)
