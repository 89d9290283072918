from tests.support.processes import eventually
from tests.support.toy import BASE, send_base


def test_a_regrade_waits_behind_live_work_and_can_be_cancelled(toy):
    student, slow = toy.new_client(), BASE + b"import time\ntime.sleep(0.5)"
    ids = [send_base(student, slow, wait=0).json()["id"] for _ in range(8)]
    for submission_id in ids:
        student.get(f"/api/v1/submissions/{submission_id}?wait=100")
    started = toy.instructor.post("/api/v1/modules/base/regrades", params={"email": student.email})
    path = f"/api/v1/regrades/{started.json()['id']}"
    eventually(lambda: toy.instructor.get(path).json()["done"])
    assert send_base(student).json()["status"] == "PASS"
    toy.instructor.delete(path)
    regrade = toy.instructor.get(path).json()
    assert regrade["cancelled"] and 0 < regrade["done"] < regrade["total"] == 8
    send_base(student, slow)
    earlier = [student.get(f"/api/v1/submissions/{key}").json()["earlier_results"] for key in ids]
    assert list(map(len, earlier)) == [1] * regrade["done"] + [0] * (8 - regrade["done"])


def test_the_dashboard_audits_a_catalog(toy):
    toy.instructor.post("/api/v1/modules/words/audit")
    eventually(lambda: toy.instructor.get("/api/v1/modules/words/audit").json()["done"], 120)
    audit = toy.instructor.get("/api/v1/modules/words/audit").json()
    assert audit["kill_matrix"] == {"m1": ["test_count"], "m2": ["test_refusal"]}
    assert (
        "Which tests kill which mutants"
        in toy.instructor.get("/dashboard/modules/words/catalog").text
    )
