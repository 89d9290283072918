"""Every route, as one course's staff with another's ids: they learn nothing, and change nothing."""

import io
import re
import zipfile
from contextlib import closing
from types import SimpleNamespace

import pytest
from sqlalchemy import event, select

from grader.classroom.storage.tables import Offering, Table
from tests.support.alike import leave_a_comparison
from tests.support.canned_site import CannedSite
from tests.support.speeds import sweep
from tests.support.toy import WRONG, send_base
from tests.support.whole_term import link_to_a_platform, mark_and_talk, ok
from tests.web.test_access import OPEN, routes

SECRET = "Zebulon"
NAMES = {"module": "base", "item_id": "tidy", "name": "base.py", "version": "none"}
NAMES |= {"position": 0, "number": 1, "secret": "wrong", "identity_id": 1}
OF_NO_COURSE = re.compile(
    r"(/api/v1)?/(courses|me/(tokens|password|access.*)|account.*|sign-out|lti/setup.*)"
)


def busy(site, words):
    """The ids of one of each thing that a course can have."""
    staff = site.instructor
    student = site.new_client(email=f"{words.lower()}@example.edu", name=words, section=words)
    sent = send_base(student, WRONG).json()["id"]
    more = mark_and_talk(site, student, sent, words)
    (group,) = staff.get("/api/v1/modules/base/groups").json()["items"]
    name = {"group": group["key"], "title": words, "hint": words}
    mistake = ok(staff.post("/api/v1/modules/base/mistakes", json=name)).json()["id"]
    regrade = ok(staff.post("/api/v1/modules/base/regrades")).json()["id"]
    ids = {"submission_id": sent, "user_id": student.id, "mistake_id": mistake}
    ids |= {"regrade_id": regrade, "access_id": staff.get("/api/v1/me").json()["access"][0]["id"]}
    ids |= {name: getattr(more, name) for name in ("team_id", "invitation_id", "comment_id")}
    ids |= leave_a_comparison(site, sent, words)
    ids |= link_to_a_platform(site, student, words)
    return SimpleNamespace(site=site, ids=ids, email=student.email)


@pytest.fixture(params=["sqlite", sweep("postgresql")])
def pair(new_database, request):
    """The first course, whose secrets they are, and another."""
    with closing(CannedSite(new_database(request.param))) as site:
        yield busy(site, SECRET), busy(site.add_course("ours"), "Plain")


def rows_of_the_first_course(site):
    """All that refers to it, however indirectly, and its people's accounts."""
    tables = Table.metadata.tables
    with site.engine.connect() as connection:
        every = {t: connection.execute(select(t)).mappings().all() for t in tables.values()}
    found = {Offering.__table__: [row for row in every[Offering.__table__] if row["id"] == 1]}
    for table in Table.metadata.sorted_tables:
        keys = [
            (k, {row[k.column] for row in found.get(k.column.table, ())})
            for k in table.foreign_keys
        ]
        found.setdefault(
            table, [r for r in every[table] if any(r[k.parent] in ids for k, ids in keys)]
        )
    theirs = {row["account_id"] for row in found[tables["users"]]}
    found[tables["accounts"]] = [r for r in every[tables["accounts"]] if r["id"] in theirs]
    found[tables["credentials"]] = [
        r for r in every[tables["credentials"]] if r["account_id"] in theirs
    ]
    return {table.name: sorted(map(str, rows)) for table, rows in found.items()}


def bodies(victim):
    """One for each kind of route, all of which name the other course's things."""
    user, mistake, email = victim.ids["user_id"], victim.ids["mistake_id"], victim.email
    return [
        {
            "text": "t",
            "title": "t",
            "hint": "h",
            "mistake": mistake,
            "into": mistake,
            "email": email,
        },
        {"items": ["tidy"]},
        {"members": [email]},
        {"role": "dropped", "ids": [user]},
        {"role": "dropped"},
        {"markers": [user]},
        {"item": "tidy", "mistake": mistake},
        {"emails": [email], "extended_to": "2099-01-01"},
        {"days": 0},
        {"sending": "none"},
        {},
    ]


