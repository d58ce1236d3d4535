"""From declared options to a command's flags and help, and from the flags to a request."""

import os
import sys
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from tui_olg.base.errors import InputError
from tui_olg.base.messages import Flag
from tui_olg.base.options import Group, Option
from tui_olg.files.bytes.source import STANDARD_INPUT, Source
from tui_olg.files.reading_options import Reading
from tui_olg.kernel.kernel_options import USUAL_RIDGE
from tui_olg.session.request import Request
from tui_olg.session.settings import Settings, one_variant

RECORDED = Settings.declared() | Reading.declared()
DECLARED = Request.declared() | RECORDED
# A user meets these only when olg names one, so `--help` leaves them to `--help-reading`.
ON_REQUEST = {
    *(
        name
        for name, each in Reading.declared().items()
        if each.group in (Group.GRAPH, Group.LABELS)
    ),
    "answers_encoding",
}
OUTPUT = click.Path(path_type=Path, readable=False)

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]


class GroupedOption(click.Option):
    """One that `--help` lists under a heading, after the everyday ones."""

    def __init__(self, *arguments: Any, group: Group | None, **keywords: Any) -> None:
        super().__init__(*arguments, **keywords)
        self.group = group


class Command(click.Command):
    def __init__(self, *arguments: Any, **keywords: Any) -> None:
        super().__init__(*arguments, **keywords)
        if any(each.name in ON_REQUEST for each in self.params):
            self.params.append(
                click.Option(
                    ["--help-reading"],
                    is_flag=True,
                    is_eager=True,
                    expose_value=False,
                    callback=self._show_reading_options,
                    help="Show the options on how to read a file.",
                )
            )

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        usual = [each for each in self.get_params(ctx) if each.name not in ON_REQUEST]
        _write_by_group(usual, ctx, formatter)

    def _show_reading_options(self, ctx: click.Context, _: click.Parameter, wanted: bool) -> None:
        if not wanted:
            return
        formatter = ctx.make_formatter()
        formatter.write_text(
            "olg works out how to read a file, and names one of these if it cannot."
        )
        _write_by_group([each for each in self.params if each.name in ON_REQUEST], ctx, formatter)
        click.echo(formatter.getvalue(), nl=False)
        ctx.exit()


def _write_by_group(
    parameters: list[click.Parameter], ctx: click.Context, formatter: click.HelpFormatter
) -> None:
    options = [each for each in parameters if isinstance(each, click.Option)]
    for group in (None, *Group):
        members = [each for each in options if getattr(each, "group", None) == group]
        if rows := [row for each in members if (row := each.get_help_record(ctx))]:
            with formatter.section(group or "Options"):
                formatter.write_dl(rows)


def takes(
    *everyday: str, more: Iterable[str] = (), defaults: Mapping[str, Any] | None = None
) -> Decorator:
    """Give a command these declared options, by name or by group. `defaults` is for its help."""
    wanted = set(more)
    wanted |= {name for name, declared in RECORDED.items() if declared.group in wanted}
    groups: dict[str, Group | None] = dict.fromkeys(everyday)
    groups |= {name: each.group for name, each in DECLARED.items() if name in wanted - {*everyday}}

    def add_flags(function: Callable[..., Any]) -> Callable[..., Any]:
        for name, group in reversed(groups.items()):
            declared = DECLARED[name]
            default = (defaults or {}).get(name, declared.default)
            function = _flag(replace(declared, default=default), group)(function)
        return function

    return add_flags


def _flag(declared: Option, group: Group | None) -> Decorator:
    """A flag that is left out is None, so that a recording's value can apply."""
    spelling, text = str(Flag(declared.name)), declared.help
    if declared.choices and declared.placeholder:
        text = f"{text.removesuffix('.')}: {', '.join(declared.choices)}."
    if declared.default not in (None, ()) and declared.type is not bool:
        text += f"  [default: {declared.default}]"
    details: dict[str, Any] = {"is_flag": True}
    if declared.repeatable:
        details = {"multiple": True, "metavar": declared.placeholder}
    elif declared.type is not bool:
        kind = OUTPUT if declared.type is Path else declared.type
        details = {"type": kind, "metavar": declared.placeholder or "|".join(declared.choices)}
    elif declared.name in RECORDED:
        spelling += f"/{Flag(declared.name, False)}"
    return click.option(
        spelling, cls=GroupedOption, group=group, default=None, help=text, **details
    )


def request_from(options: Mapping[str, Any], on_screen: bool = False, **mode: Any) -> Request:
    """Check the options' values, and read standard input if a file is named -."""
    given = {name: value for name, value in options.items() if value is not None}
    if "learner" in given:
        given |= one_variant(given["learner"])
    if "against" in given:
        given["against"] = _second_learner(given["against"])
    flags = {name: value for name, value in given.items() if name in RECORDED}
    request = Request(**Request.among(given), flags=flags, on_screen=on_screen, **mode)
    _check_flags(request)
    return _with_standard_input(request)


def _second_learner(name: str) -> str:
    changes = one_variant(name)
    if len(changes) > 1:
        raise InputError(Flag("against"), " shares the run's kernel; to vary that, use olg compare")
    return Settings.of(changes).learner


def _check_flags(request: Request) -> None:
    """Refuse bad values before any file is read. A recording may hold a ridge that they need."""
    Reading.of(request.flags)
    if request.follow and not (request.trials and request.graph):
        raise InputError(Flag("follow"), " needs a graph, and ", Flag("trials", placeholder="FILE"))
    may_be_recorded = request.trials or request.labelling
    Settings.of({"ridge": USUAL_RIDGE, **request.flags} if may_be_recorded else request.flags)


def _with_standard_input(request: Request) -> Request:
    files = request.files_read
    if empty := [name for name, file in files.items() if not file]:
        raise InputError(f"the name of the {empty[0]} file is empty")
    piped = [name for name, file in files.items() if file in ("-", "/dev/stdin")]
    if not piped:
        return request
    if len(piped) > 1:
        both = " and the ".join(piped)
        raise InputError(f"standard input can be only one file, not both the {both}")
    if sys.stdin is None:
        raise InputError("standard input is closed")
    if request.follow and piped == ["trials"]:
        if request.on_screen and sys.stdin.isatty():
            raise InputError(
                "the keys come from standard input; pipe the trials in, or name a file"
            )
        pipe = os.dup(sys.stdin.fileno())
        os.set_inheritable(pipe, True)  # the screen's worker reads it
        return replace(request, trials="-", pipe=pipe)
    source = Source.unpack(STANDARD_INPUT, sys.stdin.buffer)
    return replace(request.updated({piped[0]: "-"}), piped=source)
