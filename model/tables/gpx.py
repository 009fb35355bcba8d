"""A GPX file as a table, with a row for each point."""

from xml.etree import ElementTree

import numpy as np

from model.tables.cells import Style
from model.tables.layout import Layout, Sheet

NAMES = ["track", "name", "time", "longitude", "latitude", "elevation"]


def is_gpx(content: bytes) -> bool:
    """Whether a <gpx> tag comes near the start, in any common encoding."""
    return b"<gpx" in content[:2000].replace(b"\0", b"")


def read_gpx(content: bytes) -> Sheet:
    """Each segment of a track, and each route, gets a number under `track`. Waypoints are places, and no track."""
    try:
        root = ElementTree.fromstring(content.lstrip())
    except (ElementTree.ParseError, LookupError) as error:
        raise ValueError(f"The GPX file is damaged or cut short ({error}).") from None
    segments = [
        (track, segment.findall("{*}trkpt"))
        for track in root.iterfind("{*}trk")
        for segment in track.iterfind("{*}trkseg")
    ]
    routes = [(route, route.findall("{*}rtept")) for route in root.iterfind("{*}rte")]
    rows = []
    for number, (owner, points) in enumerate(segments + routes, 1):
        name = owner.findtext("{*}name", "")
        for point in points:
            place = [point.get("lon", ""), point.get("lat", ""), point.findtext("{*}ele", "")]
            rows.append([number, name, point.findtext("{*}time", ""), *place])
    if not rows:
        raise ValueError("The GPX file has no track or route.")
    columns = [[column] for column in np.array(rows, dtype=object).T]
    layout = Layout(header=None, names=NAMES, first_row=1, width=len(NAMES), left_out={})
    return Sheet(layout, rows=1 + np.arange(len(rows)), columns=columns, style=Style(decimal="."))
