"""The Arm lab."""
