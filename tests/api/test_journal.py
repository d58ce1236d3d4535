"""What may happen to a labelling's file while it is open."""

import errno
import json
import os
import shutil
from pathlib import Path

import portalocker
import pytest

from tui_olg import InputError, Run, read_graph

KARATE, FILE = read_graph("karate"), Path("a.jsonl")


def save_as_an_editor_does():
    shutil.copy(FILE.rename("a.jsonl~"), FILE)


def shorten():
    FILE.write_text(FILE.read_text().splitlines(keepends=True)[0])


def lengthen():
    FILE.write_text(FILE.read_text() + '{"type": "skip", "vertex": "5"}\n')


def change_a_label():
    FILE.write_text(FILE.read_text().replace('"label": "a"', '"label": "b"'))
    os.utime(FILE, (0, 0))  # within one tick of the clock, it would keep its time


def test_a_file_that_was_only_touched_is_still_saved_to():
    with Run(KARATE, "ab", record=FILE) as run:
        run.learn("0", "a")
        os.utime(FILE, (0, 0))
        run.learn("1", "a")
    assert len(FILE.read_text().splitlines()) == 3


@pytest.mark.parametrize("meddle", [save_as_an_editor_does, shorten, lengthen, change_a_label])
def test_nothing_is_saved_once_the_file_has_been_changed(folder, meddle):
    with Run(KARATE, "ab", record=FILE) as run:
        run.learn("0", "a")
        meddle()
        before = {path: path.read_bytes() for path in folder.iterdir()}
        with pytest.raises(InputError, match="not saved"):
            run.learn("1", "a")
        assert len(run.trials) == 1
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


@pytest.mark.parametrize("layout", [{"sort_keys": True}, {"sort_keys": True, "indent": "\t"}])
def test_answers_are_never_overwritten_however_the_header_is_laid_out(olg, layout):
    Run(KARATE, "ab", record=FILE).close()
    FILE.write_text(json.dumps(json.loads(FILE.read_text()), **layout) + "\n")
    assert olg("run karate --force --record", FILE).refuses("never overwrites")


def test_a_file_system_without_locks_gives_a_warning(monkeypatch):
    def unsupported(*_):
        raise OSError(errno.ENOLCK, "No locks available")

    monkeypatch.setattr(portalocker.portalocker, "LOCKER", unsupported)
    with pytest.warns(UserWarning, match="cannot be locked"), Run(KARATE, "ab", record=FILE) as run:
        run.learn("0", "a")
    assert len(FILE.read_text().splitlines()) == 2


def test_running_a_cell_again_takes_the_recording_over():
    first = Run(KARATE, "ab", record=FILE)
    first.learn("0", "a")
    second = Run(KARATE, "ab", record=FILE.resolve())
    second.learn("1", "b")
    with pytest.raises(InputError, match="not saved: a newer run"):
        first.learn("2", "a")
    first.close()
    second.learn("2", "b")
    assert [trial.label for trial in Run(KARATE, record=FILE).trials] == ["a", "b", "b"]
