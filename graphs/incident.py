"""Writes incident.csv, a made-up log on k-out-26 in which one source goes wrong for a while."""

import csv
import random
from datetime import datetime, timedelta
from pathlib import Path

TRIALS, BAD_TRIALS = 1500, range(900, 1100)
SOURCES, BAD_SOURCE = ("app", "email", "partner", "web"), "partner"

folder, draw = Path(__file__).parent, random.Random(1).random
with (folder / "k-out-26.labels").open() as file:
    labels = list(csv.reader(file))[1:]
time = datetime(2025, 3, 3, 8)
rows = ["# Made up by incident.py, for the graph k-out-26", "time,vertex,label,source"]
for trial in range(1, TRIALS + 1):
    time += timedelta(seconds=1 + int(50 * draw()))
    vertex, label = labels[int(draw() * len(labels))]
    source = SOURCES[int(draw() * len(SOURCES))]
    if trial in BAD_TRIALS and source == BAD_SOURCE:
        label = "1" if label == "0" else "0"
    rows.append(f"{time},{vertex},{label},{source}")
(folder / "incident.csv").write_text("\n".join(rows) + "\n")
