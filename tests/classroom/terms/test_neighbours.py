"""What one course or one instructor does leaves the others room to work."""

from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from grader.classroom.grades import standings
from grader.classroom.jobs import audits
from grader.classroom.jobs.worker import Worker
from grader.classroom.terms.archiving import refuse_if_archived
from tests.classroom.terms.test_updates import NEW_TEST
from tests.support.processes import eventually
from tests.support.toy import send_base
from tests.support.uploads import TOY_FILES, upload, uploaded_course


def jobs(site):
    """In the order in which workers take them."""
    query = "SELECT workflow_uuid FROM workflow_status ORDER BY priority, created_at, rowid"
    return [key.split()[0] for (key,) in site.query(query)]


def test_an_uploads_audits_take_one_slot(empty_site, monkeypatch):
    monkeypatch.setattr(audits, "summary_of", lambda *_: audits.AuditSummary())
    upload(site := empty_site, TOY_FILES | NEW_TEST)
    assert [job for job in jobs(site) if "audit" in job] == ["audit:1"]
    audits.run_job(site.jobs, 1)
    assert [job for job in jobs(site) if "audit" in job] == ["audit:1", "audit:2"]


def test_work_that_cannot_be_done_yet_goes_behind_a_regrade(empty_site):
    send_base((site := empty_site).new_client())
    site.instructor.post("/api/v1/modules/base/regrades").raise_for_status()
    with site.classroom.sessions.begin() as db:
        site.service.queue.give_back(db, "stuck")
    assert jobs(site)[-2:] == ["regrade:1:0", "stuck"]


@pytest.mark.parametrize(("has_built", "queued_at_each_wait"), [(False, [0, 1]), (True, [0])])
def test_a_worker_that_is_not_ready_leaves_the_job_to_others_before_it_frees_the_slot(
    empty_site, has_built, queued_at_each_wait
):
    seen = []

    def wait(seconds):
        seen.append(jobs(empty_site).count("stuck"))
        return has_built

    Worker._give_back(
        SimpleNamespace(_builder=SimpleNamespace(wait=wait)), empty_site.jobs, "stuck"
    )
    assert seen == queued_at_each_wait


@pytest.mark.exhaustive
def test_a_change_of_the_settings_waits_for_a_change_of_a_grade(site_on):
    course = uploaded_course(site_on("postgresql"))
    with ThreadPoolExecutor() as threads, course.classroom.sessions() as db:
        refuse_if_archived(db)
        standings.lock_standings(db, "base")
        put = threads.submit(
            course.instructor.put, "/api/v1/course/settings", json={"late_days": 1}
        )
        eventually(lambda: course.query("SELECT 1 FROM pg_locks WHERE NOT granted"))
        db.commit()
    assert put.result().status_code == 200
