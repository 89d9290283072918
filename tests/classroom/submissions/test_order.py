"""A student has at most one grade running."""

from grader.classroom.jobs.grade_submission import run_job
from tests.support.processes import eventually
from tests.support.toy import BASE, send_base

# It takes some 2.5 s, and is not stopped as asleep.
DAWDLES = b"import time\ndef split(text):\n    time.sleep(2.5)\n    return text.split()"


def jobs_for(site, sent):
    jobs = {row[0].split()[0] for row in site.query(f"SELECT workflow_uuid FROM {table(site)}")}
    return [each in jobs for each in sent]


def table(site):
    return "workflow_status" if site.engine.dialect.name == "sqlite" else "dbos.workflow_status"


def test_the_end_of_a_grade_queues_that_students_next(site, monkeypatch):
    monkeypatch.setattr(site.classroom.queue, "wake", lambda: None)
    student, other = site.new_client(), site.new_client()
    sent = [send_base(each, BASE, wait=0).json()["id"] for each in (student, student, other)]
    assert jobs_for(site, sent) == [True, False, True]
    assert not run_job(site.jobs, sent[1])
    assert run_job(site.jobs, sent[0])
    assert jobs_for(site, sent) == [True, True, True]
    assert run_job(site.jobs, sent[1]) and run_job(site.jobs, sent[2])


def test_one_who_dawdles_twice_leaves_a_slot_for_others(toy):
    slow, honest = toy.new_client(), toy.new_client()
    sent = [send_base(slow, DAWDLES, wait=0).json()["id"] for _ in range(2)]

    def states():
        return [slow.get(f"/api/v1/submissions/{each}").json()["state"] for each in sent]

    eventually(lambda: states()[0] != "queued")
    assert send_base(honest).json()["status"] == "PASS"
    assert states() != ["running", "running"] and states()[1] != "done"
    eventually(lambda: states() == ["done", "done"])
