import time
from threading import Event
from types import SimpleNamespace
from weakref import WeakValueDictionary

import pytest

from dashboard import RewardLab
from dashboard.irl.run import RunSlot
from dashboard.runtime import jobs
from dashboard.runtime.jobs import Interest, Job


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
