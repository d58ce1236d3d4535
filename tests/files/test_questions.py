import pickle
from types import SimpleNamespace

import pytest

from tui_olg.base.errors import InputError
from tui_olg.files.bytes.source import Source
from tui_olg.files.questions import Alternative, AmbiguousFile, settled
from tui_olg.files.reading_options import Reading


def read(source, reading):
    if reading.columns is None:
        choices = [Alternative(f"they are {at}", {"columns": at}) for at in ("1,2", "1,9", "2,3")]
        raise AmbiguousFile("g.txt", "which are the ends?", choices)
    if reading.columns == "1,9":
        raise InputError("no such column")
    if reading.header is None:
        raise AmbiguousFile("g.txt", "a header?", [Alternative("it is", {"header": True})])
    return SimpleNamespace(preview=[("ends",), (reading.columns,)])


def test_only_readings_that_work_are_offered_and_the_question_crosses_processes():
    with pytest.raises(AmbiguousFile) as raised:
        settled(read, Source("g.txt", b""), Reading(), [])
    asked = pickle.loads(pickle.dumps(raised.value))
    assert [alternative.rows[1] for alternative in asked.alternatives] == [("1,2",), ("2,3",)]
    assert str(asked) == (
        "g.txt: which are the ends?\n"
        "To go on, add --columns 1,2 if they are 1,2; or --columns 2,3 if they are 2,3"
    )
    assert "columns='2,3'" in asked.message.in_python({})
