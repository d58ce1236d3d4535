"""The `olg` command: which subcommand, and how it ends."""

import errno
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, NoReturn

import click

from tui_olg.base.errors import InputError, LearnerError
from tui_olg.base.progress import work_abandoned
from tui_olg.cli import output
from tui_olg.cli.commands import bounds, compare, explore, label, predict, replay, run
from tui_olg.cli.make import make
from tui_olg.cli.output import BAD_INPUT
from tui_olg.learning.learners.own import learners_printing_to

BROKEN_PIPE = 128 + 13


@contextmanager
def _quiet_on_broken_pipe() -> Iterator[None]:
    """click and Rich would exit with 1, which here means a failed check."""
    try:
        yield
    except (BrokenPipeError, SystemExit) as error:
        if isinstance(error, BrokenPipeError) or isinstance(error.__context__, BrokenPipeError):
            os._exit(BROKEN_PIPE)
        raise


class Olg(click.Group):
    @_quiet_on_broken_pipe()
    def invoke(self, ctx: click.Context) -> Any:
        with learners_printing_to(sys.stderr):
            return super().invoke(ctx)

    @_quiet_on_broken_pipe()
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Anything that is not a command is for `explore`."""
        if not args or args[0] not in (*self.commands, "-h", "--help", "--version"):
            args = ["explore", *args]
        return super().parse_args(ctx, args)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


@click.group(
    cls=Olg,
    commands=[explore, bounds, run, replay, label, predict, compare, make],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="tui-olg", prog_name="olg")
def olg() -> None:
    """Online learning over graphs.

    `olg GRAPH` opens the explorer, and `olg` alone a list of graphs. GRAPH is a file, - for
    standard input, or a bundled graph such as karate. `olg replay tour` is a guided tour, and
    `olg replay incident` opens a made-up log in which something went wrong.
    """


def main() -> None:
    _reopen_closed_streams()
    output.prepare_streams()
    try:
        status = olg.main(prog_name="olg", standalone_mode=False)
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        status = BAD_INPUT
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else "olg"
        _fail(f"{' '.join(error.format_message().split())}\nSee `{command} --help`.")
    except LearnerError as error:
        output.notices(f"olg: {error}".splitlines())
        status = BAD_INPUT
    except InputError as error:
        _fail(str(error))
    except MemoryError:
        _fail("out of memory; use a smaller graph or --component, or one class with --positive")
    except (click.Abort, KeyboardInterrupt):
        output.notice("olg: interrupted")
        status = 128 + signal.SIGINT
    except OSError as error:
        closed = "standard output is closed" if error.errno == errno.EBADF else ""
        with suppress(OSError):  # the terminal may have gone
            output.notice(f"olg: {closed or error.strerror or error}")
        os._exit(BAD_INPUT)  # standard output may be the trouble, and must not be flushed again
    _leave(status or 0)


def _reopen_closed_streams() -> None:
    """Notices to a closed stream are dropped, and a result fails with the system's own error."""
    if sys.stdout is None:
        sys.stdout = os.fdopen(os.open(os.devnull, os.O_RDONLY), "w")
    if sys.stderr is None:
        sys.stderr = os.fdopen(os.open(os.devnull, os.O_WRONLY), "w")


def _fail(message: str) -> NoReturn:
    output.error(message)
    _leave(BAD_INPUT)


def _leave(status: int) -> NoReturn:
    if work_abandoned():  # a normal exit would unload BLAS under it
        sys.stdout.flush()
        os._exit(status)
    sys.exit(status)
