"""Writes tour.jsonl, the lesson that `olg replay tour` plays. test_tour.py checks its notes."""

from dataclasses import replace
from pathlib import Path

from tui_olg.graph.edits import Edits, Link
from tui_olg.session.opening import open_lesson
from tui_olg.session.request import Request
from tui_olg.session.saving import save_recording

lesson = open_lesson(Request("karate"))


def note(trial, text, learner="1-proj", edits=(), shading="g", enlarged=""):
    lesson.go_to(trial)
    lesson.configure({"learner": learner})
    lesson.use_edits(Edits.of(*edits))
    lesson.annotate(text, replace(lesson.view, shading=shading, enlarged=enlarged))


note(
    0,
    "A karate club of 34 members split in two. The learner knows the friendships, but not who "
    "took which side. Press space for a trial, or p to play to the next note.",
)
note(
    1,
    "A trial: Nature picks member 2, the learner guesses a side, and the truth is revealed. It "
    "knew nothing yet, and was wrong. The aim is to make few mistakes.",
)
note(
    2,
    "Each member has a score g, and + means Officer. Friends get similar scores, and all sum to "
    "zero. So pulling member 2 down pushed distant member 11 up: a second mistake.",
)
note(
    4,
    "The margin is the score, counted as + if the guess is right. Here it was 0.35. This learner, "
    "1-Proj, wants a margin of 1, and moves g as little as it can to get it.",
)
note(
    6,
    "At the top right is the ceiling: the most mistakes that this run can still end with, in any "
    "order. It began at a guarantee of 11, and comes down as the learner learns.",
)
note(
    7,
    "‖g‖², at the top, is how rough g is: its squared differences, summed over the edges. The "
    "true split cuts only 11 of the 78 edges, so a smooth g can fit it.",
)
note(
    8,
    "Now MNI, on the same trials. It keeps the smoothest g that is exactly ±1 on every label "
    "seen. Press l to try other learners; each note brings its own back.",
    learner="mni",
)
note(
    9,
    "1-Proj again. This margin was above 1 already, so g stayed. The shading is Kᵢᵢ, from the "
    "kernel: small for a central member like 33, large for an outlier like 16.",
    shading="Kᵢᵢ",
)
note(
    10,
    "The theorem: mistakes ≤ ‖g*‖²·B, here 9.5 for this run. g* is a smooth function with a "
    "margin of 1 on every label, and B is the harmonic mean of Kᵢᵢ over the mistakes.",
    enlarged="bounds",
)
note(
    11,
    "The cut-size bound, at the top, needs no run: cut × balance × min(1/λ₂, diameter). Here it "
    "is 93.9, more than there are members, so it is vacuous: it says nothing.",
)
note(
    12,
    "So far Nature has picked. From here the learner does. It asks for the label that must move g "
    "most: of a member both uncertain (g near 0) and central (small Kᵢᵢ).",
)
lesson.toggle_active()
note(
    13,
    "It asked about member 8, who has friends on both sides, and was wrong. The theorem does not "
    "count mistakes on its own picks, and what it learns lowers the bound from 9.5 to 8.2.",
)
note(
    14,
    "What if 2 and 32, on opposite sides, were not friends? The cut falls from 11 to 10, and the "
    "bound from 93.9 to 88.3. Press E to make an edit of your own.",
    edits=[Link("2", "32", 0)],
)
note(
    16,
    "The real club again, with N-Proj, where every member has the same Kᵢᵢ. Its guarantee was 8, "
    "and its ceiling has met its 2 mistakes: it cannot get either trial left wrong.",
    learner="n-proj",
)
note(
    18,
    "For your own graph, olg bounds GRAPH gives both guarantees before any trial. Press ? for "
    "every key, or o to open two-cliques. Can one edit make its bound vacuous?",
    learner="n-proj",
)
save_recording(lesson, Path(__file__).with_name("tour.jsonl"), force=True)
