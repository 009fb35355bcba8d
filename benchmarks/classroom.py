"""Thirty visitors draw on one server, on loopback: python -m benchmarks.classroom [options for panel serve].

They speak Bokeh's protocol themselves, since thirty browsers would take the server's two cores.
"""

import asyncio
import json
import re
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil
from tornado.httpclient import AsyncHTTPClient, HTTPRequest
from tornado.websocket import websocket_connect

from dashboard import RewardLab
from dashboard.saving import links
from model import irl
from tests.browser import driver

VISITORS, STROKES, PAUSES, CLASSES = 30, 6, (2, 6), 3  # the pauses are in seconds
PATIENCE = 120  # seconds
HUGE = {"world": "Highway", "size": 32, "expert_paths": 64}


def as_map(**entries):
    return {"type": "map", "entries": list(entries.items())}


class Visitor:
    def __init__(self, seed):
        self.rng, self.drawn, self.waits = np.random.default_rng(seed), [], []
        self._ids, self._address, self._run, self._newer, self._pulled = {}, "", 0, asyncio.Event(), asyncio.Event()

    async def arrive(self, url, fragment=""):
        page = await AsyncHTTPClient().fetch(f"{url}/dashboard", request_timeout=PATIENCE)
        token = re.search(r'"token":"(.+?)"', page.body.decode())[1]
        request = HTTPRequest(f"ws{url[4:]}/dashboard/ws", connect_timeout=PATIENCE, request_timeout=PATIENCE)
        self._socket = await websocket_connect(request, subprotocols=["bokeh", token], max_message_size=10**9)
        await self._socket.read_message()  # the server's greeting, before which it takes no message
        self._listener = asyncio.create_task(self._listen())
        self._send("PULL-DOC-REQ", {})
        await asyncio.wait_for(self._pulled.wait(), PATIENCE)
        self._tell("Screen", "ready")
        self._tell("Browser", as_map(event="arrival", base=url, entries="{}"))
        self._tell("Browser", as_map(event="link", fragment=fragment))
        self._event("document_ready", {"type": "map"})
        if not fragment:
            await self._newer.wait()

    async def draw(self):
        """A stroke to a goal of their own, and the wait for the first frames of its fit."""
        goal = self.drawn[0][-1] if self.drawn else tuple(self.rng.integers((4, 8), (8, 16)).tolist())
        start, corner = (15, self.rng.integers(16)), self.rng.integers((4, 0), (16, 16))
        self.drawn.append([list(cell) for cell in irl.Grid(16, 16).route(start, tuple(corner), tuple(goal))])
        self._newer.clear()
        began = time.perf_counter()
        self._tell("Board", as_map(tool="path", cells=self.drawn[-1], blocked=False))
        await self._newer.wait()
        self.waits.append(time.perf_counter() - began)

    async def draw_at_leisure(self):
        await asyncio.sleep(self.rng.uniform(0, np.mean(PAUSES)))
        for _ in range(STROKES):
            await asyncio.gather(self.draw(), asyncio.sleep(self.rng.uniform(*PAUSES)))

    @property
    def sees_only_their_own(self):
        with links.decoded(self._address) as link:
            return link["scenes"][0]["drawings"]["Your map"]["paths"][3:] == self.drawn  # after the example's

    def leave(self):
        self._socket.close()

    async def _listen(self):
        while (message := await self._socket.read_message()) is not None:
            if not isinstance(message, str):
                continue
            if message.startswith('{"doc"'):
                json.loads(message, object_hook=self._note_component)
                self._pulled.set()
            elif message.startswith('{"events"'):
                self._address = next(iter(re.findall(r"#scene=[\w-]+", message)), self._address)
                for event in json.loads(message)["events"]:
                    self._receive(event.get("attr"), event.get("new"))

    def _note_component(self, item):
        if isinstance(item.get("attributes"), dict) and "class_name" in item["attributes"]:
            self._ids[item["attributes"]["class_name"]] = item["id"]
        return item

    def _receive(self, name, value):
        if name == "picture":
            self._tell("Screen", "shown")
        elif name == "reel":
            reel = json.loads(dict(value["entries"])["layout"])
            if reel["run"] > self._run and reel["frames"]:
                self._run = reel["run"]
                self._newer.set()

    def _tell(self, component, data):
        self._event("data_event", as_map(model={"id": self._ids[component]}, data=data))

    def _event(self, name, values):
        event = {"type": "event", "name": name, "values": values}
        self._send("PATCH-DOC", {"events": [{"kind": "MessageSent", "msg_type": "bokeh_event", "msg_data": event}]})

    def _send(self, kind, content):
        for part in ({"msgid": str(time.perf_counter_ns()), "msgtype": kind}, {}, content):
            self._socket.write_message(json.dumps(part))


