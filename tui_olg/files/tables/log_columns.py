"""A log's columns besides its vertices and classes, and the times in one of them."""

from dataclasses import dataclass

Cells = tuple[str, ...]  # a trial's own, or none if it is not from the log


@dataclass(frozen=True)
class LogColumns:
    """`time` is one of the `names`. So is `date`, where `time` has only the time of day.

    `day_first` is None if the dates themselves are to tell.
    """

    names: tuple[str, ...] = ()
    time: str | None = None
    date: str | None = None
    day_first: bool | None = None
    in_days: bool = False  # as a spreadsheet counts them

    def __post_init__(self) -> None:
        if not {self.time, self.date} <= {None, *self.names}:
            raise ValueError("the time is not one of the columns")
