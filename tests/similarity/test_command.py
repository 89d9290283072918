import json
import zipfile

import pytest

from grader.similarity.choosing import code_in
from grader.submission.uploads import File
from tests.support import notebooks
from tests.support.commands import call_command
from tests.support.costly import PUNYCODE
from tests.support.courses import COURSE, QR
from tests.support.first_course import class_of
from tests.support.paths import DATA, TOY

GIVENS, EIG, WY = ((DATA / f"correct/{name}.py").read_text() for name in ("givens", "eig", "wy"))


def folder_of(root, **sources):
    root.mkdir()
    for name, source in sources.items():
        (root / f"{name}.py").write_text(source)
    return root


@pytest.fixture
def sent(tmp_path):
    return folder_of(tmp_path / "sent", ann=GIVENS, bo=f"# Mine.\n{GIVENS}", cy=EIG, di=WY, ed="")


def similar(*arguments):
    return call_command("grader", "similar", QR.id, *arguments, GRADER_RUNTIME="none at all")


def alike(*arguments):
    pairs = json.loads(similar(*arguments, "--json").stdout)
    assert pairs == sorted(pairs, key=lambda pair: -pair["similarity"])
    return sorted(pair["students"] for pair in pairs if pair["similarity"] > 0.9)


def test_it_lists_pairs_and_names_who_was_left_out(sent):
    assert alike(sent) == [["ann", "bo"]]
    done = similar(sent)
    assert done.returncode == 0
    assert done.stdout.splitlines()[1] == "1.00        ann             bo         stands out"
    assert "Compared 4 of 5" in done.stdout and "Not compared: ed: " in done.stdout


def test_it_says_first_that_the_class_has_one_solution(tmp_path):
    sent = folder_of(tmp_path / "sent", **dict.fromkeys("abcdefgh", GIVENS))
    said = similar(sent).stdout
    assert said.index("Nearly all of the class has one solution: 8") < said.index("Similarity  ")
    assert "identical files" in said and "stands out" not in said


def test_json_is_not_cut_short(tmp_path):
    sources = [each["source"] for each in class_of("digits")[:12]] * 10
    sent = folder_of(tmp_path / "sent", **{f"s{n}": source for n, source in enumerate(sources)})
    pairs = json.loads(similar(sent, "--json").stdout)
    assert len({frozenset(pair["students"]) for pair in pairs}) == len(pairs) >= 12 * 45


def test_earlier_terms_and_known_solutions(sent, tmp_path):
    old = folder_of(tmp_path / "old", cy=EIG, fay=EIG)
    (known := tmp_path / "web.py").write_text(WY)
    assert alike(sent, "--earlier", old, "--known", known) == [
        ["ann", "bo"],
        ["cy", f"{old}/cy"],
        ["cy", f"{old}/fay"],
        ["di", str(known)],
    ]


def test_one_who_repeats_the_course_is_not_paired_with_themselves(tmp_path):
    for term, names in {"now": ["leeann_11", "rayeve_12"], "old": ["leeann_11", "foxal_7"]}.items():
        with zipfile.ZipFile(tmp_path / f"{term}.zip", "w") as archive:
            for number, (name, source) in enumerate(zip(names, [GIVENS, EIG], strict=True)):
                archive.writestr(f"{name}_900{number}_qr.py", source)
    old = tmp_path / "old.zip"
    assert alike(tmp_path / "now.zip", "--earlier", old) == [["rayeve", f"{old}/foxal"]]


def test_teammates_are_left_out(sent, tmp_path):
    (teams := tmp_path / "teams.csv").write_text("Ann; bo\ncy; zed\n")
    assert alike(sent, "--teams", teams) == []
    assert "no submission from zed" in similar(sent, "--teams", teams).stdout
    teams.write_text("ann,red\nbo,red\n")
    assert "Put each team on one line" in similar(sent, "--teams", teams).stderr


def test_a_file_about_one_pair_names_nobody_else(sent, tmp_path):
    page = tmp_path / "pair.html"
    similar(sent, "--student", "ann", "--student", "cy", "--html", page)
    html = page.read_text()
    assert "<h2>ann and cy</h2>" in html and ">bo<" not in html and ">ed:" not in html
    assert "no submission from 'al'" in similar(sent, "--student", "al").stderr


def test_behaviour_finds_the_same_wrong_answers(tmp_path, pool):
    sent = folder_of(
        tmp_path / "sent",
        ann="def split(text): return []",
        bo="def split(t): return list(t[:0])",
        cy="def split(text): return [text, 1]",
    )
    options = ["--behaviour", "--json", "--course", TOY, "--runtime", pool.runtime.name]
    pairs = json.loads(call_command("grader", "similar", "base", sent, *options).stdout)
    assert [pair["students"] for pair in pairs if pair["same_mistakes"]] == [["ann", "bo"]]


def code_of(**files):
    return code_in(COURSE, QR, [File(name, content) for name, content in files.items()])


def test_a_notebook_and_the_helpers_that_it_imports_are_taken():
    book = notebooks.notebook(notebooks.code("import util"), notebooks.code("x = = 1"))
    others = {"util.py": b"y = 1", "old.py": b"z = 1", "test_qr.py": b"import qr"}
    code = code_of(**{"qr.ipynb": book}, **others)
    assert list(code.files) == ["qr.ipynb", "util.py"] and "import util" in code.files["qr.ipynb"]
    assert code.problem == "qr.ipynb: cells with a syntax error were left out: 2."


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_is_read_however_it_was_saved(encoding):
    text = code_of(**{"qr.py": "x = 1\r\n# é\r\n".encode(encoding)}).files["qr.py"]
    assert text.startswith("x = 1\n# ")


def test_rival_versions_are_all_taken():
    assert len(code_of(**{"qr.py": b"x = 1", "qr (1).py": b"x = 2"}).files) == 2


@pytest.mark.parametrize(
    ("content", "problem"),
    [(PUNYCODE.encode(), "too long to decode"), (b"\0\1", "not text"), (b"#" * 2**20, "larger")],
    ids=["slow", "binary", "large"],
)
def test_a_file_that_cannot_be_read_is_named(content, problem):
    code = code_of(**{"qr.py": content})
    assert not code.files and problem in code.problem
