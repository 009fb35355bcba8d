import asyncio
from threading import Event

from dashboard.runtime import jobs, turns
from dashboard.runtime.jobs import Interest, Job


def test_callers_go_in_order_and_whatever_each_one_sets_off_goes_between_them():
    async def build(name):
        await turns.turn()
        log.append(name)
        answers.append(asyncio.create_task(answer(name)))

    async def answer(name):
        for _ in range(5):  # as a message passes through the loop
            await asyncio.sleep(0)
        log.append(name.upper())

    async def crowd():
        await asyncio.gather(*map(build, "abc"))
        await asyncio.gather(*answers)

    log, answers = [], []
    asyncio.run(crowd())
    assert "".join(log) == "aAbBcC"


def test_a_turn_waits_for_a_new_job_but_not_for_ever(monkeypatch):
    async def visit():
        monkeypatch.setattr(turns, "PATIENCE", 0.01)
        await turns.turn()
        monkeypatch.setattr(turns, "PATIENCE", 60)
        waiting = asyncio.create_task(turns.turn())
        await asyncio.sleep(0.1)
        assert not waiting.done()
        release.set()
        await waiting

    monkeypatch.setattr(jobs, "NEW_RANKS", 100)
    monkeypatch.setattr(jobs, "_jobs", [])
    release = Event()
    job = Job(lambda _: release.wait(60), Interest())
    try:
        asyncio.run(asyncio.wait_for(visit(), 30))
    finally:
        release.set()
    assert job.result()
