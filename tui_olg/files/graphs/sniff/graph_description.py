"""From a graph's file and the user's options to its description, or to a question."""

import codecs
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

from tui_olg.base.errors import InputError
from tui_olg.base.messages import Flag, ReadingNote
from tui_olg.base.text import counted, quoted
from tui_olg.files.bytes.numpy_files import is_numpy
from tui_olg.files.bytes.source import Source
from tui_olg.files.bytes.unread_formats import unread_graph_kind
from tui_olg.files.description import Description, Layout
from tui_olg.files.graphs.described_graph import DIRECTED
from tui_olg.files.graphs.formats.markup import NETWORKS, attribute_text
from tui_olg.files.graphs.formats.matrices import array_names, graph_array
from tui_olg.files.graphs.formats.numbered import DIMACS_HEADER, METIS_HEADER, pajek_networks
from tui_olg.files.graphs.formats.pairs import Pairs
from tui_olg.files.graphs.formats.readers import ARRAY_FORMATS, FORMATS, read_pairs
from tui_olg.files.graphs.sniff import edges, shapes
from tui_olg.files.graphs.sniff.edge_table import check_footer, edge_table
from tui_olg.files.graphs.sniff.ends import check_kinds
from tui_olg.files.graphs.sniff.weights import unused_column_notes
from tui_olg.files.questions import Alternative, AmbiguousFile, which
from tui_olg.files.reading_options import Reading
from tui_olg.files.tables.cells import MISSING_MARKS, WHOLE_AS_FLOAT, is_word, present
from tui_olg.files.tables.column import MOST_COUNTED, TableColumn, heading_key
from tui_olg.files.tables.records import first_records
from tui_olg.files.tables.sniff.layout import check_quotes, find_records
from tui_olg.files.tables.spelling import ONE_OR_TWO, twins
from tui_olg.files.tables.table import Table

Described = tuple[Description, list[ReadingNote]]
OTHER_NAMES = {"adjacencymatrix": "matrix", "nodelink": "json", "npy": "numpy", "npz": "numpy"}
OTHER_NAMES |= dict.fromkeys(("csv", "tsv", "edges", "jsonl", "jsonlines", "ndjson"), "edge-list")
# As classes these may be meant, so they are not among the marks that every table has.
MISSING_ENDS = MISSING_MARKS | {"None", "NONE", "undefined", "(null)", "-"}
NAME_ATTRIBUTES = ("label", "name", "Label", "Name")
_SERIAL_ID = re.compile(r"n?[0-9]+(\.0)?|n[0-9]+(::n[0-9]+)+")  # the second in a group of yEd's
_JSON_ARRAY = re.compile(rb"(\xef\xbb\xbf)?\s*\[\s*\[")
_GRAPH_IN_JSON = re.compile(r'"(links|edges|nodes|elements|graph)"\s*:\s*[\[{]')
_SAID_TO_BE_DIRECTED = re.compile(rb"(?im)^(#\s*directed graph|%\s*asym)\b")  # by SNAP and KONECT
_MONTHS = "Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec"
_SPREADSHEET_DATE = re.compile(rf"(?m)^(?:\d{{4}}-\d\d-\d\d 00:00:00|\d\d?-(?:{_MONTHS}))$")


def describe_graph(source: Source, reading: Reading) -> Described:
    """The description, and notes on what it leaves unused."""
    description, notes = _sketch(source, reading)
    name = description.format
    if reading.columns and name != "edge-list" and not description.columns:
        raise source.error(Flag("columns"), " is for edge lists, and this file is not one")
    if reading.footer and not description.layout.footer:
        raise source.error(Flag("footer"), " is for edge lists in text, and this file is not one")
    if reading.label_attribute and name not in NETWORKS:
        advice = " is for GraphML, GML, GEXF and JSON; use ", Flag("labels", placeholder="FILE")
        raise source.error(Flag("label_attribute"), *advice)
    if reading.bipartite and not FORMATS[name].may_be_bipartite:
        cause = f" is for tables and matrices; a {name} file keeps its vertices apart itself"
        raise source.error(Flag("bipartite"), cause)
    pairs = read_pairs(source, description)
    if name in ("matrix", "matrix-market"):
        _check_distances(source, pairs, reading)
    elif name == "metis":
        _check_edge_count(source, pairs, reading)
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
        missing=() if reading.na == "name" else tuple(sorted(MISSING_ENDS)),
        fill_down=reading.na == "above",
        exact_names=reading.exact_names,
        merge_names=bool(reading.merge_names) and not reading.exact_names,
    )


