from random import Random

import numpy as np
import pytest

from tui_olg.files.tables import spelling
from tui_olg.graph.names import clean_name


@pytest.mark.parametrize("mixer", [spelling.MIXER, np.uint64(1)], ids=["mixed", "colliding"])
@pytest.mark.parametrize("longest", [0, 3, 8, 12, 30])
def test_large_columns_are_numbered_by_their_clean_names(monkeypatch, longest, mixer):
    monkeypatch.setattr(spelling, "SORTED_FROM", 1)
    monkeypatch.setattr(spelling, "MIXER", mixer)
    random = Random(longest).random
    letters = [*"0123 ", "é", "e\u0301"] if longest < 12 else [*"0123"]

    def choose(items, count):
        return [items[int(random() * len(items))] for _ in range(count)]

    pool = ["".join(choose(letters, int(random() * (longest + 1)))) for _ in range(3000)]
    columns = [choose(pool, size) for size in (4000, 0, 3000)]
    names, codes = spelling.number_names(*columns)
    assert len(set(names)) == len(names)
    for column, numbers in zip(columns, codes, strict=True):
        assert [names[number] for number in numbers] == list(map(clean_name, column))
