"""From a graph's file and the user's options to its description, or to a question."""

import codecs
import re
from contextlib import suppress
from dataclasses import replace
from typing import Any

from scipy import sparse

from tui_olg.base.errors import InputError
from tui_olg.base.messages import Flag, ReadingNote
from tui_olg.base.text import quoted
from tui_olg.files.bytes.numpy_files import is_numpy
from tui_olg.files.bytes.source import Source
from tui_olg.files.bytes.unread_formats import unread_graph_kind
from tui_olg.files.description import Description, Layout
from tui_olg.files.graphs.formats.markup import NETWORKS, attribute_text
from tui_olg.files.graphs.formats.matrices import array_names, graph_array
from tui_olg.files.graphs.formats.numbered import DIMACS_HEADER, METIS_HEADER, pajek_networks
from tui_olg.files.graphs.formats.pairs import Pairs
from tui_olg.files.graphs.formats.readers import ARRAY_FORMATS, FORMATS, read_pairs
from tui_olg.files.graphs.sniff import edges, shapes
from tui_olg.files.questions import Alternative, AmbiguousFile, which
from tui_olg.files.reading_options import Reading
from tui_olg.files.tables.cells import MISSING_MARKS, WHOLE_AS_FLOAT, is_number, is_word
from tui_olg.files.tables.column import MOST_COUNTED, TableColumn, heading_key
from tui_olg.files.tables.sniff.layout import edge_table
from tui_olg.files.tables.spelling import ONE_OR_TWO, twins
from tui_olg.files.tables.table import Table

Described = tuple[Description, list[ReadingNote]]
OTHER_NAMES = {"adjacencymatrix": "matrix", "nodelink": "json", "npy": "numpy", "npz": "numpy"}
OTHER_NAMES |= dict.fromkeys(("csv", "tsv", "edges"), "edge-list")
NAME_ATTRIBUTES = ("label", "name", "Label", "Name")
_SERIAL_ID = re.compile(r"n?[0-9]+(\.0)?|n[0-9]+(::n[0-9]+)+")  # the second in a group of yEd's
_MONTHS = "Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec"
_SPREADSHEET_DATE = re.compile(rf"(?m)^(?:\d{{4}}-\d\d-\d\d 00:00:00|\d\d?-(?:{_MONTHS}))$")


def describe_graph(source: Source, reading: Reading) -> Described:
    """The description, and notes on what it leaves unused."""
    description, notes = _sketch(source, reading)
    name = description.format
    if reading.columns and name != "edge-list" and not description.columns:
        raise source.error(Flag("columns"), " is for edge lists, and this file is not one")
    if reading.label_attribute and name not in NETWORKS:
        advice = " is for GraphML, GML, GEXF and JSON; use ", Flag("labels", placeholder="FILE")
        raise source.error(Flag("label_attribute"), *advice)
    if reading.bipartite and not FORMATS[name].may_be_bipartite:
        cause = f" is for tables and matrices; a {name} file keeps its vertices apart itself"
        raise source.error(Flag("bipartite"), cause)
    pairs = read_pairs(source, description)
    if name in ("matrix", "matrix-market"):
        _check_distances(source, pairs, reading)
    elif name in (*ARRAY_FORMATS, "sif") and not reading.exact_names:
        _check_names(source, pairs, reading)
    return description, notes


def _plain_description(source: Source, reading: Reading) -> Description:
    """As much as the options say."""
    return Description(
        _named_format(reading.format) if reading.format else "",
        Layout(encoding=reading.encoding),
        source.sheet,
        weighted=not reading.unweighted,
        distances=reading.distances,
        sum_repeats=reading.repeats_as == "sum",
        bipartite=bool(reading.bipartite),
        missing=() if reading.na == "name" else tuple(sorted(MISSING_MARKS)),
        fill_down=reading.na == "above",
        exact_names=reading.exact_names,
        merge_names=bool(reading.merge_names) and not reading.exact_names,
    )


def _sketch(source: Source, reading: Reading) -> Described:
    """The description, before the graph that it gives has been checked."""
    base = _plain_description(source, reading)
    name = base.format or None
    reading = replace(reading, format=name)
    is_json_array = re.match(rb"(\xef\xbb\xbf)?\s*\[\s*\[", source.data[:100])
    if is_numpy(source) or (is_json_array and name in (None, "json", *ARRAY_FORMATS)):
        return _array(source, base, reading), []
    name = name or _declared_format(source) or _numbered_format(source, base, reading)
    description = None if name or reading.columns else shapes.plain_grid(source, base, reading)
    base = replace(base, format=name or "edge-list")
    if name in NETWORKS:
        description = _network(source, base, reading)
    elif name == "pajek":
        count = len(pajek_networks(source, reading.encoding))
        description = replace(base, network=_which_network(source, count, reading))
    elif name in shapes.DESCRIBERS:
        description = shapes.DESCRIBERS[name](source, base, reading)
    elif not description and base.format == "edge-list":
        return _edge_list(source, base, reading)
    description = description or base
    if description.format == "matrix" and reading.na != "missing":
        description = replace(description, missing=())
    source.refuse_uncalculated(source.uncalculated)
    return description, []


