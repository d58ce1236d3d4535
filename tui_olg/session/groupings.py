"""The ways to group a session's vertices, for `--by` and for the screen."""

from functools import partial

from tui_olg.graph.regions import RegionPath
from tui_olg.learning.groups import Grouping
from tui_olg.session.dataset import Dataset

LONGEST_TITLE = 40


def region_grouping(dataset: Dataset, seed: int, path: RegionPath = ()) -> Grouping:
    """The regions within the one at `path`."""
    regions = dataset.regions(seed).within(path)
    names = regions.names(partial(_titles, dataset))
    return Grouping.by_region(regions, names, len(dataset.graph))


def _titles(dataset: Dataset, vertices: list[int]) -> list[str]:
    """What `--vertices` says of each, or else its name."""
    names = [dataset.graph.names[vertex] for vertex in vertices]
    if dataset.rows is None:
        return names
    texts = dataset.rows.titles(names) or dataset.rows.texts(names)
    return [_shortened(text) or name for text, name in zip(texts, names, strict=True)]


def _shortened(text: str) -> str:
    return text if len(text) <= LONGEST_TITLE else f"{text[: LONGEST_TITLE - 1]}…"
