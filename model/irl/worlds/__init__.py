"""Worlds: each builds a Task."""
