"""Demonstrations and worlds from users' files."""

from model.irl.readers.demos import read_demos
from model.irl.readers.maps import read_features, read_map
from model.irl.readers.tracks import read_tracks

__all__ = ["read_demos", "read_features", "read_map", "read_tracks"]
