"""From a description to edges. Nothing here guesses."""
