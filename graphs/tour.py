"""Writes tour.jsonl, the narrated recording that `olg replay tour` plays."""

from pathlib import Path

from tui_olg.session.opening import open_exploration
from tui_olg.session.request import Request
from tui_olg.session.saving import save_recording

PASSIVE_TRIALS = 12
NOTES = {
    0: "A karate club of 34 friends split in two. The learner knows who is friends with whom, "
    "but not who took which side. Press space for the first trial, or p to play to the next note.",
    1: "A trial: Nature picks member 2, the learner predicts, and the label is revealed. It knew "
    "nothing yet, so it guessed, and made a mistake. It then moved its scores g just enough to "
    "make g = −1 at member 2.",
    2: "The sign of g is the prediction. g is smooth along the edges and sums to zero, so pulling "
    "member 2 down pushed distant members up, member 11 among them: a second mistake.",
    4: "This learner is 1-Proj. It was right here, yet it still updates whenever its margin is "
    "below 1. Each update adds a column of the kernel K, the pseudoinverse of the Laplacian.",
    7: "‖g‖², at the top, measures how rough g is: its squared differences, summed over the "
    "edges. The true split cuts only 11 of the 78 edges, so a smooth g can fit it.",
    9: "Here the margin was above 1 already, so g stayed. Press l for the paper's other learners "
    "on the same trials: MNI fits every label exactly, and C-Proj goes back over earlier ones.",
    10: "The theorem: in any order, mistakes ≤ ‖g*‖²·B. g* is a smooth function that fits every "
    "label, and B is the mean Kᵢᵢ of the mistakes, small for central members. See the Bounds pane.",
    11: "Both factors can be bounded from the graph alone: cut × balance × min(1/λ₂, diameter). "
    "Here that is 93.9, which is vacuous for 34 members. On `olg two-cliques` it is 12, of 20.",
    12: "So far Nature has picked. From here the learner picks: the member whose label must move "
    "g most, by being both uncertain (g near 0) and central (small Kᵢᵢ).",
    13: "It asked about member 8, who has friends on both sides, and was wrong. Active mistakes "
    "are not held against it, and their progress Z_A comes off the bound: (‖g*‖² − Z_A)·B.",
    18: "That is the paper. Press ? for every key, b to step back, or o to open another graph. "
    "`olg bounds karate` says how hard a graph is before any trial.",
}

session = open_exploration(Request("karate"))
for trial, text in NOTES.items():
    session.go_to(trial)
    session.annotate(text)
    if trial == PASSIVE_TRIALS:
        session.toggle_active()
save_recording(session, Path(__file__).with_name("tour.jsonl"), force=True)
