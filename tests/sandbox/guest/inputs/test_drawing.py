import importlib
import sys

import pytest
from hypothesis import configuration

from grader.sandbox.guest.inputs.drawing import Inputs


@pytest.fixture
def inputs(tmp_path):
    yield lambda expression, seed=1: Inputs(expression, 100, seed, tmp_path)
    configuration.set_hypothesis_home_dir(None)


def test_the_seed_alone_chooses_the_inputs(inputs, tmp_path, monkeypatch):
    first = inputs("integers(), st.integers()").all()
    (tmp_path / "a_reference.py").write_text(f"SECRETS = {[*range(987_000, 987_900)]}")
    monkeypatch.syspath_prepend(tmp_path)
    importlib.import_module("a_reference")
    again = inputs("integers(), st.integers()").all()
    del sys.modules["a_reference"]
    assert first == again != inputs("integers(), st.integers()", seed=2).all()
    assert len(first) == 100


def test_a_difference_is_shrunk(inputs):
    assert inputs("lists(integers())").smallest(lambda given: sum(given[0]) > 40) == ([41],)
