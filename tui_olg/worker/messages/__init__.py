"""What the worker tells the screen. Nothing here imports scipy."""

from tui_olg.worker.messages import graph, run, status, vertex

Message = (
    graph.Scene
    | graph.Facts
    | graph.Diagonal
    | graph.Failure
    | graph.Matches
    | run.Snapshot
    | run.Race
    | run.Assessment
    | vertex.Inspection
    | status.Busy
    | status.Notice
    | status.Owed
    | status.Draft
    | status.Farewell
)
