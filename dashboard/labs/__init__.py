"""One lab per page: its state, and the view over that state."""
