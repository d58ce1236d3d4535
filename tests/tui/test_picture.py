"""The picture: walking in it, its close-up, and its legends."""

import re
from collections import Counter

import networkx as nx
import numpy as np
import pytest
from explorer import opened
from pseudo_terminal import DOWN, LEFT, RIGHT, UP

from tui_olg.tui.drawing.ink import class_colours

SMALL = (80, 24)
PICTURE_WIDTH = 47  # at that size
DIRECTIONS = {RIGHT: (1, 0), LEFT: (-1, 0), UP: (0, -1), DOWN: (0, 1)}
SHAPES = "•●○▲△✗◎"


def picture(terminal):
    """Its rows, without the legend."""
    rows = terminal.at_rest().splitlines()
    first = next(place for place, row in enumerate(rows) if row.startswith("╭─ Graph"))
    last = next(place for place, row in enumerate(rows) if re.match(r"│(around|● )", row))
    return {place: rows[place][:PICTURE_WIDTH] for place in range(first + 1, last)}


def places(terminal):
    """Each named vertex's column and row."""
    return {
        found[1]: (found.start(), row)
        for row, text in picture(terminal).items()
        for found in re.finditer(rf"[{SHAPES}](\w+)", text)
    }


def marked(terminal, attribute):
    cells = terminal.screen.buffer
    where = places(terminal)
    return {name for name, (x, y) in where.items() if getattr(cells[y][x], attribute)}


def test_an_arrow_moves_to_a_near_vertex_that_way_and_the_comma_goes_back():
    with opened("karate", size=SMALL) as terminal:
        terminal.press("/2\r").wait("vertex 2")
        where = places(terminal)
        x, y = where["2"]
        for key, (across, down) in DIRECTIONS.items():
            reached, tie = terminal.press(key).wait(r"(\d+) is (a neighbour|not linked)").groups()
            assert marked(terminal, "reverse") == {reached}
            assert (tie == "a neighbour") == nx.karate_club_graph().has_edge(2, int(reached))
            ahead = (where[reached][0] - x) * across + (where[reached][1] - y) * 2 * down
            assert 0 < ahead <= 12
            terminal.press(",").wait("◎ next is")
            assert marked(terminal, "reverse") == {"2"}


def test_a_click_selects_a_vertex_whose_neighbours_and_edges_stand_out():
    with opened("karate", size=SMALL) as terminal:
        where = places(terminal)

        def lit():
            cells = terminal.screen.buffer
            dots = ((x, y) for y in picture(terminal) for x in range(PICTURE_WIDTH))
            return [x for x, y in dots if cells[y][x].data >= "\u2801" and cells[y][x].bold]

        for name in ("16", "26"):
            terminal.click(where[name][0] + 2, where[name][1]).wait(rf"vertex\s[\s\S]*{name}")
            neighbours = set(map(str, nx.karate_club_graph()[int(name)]))
            assert marked(terminal, "reverse") == {name}
            assert marked(terminal, "underscore") == neighbours
            columns = [where[each][0] for each in (name, *neighbours)]
            assert lit() and all(min(columns) <= x <= max(columns) for x in lit())


@pytest.fixture
def hub(write):
    """Its first 100 neighbours are of one class, and the other 300 of another."""
    write("g.edges", "".join(f"hub,{leaf},{50 if leaf == 77 else 1}\n" for leaf in range(400)))
    write("g.labels", "hub,b\n" + "".join(f"{leaf},{'ab'[leaf >= 100]}\n" for leaf in range(400)))
    write("order", "".join(f"{leaf}\n" for leaf in range(400)))
    return "g.edges", "--trials", "order", "--learner", "mni", "--ridge", 0.1


def test_a_close_up_keeps_the_proportions_and_the_hardest_pull_and_counts_the_rest(hub):
    with opened(*hub, size=SMALL) as terminal:
        terminal.press("R").wait("trial 400/400")
        terminal.press("/hub\rggm")
        drawn = int(terminal.wait(r"around hub: (\d+) of 400 neighbours")[1])
        leaves = [int(name) for name in places(terminal) if name != "hub"]
        assert len(leaves) == drawn and 77 in leaves
        assert abs(Counter(leaf < 100 for leaf in leaves)[True] - drawn / 4) <= 1


def test_a_close_up_holds_still_while_one_walks_in_it(hub):
    with opened(*hub, size=SMALL) as terminal:
        terminal.press("/hub\rggm").wait("around hub")
        before = places(terminal)
        reached = terminal.press(LEFT).wait(r"(\d+) is a neighbour of hub")[1]
        assert places(terminal) == before
        terminal.press("m").wait(rf"around {reached}: (its )?1 neighbour")


def test_the_legend_of_a_shading_gives_each_band_s_range():
    laplacian = nx.laplacian_matrix(nx.karate_club_graph(), weight=None).toarray()
    diagonal = np.linalg.pinv(laplacian).diagonal()
    with opened("karate", size=SMALL) as terminal:
        terminal.press("v").wait("█ ")
        screen = terminal.at_rest()
    ranges = {glyph: ends for glyph, *ends in re.findall(r"([░▒▓█]) ([\d.]+)–([\d.]+)", screen)}
    shaded = re.findall(r"([░▒▓█])(\d+)", screen)
    assert len(ranges) == 4 and len(shaded) == 33  # one more is marked as the next
    for glyph, name in shaded:
        low, high = map(float, ranges[glyph])
        assert low <= float(f"{diagonal[int(name)]:.2g}") <= high


def test_a_hollow_shape_is_a_guess_in_the_lists_too():
    with opened("karate") as terminal:
        terminal.press(" ").wait("trial 1/34")  # every guess is now of one class
        guesses = set(re.findall(r"│[ ▸]\d+ +[●▲] .*?([○△]) ", terminal.at_rest()))
        assert not re.search(r"\n│[ ▸]\d+ +[○△]", terminal.text)
        listed = re.findall(r"a neighbour +(\S) .*, a guess", terminal.press(".").at_rest())
        assert listed and set(listed) <= guesses


def test_nine_classes_have_nine_colours():
    assert len(set(class_colours(list("abcdefghi")))) == 9
