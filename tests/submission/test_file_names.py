import pytest

from grader.submission.file_names import import_name, stands_for

UUID = "0b7c6f4e-52a1-4c1d-9f3e-7d2a8c5b1e90"


@pytest.mark.parametrize("stem", ["qr", "lab_3", "Part2"])
@pytest.mark.parametrize("suffix", ["", "-1", "-7", f"-{UUID}", " (2)", "-1-2", " - Copy"])
def test_a_renamed_file_keeps_its_meaning(stem, suffix):
    assert stands_for(f"{stem}{suffix}.py", f"{stem}.py")
    assert import_name(f"{stem}{suffix}.py") == stem


@pytest.mark.parametrize("name", ["lab.py", "lab_30.py", "lab_4-1.py", "lab_3_old.py", "lab_3.txt"])
def test_another_file_is_not_taken_for_it(name):
    assert not stands_for(name, "lab_3.py")
