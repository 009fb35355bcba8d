"""Scenes, links, the tab's storage, and results as files."""
