"""What GraphML and GEXF share.

networkx's readers are not used: they lose nested graphs and some defaults, and refuse most GEXF
namespaces and mixed directions. Only recordings made through them still need them.
"""

import io
from contextlib import suppress
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from tui_olg.base.messages import Note, warning
from tui_olg.files.options import Reading
from tui_olg.files.source import Source

_BOOLEANS = {"true": True, "1": True, "false": False, "0": False}


def xml_stream(source: Source, reading: Reading) -> Any:
    """XML declares its own encoding, unless the user names one."""
    if reading.encoding:
        return io.StringIO(source.text(reading.encoding))
    return io.BytesIO(source.data)


def first_graph(source: Source, reading: Reading) -> tuple[Element, Element, list[Note]]:
    """The root and its first graph, with tags free of namespaces, and a warning of any more."""
    root = ElementTree.parse(xml_stream(source, reading)).getroot()
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    graphs = root.findall("graph")
    if not graphs:
        raise source.error("there is no <graph> in it")
    more = warning(f"the file holds {len(graphs):,} graphs, and only the first is read")
    return root, graphs[0], [more] if len(graphs) > 1 else []


def required(element: Element, name: str) -> str:
    if name not in element.attrib:
        raise ValueError(f"an element <{element.tag}> has no {name}")
    return element.attrib[name]


def typed(text: str, kind: str | None) -> object:
    """A value as its declared type, or as text if it is not of that type."""
    with suppress(ValueError, KeyError):
        if kind in ("int", "integer", "long"):
            return int(text)
        if kind in ("float", "double"):
            return float(text)
        if kind == "boolean":
            return _BOOLEANS[text.strip().lower()]
    return text
