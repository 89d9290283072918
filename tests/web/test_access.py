"""Every route, as each role and as nobody."""

import csv
import inspect
import re

import pytest
from fastapi.routing import APIRoute

from grader.web import api, pages
from grader.web.formatting import with_code
from tests.support.canned import CLASSMATES_WORDS, MARKUP, RAISES_MARKUP
from tests.support.commands import run_command
from tests.support.server import submit
from tests.support.speeds import sweep
from tests.support.toy import BASE, TESTS, WORDS, send_base, send_words, set_policy

OPEN = re.compile(r"/(sign-in|welcome/|enter/|lti/(?!setup)|sign-on|reset)")
FOR_STUDENTS = re.compile(
    r"(/api/v1)?(/|/courses?|/me.*|/account.*|/sign-out|/modules(/\{module\}(/stub|/files/.*|/submissions|/late-days)?)?"
    r"|/modules/\{module\}/team(/.*)?|/lti/setup/.*"
    r"|/news|/submissions(?!.*(/send|/request/|/marks|/claim)).*)"
)
FOR_INSTRUCTORS = re.compile(
    r"(PUT|POST) .*(/policy|/people|\{user_id\}/link|/lock-out|/accept|/roster.*|/invitations.csv)"
    r"|(PUT|POST) .*/(roles?|erasure)"
    r"|(PUT|POST|DELETE) .*/(courses|course(/.*)?|draft)|GET .*/course/(copy|archived|export.zip)"
    r"|(PUT|POST|DELETE) .*/(learning-system|mail)/.*"
    r"|(POST|DELETE) .*/similarity.*|GET .*/report.html"
    r"|DELETE .*/access|.*/scoring"
    r"|.*/marks/(publish|withdraw|shares)|.*/rubric/(items/.+|change|remove)"
)
SECRETS = ("a classmate's work", "test_refusal", "Other types are not", "course secret")


def routes():
    def under(router, prefix):
        for module in filter(inspect.ismodule, vars(router).values()):
            for route in getattr(getattr(module, "router", None), "routes", ()):
                assert isinstance(route, APIRoute)
                yield from ((method, prefix + route.path_format) for method in route.methods)

    return sorted({*under(api, "/api/v1"), *under(pages, "")})


def test_the_walk_knows_every_documented_route(site):
    paths = site.client().get("/openapi.json").json()["paths"]
    documented = {(method.upper(), path) for path in paths for method in paths[path]}
    of_a_course = {(m, p) for m, p in routes() if re.match("/api/v1/(?!courses)", p)}
    prefixed = {(m, p.replace("/v1/", "/v1/courses/{slug}/")) for m, p in of_a_course}
    monitoring = {("GET", p) for p in ("/healthz", "/readyz", "/metrics")}
    assert documented - set(routes()) == prefixed | monitoring


@pytest.mark.parametrize("role", ["nobody", "student", "ta", "instructor"])
def test_each_route_admits_only_its_roles_and_tells_students_no_secret(site, role):
    set_policy(site, "words", hidden_tests=["test_refusal"])
    classmate = site.new_client()
    caller = site.client() if role == "nobody" else site.new_client(role)
    theirs = send_words(classmate, CLASSMATES_WORDS).json()["id"]
    ids = [theirs]
    if role == "student":
        ids.append(
            send_words(caller, WORDS.mutants[1].source, **{"test_words.py": TESTS}).json()["id"]
        )
    regrade = site.instructor.post(f"/api/v1/modules/base/regrades?email={classmate.email}").json()
    names = {"module": "words", "user_id": classmate.id, "regrade_id": regrade["id"]}
    names |= {
        "position": 0,
        "number": 1,
        "comment_id": 1,
        "access_id": 1,
        "mistake_id": 1,
        "item_id": "none",
        "team_id": 1,
        "identity_id": 1,
        "pair_id": 1,
        "known_id": 1,
        "link_id": 1,
        "column_id": 1,
        "invitation_id": 1,
        "secret": "wrong",
        "version": "none",
        "name": "words.py",
    }

    for method, route in routes():
        for submission_id, against in [(s, a) for s in ids for a in ("reference", theirs)]:
            if "submission_id" not in route and (submission_id, against) != (theirs, theirs):
                continue
            path = route.format(submission_id=submission_id, **names)
            body = {"json": {}} if path.startswith("/api") and method != "GET" else {}
            response = caller.request(method, path, params={"against": against}, **body)
            code, where = response.status_code, f"{method} {path}: {response.status_code}"
            assert code < 500, where
            if OPEN.match(route):
                continue
            if role == "nobody":
                assert code == 401 or response.headers["location"].startswith("/sign-in"), where
            elif role == "student":
                assert not [secret for secret in SECRETS if secret in response.text], where
                assert code == 403 or FOR_STUDENTS.fullmatch(route), where
                assert code == 403 or not (method == "POST" and route.endswith("/comments")), where
                assert code >= 400 or theirs not in path, where
            else:
                refused = role == "ta" and bool(FOR_INSTRUCTORS.fullmatch(f"{method} {route}"))
                assert (code == 403) == refused, where


