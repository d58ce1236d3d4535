"""The graphs that ship with olg, and the files that go with a graph."""

from pathlib import Path

from tui_olg.base.errors import InputError
from tui_olg.base.text import suggestion
from tui_olg.files.bytes.source import PACKED_SUFFIXES, plain_name
from tui_olg.files.description import Description, Layout

_PACKAGE = Path(__file__).resolve().parents[2]
# A wheel has them inside the package, and a checkout beside it.
FOLDER = _PACKAGE / "graphs" if (_PACKAGE / "graphs").is_dir() else _PACKAGE.parent / "graphs"
# How every one of them is read.
BUNDLED = Description("edge-list", Layout(header=True), columns=(0, 1))
EXAMPLE_LOG, EXAMPLE_LOGS_GRAPH = "incident", "k-out-26"
GRAPH_SUFFIXES = {
    *(".edges", ".edgelist", ".el", ".csv", ".tsv", ".txt", ".cites", ".ncol"),
    *(".graphml", ".gml", ".gexf", ".net", ".paj", ".mtx", ".sif"),
    *(".adjlist", ".graph", ".metis", ".gr", ".col", ".clq", ".dimacs"),
    *(".json", ".cyjs", ".npy", ".npz", ".xlsx"),
}


def bundled_graphs() -> dict[str, str]:
    """Each name, with the description in the first line of its file."""
    descriptions = {}
    for path in sorted(FOLDER.glob("*.edges"), key=lambda path: (path.stem != "karate", path.stem)):
        with path.open(encoding="utf-8") as file:
            descriptions[path.stem] = file.readline().lstrip("# ").strip()
    return descriptions


def locate(given: str, suffix: str = ".edges") -> tuple[Path, bool]:
    """The file that a name means, and whether it is bundled. A file wins over a bundled name."""
    path = Path(given)
    if path.parent == FOLDER and path.is_file():
        return path, True
    names = [bundled.stem for bundled in FOLDER.glob(f"*{suffix}")]
    if given in names and not path.is_file():
        return FOLDER / f"{given}{suffix}", True
    try:
        path.stat()
    except FileNotFoundError:
        nearby = [str(other) for other in path.parent.glob("*")] if path.parent.is_dir() else []
        raise InputError(f"{given}: no such file{suggestion(given, names + nearby)}") from None
    except OSError as error:
        raise InputError(f"{given}: {error.strerror}") from None
    return path, False


def stem(path: Path) -> str:
    plain = path.with_suffix("") if path.suffix.lower() in PACKED_SUFFIXES else path
    if plain.name.startswith("out.") and plain.suffix not in GRAPH_SUFFIXES:  # KONECT's out.NAME
        return plain.name.removeprefix("out.")
    return plain.stem


def companion(path: Path, suffix: str) -> Path | None:
    """NAME.labels or NAME.vertices beside a graph, packed or not."""
    names = (f"{stem(path)}{suffix}{packing}" for packing in ("", *PACKED_SUFFIXES))
    candidates = map(path.with_name, names)
    return next((other for other in candidates if other != path and other.is_file()), None)


def graph_files(folder: Path) -> list[Path]:
    """The files in a folder whose names suggest a graph."""

    def suggests_graph(path: Path) -> bool:
        name = plain_name(path.name).lower()
        konect = name.startswith("out.") and not name.endswith((".labels", ".vertices"))
        return (Path(name).suffix in GRAPH_SUFFIXES or konect) and path.is_file()

    return sorted(filter(suggests_graph, folder.glob("*")))
