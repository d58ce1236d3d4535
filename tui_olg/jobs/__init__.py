"""The work of `compare`, `make` and `predict`, which need no screen and print nothing."""
