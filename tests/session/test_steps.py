"""The table of steps behaves as a list of them would, and never changes."""

import pickle
import random

import pytest

from tui_olg.graph.classes import Classes
from tui_olg.session.steps import NO_STEPS, Step, Steps


def some_steps(draw):
    def step():
        label, as_listed = draw.choice("pqrs"), draw.choice(["", "p", "t"])
        typed = draw.choice([{}, {}, {}, {"note": "look"}, {"chosen": "label"}])
        return Step(draw.randrange(5), label, as_listed, active=draw.random() < 0.3, **typed)

    return [step() for _ in range(draw.randrange(5))]


def another(draw, table, rows):
    """The table after some change, and the list after the same."""
    more, place = some_steps(draw), draw.randrange(len(rows) + 1)
    labels = {draw.randrange(7): draw.choice("pu")}

    def changed(labelling):
        return [
            step._replace(label=labelling(step))
            if step.vertex in labels and step.chosen != "label"
            else step
            for step in rows
        ]

    return draw.choice(
        [
            (table + Steps.of(more), rows + more),
            (Steps.of(more) + table, more + rows),
            (table[:place] + Steps.of(more), rows[:place] + more),
            (table[place // 3 :], rows[place // 3 :]),
            (table.relabelled(labels), changed(lambda step: labels[step.vertex])),
            (table.with_listed_labels(labels), changed(lambda step: step.as_listed or step.label)),
        ]
    )


@pytest.mark.parametrize("seed", range(4))
def test_any_changes_give_what_they_would_to_a_list(seed):
    draw, made = random.Random(seed), [(NO_STEPS, [])]
    for _ in range(60):
        made.append(another(draw, *draw.choice(made[-3:])))
    classes = Classes.among("pqrstu")
    for table, rows in made:
        assert list(table) == list(pickle.loads(pickle.dumps(table))) == rows
        assert table.classes_in(classes).tolist() == [classes.label(step.label) for step in rows]
        assert table.labels_by_vertex() == {step.vertex: step.label for step in reversed(rows)}
        assert table.count_unlike({1: "p"}) == sum(s.vertex == 1 and s.label != "p" for s in rows)
        other, theirs = draw.choice(made)
        alike = [one[:-3] == two[:-3] for one, two in zip(rows, theirs, strict=False)]
        assert table.shared_start(other) == [*alike, False].index(False)
        assert table == Steps.of(rows) and (table == other) == (rows == theirs)