def _named_format(given: str) -> str:
    names = {suffix[1:]: name for name, kind in FORMATS.items() for suffix in kind.suffixes}
    names |= OTHER_NAMES | {heading_key(name): name for name in FORMATS}
    if heading_key(given) not in names:
        cause = f": there is no format {quoted(given)}; choose from {', '.join(FORMATS)}"
        raise InputError(Flag("format"), cause)
    return names[heading_key(given)]


def _declared_format(source: Source) -> str | None:
    """What a file starts with says more than its name does, and standard input has no name."""
    start = source.data[:2000].removeprefix(codecs.BOM_UTF8)
    marks = {name: kind.start for name, kind in FORMATS.items() if kind.start}
    name = next((name for name in marks if re.search(marks[name], start, re.I | re.S)), None)
    is_xml = name in ("graphml", "gexf") or source.suffix in (".graphml", ".gexf")
    if not is_xml and (unread := unread_graph_kind(start, source.suffix)):
        raise source.error(f"this looks like {unread}")
    if not name and source.suffix == ".net" and b"*" not in source.data:
        return None  # with no headings, it is not Pajek's
    return name or next((name for name in FORMATS if source.suffix in FORMATS[name].suffixes), None)


def _numbered_format(source: Source, base: Description, reading: Reading) -> str | None:
    """DIMACS says so. METIS has a line for each vertex, and each edge listed from both ends."""
    text = "" if reading.columns else source.text(reading.encoding)
    if DIMACS_HEADER.match(text):
        return "dimacs"
    if not (header := METIS_HEADER.match(text)):
        return None
    if source.suffix in (".graph", ".metis"):
        first_rows = text[header.end() :][:20_000].split("\n")[:-1]
        if len({len(row.split()) for row in first_rows if row[:1].isdigit()}) > 2:
            return "metis"
    lines = text.count("\n", header.end(), len(text.rstrip())) - text.count("\n%", header.end() - 1)
    if 0.7 * int(header["n"]) - 1 <= lines < int(header["n"]):
        with suppress(InputError):
            pairs = read_pairs(source, replace(base, format="metis"))
            if 0 < len(pairs.sources) == int(header["m"]) and not pairs.notes:
                return "metis"
    return None


def _edge_list(source: Source, base: Description, reading: Reading) -> Described:
    if reading.bipartite is None and re.match(rb"\s*%\s*bip\b", source.data):  # KONECT's
        reading = replace(reading, bipartite=True, hash_names=False)
    try:
        table = edge_table(source, reading)
    except InputError as failure:
        if not (isinstance(failure, AmbiguousFile) or reading.format):
            shapes.explain_uneven_rows(source, reading)
        raise
    columns = edges.edge_columns(table, reading)
    table.refuse_uncalculated(columns)
    if reading.bipartite is None:
        edges.check_kinds(table, (columns[0], columns[1]))
    base = replace(base, layout=table.layout, bipartite=bool(reading.bipartite))
    positions = tuple(column.position for column in columns)
    description = replace(base, columns=positions, column_titles=table.option_for(*columns))
    if table.layout.header and not all(is_number(column.heading or "") for column in table.columns):
        description = replace(description, header_again=tuple(range(len(table.columns))))
    if reading.na is None and read_pairs(source, description).incomplete_rows:
        _check_gaps(table, columns[0], columns[1])
    return description, edges.unused_column_notes(table, columns, reading)


def _check_gaps(table: Table, sources: TableColumn, targets: TableColumn) -> None:
    """A row with no target is a vertex with no edges. Other gaps may be meant in several ways."""
    skipped = {"missing": "such rows are to be skipped"}
    for line, source, target in zip(table.lines, sources.names, targets.names, strict=True):
        if marks := sorted(MISSING_MARKS.intersection((source, target))):
            question = f"{marks[0]}, on line {line}, could be a missing value or a vertex's name"
            raise which(table.source, question, "na", skipped | {"name": "it is a name"})
        if (target and not source) or (table.source.sheet and source and not target):
            merged = {"above": "it is the one above, as in merged cells"}
            raise which(table.source, f"line {line} lacks one of its ends", "na", skipped | merged)