def answers(ours, method, route, ids, victim):
    """To each body that the route accepts."""
    path = route.format(**NAMES, **ids)
    query = {"against": victim.ids["submission_id"]}
    for body in bodies(victim) if method in ("POST", "PUT") else [None]:
        given = {"json" if path.startswith("/api") else "data": body} if body is not None else {}
        response = ours.site.instructor.request(
            method, path, params=query if "diff" in path else {}, **given
        )
        assert response.status_code < 500, (method, path, body)
        if response.status_code != 422 or not body:
            yield response
        if response.status_code == 404 and ids != ours.ids:
            return


def shown(response):
    if not response.content.startswith(b"PK"):
        return response.text
    with zipfile.ZipFile(io.BytesIO(response.content)) as archive:
        return str([(name, archive.read(name)) for name in archive.namelist()])


def walked():
    return [(m, r) for m, r in routes() if not OPEN.match(r)]


def test_no_route_of_a_course_answers_another_courses_instructor(pair):
    victim, ours = pair
    before, token = rows_of_the_first_course(victim.site), ours.site.instructor.token
    intruder = victim.site.client(token)
    for method, route in walked():
        if OF_NO_COURSE.fullmatch(route):
            continue
        path = route.format(**NAMES, **victim.ids)
        named = (
            path.replace("/api/v1", "/api/v1/courses/{}")
            if "/api/" in path
            else "/courses/{}" + path
        )
        there, nowhere = (intruder.request(method, named.format(s)) for s in ("main", "nowhere"))
        assert there.status_code == 404, (method, path)
        assert there.text.replace("courses/main", "courses/nowhere") == nowhere.text
        if route not in ("/", "/api/v1/me"):  # These lead to one's own courses.
            assert intruder.request(method, path).status_code == 404, (method, path)
    assert rows_of_the_first_course(victim.site) == before


def test_no_route_takes_another_courses_ids_or_shows_its_rows(pair):
    victim, ours = pair
    before = rows_of_the_first_course(victim.site)
    queries = watch_queries(ours.site)

    def ids_in(route):
        return [name for name in victim.ids if f"{{{name}}}" in route]

    # What changes this course comes last, so that no 404 is for something that has been removed.
    for method, route in sorted(
        walked(), key=lambda each: each[0] != "GET" and not ids_in(each[1])
    ):
        named = ids_in(route)
        for foreign in named or [None]:
            ids = ours.ids | ({foreign: victim.ids[foreign]} if foreign else {})
            got = list(answers(ours, method, route, ids, victim))
            where = (method, route, foreign, [each.status_code for each in got])
            if foreign:
                assert any(each.status_code == 404 for each in got), where
                assert all(each.status_code >= 400 for each in got), where
            if method == "GET":
                assert SECRET.lower() not in shown(got[0]).lower(), where
            else:  # The address was sent, and may come back.
                assert not any(SECRET in shown(each) for each in got), where
        if method == "GET" and named and "diff" not in route and "figures" not in route:
            (own,) = answers(ours, method, route, ours.ids, victim)
            assert own.status_code != 404 or "mutant.toml" in route, route
    after = rows_of_the_first_course(victim.site)
    # One of its students has been added to the other course, and sent a link from there.
    assert set(after.pop("credentials")) >= set(before.pop("credentials"))
    assert after == before and all(before[name] for name in ("comments", "markings", "teams"))
    assert len(queries) > 100 and not list(filter(names_no_course, queries))
    assert names_no_course("SELECT users.id FROM users")


def watch_queries(site):
    """Collects the SQL of confined sessions, but for what follows a row or says ALL_COURSES."""
    seen = set()

    @event.listens_for(site.service.sessions, "do_orm_execute")
    def mark(state):
        follows_a_row = state.is_column_load or state.is_relationship_load
        is_meant = follows_a_row or state.execution_options.get("all_courses")
        state.update_execution_options(watched=state.session.info["course_id"] and not is_meant)

    @event.listens_for(site.engine, "before_cursor_execute")
    def note(connection, cursor, sql, parameters, context, many):
        if context.execution_options.get("watched"):
            seen.add(sql)

    return seen


def names_no_course(sql):
    """Whether it uses a course's table, other than to add to a row that it has, in any course."""
    scoped = "|".join(t.name for t in Table.metadata.tables.values() if "course_id" in t.c)
    used = rf"(?:FROM|(?<!OUTER )JOIN|UPDATE|,) ({scoped})(?![.\w])(?: AS (\w+))?"
    return any(f"{as_ or name}.course_id = " not in sql for name, as_ in re.findall(used, sql))