def test_what_people_write_stays_text(site):
    student = site.new_client(name=f"=1+1;@SUM(1){MARKUP}", section=f'"{MARKUP}', student_id="-2+3")
    sent = submit(student, {'<img src=x>"; é.py': RAISES_MARKUP}, "base").json()["id"]
    earlier = send_base(student, BASE).json()["id"]
    staff = site.instructor
    staff.post(f"/api/v1/submissions/{sent}/comments", json={"text": MARKUP})
    staff.put(
        f"/api/v1/people/{student.id}/modules/base", json={"override_percent": 1, "reason": MARKUP}
    )

    for path in (
        f"/submissions/{sent}",
        f"/submissions/{sent}/diff?against={earlier}",
        f"/dashboard/people/{student.id}",
        "/dashboard",
        "/dashboard/log",
        f"/dashboard/people?q={MARKUP}",
        "/dashboard/modules/base",
        "/modules/<script>alert(1)",
    ):
        page = staff.get(path).text
        assert "&lt;script&gt;" in page and "<script>" not in page and "<img" not in page, path

    download = student.get(f"/submissions/{sent}/files/0")
    assert (download.text, download.headers["content-type"]) == (
        RAISES_MARKUP,
        "application/octet-stream",
    )
    assert re.fullmatch(
        r"attachment; filename\*=UTF-8''[\w.%]+", download.headers["content-disposition"]
    )
    for table in (staff.get("/api/v1/gradebook.csv"), staff.post("/api/v1/invitations.csv")):
        row = next(row for row in csv.reader(table.text.splitlines()) if student.email in row)
        assert row[1].startswith("'=1+1;'@SUM") and "-2+3" not in row


@pytest.mark.exhaustive
@pytest.mark.parametrize("store", [sweep("sqlite"), "postgresql"])
def test_schemathesis_finds_no_500(toy, tmp_path):
    caller = toy.new_client("instructor")
    submission = send_base(caller).json()["id"]
    known = f'module = "base"\nsubmission_id = "{submission}"\nuser_id = {toy.new_client().id}'
    (tmp_path / "schemathesis.toml").write_text(f"[parameters]\n{known}")
    done = run_command(
        *("schemathesis", "run", f"{toy.url}/openapi.json", "--checks", "not_a_server_error"),
        *("--header", f"Authorization: {caller.headers['authorization']}", "--seed", 1),
        *("--max-examples", 10, "--phases", "coverage,fuzzing"),
        # These would revoke its own token, repeat the others, or change the course for later tests.
        *("--exclude-path-regex", "/me/access/|/courses/|/(course/(archived|settings)|draft)$"),
        cwd=tmp_path,
    )
    assert done.returncode == 0, done.stdout
    assert caller.get("/api/v1/me").status_code == 200


def test_a_description_shows_code_and_no_other_markup():
    assert with_code("`a<b` <i>*c*</i>") == "<code>a&lt;b</code> &lt;i&gt;*c*&lt;/i&gt;"
