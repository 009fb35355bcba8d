"""A class of thirty at one server, on loopback: python -m benchmarks.classroom [parts], in about seven minutes.

The parts are `start`, `arrival`, `seated`, `slider`, `drawing` and `shaping`. The bare app is in `bare.py`.
"""

import asyncio
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import psutil
from tornado.httpclient import AsyncHTTPClient

from benchmarks.shaping import time_beside_gp
from benchmarks.visitor import Visitor
from dashboard import RewardLab, spares
from dashboard.app_hooks import FIRST_PAGE
from dashboard.saving import links
from tests.browser import driver

VISITORS = 30
SEATED = 3  # who draw while the class does something else
FITTERS = 6
ROUNDS = 3
SETTLING = FIRST_PAGE + 2  # seconds, by which a new server has begun to import the other labs
STROKES = 3
PAUSES = (2, 6)  # seconds between a visitor's strokes
HUGE = {"world": "Highway", "size": 32, "expert_paths": 64}
APPS = {"bare": "benchmarks/bare.py", "dashboard": "dashboard"}


@contextmanager
def served(app):
    command = [APPS[app] if word == "dashboard" else word for word in driver.SERVE]
    with (
        tempfile.TemporaryDirectory() as folder,
        driver.dashboard(folder, command, PYTHONDONTWRITEBYTECODE="") as address,
    ):
        try:
            yield f"{address}/{app}"
        finally:  # before the server stops: Bokeh trips over messages that arrive during its shutdown
            log = (Path(folder) / "server.log").read_text()
            if "Traceback" in log:
                raise RuntimeError(f"The server logged an error:\n{log[log.index('Traceback') :]:.5000}")


def server():
    (process,) = psutil.Process().children()
    return process


def processor_seconds():
    return sum(server().cpu_times()[:2])


async def seconds_until_idle():
    began = time.perf_counter()
    while True:
        idle_since = time.perf_counter()
        before = processor_seconds()
        await asyncio.sleep(0.25)
        if processor_seconds() - before < 0.03:
            return idle_since - began


async def seconds(action):
    began = time.perf_counter()
    await action
    return time.perf_counter() - began


async def together(actions):
    """How long each takes, when all begin at the same instant on an idle server."""
    await seconds_until_idle()
    return await asyncio.gather(*map(seconds, actions))


def visitors(url, count, group=0):
    return [Visitor(url, [group, seat]) for seat in range(count)]


def table(seed, rows):
    """A Doppler curve, as CSV."""
    rng = np.random.default_rng(seed)
    x = rng.uniform(size=rows)
    y = np.sqrt(x * (1 - x)) * np.sin(2.1 * np.pi / (x + 0.05)) + rng.normal(0, 0.05, rows)
    return "\n".join(["x,y", *(f"{a:.6f},{b:.4f}" for a, b in zip(x, y, strict=True))]).encode()


def report(what, waits):
    median, most = np.quantile(waits, [0.5, 0.95])
    print(f"  {what:44s} median {median:.2f} s, 95th percentile {most:.2f} s, of {len(waits)}", flush=True)


async def start():
    """The apps take turns. The first round, which may have to compile, does not count."""
    times = {app: [] for app in APPS}
    for _ in range(1 + ROUNDS):
        for app in APPS:
            began = time.perf_counter()
            with served(app) as url:
                await (Visitor(url).connect() if app == "bare" else Visitor(url).arrive())
                times[app].append(time.perf_counter() - began)
    bare, ours = (np.median(each[1:]) for each in times.values())
    print(f"From the command to the first page: {ours:.2f} s, {ours / bare:.2f}x the bare app's {bare:.2f} s")


async def arrival():
    """One visitor has been to each tab before, as a lecturer would have. The apps take turns, as the machine drifts."""

    async def bare_crowd():
        with served("bare") as url:
            await Visitor(url).connect()
            return max(await together(each.connect() for each in visitors(url, VISITORS)))

    async def our_crowds():
        with served("dashboard") as url:
            lecturer = Visitor(url)
            await asyncio.gather(lecturer.arrive(), asyncio.sleep(SETTLING))
            for tab in ("Compare", "Kernel lab"):
                await lecturer.open(tab)
            await seconds_until_idle()
            await asyncio.sleep(2 * spares.REST)  # by when the server has begun to build its spares
            everyone = visitors(url, VISITORS)
            crowds = {"Arrive": await together(each.arrive() for each in everyone)}
            for tab in ("Compare", "Kernel lab"):
                crowds[f"Open {tab}"] = await together(each.open(tab) for each in everyone)
            return crowds

    rounds = [(await bare_crowd(), await our_crowds()) for _ in range(ROUNDS)]
    bare = np.median([last for last, _ in rounds])
    print(f"{VISITORS} at once, where the bare app's last visitor waits {bare:.2f} s")
    for what in rounds[0][1]:
        first, last = np.median([(min(crowds[what]), max(crowds[what])) for _, crowds in rounds], axis=0)
        print(f"  {what:16s} first {first:.2f} s, last {last:.2f} s ({last / bare:.2f}x)")


