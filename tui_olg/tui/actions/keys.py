"""What a key does: it goes to the dialog if one is open, and otherwise to its action."""

import string
from functools import partial

from tui_olg.base.errors import InputError
from tui_olg.tui.actions.controller import Controller
from tui_olg.tui.actions.repeats import RepeatGuard
from tui_olg.tui.actions.table import Action, actions_for
from tui_olg.worker.commands import Answer
from tui_olg.worker.messages.status import Notice

DIGITS = frozenset(string.digits)


class Keys:
    def __init__(self, ui: Controller, repeats: RepeatGuard) -> None:
        self._ui = ui
        self._repeats = repeats
        actions = actions_for(ui)
        self._actions = {key: action for action in actions for key in action.keys}
        self.hints = tuple((each.shown_keys.split()[0], each.hint) for each in actions if each.hint)

    def press(self, key: str, character: str | None, time: float) -> None:
        self._ui.notice = None
        try:
            self._obey(key, character, time)
        except InputError as error:
            self._ui.notice = Notice(str(error), error=True)

    def _obey(self, key: str, character: str | None, time: float) -> None:
        ui = self._ui
        name = key if character is None or character == " " else character
        action = self._actions.get(name)
        if name in DIGITS:
            answer = Answer(name, ui.question_shown)
            action = Action("Answer", lambda ui: ui.send(answer), once=True)
        if action and action.once and not ui.dialog:
            if self._repeats.press(name, time, partial(action.run, ui)):
                ui.say(f"{name} is held down, and counts once")
            return
        self._repeats.other_key()
        nothing_to_go_back_to = ui.request.picking and not ui.awaited
        if key == "ctrl+c" or (key == "escape" and nothing_to_go_back_to):
            ui.host.leave()
        elif ui.dialog and key != "ctrl+z":
            run = None if key == "escape" else ui.dialog.press(key, character)
            if run or key == "escape":
                ui.dialog = None
            if run:
                run()
        elif action:
            action.run(ui)
