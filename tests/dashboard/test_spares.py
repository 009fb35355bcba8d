import asyncio

import pytest

from dashboard import spares
from dashboard.keeper import Keeper
from dashboard.runtime import turns
from dashboard.ui.components.pulse import Pulse


@pytest.fixture
def ready(monkeypatch):
    """The spares of a server for a class of three, one of whom has arrived."""

    async def idle():
        return True

    async def until_it_rests():
        stocking = asyncio.create_task(spares.keep_stocked(lambda: 1))
        await asyncio.sleep(0)
        stocking.cancel()

    monkeypatch.setattr(spares, "CLASS_SIZE", 3)
    monkeypatch.setattr(spares, "_ready", [])
    monkeypatch.setattr(spares, "is_idle", idle)
    asyncio.run(until_it_rests())
    return list(spares._ready)


def test_each_visitor_gets_a_spare_of_their_own_until_they_run_out(ready):
    keepers = [Keeper(on_change=lambda: None, warn=pytest.fail) for _ in range(3)]
    labs = [keeper.lab("reward") for keeper in keepers]
    assert labs[:2] == [seat.lab for seat in reversed(ready)]
    assert keepers[0].view("reward") is ready[-1].view

    labs[0].clear()
    assert [len(lab.paths) for lab in labs] == [0, 3, 3]
    assert [keeper.touched for keeper in keepers] == [{"reward"}, set(), set()]


def test_a_spare_is_never_another_kind_of_lab_and_leaves_the_pulse_to_the_page(ready):
    assert spares.seat("arm").lab.codec.kind == "arm"
    assert not spares.seat("reward").view.select(Pulse)


def test_a_server_that_is_building_a_page_is_not_idle(monkeypatch):
    async def build():
        nonlocal used
        used += 1

    async def ask(work):
        return (await asyncio.gather(turns.is_idle(), *work))[0]

    used = 0
    monkeypatch.setattr(turns, "process_time", lambda: used)
    assert asyncio.run(ask([]))
    assert not asyncio.run(ask([build()]))
