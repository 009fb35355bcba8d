"""Bokeh figures that start empty, and pure functions from arrays to the pictures that fill them."""
