"""A run in progress: exploring with known labels, or labelling with a person's answers."""
