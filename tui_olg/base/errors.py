"""The one error that a user can cause."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


class InputError(ValueError):
    """A file, option or request that olg cannot use. The message says why, and what to do."""


@contextmanager
def explaining_failure(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"{path}: not saved: {error.strerror or error}") from None


class LearnerError(InputError):
    """The user's own learner raised an error. The message's lines are its traceback."""
