"""Changes in a log's error rate: false alarms, and real changes found, with real learners."""

import random
import time
import warnings
from functools import cache
from itertools import product

import numpy as np
from cases import labelled
from timing import duration, heading, main, row

from tui_olg.graph.classes import Classes
from tui_olg.kernel.kernel import Kernels
from tui_olg.kernel.kernel_options import KernelOptions
from tui_olg.learning.alerts import Alerts
from tui_olg.learning.change_points import boundaries, running_count
from tui_olg.learning.incidents import EVIDENCE, Change, find_incidents
from tui_olg.learning.learners import LEARNERS
from tui_olg.learning.learners.learner import Setup
from tui_olg.learning.loop import TrialLoop
from tui_olg.learning.trial import Moves

GRAPHS = ("karate", "dolphins", "football", "k-out-26", "digits-even-odd", "polblogs", "cora")
TRIALS, CHANGE = 3500, 2000
FIRST_SEED = 70_000  # the thresholds in incidents.py were chosen on other seeds
SPELL, STEP, DRIFT = CHANGES = (
    "a quarter slip, for 200 trials",
    "a tenth slip from then on",
    "a third of the vertices change class",
)


@cache
def stage(data, name):
    """A learner's setup on the graph, and each vertex's true label."""
    graph, labels = labelled(data, name)
    classes = Classes.among(labels.values())
    truth = np.array([classes.label(labels[vertex]) for vertex in graph.names])
    return Setup(Kernels(graph), KernelOptions(), classes), truth


def made_log(data, name, visits, change, seed):
    """Vertices, labels, and where any change starts. Otherwise 2% or 3% of the labels slip."""
    setup, truth = stage(data, name)
    size, classes = len(truth), len(setup.classes)
    recipe = f"{name} {visits} {change} {FIRST_SEED + seed}"
    draw = np.random.default_rng(random.Random(recipe).getrandbits(64))
    if visits == "once each":
        vertices = draw.permutation(size)
    else:
        shares = 1 / (1 + draw.permutation(size)) if visits == "skewed" else np.ones(size)
        vertices = draw.choice(size, TRIALS, p=shares / shares.sum())
    start = len(vertices) * CHANGE // TRIALS
    slip_rates = np.full(len(vertices), (0.02, 0.03)[seed % 2])
    is_moved = np.zeros(len(vertices), dtype=bool)
    if change == SPELL:
        slip_rates[start : start + 200] = 0.25
    elif change == STEP:
        slip_rates[start:] = 0.1
    elif change == DRIFT:
        is_moved[start:] = (draw.random(size) < 1 / 3)[vertices[start:]]
    slips = draw.random(len(vertices)) < slip_rates
    shifts = is_moved + slips * draw.integers(1, classes, len(vertices))
    return vertices, (truth[vertices] + shifts) % classes, start


def played(data, name, learner, vertices, labels):
    loop = TrialLoop(LEARNERS[learner], stage(data, name)[0])
    loop.play(Moves(vertices, labels, np.zeros(len(vertices), dtype=bool)))
    return loop.outcomes


def has_alert(outcomes):
    """When followed at its slowest. Only a mistake can bring a rise, so it looks after each."""
    alerts = Alerts()
    for trials in np.flatnonzero(outcomes.mistake) + 1:
        news = alerts.news(find_incidents(outcomes[:trials]), trials)
        if any(isinstance(each, Change) for each in news):
            return True
    return False


def rises_by_mistakes_alone(outcomes):
    """The trials at which they would be found if the mistakes were taken as independent."""
    made = running_count(outcomes.mistake)
    ends = np.array(boundaries(made, np.log(len(made)) + EVIDENCE))
    rates = np.diff(made[ends]) / np.diff(ends)
    return ends[1:-1][np.diff(rates) > 0] + 1


def alarm_row(data, learner, names, seeds):
    alarms = []
    for name, visits, seed in product(names, ("uniform", "skewed"), range(seeds)):
        vertices, labels, _ = made_log(data, name, visits, "", seed)
        run = played(data, name, learner, vertices, labels)
        plainly, whole = len(rises_by_mistakes_alone(run)) > 0, bool(find_incidents(run).changes)
        alarms.append((plainly, whole, has_alert(run)))
    row(learner, ", ".join(names), len(alarms), *(f"{each:.1%}" for each in np.mean(alarms, 0)))


def alarms(data):
    heading("learner", "graphs", "steady logs", "by mistakes alone", "whole", "followed")
    alarm_row(data, "1-proj", GRAPHS[:2], 100)
    alarm_row(data, "1-proj", GRAPHS[2:6], 12)
    for learner in ("n-proj", "perceptron", "blend"):
        alarm_row(data, learner, GRAPHS[:2], 10)


def power(data):
    heading("change", "vertices", "logs", "found by mistakes alone", "found")
    for change, visits in product(CHANGES, ("uniform", "once each")):
        names, seeds = (GRAPHS[:6], 20) if visits == "uniform" else (GRAPHS[3:], 15)
        found = []
        for name, seed in product(names, range(seeds)):
            vertices, labels, start = made_log(data, name, visits, change, seed)
            run = played(data, name, "1-proj", vertices, labels)
            rises = [each.trial for each in find_incidents(run).changes if each.is_rise]
            both = rises_by_mistakes_alone(run), rises
            found.append([any(-100 < trial - start < 200 for trial in own) for own in both])
        row(change, visits, len(found), *(f"{share:.0%}" for share in np.mean(found, 0)))


def speed(data):
    heading("slips in a million trials", "wrong", "changes", "processor time of the search")
    truth, draw = stage(data, "k-out-26")[1], np.random.default_rng(0)
    vertices = draw.integers(len(truth), size=10**6)
    for rate in (0.02, 0.2):
        rates = np.repeat([rate, 2 * rate, rate], [600_000, 10_000, 390_000])
        labels = truth[vertices] ^ (draw.random(len(rates)) < rates)
        run = played(data, "k-out-26", "1-proj", vertices, labels)
        start = time.process_time()
        changes = find_incidents(run).changes
        took = duration(time.process_time() - start)
        row(f"{rate:.0%}", f"{run.mistake.mean():.0%}", len(changes), took)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    main(__doc__, {part.__name__: part for part in (alarms, power, speed)})
