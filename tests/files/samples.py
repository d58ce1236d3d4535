"""Helpers for the tests of reading."""

import io
import re
import shlex
import zipfile
from functools import partial

import pytest
from hypothesis import strategies as st
from scipy import sparse

from tui_olg.base.messages import Level
from tui_olg.files.bytes.source import Source
from tui_olg.files.graphs.graph_file import read_graph_file
from tui_olg.files.questions import AmbiguousFile, settled
from tui_olg.files.reading_options import Reading
from tui_olg.files.tables.cells import MISSING_MARKS
from tui_olg.files.vertices.labels import read_labels
from tui_olg.graph.names import clean_name

PATH = {("a", "b"): 1, ("b", "c"): 1}
WEIGHTED = {("a", "b"): 0.5, ("b", "c"): 2}
KNOWN = {"Ann": 0, "Bob": 1, "Cy Lee": 2, "0": 3, "1": 4, "2": 5}
AWKWARD = (
    st.text("ab7 0,;\t\n\"'#%=é{`", min_size=1, max_size=5)
    .map(clean_name)
    .filter(lambda name: name and name not in MISSING_MARKS)
)


def read(content, name="graph.txt", **options):
    data = content.encode() if isinstance(content, str) else content
    return settled(read_graph_file, Source.unpack(name, io.BytesIO(data)), Reading(**options), [])


def edges(file):
    """Each edge's weight, by its ends in sorted order."""
    names, upper = file.graph.names, sparse.triu(file.graph.adjacency).tocoo()
    entries = zip(upper.row, upper.col, upper.data, strict=True)
    return {tuple(sorted((names[one], names[other]))): weight for one, other, weight in entries}


def text(rows, gap=" ", top=""):
    return top + "".join(gap.join(map(str, row)) + "\n" for row in rows)


def warnings(file):
    return "\n".join(note for note in file.notes if note.level is Level.WARNING)


def advice(message):
    return shlex.split(re.search(r"add (--.*?)( if | or |$)", message.strip())[1])


def saved(save, *arguments, **keywords):
    file = io.BytesIO()
    save(file, *arguments, **keywords)
    return file.getvalue()


def zipped(files):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file.getvalue()


def table(text):
    return Source("table.csv", text.encode())


def labels(text, known=KNOWN, ids=None, **options):
    read = partial(read_labels, known=known, ids=ids or {})
    file = settled(read, table(text), Reading(**options), [])
    return file.labels, file.notes


def question(read, *arguments, **options):
    with pytest.raises(AmbiguousFile) as raised:
        read(*arguments, **options)
    return raised.value


def answers(read, *arguments, **options):
    """The options of each reading that is offered."""
    return [other.options for other in question(read, *arguments, **options).alternatives]