def _sketch(source: Source, reading: Reading) -> Described:
    """The description, before the graph that it gives has been checked."""
    base = _plain_description(source, reading)
    reading = replace(reading, format=base.format or None)
    may_be_array = reading.format in (None, "json", *ARRAY_FORMATS)
    if is_numpy(source) or (may_be_array and _JSON_ARRAY.match(source.data[:100])):
        return _array(source, base, reading), []
    name = _format_by_start(source, base, reading)
    grid = None if name or reading.columns else shapes.plain_grid(source, base, reading)
    if grid:
        description = grid
    elif name in (None, "edge-list"):
        return _edge_list(source, replace(base, format="edge-list"), reading)
    else:
        description = _in_format(source, replace(base, format=name), reading)
    if description.format == "matrix" and reading.na != "missing":
        description = replace(description, missing=())
    source.refuse_uncalculated(source.uncalculated)
    return description, []


def _format_by_start(source: Source, base: Description, reading: Reading) -> str | None:
    """What the options, the file's first lines or its suffix say. Else only its shape can tell."""
    name = reading.format or _declared_format(source)
    if name in (None, "json", *shapes.DESCRIBERS) and _has_records(source, reading):
        if name in shapes.DESCRIBERS:
            raise source.error("its lines name their cells, so each is read as an edge")
        return "edge-list"
    return name or _numbered_format(source, base, reading)


def _has_records(source: Source, reading: Reading) -> bool:
    """A whole graph in JSON may be on one line too."""
    lines = first_records(source.text(reading.encoding))
    if not lines or _GRAPH_IN_JSON.search(lines[0]):
        return False
    return find_records(source, reading.encoding, reading.exact_names) is not None


def _in_format(source: Source, base: Description, reading: Reading) -> Description:
    if base.format in NETWORKS:
        return _network(source, base, reading)
    if base.format == "pajek":
        count = len(pajek_networks(source, reading.encoding))
        network = _which_network(source, count, reading)
        return replace(base, network=network, character_codes=not reading.exact_names)
    if base.format in shapes.DESCRIBERS:
        return shapes.DESCRIBERS[base.format](source, base, reading)
    return base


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
    name = next((name for name, kind in FORMATS.items() if kind.starts(start)), None)
    is_xml = name in ("graphml", "gexf") or source.suffix in (".graphml", ".gexf")
    if not is_xml and (unread := unread_graph_kind(start, source.suffix)):
        raise source.error(f"this looks like {unread}")
    if name:
        return name
    if source.suffix == ".net" and b"*" not in source.data:
        return None  # with no headings, it is not Pajek's
    return next((name for name in FORMATS if source.suffix in FORMATS[name].suffixes), None)


def _numbered_format(source: Source, base: Description, reading: Reading) -> str | None:
    """DIMACS says so. METIS has a line for each vertex, and each edge listed from both ends."""
    text = "" if reading.columns else source.text(reading.encoding)
    if DIMACS_HEADER.match(text):
        return "dimacs"
    if not (header := METIS_HEADER.match(text)):
        return None
    if source.suffix in (".graph", ".metis"):
        first_rows = text[header.end() :][:20_000].split("\n")[:-1]
        widths = {len(row.split()) for row in first_rows if row[:1].isdigit()}
        if len(widths) > 2:
            return "metis"
    vertices, edge_count = int(header["n"]), int(header["m"])
    lines = text.count("\n", header.end(), len(text.rstrip())) + 1
    comments = text.count("\n%", header.end() - 1)
    # The last vertices' lines may be empty, and so lost.
    if edge_count > 0 and 0.7 * vertices <= lines - comments <= vertices:
        with suppress(InputError):
            pairs = read_pairs(source, replace(base, format="metis"))
            if len(pairs.sources) == edge_count and not pairs.notes:
                return "metis"
    return None


def _edge_list(source: Source, base: Description, reading: Reading) -> Described:
    if reading.bipartite is None and re.match(rb"\s*%\s*bip\b", source.data):  # KONECT's
        reading = replace(reading, bipartite=True, hash_names=False)
    try:
        table = edge_table(source, reading)
    except InputError as failure:
        is_settled = reading.format or _has_records(source, reading)
        if not (isinstance(failure, AmbiguousFile) or is_settled):
            shapes.explain_uneven_rows(source, reading)
        raise
    columns = edges.edge_columns(table, reading)
    ends = columns[0], columns[1]
    table.refuse_uncalculated(columns)
    if not reading.multiline:
        check_quotes(table, lambda: {*ends[0].names, *ends[1].names})
    if reading.footer is None and not table.layout.records:
        check_footer(table, columns, MISSING_ENDS)
    if reading.bipartite is None:
        check_kinds(table, ends)
    description = replace(
        base,
        layout=table.layout,
        bipartite=bool(reading.bipartite),
        columns=tuple(column.position for column in columns),
        column_titles=table.option_for(*columns),
    )
    if reading.na is None and read_pairs(source, description).incomplete_rows:
        _check_gaps(table, *ends)
    notes = unused_column_notes(table, columns, reading)
    if _is_said_to_be_directed(table):
        notes.append(DIRECTED)
    return description, notes


def _is_said_to_be_directed(table: Table) -> bool:
    """In a comment at the top, or in Gephi's column of types."""
    if _SAID_TO_BE_DIRECTED.search(table.source.data[:1000]):
        return True
    types = [column for column in table.columns if column.key == "type"]
    return any(cell.lower() == "directed" for column in types for cell in present(column.cells))


