import asyncio
import time
from functools import partial
from threading import Event
from types import SimpleNamespace
from weakref import WeakValueDictionary

import pytest

from dashboard import RewardLab
from dashboard.bks.kernel.plots import painters
from dashboard.irl.run import RunSlot
from dashboard.runtime import jobs
from dashboard.runtime.jobs import Interest, Job
from dashboard.ui import compat
from model.pausing import checkpoint


@pytest.fixture(autouse=True)
def one_slot(monkeypatch):
    monkeypatch.setattr(jobs, "SLOTS", 1)


def endless(pause):
    while True:
        time.sleep(0.005)
        pause()


def test_a_quick_job_overtakes_an_endless_one_which_stops_with_its_last_interest():
    first, second = Interest(), Interest()
    hog = Job(endless, first)
    assert hog.share(second)
    first.withdraw()
    assert Job(lambda _: 7, Interest()).future.result(30) == 7 and not hog.future.done()
    second.withdraw()
    assert hog.future.result(30) is None and not hog.share(Interest())


def test_a_job_that_never_pauses_loses_its_place():
    release = Event()
    Job(lambda _: release.wait(60), Interest())
    try:
        assert Job(lambda _: 7, Interest()).future.result(30) == 7
    finally:
        release.set()


def test_work_waits_for_a_tab_to_connect_and_stops_when_it_closes():
    interest, session = Interest(), SimpleNamespace(connection_count=0)
    interest._visit = SimpleNamespace(session=session)
    for session.connection_count, has_lapsed in ((0, False), (1, False), (0, True)):
        assert interest.has_lapsed == has_lapsed


def test_an_error_reaches_the_caller_and_is_not_shared():
    job = Job(lambda _: 1 / 0, Interest())
    assert isinstance(job.future.exception(30), ZeroDivisionError) and not job.share(Interest())


def test_equal_scenes_share_a_fit_that_outlasts_either_visitor(monkeypatch):
    monkeypatch.setattr(RunSlot, "shared", WeakValueDictionary())
    scene = {"world": "Binary world", "size": 8, "seed": 77}
    one, other = RewardLab(**scene), RewardLab(**scene)
    assert one.run.future is other.run.future
    one.param.update(method="MaxEnt", expert_paths=3)
    assert len(one.fit.demos) == 3 and len(other.fit.demos) == 16 and other.fit.stop_reason != "cancelled"


def test_a_cancelled_fit_is_never_reused(monkeypatch):
    monkeypatch.setattr(RunSlot, "shared", WeakValueDictionary())
    lab = RewardLab(world="Object world", size=8, seed=78)
    abandoned, lab.method = lab.run, "MaxEnt"
    assert lab.fit
    abandoned.future.result(60)
    lab.method = "DGP-IRL"
    assert lab.fit.stop_reason != "cancelled"


def at_checkpoints_until(stopped):
    try:
        while True:
            time.sleep(0.005)
            min(map(lambda _: checkpoint() or 0, "ab"), default=0)  # noqa: C417 (it would swallow a StopIteration)
    finally:
        stopped.set()


def test_slow_work_says_so_and_stops_once_it_is_outdated(monkeypatch):
    monkeypatch.setattr(jobs, "SLOW", 0.05)
    said, stopped = [], Event()
    with pytest.raises(asyncio.CancelledError):
        asyncio.run(jobs.computed(partial(at_checkpoints_until, stopped), lambda: said.append("slow"), lambda: True))
    assert said == ["slow"] and stopped.wait(30)


def test_quick_work_ends_even_if_it_is_outdated(monkeypatch):
    monkeypatch.setattr(jobs, "SLOW", 30)
    assert asyncio.run(jobs.computed(lambda: 7, is_outdated=lambda: True)) == 7


def test_work_stops_when_its_tab_has_closed_even_before_it_began(monkeypatch):
    monkeypatch.setattr(compat, "current_visit", lambda: SimpleNamespace(session=SimpleNamespace(connection_count=0)))
    with pytest.raises(jobs.Abandoned):
        jobs.waited_for(partial(at_checkpoints_until, Event()))


def test_one_visitors_kernel_fit_does_not_hold_up_anothers(monkeypatch):
    def fit(points, _priors):
        if points is slow.points:
            begun.set()
            release.wait(60)
        return points

    monkeypatch.setattr(painters, "regressor_for", fit)
    begun, release = Event(), Event()
    slow, quick = (painters.Sitting(object(), None, None, (), None) for _ in range(2))
    Job(lambda _: slow.regressor, Interest())
    try:
        assert begun.wait(30)
        assert Job(lambda _: quick.regressor, Interest()).future.result(30) is quick.points
    finally:
        release.set()
