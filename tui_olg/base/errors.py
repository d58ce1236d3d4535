"""The one error that a user can cause."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tui_olg.base.messages import Message, Part


class InputError(ValueError):
    """A file, option or request that olg cannot use. The message says why, and what to do."""

    def __init__(self, *parts: Part) -> None:
        self.message = Message(*parts)
        super().__init__(str(self.message))


@contextmanager
def explaining_failure(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"{path}: not saved: {error.strerror or error}") from None


class LearnerError(InputError):
    """The user's own learner raised an error. The message's lines are its traceback."""
