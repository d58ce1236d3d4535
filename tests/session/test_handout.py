"""The handout and the picture for a slide."""

import csv
import re
from html.parser import HTMLParser
from itertools import pairwise
from pathlib import Path
from xml.etree import ElementTree

import pytest

from tui_olg.base.text import figure
from tui_olg.graph.edits import Link
from tui_olg.session.handout import save_picture
from tui_olg.session.opening import open_lesson
from tui_olg.session.request import Request
from tui_olg.session.saving import save_recording
from tui_olg.tui.panes.shadings import BY_CLASS, SHADINGS
from tui_olg.worker.commands import Watch
from tui_olg.worker.inspections import Explainer

PICTURE = Path("picture.svg")
MARKUP = ["<script>x</script>", 'a&b "c"', "]]><!--", "bell\x07", "Zoë"]
OWN_TAGS = {"html", "meta", "title", "style", "h1", "section", "div", "h2", "p", "table", "tr"}
OWN_TAGS |= {"th", "td", "svg", "rect", "path", "circle", "polygon", "g", "text"}


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.texts = [], []
        self.feed(Path(path).read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)

    def handle_data(self, data):
        self.texts.append(data)


def test_each_note_stands_beside_its_own_picture_and_figures(olg):
    lesson = open_lesson(Request("two-cliques"))
    lesson.annotate("Two cliques.")
    lesson.go_to(3)
    lesson.edit(Link("4", "15"))
    lesson.annotate("One more edge.")
    save_recording(lesson, Path("r.jsonl"), force=False)
    assert "2 notes written to h.html" in olg("replay r.jsonl --handout h.html").err
    _, first, second = Path("h.html").read_text(encoding="utf-8").split("<section>")
    assert "Two cliques." in first and "<td>12</td>" in first
    assert "One more edge." in second and "<td>12 → 23.31</td>" in second
    assert [len(re.findall(r"\dL\d", part)) for part in (first, second)] == [91, 92]
    assert olg("replay r.jsonl --handout h.html").refuses("--force")
    assert olg("replay r.jsonl --handout r.jsonl --force").refuses("one of the inputs")


def test_users_text_stays_text(olg):
    with Path("<b>.edges").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("source", "target"), *pairwise(MARKUP)])
    with Path("<b>.labels").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(zip(MARKUP, ['"><img>', "</svg>"] * 3, strict=False))
    lesson = open_lesson(Request("<b>.edges"))
    lesson.go_to(2)
    lesson.edit(Link(MARKUP[0], MARKUP[2]))
    lesson.annotate("</p><iframe>")
    save_recording(lesson, Path("r.jsonl"), force=False)
    save_picture(lesson, PICTURE, False, BY_CLASS, 0, False)
    olg("replay r.jsonl --handout h.html")
    shown = {*(name.replace("\x07", "�") for name in MARKUP), '"><img>', "</svg>"}
    assert shown <= set(ElementTree.parse(PICTURE).getroot().itertext())
    page = Page("h.html")
    assert set(page.tags) <= OWN_TAGS and shown | {"</p><iframe>"} <= set(page.texts)


@pytest.mark.parametrize("shading", [name for name in SHADINGS if name != BY_CLASS])
def test_every_shading_of_the_screen_is_drawn(shading):
    lesson = open_lesson(Request("karate"))
    lesson.go_to(5)
    save_picture(lesson, PICTURE, False, shading, 3, False)
    texts = ElementTree.parse(PICTURE).getroot().itertext()
    assert sum(text.startswith(shading) for text in texts) == 2


@pytest.mark.parametrize("learner", ["1-proj", "n-proj"])
def test_the_kernel_column_is_the_one_on_screen(learner):
    lesson = open_lesson(Request("karate", flags={"learner": learner}))
    lesson.go_to(5)
    save_picture(lesson, PICTURE, False, "kernel column", 3, False)
    on_screen = Explainer(lesson).inspect(Watch(3, column=True)).column
    assert f"kernel column {figure(on_screen.max(), 2)}<" in PICTURE.read_text(encoding="utf-8")


def test_hidden_labels_stay_hidden():
    lesson = open_lesson(Request("karate"))
    for hidden in (True, False):
        save_picture(lesson, PICTURE, True, BY_CLASS, 0, hidden)
        assert ("cut edge" in PICTURE.read_text(encoding="utf-8")) != hidden
