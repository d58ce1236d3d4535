"""What a key does: it goes to the dialog if one is open, and otherwise to its action."""

import string
from collections.abc import Callable
from functools import partial

from textual.timer import Timer

from tui_olg.tui.actions.bindings import PANE_HINTS, SCROLL, TO_A_PANE, WALK, Action, actions_for
from tui_olg.tui.actions.controller import Controller
from tui_olg.tui.bars import Hints
from tui_olg.worker import commands

REPEAT_GAP = 0.12  # keyboards repeat every 0.03 to 0.09 s; fingers are slower
LONGEST_DELAY = 1.2  # from the press to a keyboard's first repeat
CONSTANT_HINTS = ("a", "l", "?", "q")
DIGITS = frozenset(string.digits)


class RepeatGuard:
    """Tells a held key from one pressed twice: a second press waits to see if a third follows."""

    def __init__(self, after: Callable[[float, Callable[[], None]], Timer]) -> None:
        self._after = after
        self._last = ("", 0.0)
        self._waiting: tuple[Timer, Callable[[], object]] | None = None
        self._held = False

    def press(self, key: str, time: float, run: Callable[[], object]) -> bool:
        """Run it now, shortly or never. Returns whether the key is being held."""
        last_key, last_time = self._last
        self._last = key, time
        gap = time - last_time if key == last_key else LONGEST_DELAY
        self._held = gap < REPEAT_GAP and (self._held or self._waiting is not None)
        self._settle(wanted=not self._held)
        if gap >= LONGEST_DELAY:
            run()
        elif not self._held:
            self._waiting = self._after(REPEAT_GAP, self._settle), run
        return self._held

    def other_key(self) -> None:
        self._last = ("", 0.0)
        self._settle()

    def _settle(self, wanted: bool = True) -> None:
        if self._waiting:
            (timer, run), self._waiting = self._waiting, None
            timer.stop()
            if wanted:
                run()


def _name(key: str, character: str | None) -> str:
    return key if character is None or character == " " else character


def _main_keys(ui: Controller) -> tuple[str, ...]:
    """Those that lead the key bar. Among groups, the figures need many trials."""
    if not ui.mode.knows_truth:
        return "x", "b"
    if ui.opened and ui.opened.is_log:
        return "R", "}"
    if ui.opened and ui.opened.now.trial and ui.opened.now.next_trial is None:
        return "b", "<"
    return ("space", "R") if ui.workspace.current == "groups" else ("space", "b", ">")


def hints_for(ui: Controller) -> tuple[Hints, Hints]:
    """For the key bar: the main keys, the current pane's and the rest; and the constant ones."""
    actions = actions_for(ui)
    hints = {each.shown_keys.split()[0]: each.hint for each in actions if each.hint}
    if "a" in hints and ui.opened and ui.opened.now.active:
        hints["a"] = "passive"
    constant = tuple((key, hints.pop(key)) for key in CONSTANT_HINTS if key in hints)
    main = {key: hints[key] for key in _main_keys(ui)}
    hints.pop("<", None)  # unless it leads, > stands for both
    bound = {WALK, SCROLL, *(key for each in actions for key in each.shown_keys.split())}
    of_pane = PANE_HINTS.get(ui.workspace.current, {})
    own = {key: word for key, word in of_pane.items() if key in bound}
    rest = {key: word for key, word in hints.items() if key not in own}
    return tuple((main | own | rest).items()), constant


class Keys:
    def __init__(self, ui: Controller, repeats: RepeatGuard) -> None:
        self._ui = ui
        self._repeats = repeats

    def _action(self, name: str) -> Action | None:
        return next((each for each in actions_for(self._ui) if name in each.keys.split()), None)

    def press(self, key: str, character: str | None, time: float) -> None:
        if not self._ui.catching_up:
            self._ui.status = None
        with self._ui.showing_errors():
            self._obey(key, character, time)

    @property
    def typing_ahead(self) -> bool:
        """Whether the keys that wait for the graph will leave a dialog open."""
        typing = naming_a_pane = False
        for key, character, _ in self._ui.typed_ahead:
            if naming_a_pane:
                typing = naming_a_pane = False
            elif typing:
                typing = key not in ("enter", "escape")
            elif action := self._action(_name(key, character)):
                typing, naming_a_pane = action.asks, action is TO_A_PANE
        return typing

    def _must_wait(self, name: str) -> bool:
        ui = self._ui
        if not (ui.loading or ui.awaited_grouping) or ui.dialog:
            return False
        if name in ("ctrl+c", "ctrl+z", "ctrl+l") or (
            name == "escape" and ui.waits_long_for_grouping
        ):
            return False
        return self.typing_ahead or name not in ("q", "?", "f1")

    def _obey(self, key: str, character: str | None, time: float) -> None:
        ui = self._ui
        name = _name(key, character)
        action = self._action(name)
        if self._must_wait(name):
            ui.typed_ahead.append((key, character, time))
            if ui.loading:
                ui.say("your keys will count once the graph is open")
            return
        if name in DIGITS:
            answer = commands.AnswerByKey(name, ui.question_shown)  # now: it may be put off
            action = Action(name, "Answer", lambda ui: ui.send(answer), once=True)
        if action and action.once and not ui.dialog:
            if self._repeats.press(name, time, partial(action.run, ui)):
                ui.say(f"{name} is held down, and counts once")
            return
        self._repeats.other_key()
        if key == "ctrl+c" or (key == "escape" and ui.has_no_graph):
            ui.host.leave()
        elif ui.dialog and key != "ctrl+z":
            run = ui.dialog.back_out if key == "escape" else ui.dialog.press(key, character)
            if run:
                ui.dialog = None
                run()
        elif action:
            action.run(ui)
        elif character:
            ui.say(f"{character} does nothing here; ? lists the keys")