def _check_gaps(table: Table, sources: TableColumn, targets: TableColumn) -> None:
    """A row with no target is a vertex with no edges. Other gaps may be meant in several ways."""
    skipped = {"missing": "such rows are to be skipped"}
    for line, source, target in zip(table.lines, sources.names, targets.names, strict=True):
        if marks := sorted(MISSING_ENDS.intersection((source, target))):
            question = f"{marks[0]}, on line {line}, could be a missing value or a vertex's name"
            raise which(table.source, question, "na", skipped | {"name": "it is a name"})
        lacks_source = target and not source
        lacks_target = source and not target
        if lacks_source or (lacks_target and table.source.sheet):
            merged = {"above": "it is the one above, as in merged cells"}
            raise which(table.source, f"line {line} lacks one of its ends", "na", skipped | merged)


def _array_format(source: Source, array: Any, reading: Reading) -> str:
    height, width = array.shape
    if sparse.issparse(array):
        return "matrix"
    if reading.format in ARRAY_FORMATS:
        return reading.format
    is_square = height == width
    if (is_square and width > 3) or array.dtype.kind == "b":
        return "matrix"
    is_list = width in (2, 3) and height not in (2, 3)
    if reading.columns or is_list or (height, width) == (3, 2):
        return "edge-list"
    if height in (2, 3) and width > 3:
        return "edge-index"
    if is_square and (array == array.T).all():
        return "matrix"
    if _may_start_with_ends(array):
        first_two = Alternative("the ends are columns 1 and 2", {"columns": "1,2"})
        choices = [first_two, shapes.AS_TWO_KINDS, shapes.AS_LISTS]
    elif reading.bipartite:
        return "matrix"
    elif min(height, width) > 3:
        choices = [shapes.AS_TWO_KINDS if shapes.is_often_zero(array) else shapes.AS_LISTS]
    else:
        choices = [shapes.AS_EDGES, shapes.AS_INDEX, shapes.AS_MATRIX]
    question = f"an array of shape {array.shape} is not plainly edges or a matrix"
    raise AmbiguousFile(source.name, question, choices, shapes.MAKE_KNN)


def _may_start_with_ends(array: Any) -> bool:
    """Whether it is long and narrow, and its first two columns could number vertices."""
    height, width = array.shape
    if width < 4 or height < 4 * width or array.dtype.kind == "U":
        return False
    ends = array[:, :2]
    are_whole = np.array_equal(ends, np.round(ends))
    return are_whole and ends.max() > 1 and not any(map(shapes.is_often_zero, ends.T))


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
    pair_count = size * (size - 1) // 2
    is_full = size > 3 and len(weights) in (pair_count, 2 * pair_count)
    if is_full and (pairs.sources != pairs.targets).all() and weights.min() < weights.max():
        question = "every pair has an entry and the diagonal is zero, so these may be distances"
        near = Alternative("they are distances, small for close vertices", {"distances": True})
        far = Alternative("they are strengths, large for close vertices", {"unweighted": False})
        raise AmbiguousFile(source.name, question, [near, far])


def _check_edge_count(source: Source, pairs: Pairs, reading: Reading) -> None:
    """Of a METIS file. Some programs count each edge from both its ends."""
    header = METIS_HEADER.match(source.text(reading.encoding))
    declared, found = int(header["m"]) if header else 0, len(pairs.sources)
    if found < declared and 2 * found != declared:
        counts = f"{counted(declared, 'edge')}, but the file has {found:,}"
        raise source.error(f"the METIS header declares {counts}; is it truncated?")


def _check_names(source: Source, pairs: Pairs, reading: Reading) -> None:
    if damage := _spreadsheet_damage(source, pairs.names):
        advice = "export the table again, with its names as text"
        raise which(source, damage, "exact_names", {True: "the names are right"}, advice)
    if reading.merge_names is None and (alike := twins(pairs.names)):
        question = f"are {quoted(alike[0])} and {quoted(alike[1])} the same?"
        raise which(source, question, "merge_names", ONE_OR_TWO)


def _spreadsheet_damage(source: Source, names: Sequence[str]) -> str:
    together = "\n".join(names)  # one search of which spares most graphs a look at each name
    dates = _SPREADSHEET_DATE.findall(together) if "-" in together else []
    if dates and 4 * len(dates) <= sum(map(is_word, names)):
        return f"the name {quoted(dates[0])} seems to have been turned into a date"
    rounded = []
    if "+" in together or ".0" in together:
        floats = filter(WHOLE_AS_FLOAT.fullmatch, names)
        rounded = [name for name in floats if float(name).is_integer()]
    if source.sheet:
        long = re.findall(r"(?m)^[0-9]{16}$", together)
        if all(name.endswith("0") for name in long):  # a spreadsheet keeps 15 digits
            rounded += long
    if rounded:
        return f"the id {quoted(rounded[0])} seems to have been rounded, which can join two ids"
    return ""