async def seated():
    """Those who are seated draw again a second after each answer, until the server has served the class."""

    async def draw_during(what, actions):
        async def keep_drawing(visitor, delay):
            await asyncio.sleep(delay)
            while not crowd.done():
                waits.append(await seconds(visitor.draw()))
                await asyncio.sleep(1)

        drawers = visitors(url, SEATED, group=len(what))
        await together(each.arrive() for each in drawers)
        await seconds_until_idle()
        waits = []
        began = time.perf_counter()
        crowd = asyncio.gather(*actions)
        await asyncio.gather(crowd, *(keep_drawing(each, 0.1 + seat / SEATED) for seat, each in enumerate(drawers)))
        report(f"{what} ({time.perf_counter() - began:.1f} s)", waits)

    print("A seated visitor's stroke, while")
    with served("dashboard") as url:
        await asyncio.sleep(SETTLING)
        everyone = visitors(url, VISITORS)
        tables = [table(seat, 5_000) for seat in range(VISITORS)]
        await draw_during("nothing happens", [asyncio.sleep(3)])
        await draw_during(f"{VISITORS} arrive", (each.arrive() for each in everyone))
        for tab in ("Compare", "Kernel lab"):
            await draw_during(f"{VISITORS} open {tab}", (each.open(tab) for each in everyone))
        await draw_during(f"{VISITORS} upload 5,000 rows each", map(Visitor.upload, everyone, tables, strict=False))


async def slider():
    async def slide(visitor, moves, pause):
        waits = []
        for _ in range(moves):
            waits.append(await seconds(visitor.choose("Strength a0", rng.uniform(0, 1.4))))
            await asyncio.sleep(pause)
        return waits

    async def keep_fitting(visitor):
        await visitor.choose("Version", "Our EM + GP")
        await slide(visitor, 1000, 0)

    print("A slider in the Kernel lab")
    rng = np.random.default_rng(0)
    with served("dashboard") as url:
        everyone = visitors(url, 1 + FITTERS)
        watched, *fitters = everyone
        await together(each.arrive() for each in everyone)
        await together(each.open("Kernel lab") for each in everyone)
        await together(each.upload(table(seat, 20_000)) for seat, each in enumerate(fitters))
        await seconds_until_idle()
        report("alone", await slide(watched, 10, 0.2))
        fitting = [asyncio.create_task(keep_fitting(each)) for each in fitters]
        report(f"while {FITTERS} fit 20,000 points with the GP", await slide(watched, 40, 0.2))
        for visitor, task in zip(fitters, fitting, strict=True):
            task.cancel()
            visitor.leave()
        print(f"  Their work stops {await seconds_until_idle():.1f} s after their tabs close")


async def drawing():
    async def draw_at_leisure(visitor, rng):
        waits = []
        await asyncio.sleep(rng.uniform(0, np.mean(PAUSES)))
        for _ in range(STROKES):
            wait, _ = await asyncio.gather(seconds(visitor.draw()), asyncio.sleep(rng.uniform(*PAUSES)))
            waits.append(wait)
        return waits

    async def all_at_leisure():
        rng = np.random.default_rng(0)
        return np.concatenate(await asyncio.gather(*(draw_at_leisure(each, rng) for each in everyone)))

    print(f"A stroke, when {VISITORS} draw")
    with served("dashboard") as url:
        everyone = visitors(url, VISITORS)
        hog = Visitor(url)
        await together(each.arrive() for each in (hog, *everyone))
        report("at the same instant", await together(each.draw() for each in everyone))
        report("each at their own pace", await all_at_leisure())
        await hog.follow(links.fragment(RewardLab.codec, RewardLab(**HUGE).scene))
        report("the same, beside the largest highway's fit", await all_at_leisure())
        await asyncio.sleep(1)
        await hog.follow(links.fragment(RewardLab.codec, RewardLab(**HUGE, seed=1).scene))
        hog.leave()
        print(f"  Such a fit stops {await seconds_until_idle():.1f} s after its tab closes")
        print(f"  {sum(each.sees_only_their_own for each in everyone)} of {VISITORS} hold exactly their own paths")
        print(f"  The server holds {server().memory_info().rss / 1e6:.0f} MB")


async def shaping():
    for name in ("Doppler", "cross"):
        time_beside_gp(name)


if __name__ == "__main__":
    AsyncHTTPClient.configure(None, max_clients=VISITORS + SEATED)
    for part in (start, arrival, seated, slider, drawing, shaping):
        if part.__name__ in (sys.argv[1:] or [part.__name__]):
            asyncio.run(part())
