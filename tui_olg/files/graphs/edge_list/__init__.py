"""Edge lists, the one format whose layout has to be worked out."""
