from types import SimpleNamespace

import pytest

from grader.sandbox.host import clock
from grader.sandbox.host.clock import Clock, OutOfTimeError, SubmissionClock
from grader.sandbox.protocol.messages import TICK_SECONDS


@pytest.fixture
def time_out(monkeypatch):
    """Runs a test of one clock, which allows 2 s of CPU time, until the clock stops it."""
    container, now = SimpleNamespace(cpu_seconds=0.0, starved=0.0), SimpleNamespace(seconds=0.0)
    container.seconds_without_a_core = lambda: container.starved
    monkeypatch.setattr(clock, "seconds_without_a_core", lambda _: 0.0)
    monkeypatch.setattr(clock, "time", SimpleNamespace(monotonic=lambda: now.seconds))
    watching = Clock(2, 60, SubmissionClock(70))
    watching.watch([container])

    def run(cpu_share, tick_seconds=TICK_SECONDS, function="", starved_share=0):
        watching.begin_test()
        watching.begin_call(function)
        for ticks in range(1, 11_000):
            now.seconds += tick_seconds
            container.cpu_seconds += cpu_share * TICK_SECONDS
            container.starved += starved_share * tick_seconds
            try:
                watching.on_tick()
            except OutOfTimeError as error:
                return pytest.approx(ticks * TICK_SECONDS, abs=0.11), str(error)
        raise AssertionError("it was never stopped")

    return run


@pytest.mark.parametrize(
    ("cpu_share", "seconds", "reason"),
    [
        (1, 2, "It used more than 2 s of CPU time."),
        (0.25, 8, "It used more than 2 s of CPU time."),
        (0, 3, "It slept or waited for 3 s."),
        (0.01, 30, "It ran for more than 30 s."),
    ],
)
def test_each_limit_stops_a_test(time_out, cpu_share, seconds, reason):
    assert time_out(cpu_share) == (seconds, reason)


def test_a_paused_host_does_not_count_against_a_test(time_out):
    assert time_out(0, tick_seconds=1000)[0] == 1.5


def test_only_a_function_that_has_timed_out_twice_gets_less_time(time_out):
    assert [time_out(1, function=name)[0] for name in "fffg"] == [2, 2, 0.25, 2]


@pytest.mark.parametrize(
    ("cpu_share", "starved_share", "seconds", "reason"),
    [
        (0.004, 0.996, 500, "It used more than 2 s of CPU time."),
        (0, 0.5, 6, "It slept or waited for 3 s."),
    ],
)
def test_waiting_for_a_core_is_not_counted(time_out, cpu_share, starved_share, seconds, reason):
    assert time_out(cpu_share, starved_share=starved_share) == (seconds, reason)


def test_the_submissions_limit_ends_the_test_that_reaches_it(time_out):
    assert [time_out(0.01)[0] for _ in range(2)] == [30, 30]
    assert time_out(0.01) == (10, "The submission had used its 70 s.")


def test_runs_side_by_side_use_the_submissions_time_once():
    submission = SubmissionClock(10)
    with submission.running(), submission.running():
        submission.charge(9)
        submission.charge(9)
    assert not submission.overrun
    submission.charge(1)
    assert submission.overrun


@pytest.mark.parametrize(("overhead", "allowed"), [(0, 2), (5, 7), (1000, 12), (float("nan"), 2)])
def test_time_in_the_bridge_is_forgiven_up_to_a_limit(overhead, allowed):
    container = SimpleNamespace(cpu_seconds=0.0, seconds_without_a_core=lambda: 0.0)
    watching = Clock(2, 60, SubmissionClock())
    watching.watch([container])
    watching.note_overhead(0, overhead)
    container.cpu_seconds = allowed - 0.1
    watching.on_tick()
    container.cpu_seconds = allowed + 0.1
    with pytest.raises(OutOfTimeError, match="2 s of CPU time"):
        watching.on_tick()
