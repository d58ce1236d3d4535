"""Opening, playing, recording and resuming a run, for every front end."""
