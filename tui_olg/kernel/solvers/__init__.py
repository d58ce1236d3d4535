"""The three solvers of a network's core, and the choice among them."""
