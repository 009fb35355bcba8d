"""A lab's results as files."""
