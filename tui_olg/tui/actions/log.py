"""The actions that say when a log went wrong, and in which of its trials."""

from functools import partial

from tui_olg.base.errors import InputError
from tui_olg.base.text import counted
from tui_olg.learning.accuracy import Accuracy
from tui_olg.learning.incidents import by_value
from tui_olg.tui import filters
from tui_olg.tui.actions.controller import Controller
from tui_olg.tui.actions.mistakes import apply_filter, jump
from tui_olg.tui.dialogs import MenuItem

MOST_VALUES = 1000  # of one column


def _hint(ui: Controller) -> str:
    is_whole = len(ui.state.timeline.outcomes) >= ui.state.now.total
    return "" if is_whole else "; R plays the whole log"


def seek_change(ui: Controller, direction: int) -> None:
    state = ui.state
    starts = [stretch.first for stretch in state.timeline.stretches[1:]][::direction]
    if not starts:
        raise InputError(f"the error rate has not risen{_hint(ui)}")
    trial = next((at for at in starts if (at - state.now.trial) * direction > 0), starts[0])
    jump(ui, trial)
    ui.workspace.bring_up("rate")


def choose_value(ui: Controller) -> None:
    """The first is the one whose error rate is most surely high, so that no rare value leads."""
    timeline = ui.state.timeline
    ranked = []
    for column in timeline.columns.names:
        values = timeline.values(column) if column != timeline.columns.time else []
        groups = sorted(by_value(values, timeline.wrong), key=lambda group: -group.trials)
        for value, trials, mistakes in groups[:MOST_VALUES]:
            rate = Accuracy.of(mistakes, trials)
            assert rate is not None
            about = f"{rate.share:4.0%} wrong ({rate.low:.0%} to {rate.high:.0%})"
            about += f", in {counted(trials, 'trial')}"
            chosen = partial(_list_trials, ui, column, value)
            ranked.append((-rate.low, MenuItem(f"{column} {value or '(empty)'}", chosen, about)))
    if not ranked:
        raise InputError(f"there are no values to group by{_hint(ui)}")
    ranked.sort(key=lambda pair: pair[0])
    ui.choose("Mistakes by value, with 95% intervals", [item for _, item in ranked])


def _list_trials(ui: Controller, column: str, value: str) -> None:
    apply_filter(ui, filters.with_value(column, value))
    ui.workspace.select("trials")
    ui.workspace.enlarged = True
    ui.say("> and < now go to these trials' mistakes; esc twice lists all")
