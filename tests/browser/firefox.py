"""Drives a stock Firefox over WebDriver BiDi. Playwright works only with a build of its own."""

import itertools
import json
import shutil
from contextlib import closing, contextmanager

import websocket

from tests.browser.driver import PATIENCE, PROBE, free_port, listening

NAMES = ("firefox-esr", "firefox")


def find_firefox():
    return next(filter(None, map(shutil.which, NAMES)), None)


@contextmanager
def visitor(profile):
    """A tab on a system whose theme is dark."""
    (profile / "user.js").write_text('user_pref("ui.systemUsesDarkTheme", 1);')
    port = free_port()
    command = [find_firefox(), "--headless", "--no-remote", "--profile", profile, f"--remote-debugging-port={port}"]
    with listening(command, port, profile / "firefox.log"):
        address = f"ws://127.0.0.1:{port}/session"
        with closing(websocket.create_connection(address, PATIENCE / 1000, suppress_origin=True)) as socket:
            yield Tab(socket)


class Tab:
    """The few methods of Playwright's page that the tests share. `faults` lists the scripts that crashed."""

    def __init__(self, socket):
        self.faults = []
        self._socket = socket
        self._ids = itertools.count()
        self._send("session.new", capabilities={})
        self._send("session.subscribe", events=["log.entryAdded"])
        self._send("script.addPreloadScript", functionDeclaration=f"() => {{ {PROBE} }}")
        self._context = self._send("browsingContext.create", type="tab")["context"]

    def goto(self, url):
        self._send("browsingContext.navigate", context=self._context, url=url, wait="complete")

    def set_viewport_size(self, size):
        self._send("browsingContext.setViewport", context=self._context, viewport=size)

    def evaluate(self, expression):
        as_json = f"(async () => JSON.stringify((await eval({json.dumps(expression)})) ?? null))()"
        reply = self._send("script.evaluate", expression=as_json, target={"context": self._context}, awaitPromise=True)
        assert reply["type"] == "success", reply["exceptionDetails"]["text"]
        return json.loads(reply["result"]["value"])

    def drag(self, start, end):
        there, further = ({"type": "pointerMove", "x": round(x), "y": round(y)} for x, y in (start, end))
        steps = [there, {"type": "pointerDown", "button": 0}, further, {"type": "pointerUp", "button": 0}]
        mouse = {"type": "pointer", "id": "mouse", "actions": steps}
        self._send("input.performActions", context=self._context, actions=[mouse])

    def _send(self, method, **params):
        number = next(self._ids)
        self._socket.send(json.dumps({"id": number, "method": method, "params": params}))
        while (message := json.loads(self._socket.recv())).get("id") != number:
            if message["params"]["type"] == "javascript" and message["params"]["level"] == "error":
                self.faults.append(message["params"]["text"])
        assert message["type"] == "success", message
        return message["result"]
