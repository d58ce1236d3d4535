import pickle
import random

import numpy as np

from tui_olg.base.growing import Growing


def test_no_array_changes_when_another_of_its_family_grows():
    draw = random.Random(0)
    family = [(Growing(np.zeros(0, dtype=int)), [])]
    for _ in range(400):
        grown, rows = draw.choice(family[-3:])
        if draw.random() < 0.2:
            count = draw.randrange(len(rows) + 2)
            family.append((grown.first(count), rows[:count]))
        else:
            more = draw.choices(range(2), k=draw.randrange(30))
            family.append((grown.appended(more), rows + more))
    for grown, rows in family:
        assert grown.array.tolist() == pickle.loads(pickle.dumps(grown)).array.tolist() == rows
        other, theirs = draw.choice(family)
        alike = [one == another for one, another in zip(rows, theirs, strict=False)]
        assert grown.shared_start(other) == [*alike, False].index(False)


def test_adding_a_row_seldom_copies_the_others():
    grown, copies = Growing(np.zeros((1, 2))), 0
    for _ in range(5000):
        before, grown = grown, grown.appended([[1, 2]])
        copies += not np.shares_memory(before.array, grown.array)
    assert copies < 20 and grown.array.sum(axis=0).tolist() == [5000, 10000]
