"""Writing made graphs, with their labels and rows."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from tui_olg.base.arrays import Floats, Ints
from tui_olg.base.errors import InputError
from tui_olg.base.messages import Flag, ReadingNote, warning
from tui_olg.base.text import counted, listed, printable, quoted
from tui_olg.files.exports.writing import check_not_input, check_writable, csv_text, write_whole
from tui_olg.files.graphs.bundled import stem
from tui_olg.files.reading_options import split_list
from tui_olg.files.vertices.points import Points
from tui_olg.graph.features import standardized
from tui_olg.graph.generators import components, directions, swamping_column
from tui_olg.graph.graph import describe_size
from tui_olg.graph.names import clean_name, sorted_names

HEADERS = (("source", "target"), ("from", "to"), ("source_node_id", "target_node_id"))


class Output:
    """NAME.edges and the files beside it. All are checked before any work, or any is written."""

    def __init__(
        self, path: Path, force: bool, comments: Sequence[str], inputs: Sequence[Path]
    ) -> None:
        if not path.name or path.suffix.lower() not in ("", ".edges", ".edgelist", ".csv", ".txt"):
            raise InputError(
                Flag("out", path), ": this writes an edge list; name it like graph.edges"
            )
        self._edges = path if path.suffix else path.with_name(f"{path.name}.edges")
        self._labels = path.with_name(f"{stem(path)}.labels")
        self._rows = path.with_name(f"{stem(path)}.vertices")
        self._force, self.summary = force, ""
        self._comment = "".join(f"# {printable(comment)}\n" for comment in comments)
        for file in (self._edges, self._labels, self._rows):
            check_not_input(file, inputs)
            check_writable(file, force)

    def write_numbered(self, edges: Ints, labels: Ints) -> None:
        self._write(edges, {str(vertex): str(label) for vertex, label in enumerate(labels)})

    def write_rows(self, table: Points, labels: dict[int, str], edges: Ints) -> None:
        """A graph on the rows of a table that `labels` holds."""
        shown = [("vertex", *(title for title, _ in table.shown))]
        shown += [(table.names[row], *(cells[row] for _, cells in table.shown)) for row in labels]
        by_name = {table.names[row]: label for row, label in labels.items()}
        self._write(edges, by_name, shown if table.shown else ())

    def _write(
        self, edges: Ints, labels: dict[str, str], rows: Sequence[Sequence[str]] = ()
    ) -> None:
        names, classes = list(labels), set(labels.values()) - {""}
        labelled = [("vertex", "label"), *labels.items()] if classes else ()
        tables = {self._labels: labelled, self._rows: rows}
        files = {self._edges: self._edge_list(names, edges)}
        files |= {
            path: csv_text(table, for_spreadsheets=False) for path, table in tables.items() if table
        }
        for path, text in files.items():
            write_whole(path, text, self._force)
        for path in tables.keys() - files.keys():
            path.unlink(missing_ok=True)  # an earlier graph's would be picked up
        count = int(components(edges, len(names)).max()) + 1
        parts = f"{count:,} components (--connect joins them)" if count > 1 else "connected"
        kinds = counted(len(classes), "class", "classes") if classes else "no labels"
        written = ", ".join(map(str, files))
        self.summary = f"{describe_size(len(names), len(edges))}, {kinds}, {parts}: {written}"

    def _edge_list(self, names: list[str], edges: Ints) -> str:
        # A header whose words come again as vertices would leave a reader in doubt.
        header = next((pair for pair in HEADERS if set(pair).isdisjoint(names)), HEADERS[0])
        cells = [
            name if name.isalnum() else '"{}"'.format(name.replace('"', '""')) for name in names
        ]
        lines = "".join(f"{cells[one]},{cells[other]}\n" for one, other in edges.tolist())
        return f"{self._comment}{','.join(header)}\n{lines}"


def placed(
    features: Points, rows: list[int], standardize: bool, cosine: bool
) -> tuple[Floats, list[ReadingNote]]:
    """The rows, placed so that Euclidean distance is the one that was asked for."""
    points, notes = features.values[rows], []
    if standardize:
        points = standardized(points)
    elif swamping := swamping_column(points):
        column, share = swamping
        cause = f"{features.titles[column]} alone makes {share:.1%} of the squared distances"
        cells = points[:, column]
        like_ids = (cells == cells.round()).all() and len(set(cells)) == len(cells)
        as_ids = "if it holds ids, name it with ", Flag("id_column"), ", and otherwise "
        advice = Flag("standardize"), " puts all columns on one scale"
        notes.append(warning(f"{cause}; ", *(as_ids if like_ids else ()), *advice))
    if cosine:
        if empty := int((~points.any(axis=1)).sum()):
            zeros = f"{counted(empty, 'row')} of zeros"
            notes.append(warning(f"no direction, and so arbitrary links, for {zeros}"))
        points = directions(points)
    return points, notes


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
                raise InputError(Flag("classes"), f": {quoted(member)} is named twice")
            if member not in present:
                raise InputError(
                    Flag("classes"), f": {quoted(member)} is not among {listed(present, 12)}"
                )
            renamed[member] = name or member
    return renamed


def _group(item: str, present: Sequence[str]) -> tuple[str, list[str]]:
    """The name and the members of `low=1+2`. A class's own name may hold a = too."""
    name, _, joined = item.partition("=")
    if item in present or not joined:
        return item, [item]
    return name.strip(), [member.strip() for member in joined.split("+")]


def sample(
    labels: Sequence[str], classes: str | None, per_class: int | None, seed: int | None
) -> dict[int, str]:
    """The rows to keep, each with its class. With no seed, they are each class's first."""
    kept = _class_choice(classes, labels)
    random = None if seed is None else np.random.default_rng(seed)
    chosen: list[int] = []
    for label in sorted_names(kept):
        rows = [row for row, other in enumerate(labels) if other == label]
        if label and per_class and len(rows) < per_class:
            cause = f": class {quoted(label)} has only {counted(len(rows), 'row')}"
            raise InputError(Flag("per_class", per_class), cause)
        chosen += (random.permutation(rows).tolist() if random else rows)[:per_class]
    return {row: kept[labels[row]] for row in sorted(chosen)}
