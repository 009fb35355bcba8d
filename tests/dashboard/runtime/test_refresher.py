import asyncio

from dashboard.runtime.jobs import Abandoned
from dashboard.runtime.refresher import Refresher
from dashboard.ui.components.screen import Screen
from dashboard.ui.figures import columns, source


def test_requests_during_a_refresh_become_one_more():
    runs = []

    async def refresh():
        runs.append(len(runs))
        if len(runs) == 1:
            for _ in range(50):
                refresher.request()
        await asyncio.sleep(0)

    async def session():
        refresher.request()
        await asyncio.sleep(0.01)
        assert runs == []
        refresher.start()
        while len(runs) < 2:
            await asyncio.sleep(0.01)
        await asyncio.sleep(0.01)

    refresher = Refresher(refresh)
    asyncio.run(asyncio.wait_for(session(), 10))
    assert runs == [0, 1]


def test_a_request_survives_a_refresh_that_raises():
    async def refresh():
        runs.append(len(runs))
        if len(runs) == 1:
            refresher.request()
            raise ZeroDivisionError

    async def session():
        refresher.start()
        while len(runs) < 2:
            await asyncio.sleep(0.01)

    runs, refresher = [], Refresher(refresh)
    asyncio.run(asyncio.wait_for(session(), 10))
    assert runs == [0, 1]


def test_a_slow_browser_gets_only_the_newest_picture():
    screen, target = Screen([], on_ready=list), source("x")
    for x in range(20):
        screen.project({target: columns(x=[x])})
    assert '"x":[0]' in screen.picture["layout"]
    screen.receive("shown")
    assert '"x":[19]' in screen.picture["layout"]


def test_an_abandoned_refresh_makes_way_for_the_next():
    async def refresh():
        runs.append(len(runs))
        if len(runs) == 1:
            refresher.request()
            raise Abandoned

    async def session():
        refresher.start()
        while len(runs) < 2:
            await asyncio.sleep(0.01)

    runs, refresher = [], Refresher(refresh)
    asyncio.run(asyncio.wait_for(session(), 10))
    assert runs == [0, 1]
