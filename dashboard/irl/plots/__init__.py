"""The plots that more than one of these labs shows."""
