import io
import zipfile

from sqlalchemy import delete

from grader.classroom.storage.tables import SubmittedFile
from grader.integrations.downloads import open_download
from grader.submission.uploads import unpack_here
from tests.support.gradebooks import team_up
from tests.support.server import assert_problem
from tests.support.toy import BASE, COURSE, WRONG, send_base, send_words, set_policy


def read_as_the_batch(room, folder, **choices):
    response = room.instructor.get("/api/v1/modules/base/counted.zip", params=choices)
    assert int(response.headers["content-length"]) == len(response.content)
    (path := folder / "counted.zip").write_bytes(response.content)
    with open_download(path, COURSE.module("base")) as download:
        assert download.notes == ["Left out, as nobody's: README.txt."]
        return {
            each.sender.email: (
                each.sender.name,
                {file.name: file.content for file in unpack_here(each.files())},
            )
            for each in download.hand_ins
        }


def send_as(room, student, *files):
    """The canned site grades only a few uploads, so the files are put in afterwards."""
    key = send_base(student).json()["id"]
    with room.classroom.sessions.begin() as db:
        db.execute(delete(SubmittedFile).filter_by(submission_id=key))
        for position, (name, content) in enumerate(files):
            db.add(SubmittedFile(submission_id=key, position=position, name=name, content=content))


def test_the_batch_reads_each_counted_submission_once(room, tmp_path):
    assert_problem(room.instructor.get("/api/v1/modules/base/counted.zip"), 404, "counts for")
    set_policy(room, "base", team_size=2)
    ada, bo = room.new_client(name="Ada", section="A"), room.new_client(name="Bo")
    team_up(room, "base", ada, bo)
    send_base(bo)
    send_base(ada, WRONG)
    send_base(room.instructor)
    zipper, archive = room.new_client(name="Zoë"), io.BytesIO()
    with zipfile.ZipFile(archive, "w") as inner:
        inner.writestr("toy/base.py", BASE)
    send_as(room, zipper, ("work.zip", archive.getvalue()), ("util.py", b"x = 1"))

    assert read_as_the_batch(room, tmp_path) == {
        f"{ada.email} & {bo.email}": ("Ada & Bo", {"base.py": BASE}),
        zipper.email: ("Zoë", {"toy/base.py": BASE, "util.py": b"x = 1"}),
    }
    assert list(read_as_the_batch(room, tmp_path, section="A")) == [ada.email]
    assert "1 counted submission to base" in room.instructor.get("/api/v1/log").json()[0]["action"]


def test_no_name_loses_a_file_or_leaves_its_folder(room, tmp_path):
    names = ["../..", "null", "null", "venv", "Al_31_assignsubmission_file", "a: [b", "李" * 200]
    students = [room.new_client(name=name) for name in names]
    for student in students[1:]:
        send_base(student)
    files = ["base.py", "base.py", "BASE.py", "base.py/a.py", "venv/b.py", "C:/c?.py", "é" * 300]
    files[-1] += ".py"
    send_as(room, students[0], *((name, bytes([n])) for n, name in enumerate(files)))

    found = read_as_the_batch(room, tmp_path)
    assert [found[student.email][0] for student in students] == names
    theirs = found[students[0].email][1]
    assert list(theirs.values()) == [bytes([n]) for n in range(len(files))]
    assert [name.rpartition("/")[2] for name in theirs][:3] == files[:3]
    with zipfile.ZipFile(tmp_path / "counted.zip") as archive:
        archive.extractall(tmp_path / "unpacked")
        paths = archive.namelist()
    assert len({path.casefold() for path in paths}) == len(paths)
    assert all((tmp_path / "unpacked" / path).is_file() for path in paths)


def test_the_zip_says_what_the_batch_needs_for_a_dependency(room):
    send_words(room.new_client())
    content = room.instructor.get("/dashboard/modules/words/counted.zip").content
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        assert b"grader batch words THIS.zip --ref-deps" in archive.read("README.txt")
