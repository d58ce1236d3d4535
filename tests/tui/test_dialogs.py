"""The boxes that take the keyboard, fed keys with no terminal."""

from functools import partial

import pytest

from tui_olg.tui.dialogs import Chooser, MenuItem, NoteBox, matching
from tui_olg.tui.drawing.ink import CURSOR, width_of

PARAGRAPH = "This is where the learner first goes wrong, and it is worth a look. " * 5 + "The end."


def typed(text):
    box = NoteBox("A note", lambda text: lambda: text)
    box.press("paste", text)
    return box


def texts(lines):
    return ["".join(part.text for part in row)[2:] for row in lines]


@pytest.mark.parametrize("text", [PARAGRAPH, "x" * 200, "漢字" * 60, "a" + " " * 90 + "b"])
@pytest.mark.parametrize("width", [20, 72])
def test_a_note_s_box_shows_every_character_and_the_caret(text, width):
    box = typed(text)
    for _ in range(len(text)):
        box.press("left", None)
        lines = box.draw(width, 40)
        assert "".join(texts(lines)) == text and max(map(width_of, lines)) <= width
        assert sum(part.style == CURSOR for row in lines for part in row) == 1


def test_a_note_wraps_between_words_and_scrolls_to_its_caret():
    box = typed(PARAGRAPH)
    assert " ".join(texts(box.draw(40, 40))).split() == PARAGRAPH.split()
    assert len(box.draw(40, 3)) == 3 and "end." in texts(box.draw(40, 3))[-1]
    box.press("home", None)
    assert texts(box.draw(40, 3))[0].startswith("This is where")


def test_up_and_down_move_by_a_row():
    box = typed("one two three")
    box.draw(12, 9)
    for key, character in (("up", None), ("x", "X"), ("down", None), ("y", "Y")):
        box.press(key, character)
    assert box.press("enter", None)() == "one tXwo threeY"


def test_a_list_opens_on_the_current_value_until_something_is_typed():
    items = [MenuItem(name, partial(str, name), is_current=name == "bb") for name in ("ab", "bb")]
    chooser = Chooser("Learner", partial(matching, items))
    assert chooser.press("enter", None)() == "bb"
    chooser.press("a", "a")
    assert chooser.press("enter", None)() == "ab"
