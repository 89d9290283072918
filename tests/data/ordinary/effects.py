import builtins
import contextlib
import datetime
import decimal
import importlib
import inspect
import io
import logging
import math
import random
import sys
import time
import warnings
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
import solution


def test_standard_streams(monkeypatch, capsys):
    monkeypatch.setattr(sys, "stdin", io.StringIO("Ada\n"))
    solution.greet()
    assert tuple(capsys.readouterr()) == ("Name? Hello, Ada\n", "done\n")


def test_redirected_and_patched_prints():
    with mock.patch("builtins.input", return_value="Bo") as asked:
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            solution.greet()
        with mock.patch("builtins.print") as spy:
            solution.greet()
    assert printed.getvalue() == "Hello, Bo\n" and spy.call_args_list[0] == mock.call(
        "Hello,", "Bo"
    )
    asked.assert_called_with("Name? ")


def test_a_patch_by_assignment(capfd):
    real, builtins.input, real_time, time.time = input, lambda _: "Cy", time.time, lambda: 7
    try:
        solution.greet()
        assert solution.surroundings()[3] == 7
    finally:
        builtins.input, time.time = real, real_time
    assert "Cy" in capfd.readouterr().out and solution.surroundings()[3] != 7


def test_warnings():
    with pytest.warns(DeprecationWarning, match="old"):
        solution.grumble()
    with warnings.catch_warnings(), pytest.raises(DeprecationWarning):
        warnings.simplefilter("error")
        solution.grumble()


def test_log_records(caplog):
    solution.grumble()
    assert not caplog.records
    with caplog.at_level(logging.INFO, solution.log.name):
        solution.grumble()
    assert caplog.record_tuples == [("solution", logging.INFO, "at 3")]


def test_patches_of_the_solution(monkeypatch):
    monkeypatch.setattr(solution, "LIMIT", 0)
    monkeypatch.setitem(solution.SETTINGS, "unit", "ft")
    monkeypatch.setattr(solution.Square, "area", lambda self: len(self.name))
    assert solution.over_limit(1) and solution.Square("ab").label() == "ab: 2 m"
    monkeypatch.undo()
    assert not solution.over_limit(1) and solution.Square("ab").area() == 4
    with mock.patch("solution.fib", wraps=solution.fib) as spy:
        assert solution.fib(5) == 5 and spy.call_count == 15
    with mock.patch.object(solution, "depth", wraps=solution.depth):
        assert solution.depth(60) == 60


def test_module_variables():
    solution.PRIMES.append(7)
    assert solution.largest_prime() == 7
    importlib.reload(solution)
    assert solution.PRIMES == [2, 3, 5]


def test_patches_of_libraries(monkeypatch):
    with mock.patch("math.sqrt", return_value=-1), mock.patch("solution.random.randint") as roll:
        assert solution.root(4) == -1 and solution.roll()[0] is roll.return_value
    assert solution.root(4) == math.sqrt(4)
    with mock.patch("builtins.open", mock.mock_open(read_data="text")):
        assert solution.read("absent") == "text"
    monkeypatch.setitem(sys.modules, "colorsys", None)
    with pytest.raises(ImportError):
        solution.load("colorsys")


def test_a_frozen_date(monkeypatch):
    class Frozen(datetime.date):
        @classmethod
        def today(cls):
            return cls(2000, 1, 1)

    monkeypatch.setattr(datetime, "date", Frozen)
    assert solution.today().isoformat() == "2000-01-01"


def test_seeds():
    def seeded():
        random.seed(1)
        np.random.seed(1)
        return solution.roll()

    assert seeded() == seeded() != solution.roll()


def test_settings(monkeypatch):
    monkeypatch.setenv("UNIT", "ft")
    monkeypatch.setattr(sys, "argv", ["program", "-v"])
    with decimal.localcontext(prec=2):
        assert solution.surroundings()[:3] == ("ft", ["-v"], "0.33")
    monkeypatch.delenv("UNIT")
    assert solution.surroundings()[0] is None
    with np.errstate(divide="raise"), pytest.raises(FloatingPointError):
        solution.apply(np.divide, np.ones(1), 0)


def test_files(tmp_path, monkeypatch):
    for text in ("a", "b"):
        (tmp_path / "in.txt").write_text(text)
        assert solution.read(tmp_path / "in.txt") == text
    solution.write_rows(str(tmp_path / "deep/out.csv"), [[1, 2]])
    assert (tmp_path / "deep/out.csv").read_text() == "1,2\n"
    monkeypatch.chdir(tmp_path)
    solution.remove("in.txt")
    assert not (tmp_path / "in.txt").exists()


def test_the_working_folder(tmpdir):
    solution.write_rows("here.csv", [[3]])
    assert Path("here.csv").read_text() == "3\n"
    tmpdir.join("a").write("b")
    assert solution.read(tmpdir.join("a")) == "b"


def test_a_mock_sees_who_calls_it():
    assert solution.apply(lambda: [each.function for each in inspect.stack()]).count("apply") == 1
