import doctest
import re
import shlex
from pathlib import Path

import pytest
from pseudo_terminal import Terminal

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "graphs/README.md", *sorted((ROOT / "docs").glob("*.md"))]
NAMES = ("explorer", "commands", "bounds", "labelling", "predicting", "recordings", "learners")
WITH_EXAMPLES = ["README.md", *(f"docs/{name}.md" for name in (*NAMES, "logs", "regions"))]
HEADLESS = re.compile(
    r"olg (bounds|run|compare|make|predict) |.* --(check|questions|answers|handout)"
    r"|olg replay .* --against"
)


def save_the_files_of(page, write):
    text = (ROOT / page).read_text(encoding="utf-8")
    for name, code in re.findall(r"Save this as `(\S+)`:\n\n```python\n(.*?)```", text, re.DOTALL):
        write(name, code)


@pytest.mark.parametrize("page", ["docs/library.md", "docs/learners.md", "docs/predicting.md"])
def test_the_python_examples_run(page, write, folder, monkeypatch):
    save_the_files_of(page, write)
    monkeypatch.syspath_prepend(folder)
    result = doctest.testfile(str(ROOT / page), module_relative=False, encoding="utf-8")
    assert result.attempted >= 5 and not result.failed


@pytest.mark.parametrize("page", WITH_EXAMPLES)
def test_the_commands_run(olg, write, page):
    write("edges.csv", "a,b\nb,c\n")
    write("labels.csv", "a,x\nb,x\nc,y\n")
    write("features.csv", "vertex,height\na,1\nb,2\nc,5\n")
    save_the_files_of(page, write)
    commands = re.findall(r"^    (olg .*)", (ROOT / page).read_text(encoding="utf-8"), re.MULTILINE)
    assert commands
    for command in commands:
        command, _, target = command.partition(" > ")
        words = shlex.split(command, comments=True)[1:]
        if HEADLESS.match(command):
            result = olg("", *words, *["--jobs", 1] * (words[0] == "compare"))
            assert result.status == 0, command
            write(target or "printed", result.out)
        else:
            with Terminal(*words) as terminal:
                terminal.wait(r"next is|picks|What is|Press space|R plays")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_the_links_lead_somewhere(page):
    for path, anchor in re.findall(
        r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")
    ):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [heading.lower().replace(" ", "-") for heading in headings], anchor
