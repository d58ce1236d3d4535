"""Each report in words and tables, which its command prints and a notebook shows."""
