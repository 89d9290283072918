"""A copied course goes on naming the mistakes that were named in it."""

import io
import json
import zipfile
from dataclasses import replace

from grader.classroom.jobs.follow_ups import steps
from grader.classroom.mistakes.planning import plan_signatures
from tests.classroom.mistakes.conftest import (
    Classroom,
    ScriptedGrader,
    on_both_databases,
    titles,
)
from tests.support.server import submit
from tests.support.uploads import TOY_FILES, entered, publish, upload

CATALOG = "reference/words/test_words.py"


class CodeGrader(ScriptedGrader):
    """Its answers are the code's `ANSWERS`, so that the code can have comments."""

    def grade(self, request):
        exec(request.uploads[0].content, names := {})
        script = type(request.uploads[0])("words.py", json.dumps(names["ANSWERS"]).encode())
        return super().grade(replace(request, uploads=[script]))


@on_both_databases
def test_a_name_outlives_the_term_and_the_students_own_does_not(room, monkeypatch):
    monkeypatch.setattr(steps, "Grader", lambda course, *_: CodeGrader(course))
    room.site.jobs.grader = CodeGrader
    code = "ANSWERS = {'test_echo': 1}\ndef count(text): return ANSWERS"
    jane = room.site.new_client(email="quixote@example.edu", name="Jane Quixote")
    submit(jane, {"quixote.py": f'"""Quixote"""\n{code}  # by Quixote'}, "words", ref_deps="true")
    room.follow_up()
    room.name("Off by one")
    room.staff.post("/api/v1/course/copy", json={"slug": "next", "shift_days": 364})

    site = entered(room.site, "next", room.staff)
    site.jobs.grader, later = CodeGrader, Classroom(site)
    assert later.mistakes()[0]["students"] == 0
    assert site.instructor.get("/api/v1/submissions").json()["items"] == []
    assert site.instructor.post("/api/v1/modules/words/regrades").json()["total"] == 0
    export = zipfile.ZipFile(io.BytesIO(site.instructor.get("/api/v1/course/export.zip").content))
    assert b"quixote" not in b"".join(map(export.read, export.namelist())).lower()

    def told():
        student = site.new_client()
        return titles(submit(student, {"words.py": code}, "words", ref_deps="true").json)

    assert "Off by one" in told()
    # After a change of the tests, the copy of its code is run again.
    publish(site, upload(site, TOY_FILES | {CATALOG: TOY_FILES[CATALOG] + b"\nMORE = 1\n"}))
    with site.classroom.sessions.begin() as db:
        plan_signatures(db, site.classroom.courses.current(db))
    monkeypatch.setattr(steps, "learn", lambda *_: None)
    later.follow_up()
    assert "Off by one" in told() and later.mistakes()[0]["students"] == 2