def servers():
    return psutil.Process().children(recursive=True)


def megabytes():
    return sum(each.memory_info().rss for each in servers()) / 1e6


async def seconds_until_idle():
    began, busy = time.perf_counter(), True
    while busy:
        before = sum(each.cpu_times().user for each in servers())
        await asyncio.sleep(0.25)
        busy = sum(each.cpu_times().user for each in servers()) - before > 0.05
    return time.perf_counter() - began - 0.25


async def timed(what, visitors, activity):
    for visitor in visitors:
        visitor.waits.clear()
    await asyncio.wait_for(asyncio.gather(*map(activity, visitors)), PATIENCE)
    median, most, worst = np.quantile(np.concatenate([visitor.waits for visitor in visitors]), [0.5, 0.95, 1])
    print(f"  {what:28s} median {median:.2f} s, 95th percentile {most:.2f} s, worst {worst:.2f} s", flush=True)


async def hold_class(url, number, peaks):
    visitors, began = [Visitor([number, seat]) for seat in range(VISITORS)], time.perf_counter()
    await asyncio.wait_for(asyncio.gather(*(visitor.arrive(url) for visitor in visitors)), PATIENCE)
    print(f"Class {number + 1}: all are in after {time.perf_counter() - began:.1f} s")
    await seconds_until_idle()
    await timed("All at the same instant", visitors, Visitor.draw)
    await seconds_until_idle()
    hog = Visitor(0)
    if number % 2:
        await hog.arrive(url, links.fragment(RewardLab.codec, RewardLab(**HUGE).scene))
    await timed("Beside a huge fit" if number % 2 else "Each at their own pace", visitors, Visitor.draw_at_leisure)
    await asyncio.sleep(2)
    print(f"  {sum(visitor.sees_only_their_own for visitor in visitors)} of {VISITORS} hold exactly their own paths")
    for visitor in visitors + [hog] * (number % 2):
        visitor.leave()
    await asyncio.sleep(45)  # Bokeh keeps a closed session for up to 32 s
    print(f"  Memory: {max(peaks):.0f} MB at the peak, and {megabytes():.0f} MB afterwards", flush=True)


async def leave_mid_fit(url):
    hog = Visitor(0)
    await hog.arrive(url, links.fragment(RewardLab.codec, RewardLab(**HUGE, seed=1).scene))
    await asyncio.sleep(3)
    hog.leave()
    print(f"A huge fit stops {await seconds_until_idle():.1f} s after its tab closes")


async def main(url):
    async def watch_memory():
        while True:
            peaks.append(megabytes())
            await asyncio.sleep(0.2)

    peaks, watcher = [], asyncio.create_task(watch_memory())
    AsyncHTTPClient.configure(None, max_clients=VISITORS)
    await asyncio.sleep(10)  # the server loads its solver
    for number in range(CLASSES):
        peaks.clear()
        await hold_class(url, number, peaks)
    await leave_mid_fit(url)
    watcher.cancel()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        with driver.dashboard(folder, (*driver.SERVE, *sys.argv[1:])) as address:
            asyncio.run(main(address))
        print(f"Errors in the server's log: {(Path(folder) / 'server.log').read_text().count('Traceback')}")
