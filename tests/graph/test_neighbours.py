import numpy as np
import pytest
from made_up import lots

from tui_olg.graph.generators import MOST_TREE_COLUMNS, nearest_neighbours


@pytest.mark.parametrize("levels", [2, 5, 1000])
@pytest.mark.parametrize("k", [1, 4, 59])
def test_the_tree_breaks_ties_as_the_full_search_does(levels, k):
    points = np.floor(levels * lots(0, 180)).reshape(60, 3) / 10
    too_wide = np.pad(points, [(0, 0), (0, MOST_TREE_COLUMNS)])
    assert np.array_equal(nearest_neighbours(points, k), nearest_neighbours(too_wide, k))
