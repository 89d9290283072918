import base64
import marshal
import sys
import zlib

import pytest

from grader.sandbox.host import guest_bundle
from tests.support.files import write_tree


@pytest.fixture
def package(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "dont_write_bytecode", False)
    monkeypatch.setattr(sys, "pycache_prefix", None)
    return write_tree(tmp_path, {"text.py": "A = 1", "sandbox/guest/deep/one.py": "B = 2"})


def sources(package):
    """As a new process would get them."""
    bundle = guest_bundle.guest_bundle.__wrapped__(package)
    files = marshal.loads(zlib.decompress(base64.b64decode(bundle)))
    return {name: code for name, code in files.items() if name.endswith(".py")}


def test_it_is_packed_once(package, monkeypatch):
    first = sources(package)
    monkeypatch.delattr(guest_bundle, "_packed")
    assert sources(package) == first == {"text.py": b"A = 1", "sandbox/guest/deep/one.py": b"B = 2"}


def test_it_follows_each_edit_in_one_kept_file(package):
    sources(package)
    write_tree(package, {"text.py": "A = 3"})
    assert sources(package)["text.py"] == b"A = 3"
    (package / "sandbox/guest/deep/one.py").rename(package / "sandbox/guest/two.py")
    assert sources(package) == {"text.py": b"A = 3", "sandbox/guest/two.py": b"B = 2"}
    assert len(list(package.glob("__pycache__/guest.*"))) == 1


@pytest.mark.parametrize("length", [0, 100, -1])
def test_one_that_was_cut_short_is_packed_again(package, length):
    whole = sources(package)
    (kept,) = package.glob("__pycache__/*.bundle")
    kept.write_bytes(kept.read_bytes()[:length])
    assert sources(package) == whole


def test_it_need_not_be_kept(package):
    (package / "__pycache__").touch()
    assert sources(package)["text.py"] == b"A = 1"
