"""Writing made graphs, with their labels and rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tui_olg.base.arrays import Floats
from tui_olg.base.errors import InputError
from tui_olg.base.messages import Note, warning
from tui_olg.base.text import counted, listed, printable, quoted
from tui_olg.files.bundled import stem
from tui_olg.files.exports.writing import check_not_input, check_writable, csv_text, write_whole
from tui_olg.files.options import split_list
from tui_olg.files.points import Points
from tui_olg.graph.features import standardized
from tui_olg.graph.generators import Made, components
from tui_olg.graph.graph import describe_size
from tui_olg.graph.names import clean_name, sorted_names
from tui_olg.graph.neighbours import directions, nearest_neighbours, swamping_column

HEADERS = (("source", "target"), ("from", "to"), ("source_node_id", "target_node_id"))


@dataclass(frozen=True)
class NeighbourRule:
    """Which rows to keep, and how to link them. With no seed, a sample is the first rows."""

    k: int
    metric: str | None
    standardize: bool
    connect: bool
    classes: str | None
    per_class: int | None
    seed: int | None


class Output:
    """NAME.edges and the files beside it. All are checked before any work, or any is written."""

    def __init__(
        self, path: Path, force: bool, comments: Sequence[str], inputs: Sequence[Path]
    ) -> None:
        if not path.name or path.suffix.lower() not in ("", ".edges", ".edgelist", ".csv", ".txt"):
            raise InputError(f"--out {path}: this writes an edge list; name it like graph.edges")
        self._edges = path if path.suffix else path.with_name(f"{path.name}.edges")
        self._labels = path.with_name(f"{stem(path)}.labels")
        self._rows = path.with_name(f"{stem(path)}.vertices")
        self._force = force
        self._comment = "".join(f"# {printable(comment)}\n" for comment in comments)
        for file in (self._edges, self._labels, self._rows):
            check_not_input(file, inputs)
            check_writable(file, force)

    def write(self, made: Made) -> str:
        names = [str(vertex) for vertex in range(len(made.labels))]
        return self._write(names, made, [str(label) for label in made.labels.tolist()], None)

    def write_neighbours(self, features: Points, rule: NeighbourRule) -> tuple[str, list[Note]]:
        renamed = _class_choice(rule.classes, features.labels)
        rows = _sample(features.labels, renamed, rule.per_class, rule.seed)
        points, notes = _points(features, rows, rule)
        made = Made(nearest_neighbours(points, rule.k, rule.connect), np.array(rows))
        names = [features.names[row] for row in rows]
        labels = [renamed[features.labels[row]] for row in rows]
        shown = [("vertex", *(title for title, _ in features.shown))]
        shown += [
            (features.names[row], *(cells[row] for _, cells in features.shown)) for row in rows
        ]
        return self._write(names, made, labels, shown if features.shown else None), notes

    def _write(
        self, names: list[str], made: Made, labels: list[str], rows: Sequence[Sequence[str]] | None
    ) -> str:
        labelled = [("vertex", "label"), *zip(names, labels, strict=True)] if any(labels) else None
        tables = {self._labels: labelled, self._rows: rows}
        files = {self._edges: self._edge_list(names, made)}
        files |= {
            path: csv_text(table, for_spreadsheets=False) for path, table in tables.items() if table
        }
        for path, text in files.items():
            write_whole(path, text, self._force)
        for path in tables.keys() - files.keys():
            path.unlink(missing_ok=True)  # an earlier graph's would be picked up
        count = int(components(made.edges, len(names)).max()) + 1
        parts = f"{count:,} components (--connect joins them)" if count > 1 else "connected"
        classes = counted(len(set(labels) - {""}), "class", "classes") if labelled else "no labels"
        written = ", ".join(map(str, files))
        return f"{describe_size(len(names), len(made.edges))}, {classes}, {parts}: {written}"

    def _edge_list(self, names: list[str], made: Made) -> str:
        # A header whose words come again as vertices would leave a reader in doubt.
        header = next((pair for pair in HEADERS if set(pair).isdisjoint(names)), HEADERS[0])
        cells = [
            name if name.isalnum() else '"{}"'.format(name.replace('"', '""')) for name in names
        ]
        edges = "".join(f"{cells[one]},{cells[other]}\n" for one, other in made.edges.tolist())
        return f"{self._comment}{','.join(header)}\n{edges}"


def _points(features: Points, rows: list[int], rule: NeighbourRule) -> tuple[Floats, list[Note]]:
    """The rows, placed so that Euclidean distance is the one that was asked for."""
    points, notes = features.values[rows], []
    if rule.standardize:
        points = standardized(points)
    elif swamping := swamping_column(points):
        column, share = swamping
        cause = f"{features.titles[column]} alone makes {share:.1%} of the squared distances"
        cells = points[:, column]
        like_ids = (cells == cells.round()).all() and len(set(cells)) == len(cells)
        as_ids = "if it holds ids, name it with --id-column, and otherwise " * bool(like_ids)
        notes.append(warning(f"{cause}; {as_ids}--standardize puts all columns on one scale"))
    if rule.metric == "cosine":
        if empty := int((~points.any(axis=1)).sum()):
            notes.append(
                warning(
                    f"no direction, and so arbitrary links, for {counted(empty, 'row')} of zeros"
                )
            )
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
