"""A saved picture reads the same in any program that knows SVG 1.1."""

from pathlib import Path
from xml.etree import ElementTree

import pytest

from tui_olg.session.handout import save_picture
from tui_olg.session.opening import open_lesson
from tui_olg.session.request import Request

PICTURE = Path("picture.svg")


def saved(trial, labels=None):
    lesson = open_lesson(Request("karate", labels=labels))
    lesson.go_to(trial)
    save_picture(lesson, PICTURE, True, "", 0, False)
    return ElementTree.parse(PICTURE).getroot()


def test_the_names_are_painted_last_and_with_no_stroke():
    groups = [group for group in saved(5).findall("{*}g") if len(group) == 34]
    assert [group.get("stroke") for group in groups] == ["white", None]
    assert [text.text for text in groups[1]] == [str(vertex) for vertex in range(34)]
    assert "paint-order" not in PICTURE.read_text(encoding="utf-8")


@pytest.mark.parametrize("classes", [7, 10, 17])
def test_no_two_classes_share_a_colour(write, classes):
    labels = write("l.csv", "".join(f"{v},c{v % classes}\n" for v in range(34)))
    legend = [group for group in saved(34, labels).findall("{*}g") if group.get("transform")]
    assert len({mark.get("fill") for mark, _ in legend[:classes]}) == classes


@pytest.mark.parametrize(("trial", "guesses"), [(0, 0), (4, 30), (34, 0)])
def test_only_a_guess_is_hollow(trial, guesses):
    root = saved(trial)
    shapes = root.findall("{*}circle") + root.findall("{*}polygon")
    assert sum(shape.get("fill") == "white" for shape in shapes) == guesses
