"""What is said of a graph's vertices: labels, features, trials, answers and rows to show."""
