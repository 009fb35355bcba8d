"""Kernel shaping at one query at a time: both EMs, where they start, and their explanation."""
