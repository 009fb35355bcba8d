"""A visitor who speaks Bokeh's protocol, since thirty browsers would take the server's two cores."""

import asyncio
import json
import re
from itertools import count

import numpy as np
from tornado.httpclient import AsyncHTTPClient, HTTPRequest
from tornado.websocket import websocket_connect

from dashboard.saving import links
from model import irl

PATIENCE = 120  # seconds


def as_map(**entries):
    return {"type": "map", "entries": list(entries.items())}


class Visitor:
    """Each action returns when the server's answer has arrived. `url` is the app's."""

    def __init__(self, url, seed=0):
        self._url = url
        self._rng = np.random.default_rng(seed)
        self._drawn = []
        self._address = ""
        self._run = 0  # the newest fit that has sent frames
        self._components = {}  # the newest one's id, by its class
        self._screens = {}  # by the id of their data
        self._widgets = {}  # the id of a widget's data, by its label or one of its options
        self._serials = count()
        self._heard = {kind: asyncio.Event() for kind in ("page", "ok", "lab", "frames", "picture")}

    async def connect(self):
        """All that a bare app needs."""
        page = await AsyncHTTPClient().fetch(self._url, request_timeout=PATIENCE)
        token = re.search(r'"token":"(.+?)"', page.body.decode())[1]
        request = HTTPRequest(f"ws{self._url[4:]}/ws", connect_timeout=PATIENCE, request_timeout=PATIENCE)
        self._socket = await websocket_connect(request, subprotocols=["bokeh", token], max_message_size=10**9)
        await self._socket.read_message()  # the server's greeting, before which it takes no message
        self._listener = asyncio.create_task(self._listen())
        self._send("PULL-DOC-REQ", {})
        await self._next("page")
        self._event("document_ready", {"type": "map"})
        await self._next("ok")

    async def arrive(self):
        """Until the example starts to play."""
        await asyncio.gather(self.connect(), self._next("frames"))

    async def follow(self, fragment):
        self._tell(self._components["Browser"], as_map(event="link", fragment=fragment))
        await self._next("frames")

    async def draw(self):
        """A stroke to a goal of their own, until the first frames of its fit."""
        goal = self._drawn[0][-1] if self._drawn else self._rng.integers((4, 8), (8, 16)).tolist()
        start = 15, self._rng.integers(16)
        corner = self._rng.integers((4, 0), (16, 16))
        path = [list(cell) for cell in irl.Grid(16, 16).route(start, tuple(corner), tuple(goal))]
        self._drawn.append(path)
        self._tell(self._components["Board"], as_map(tool="path", cells=path, blocked=False))
        await self._next("frames")

    async def open(self, tab):
        """For the first time, until its plots have their first picture."""
        self._set(tab, tab)
        await self._next("lab")
        await self._next("picture")

    async def choose(self, label, value):
        """Until the plots answer."""
        self._set(label, value)
        await self._next("picture")

    async def upload(self, table):
        """Open the bytes of a CSV file, until the plots answer."""
        button = self._components["FileInput"]
        file = {"name": "a.csv", "mime_type": "text/csv", "data": {"type": "bytes", "data": {"id": "0"}}}
        self._tell(button, as_map(type="status", status="initializing"))
        self._tell(button, as_map(type="status", status="upload_event", chunk=1, total_chunks=1, **file), table)
        self._tell(button, as_map(type="status", status="finished"))
        await self._next("picture")

    @property
    def sees_only_their_own(self):
        with links.decoded(self._address) as link:
            return link["scenes"][0]["drawings"]["Your map"]["paths"][3:] == self._drawn  # after the example's

    def leave(self):
        self._socket.close()

    async def _next(self, kind):
        self._heard[kind].clear()
        await asyncio.wait_for(self._heard[kind].wait(), PATIENCE)

    async def _listen(self):
        while (message := await self._socket.read_message()) is not None:
            if not isinstance(message, str):
                continue
            content = json.loads(message, object_hook=self._meet)
            if "doc" in content:
                self._heard["page"].set()
            elif content.get("msgtype") == "OK":
                self._heard["ok"].set()
            elif "events" in content:
                self._address = next(iter(re.findall(r"#scene=[\w-]+", message)), self._address)
                for event in content["events"]:
                    self._receive(event)

    def _meet(self, item):
        """Note a component that is new to the page, and say what its script would."""
        attributes = item.get("attributes")
        if not (isinstance(attributes, dict) and "class_name" in attributes):
            return item
        kind = attributes["class_name"]
        data = attributes["data"]
        self._components[kind] = item["id"]
        shown = data.get("attributes", {})
        for name in (shown.get("label"), *map(str, shown.get("options", ()))):
            self._widgets[name] = data["id"]
        if kind == "Screen":
            self._screens[data["id"]] = item["id"]
            self._tell(item["id"], "ready")
            self._heard["lab"].set()
        elif kind == "Player":
            self._run = 0
        elif kind == "Browser":
            self._tell(item["id"], as_map(event="arrival", base=self._url, entries="{}"))
        return item

    def _receive(self, event):
        if event.get("attr") == "picture":
            screen = self._screens[event["model"]["id"]]
            self._tell(screen, "shown")
            if screen == self._components["Screen"]:
                self._heard["picture"].set()
        elif event.get("attr") == "reel":
            reel = json.loads(dict(event["new"]["entries"])["layout"])
            if reel["run"] > self._run and reel["frames"]:
                self._run = reel["run"]
                self._heard["frames"].set()

    def _set(self, widget, value):
        change = {"kind": "ModelChanged", "model": {"id": self._widgets[widget]}, "attr": "value", "new": value}
        self._send("PATCH-DOC", {"events": [change]})

    def _tell(self, component, data, buffer=None):
        self._event("data_event", as_map(model={"id": component}, data=data), buffer)

    def _event(self, name, values, buffer=None):
        event = {"type": "event", "name": name, "values": values}
        message = {"kind": "MessageSent", "msg_type": "bokeh_event", "msg_data": event}
        self._send("PATCH-DOC", {"events": [message]}, buffer)

    def _send(self, kind, content, buffer=None):
        header = {"msgid": str(next(self._serials)), "msgtype": kind} | ({"num_buffers": 1} if buffer else {})
        for part in (header, {}, content):
            self._socket.write_message(json.dumps(part))
        if buffer:
            self._socket.write_message(json.dumps({"id": "0"}))
            self._socket.write_message(buffer, binary=True)
