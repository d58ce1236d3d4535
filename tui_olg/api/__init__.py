"""The public names, which docs/library.md describes, and nothing else."""
