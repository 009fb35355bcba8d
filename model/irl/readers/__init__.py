"""Demonstrations and worlds from users' files."""

from model.irl.readers.demos import read_demos
from model.irl.readers.features import read_features
from model.irl.readers.links import link_columns, read_network, read_places, read_trips
from model.irl.readers.maps import is_map, read_map
from model.irl.readers.pictures import is_picture
from model.irl.readers.roles import guess_roles
from model.irl.readers.rows import Reading
from model.irl.readers.tracks import Tracks, read_tracks

__all__ = [
    "Reading",
    "Tracks",
    "guess_roles",
    "is_map",
    "is_picture",
    "link_columns",
    "read_demos",
    "read_features",
    "read_map",
    "read_network",
    "read_places",
    "read_tracks",
    "read_trips",
]