def _array_format(source: Source, array: Any, reading: Reading) -> str:
    height, width = array.shape
    if reading.format in ARRAY_FORMATS and not sparse.issparse(array):
        return reading.format
    if sparse.issparse(array) or height == width > 3 or array.dtype.kind == "b":
        return "matrix"
    if reading.columns or (width in (2, 3) and height not in (2, 3)) or (height, width) == (3, 2):
        return "edge-list"
    if height in (2, 3) and width > 3:
        return "edge-index"
    if reading.bipartite or (height == width and (array == array.T).all()):
        return "matrix"
    choices = [shapes.AS_EDGES, shapes.AS_INDEX, shapes.AS_MATRIX]
    if min(height, width) > 3:
        choices = [shapes.AS_TWO_KINDS if (array == 0).mean() > 0.3 else shapes.AS_LISTS]
    question = f"an array of shape {array.shape} is not plainly edges or a matrix"
    raise AmbiguousFile(source.name, question, choices, shapes.MAKE_KNN)


def _array(source: Source, base: Description, reading: Reading) -> Description:
    array = graph_array(source, reading.encoding)
    name = _array_format(source, array, reading)
    base = replace(base, format=name, is_array=True)
    if name == "matrix":
        return base
    if name == "adjacency-list":
        rows = array_names(source, array)
        return replace(base, first_row=None if base.bipartite else shapes.first_row_number(rows))
    parts = (array.T if name == "edge-list" else array)[:, :MOST_COUNTED]
    if len(parts) not in (2, 3) and not reading.columns:
        cause = f"an edge is two or three numbers, not {len(parts):,}; see "
        raise source.error(cause, Flag("columns"))
    if len(parts) == 2 and not reading.columns:
        return replace(base, columns=(0, 1))
    # Three numbers may be other than two ends and a weight, so they are checked as text is.
    columns = [TableColumn(at, None, [*map(str, part)]) for at, part in enumerate(parts.tolist())]
    table = Table(source, base.layout, columns, range(1, parts.shape[1] + 1))
    used = edges.edge_columns(table, reading)
    return replace(base, columns=tuple(column.position for column in used))


def _which_network(source: Source, count: int, reading: Reading) -> int:
    if reading.network is None and count > 1:
        numbers = {at + 1: f"it is number {at + 1}" for at in range(min(count, 6))}
        raise which(source, f"it holds {count:,} graphs; which is meant?", "network", numbers)
    return 1 if reading.network is None else reading.network


def _network(source: Source, base: Description, reading: Reading) -> Description:
    """Serial ids give way to a name or label that every vertex has to itself."""
    graphs = NETWORKS[base.format](source, reading.encoding)
    base = replace(base, network=_which_network(source, len(graphs), reading))
    if not 1 <= base.network <= len(graphs):
        return base
    graph = graphs[base.network - 1]
    nodes = graph.vertices()
    if all(_SERIAL_ID.fullmatch(str(node).strip()) for node in nodes):
        for key in NAME_ATTRIBUTES:
            names = {attribute_text(data.get(key)) for data in nodes.values()} - {""}
            if key != reading.label_attribute and len(names) == len(nodes):
                base = replace(base, name_attribute=key)
                break
    # `value` is the name in Newman's GML files, and in what igraph makes of them.
    keys = {key.casefold(): key for key in sorted({key for edge in graph.edges for key in edge[2]})}
    weight = keys.get("weight") or keys.get("value")
    return replace(base, weight_attribute=None if reading.unweighted else weight)


def _check_distances(source: Source, pairs: Pairs, reading: Reading) -> None:
    size, weights = len(pairs.names), pairs.weights
    if weights is None or reading.unweighted is False or reading.distances or reading.bipartite:
        return
    is_full = len(weights) in (size * (size - 1), size * (size - 1) // 2) and size > 3
    if is_full and (pairs.sources != pairs.targets).all() and weights.min() < weights.max():
        question = "every pair has an entry and the diagonal is zero, so these may be distances"
        near = Alternative("they are distances, small for close vertices", {"distances": True})
        far = Alternative("they are strengths, large for close vertices", {"unweighted": False})
        raise AmbiguousFile(source.name, question, [near, far])


def _check_names(source: Source, pairs: Pairs, reading: Reading) -> None:
    names, together = pairs.names, "\n".join(pairs.names)
    floats = filter(WHOLE_AS_FLOAT.fullmatch, names if "+" in together or ".0" in together else ())
    rounded = [name for name in floats if float(name).is_integer()]
    long = re.findall(r"(?m)^[0-9]{16}$", together) if source.sheet else []
    damage = ""
    if all(name.endswith("0") for name in long):  # a spreadsheet keeps 15 digits
        rounded += long
    if rounded:
        damage = f"the id {quoted(rounded[0])} seems to have been rounded, which can join two ids"
    dates = _SPREADSHEET_DATE.findall(together) if "-" in together else []
    if dates and 4 * len(dates) <= sum(map(is_word, names)):
        damage = f"the name {quoted(dates[0])} seems to have been turned into a date"
    if damage:
        advice = "export the table again, with its names as text"
        raise which(source, damage, "exact_names", {True: "the names are right"}, advice)
    if reading.merge_names is None and (alike := twins(names)):
        question = f"are {quoted(alike[0])} and {quoted(alike[1])} the same?"
        raise which(source, question, "merge_names", ONE_OR_TWO)
