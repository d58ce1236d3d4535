"""The solvers of a network's core, what each costs, and the choice among them."""
