from concurrent.futures import ThreadPoolExecutor

from tests.support.canned import SHORT_BASE
from tests.support.toy import (
    WRONG,
    send_base,
    set_policy,
    standing,
)


def test_attempts_cannot_be_overdrawn_and_free_results_cost_none(site):
    student = site.new_client()
    set_policy(site, "base", max_attempts=2)
    assert send_base(student, "def (").json()["status"] == "INVALID"
    assert standing(student, "base")["attempts_left"] == 2
    with ThreadPoolExecutor(6) as threads:
        codes = threads.map(lambda _: send_base(student, WRONG).status_code, range(6))
    assert sorted(codes) == [201, 201, 403, 403, 403, 403]


def test_a_daily_limit_says_when_to_come_back_and_spares_a_retry(site):
    student, key = site.new_client(), {"Idempotency-Key": "once"}
    set_policy(site, "base", attempts_per_day=1)
    first = send_base(student, headers=key).json()["id"]
    assert send_base(student, headers=key).json()["id"] == first
    refused = send_base(student)
    assert refused.status_code == 429 and 0 < int(refused.headers["Retry-After"]) <= 25 * 3600


def test_the_reference_shows_only_after_a_pass_and_only_if_allowed(site):
    student = site.new_client()
    failed = send_base(student, WRONG).json()["id"]

    def diff(against="reference"):
        return student.get(f"/api/v1/submissions/{failed}/diff", params={"against": against})

    set_policy(site, "base", show_reference=True)
    assert diff().status_code == 403
    passed = send_base(student, SHORT_BASE).json()["id"]
    assert "-def unlisted():" in diff().text
    assert "-def split(text): return text.split()\n+def split(text): return []" in diff(passed).text
    set_policy(site, "base")
    assert diff().status_code == 403
