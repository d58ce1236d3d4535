"""The recording format, and the journal that a labelling appends to."""
