import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.support.paths import TOY
from tests.support.postgres import Postgres
from tests.support.processes import eventually
from tests.support.server import Server
from tests.support.toy import send_base


def figures(server):
    families = text_string_to_metric_families(server.instructor.get("/metrics").text)
    return {(s.name, *s.labels.values()): s.value for family in families for s in family.samples}


def test_metrics_are_for_staff_and_count_what_happens(toy):
    student = toy.new_client()
    assert toy.client().get("/metrics").status_code == 401
    assert student.get("/metrics").status_code == 403
    before = figures(toy)
    send_base(student, b"def split(:")
    after = figures(toy)
    assert after["grader_results", "INVALID"] == before["grader_results", "INVALID"] + 1
    assert (after["grader_workers",], after["grader_slots",]) == (1, 2)
    assert after["grader_turnaround_seconds", "95"] >= after["grader_turnaround_seconds", "50"] > 0


@pytest.mark.exhaustive
def test_a_server_is_alive_but_not_ready_while_its_database_is_away(tmp_path, started):
    with Postgres() as postgres:
        url = postgres.new_database()
        server = started(Server(tmp_path, GRADER_COURSE=TOY, GRADER_DATABASE_URL=url))
        anyone, student = server.client(), server.new_client()
        assert anyone.get("/readyz").status_code == 200
        postgres.control("stop")
        assert [anyone.get(path).status_code for path in ("/healthz", "/readyz")] == [200, 503]
        assert [send_base(student).status_code, student.get("/").status_code] == [503, 503]
        postgres.control("start")
        eventually(lambda: anyone.get("/readyz").status_code == 200)
        assert send_base(student).json()["status"] == "PASS"


@pytest.mark.parametrize("path", ["/healthz", "/readyz"])
def test_probes_answer_head(site, path):
    assert site.client().head(path).status_code == 200
