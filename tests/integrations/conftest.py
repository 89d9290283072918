import shutil
import subprocess

import pytest

from tests.support.paths import ROOT


@pytest.fixture(scope="session")
def git_url(tmp_path_factory):
    """A repository of the files as they stand, committed or not."""
    repository = tmp_path_factory.mktemp("repository")
    listed = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    for name in subprocess.check_output(listed, cwd=ROOT, text=True).split("\0"):
        if (ROOT / name).is_file():
            (repository / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, repository / name)
    someone = ["-c", "user.name=test", "-c", "user.email=test@example.edu"]
    for step in (["init"], ["add", "."], [*someone, "commit", "--no-gpg-sign", "-m", "All"]):
        subprocess.run(["git", *step], cwd=repository, check=True, capture_output=True)
    return f"git+{repository.as_uri()}"
