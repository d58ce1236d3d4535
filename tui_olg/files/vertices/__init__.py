"""Files with a row for each vertex: labels, trials, features and things to show."""
