"""Writing made graphs, with their labels and rows."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from tui_olg.base.errors import InputError
from tui_olg.base.text import counted, listed, printable, quoted
from tui_olg.files.bundled import stem
from tui_olg.files.exports.writing import check_writable, csv_text, write_whole
from tui_olg.files.reading import split_list
from tui_olg.files.vertices.features import Features
from tui_olg.graph.generators import Made, components
from tui_olg.graph.graph import describe_size
from tui_olg.graph.names import clean_name, sorted_names
from tui_olg.graph.neighbours import nearest_neighbours


class Output:
    """NAME.edges and the files beside it. All are checked before any work, or any is written."""

    def __init__(self, path: Path, force: bool, comments: Sequence[str]) -> None:
        if not path.name or path.suffix.lower() not in ("", ".edges", ".edgelist", ".csv", ".txt"):
            raise InputError(f"--out {path}: this writes an edge list; name it like graph.edges")
        self._edges = path if path.suffix else path.with_name(f"{path.name}.edges")
        self._labels = path.with_name(f"{stem(path)}.labels")
        self._rows = path.with_name(f"{stem(path)}.vertices")
        self._force = force
        self._comment = "".join(f"# {printable(comment)}\n" for comment in comments)
        for file in (self._edges, self._labels, self._rows):
            check_writable(file, force)

    def write(self, made: Made) -> str:
        names = [str(vertex) for vertex in range(len(made.labels))]
        return self._write(names, made, [str(label) for label in made.labels.tolist()], None)

    def write_neighbours(
        self,
        features: Features,
        k: int,
        classes: str | None,
        per_class: int | None,
        seed: int | None,
        connect: bool,
    ) -> str:
        """A vertex is named by its row's number. With no seed, a sample is the first rows."""
        renamed = _class_choice(classes, features.labels)
        rows = _sample(features.labels, renamed, per_class, seed)
        made = Made(nearest_neighbours(features.values[rows], k, connect), np.array(rows))
        names = [str(row + 1) for row in rows]
        titles, columns = zip(*features.shown, strict=True)
        shown = [(str(row + 1), *(column[row] for column in columns)) for row in rows]
        labels = [renamed[features.labels[row]] for row in rows]
        return self._write(names, made, labels, [("vertex", *titles), *shown])

    def _write(
        self, names: list[str], made: Made, labels: list[str], rows: Sequence[Sequence[str]] | None
    ) -> str:
        edges = "".join(f"{names[one]},{names[other]}\n" for one, other in made.edges.tolist())
        labelled = [("vertex", "label"), *zip(names, labels, strict=True)]
        files = {self._edges: f"{self._comment}source,target\n{edges}"}
        for path, table in ((self._labels, labelled), (self._rows, rows)):
            if table:
                files[path] = csv_text(table, for_spreadsheets=False)
        for path, text in files.items():
            write_whole(path, text, self._force)
        if not rows:
            self._rows.unlink(missing_ok=True)  # an earlier graph's rows would be picked up
        count = int(components(made.edges, len(names)).max()) + 1
        parts = f"{count:,} components (--connect joins them)" if count > 1 else "connected"
        classes = counted(len(set(labels) - {""}), "class", "classes")
        written = ", ".join(map(str, files))
        return f"{describe_size(len(names), len(made.edges))}, {classes}, {parts}: {written}"


def _class_choice(choice: str | None, labels: Sequence[str]) -> dict[str, str]:
    """What each kept class is called: `3,8` keeps two, and `low=1+2,high=3+4` joins some."""
    present = sorted_names(labels)
    if choice is None:
        return {label: label for label in present}
    renamed: dict[str, str] = {}
    for item in map(clean_name, split_list(choice)):
        name, members = _group(item, present)
        for member in members:
            if member in renamed:
                raise InputError(f"--classes: {quoted(member)} is named twice")
            if member not in present:
                raise InputError(f"--classes: {quoted(member)} is not among {listed(present, 12)}")
            renamed[member] = name or member
    return renamed


def _group(item: str, present: Sequence[str]) -> tuple[str, list[str]]:
    """The name and the members of `low=1+2`. A class's own name may hold a = too."""
    name, _, joined = item.partition("=")
    if item in present or not joined:
        return item, [item]
    return name.strip(), [member.strip() for member in joined.split("+")]


def _sample(
    labels: Sequence[str], kept: dict[str, str], per_class: int | None, seed: int | None
) -> list[int]:
    random = None if seed is None else np.random.default_rng(seed)
    chosen: list[int] = []
    for label in sorted_names(kept):
        rows = [row for row, other in enumerate(labels) if other == label]
        if label and per_class and len(rows) < per_class:
            raise InputError(
                f"--per-class {per_class}: class {quoted(label)} "
                f"has only {counted(len(rows), 'row')}"
            )
        chosen += (random.permutation(rows).tolist() if random else rows)[:per_class]
    return sorted(chosen)
