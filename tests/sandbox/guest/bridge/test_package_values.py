import datetime as dt
import subprocess
import sys

import msgspec
import numpy as np
import pandas as pd
import pytest
import sympy as sy
from pandas.core.computation import expr
from scipy import sparse
from sympy.parsing import sympy_parser

from grader.sandbox.guest import packages
from grader.sandbox.guest.bridge import foreign_code
from grader.sandbox.guest.bridge.refusals import CannotCrossError, NotPermittedError
from grader.sandbox.guest.bridge.values.copies import differ
from grader.sandbox.guest.bridge.values.flat import cells, flatten
from grader.sandbox.guest.bridge.values.table import OF_PACKAGES, TABLE, class_named, row_of
from grader.sandbox.protocol.frames import GarbageError
from tests.support.crossing import read, written


@pytest.fixture(autouse=True)
def shared(monkeypatch):
    monkeypatch.setattr(packages, "shared", {"pandas", "scipy", "sympy"})


def cross(value):
    """Also sees that neither the value nor its copy looks changed."""
    copy = read(written(value))[0]
    assert type(copy) is type(value)
    if contents := TABLE[row_of(type(value))].contents:
        assert not any(differ(contents(each), contents(each)) for each in (value, copy))
    return copy


def forged(row, *parts):
    return read(msgspec.msgpack.encode([[["value", row, *parts]], [], [], []]))[0]


def filled(value, state):
    TABLE[row_of(type(value))].fill(value, flatten(state))
    return value


def test_no_package_is_imported_until_it_is_met():
    code = (
        "import sys, grader.sandbox.guest.bridge.calls\n"
        "assert not {'pandas', 'scipy', 'sympy', 'torch'} & sys.modules.keys()"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_every_row_is_found_from_its_class():
    rows = [row for row in OF_PACKAGES if not row.startswith("torch")]
    assert [row_of(class_named(row)) for row in rows] == rows


DAYS = pd.date_range("2024-10-26", periods=3, tz="Europe/Paris", unit="s", name="day")
INDEXES = [
    pd.RangeIndex(9, 0, -3, name=("a", 1)),
    *(pd.Index([1, 1, 2], dtype) for dtype in ("u1", "f4", "c16", object, "Int8", "Float32")),
    *(pd.Index(["a", None, "é"], dtype) for dtype in (object, "str", "string", "category")),
    *(pd.Index([True, False, True], dtype) for dtype in (bool, "boolean")),
    pd.Index([dt.datetime(2020, 1, 1)] * 3, object),
    pd.Index([(1, 2), pd.NA, 2**70], tupleize_cols=False),
    pd.Index([1, None, 3], "Int64"),
    DAYS,
    DAYS.tz_convert(dt.timezone(dt.timedelta(hours=2), "two")),
    pd.DatetimeIndex(["2020-01-01", None, "1999-01-01"]),
    *(pd.date_range("2020", periods=3, freq=f) for f in ("B", "QE-MAR", pd.DateOffset(months=2))),
    pd.timedelta_range("1h", periods=3, freq="90min"),
    *(pd.period_range("2020-01", periods=3, freq=freq) for freq in ("M", "2D", "Q-FEB")),
    pd.interval_range(0, 3, closed="left"),
    pd.IntervalIndex.from_arrays(DAYS, DAYS + pd.Timedelta("1h")),
    pd.CategoricalIndex(pd.cut([1, 5, 9], 2)),
    pd.MultiIndex.from_arrays([["a", "a", "b"], DAYS], names=["key", None]),
]
STRICT = {"check_exact": True, "check_index_type": True}


@pytest.mark.parametrize("index", INDEXES, ids=lambda index: str(index.dtype))
def test_pandas_data_of_each_dtype_arrives_as_it_left(index):
    pd.testing.assert_index_equal(cross(index), index, exact=True)
    flat = index.to_flat_index()
    series = pd.Series(flat, index, flat.dtype, name="s")
    frame = pd.concat([series, series], axis=1)
    pd.testing.assert_series_equal(cross(series), series, **STRICT)
    for each in (frame, frame.iloc[:0], frame.iloc[:, :0], frame.T, pd.DataFrame()):
        pd.testing.assert_frame_equal(cross(each), each, check_column_type=True, **STRICT)
    pd.testing.assert_extension_array_equal(cross(series.array), series.array)
    assert read(written(series.dtype))[0] == series.dtype


@pytest.mark.parametrize(
    "value",
    [
        pd.Timestamp("2024-10-27 01:30:00.000000001Z").tz_convert("Europe/Paris"),
        pd.Timestamp("1500-01-01").as_unit("s"),
        pd.Timedelta(1),
        pd.Period("2020Q3"),
        pd.Interval(DAYS[0], DAYS[1], "both"),
        pd.Interval(0, 1.5),
        pd.offsets.MonthEnd(2),
        pd.DateOffset(days=2),
        pd.CategoricalDtype(),
        pd.NA,
        pd.NaT,
    ],
    ids=repr,
)
def test_a_scalar_of_pandas_arrives_as_it_left(value):
    copy = cross(value)
    assert (repr(copy), hash(copy)) == (repr(value), hash(value))
    assert getattr(copy, "unit", None) == getattr(value, "unit", None)


def test_a_missing_cell_is_still_the_same_nan():
    copy = cross(pd.Series([np.nan, float("nan"), None], dtype=object))
    assert [each is np.nan for each in copy] == [True, False, False] and copy.isna().all()


TIDY = """
def tidy(frame, series, index, array):
    frame["c"] = frame.pop("a") * 2
    frame.loc[0, "b"].append(3)
    frame.index.name = frame.attrs["by"] = series.name = index.name = "new"
    series.loc[5] = array[0] = 7
def look(*values):
    return str(values)
"""


def test_changes_to_pandas_data_show_on_both_sides_and_a_look_is_no_change(connect):
    def make():
        frame = pd.DataFrame({"a": [1.0, np.nan], "b": [[1], "x"], "t": ["u", None]})
        return frame, pd.Series([1]), pd.Index([1]), pd.array([1, None])

    link, ours, plain = connect(TIDY), make(), make()
    link.solution.look(*ours)
    assert not link.bridge.permits.changed
    link.solution.tidy(*ours)
    sys.modules["solution"].tidy(*plain)
    assert repr(ours) == repr(plain) and ours[0].attrs == {"by": "new"}
    del ours[0]["t"]
    assert link.solution.look(ours[0]) == str(ours[:1])


@pytest.mark.parametrize(
    ("value", "name"),
    [
        (pd.Series([0, 1], dtype="Sparse[int]"), "Sparse"),
        (pd.Timestamp("2020", tz="dateutil/UTC"), "tzfile"),
        (pd.bdate_range("2020", periods=2, freq="C", holidays=["2020-01-02"]), "CustomBusinessDay"),
        (1 + sy.Indexed("a", 1), "Indexed of sympy"),
        (sy.Symbol("f(x)"), "symbol named"),
        (sy.Function("exec")(1), "function named 'exec'"),
        (sy.Poly(sy.Symbol("x"), modulus=5), "Poly over GF"),
    ],
    ids=lambda each: each if type(each) is str else "",
)
def test_what_cannot_cross_is_named(value, name):
    with pytest.raises(CannotCrossError, match=name):
        written(value)


TWO = ["range", cells([None]), 0, 2, 1]
ONE = ["range", cells([None]), 0, 1, 1]


@pytest.mark.parametrize(
    ("index", "column"),
    [
        (TWO, ["plain", np.zeros(3)]),
        (TWO, ["plain", np.zeros((2, 2))]),
        (TWO, ["masked", np.zeros(2), np.zeros(1, bool)]),
        (TWO, ["categorical", np.array([0, 2]), TWO, False]),
        (TWO, ["categorical", np.array([0, -2]), TWO, False]),
        (TWO, ["categorical", np.array([0, 0]), ["range", cells([None]), 0, 2**40, 1], False]),
        (TWO, ["texts", cells([1, 2]), None, False]),
        (TWO, ["times", np.zeros(2, "M8[3s]"), None]),
        (TWO, ["times", np.zeros(2, "M8[s]"), ["zoneinfo", "../UTC"]]),
        (TWO, ["intervals", TWO, ONE, "left"]),
        (["multi", cells([None]), [TWO], [np.array([0, 5])]], ["plain", np.zeros(2)]),
        (["index", cells([0]), ["times", np.zeros(2, "M8[s]"), None], "D"], ["plain", np.zeros(2)]),
    ],
)
def test_a_malformed_frame_is_refused(index, column):
    good = filled(pd.DataFrame(), [TWO, cells([{}]), True, ONE, [["plain", np.zeros(2)]]])
    assert good.shape == (2, 1)
    with pytest.raises((GarbageError, ValueError)):
        filled(good, [index, cells([{}]), True, ONE, [column]])


DENSE = np.array([[0, 1, 0, 2], [3, 0, 0, 0]], "f4")


@pytest.mark.parametrize("row", [row for row in TABLE if row.startswith("scipy")])
def test_a_sparse_matrix_arrives_as_it_left(row):
    assert cross(class_named(row)((2, 3))).nnz == 0
    for dense in (DENSE, DENSE > 1, DENSE * 1j):
        copy = cross(class_named(row)(dense))
        assert copy.dtype == dense.dtype and np.array_equal(copy.toarray(), dense)
        assert np.array_equal((copy @ copy.T).toarray(), dense @ dense.T)


@pytest.mark.parametrize("kind", [sparse.csr_array, sparse.coo_array, sparse.dok_array])
def test_so_does_one_of_a_single_axis(kind):
    assert cross(kind(DENSE[0])).toarray().tolist() == [0, 1, 0, 2]


@pytest.mark.parametrize("kind", [sparse.csc_matrix, sparse.lil_array, sparse.dok_array])
def test_a_change_to_a_sparse_matrix_shows(connect, kind):
    matrix = kind(DENSE)
    connect("def f(a):\n    a[0, 1] = 9\n    a.resize(1, 2)").solution.f(matrix)
    assert matrix.toarray().tolist() == [[0, 9]]


@pytest.mark.parametrize(
    ("name", "state"),
    [
        ("csr", [[1.0], [2], [0, 1, 1]]),
        ("csr", [[1.0], [-1], [0, 1, 1]]),
        ("csr", [[1.0], [0], [0, 1]]),
        ("csc", [[], np.zeros(0, int), [0, 9, 0]]),
        ("csc", [cells([1]), [0], [0, 1, 1]]),
        ("bsr", [np.ones((1, 2, 2)), [1], [0, 1]]),
        ("coo", [[1.0], False, [0], [2]]),
        ("coo", [[1.0], False, [0]]),
        ("dia", [np.ones((1, 2)), [2**62]]),
        ("dia", [np.ones((1, 2)), [0, 1]]),
        ("lil", [[1.0, 1.0], [1, 0], [0, 2, 2]]),
        ("dok", [[1.0], [0], [7]]),
    ],
)
def test_a_malformed_sparse_matrix_is_refused(name, state):
    with pytest.raises((GarbageError, ValueError)):
        filled(getattr(sparse, f"{name}_array")((1, 1)), [(2, 2), *map(np.array, state)])


RESULTS = """
from scipy import integrate, optimize, stats
def results():
    return (
        optimize.minimize_scalar(lambda x: (x - 2) ** 2),
        optimize.root_scalar(lambda x: x - 2, bracket=[0, 3]),
        integrate.solve_ivp(lambda t, y: 0 * y, [0, 1], [2]),
        stats.linregress([0, 1, 2], [1, 3, 5]),
    )
def look(result):
    return result.x, result["x"]
"""


def test_the_results_of_scipy_work_as_they_are(connect):
    solution, theirs = connect(RESULTS).solution, sys.modules["solution"]
    least, root, path, line = solution.results()
    assert [least.x, least["x"], root.root, path.y[0, -1]] == pytest.approx([2] * 4)
    slope, intercept, *_ = line
    assert (slope, intercept, line.slope, line.intercept_stderr) == pytest.approx((2, 1, 2, 0))
    assert all(isinstance(each, theirs.optimize.OptimizeResult) for each in (least, root, path))
    assert isinstance(line, type(theirs.results()[3]))
    assert solution.look(theirs.optimize.OptimizeResult(x=1)) == (1, 1)


x, n, f = sy.Symbol("x"), sy.Symbol(r"\nu_{0}", integer=True, positive=True), sy.Function("f")


@pytest.mark.parametrize(
    "value",
    [
        sy.sqrt(x) / 3 + sy.pi * sy.I * n - sy.E**x + sy.Float("-0.1", 40) * sy.Dummy("t") + 2**70,
        sy.Float(0),
        sy.Add(x, x, evaluate=False),
        sy.Symbol("A", commutative=False) * x,
        sy.besselj(n, x) + sy.Max(x, 1) + sy.Heaviside(x) + sy.log(sy.gamma(x)),
        sy.Piecewise((x, (x > 0) & (x <= n)), (sy.oo, sy.Ne(x, 1) | (n > 4)), (0, True)),
        sy.Eq(f(x).diff(x, 2), sy.Function("theta_1", real=True)(x)),
        sy.Integral(x, (x, 0, 1)) + sy.Sum(1 / n**2, (n, 1, sy.oo)) + sy.Limit(1 / x, x, 0, "-"),
        sy.sin(x).series(x, 0, 4),
        sy.Interval.open(0, 1) | sy.FiniteSet(3, x),
        sy.solveset(sy.sin(x), x),
        sy.S.Reals,
        sy.Poly(x**2 * n / 2 + 1, x, n),
        sy.ImmutableMatrix([[x, 1], [0, sy.S.Half]]),
    ],
    ids=str,
)
def test_an_expression_arrives_as_it_left(value):
    copy = cross(value)
    assert copy == value and hash(copy) == hash(value) and sy.srepr(copy) == sy.srepr(value)
    sy.core.cache.clear_cache()
    assert copy.subs(n, 2).doit() == value.subs(n, 2).doit()


def test_nothing_is_evaluated_on_the_way():
    tower = sy.Pow(9, sy.Pow(9, 99, evaluate=False), evaluate=False)
    assert cross(tower).args[1].args == (9, 99)
    assert cross(f) == f and read(written(sy.sin)) == [sy.sin]


def test_a_change_to_a_matrix_shows_and_a_look_is_none(connect):
    link = connect("def look(m): return m.T\ndef swap(m): m.row_swap(0, 1)")
    matrix = sy.Matrix([[10**9, x], [0, sy.Rational(1, 3)]])
    assert link.solution.look(matrix) == matrix.T and not link.bridge.permits.changed
    link.solution.swap(matrix)
    assert matrix.tolist() == [[0, sy.Rational(1, 3)], [10**9, x]]


NONE = ["tuple", []]
X = ["value", "sympy:Symbol", "x", NONE]


@pytest.mark.parametrize(
    "node",
    [
        ["sympy:sin", "x"],
        ["sympy:sin", X, X],
        ["sympy:sympify", "x"],
        ["sympy:Symbol", "print(1)", NONE],
        ["sympy:Symbol", "x", ["tuple", [["tuple", ["cls", True]]]]],
        ["sympy.core.function:AppliedUndef", "eval", NONE, ["tuple", [X]]],
        ["sympy:Integer", "1"],
        ["sympy:Rational", 1, 0],
        ["sympy:Float", 1, 2**60, 53],
        ["sympy:ImmutableDenseMatrix", b"1 1", "x"],
        ["sympy:ImmutableDenseMatrix", b"999999999999 0"],
        ["sympy:Poly", "ZZ[x]", ["tuple", [X]], NONE],
        ["pandas:Timestamp", "now", None],
        ["pandas:offsets.BusinessHour", "999999999bh"],
        ["zoneinfo:ZoneInfo", "../UTC"],
    ],
)
def test_a_forged_value_is_garbage(node):
    assert forged("sympy:sin", X) == sy.sin(x)
    with pytest.raises(GarbageError):
        forged(*node)


@pytest.fixture
def guard(connect, monkeypatch):
    guard = connect("").bridge.foreign_code
    guard._files = {"test_it.py": b"EXPECTED = 'x.diff(x)'"}
    monkeypatch.setattr(sympy_parser, "stringify_expr", sympy_parser.stringify_expr)
    guard._parse_only_mathematics(sympy_parser)


def test_a_catalog_parses_mathematics_and_its_own_texts(guard):
    assert sy.simplify("2.5e0*sqrt(x)^2 + f(pi) - sin(0)") == 2.5 * x + f(sy.pi)
    assert sy.sympify("x.diff(x)") == 1


@pytest.mark.parametrize(
    "text",
    ["print(1)", "(chr)(1)", "\uff43hr(1)", "x.name", "S('1')", "lambda: 1", "test()", "load(x)"],
)
def test_it_parses_nothing_else(guard, text):
    with pytest.raises(NotPermittedError):
        sy.sympify(text)


PEOPLE = pd.DataFrame({"age": [3, 40], "first name": ["Al", "Bo"]})


@pytest.fixture
def queries(connect, monkeypatch):
    def queries(permits=()):
        link = connect("def echo(text): return text + ' '", permits=permits)
        guard = link.bridge.foreign_code
        guard._files, guard._ledger.texts = {"test_it.py": b"OLD = 'age > @limit'"}, []
        monkeypatch.setattr(expr.Expr, "parse", expr.Expr.parse)
        guard._query_only_columns(expr)
        return link.solution

    return queries


@pytest.mark.parametrize(
    "text",
    ["age > 3.5", "`first name`.str.startswith('B')", "sqrt(age) > 2 and `first name` != '@x'"],
)
def test_a_solution_s_query_may_read_columns(queries, text):
    assert PEOPLE.query(queries().echo(text)).age.tolist() == [40]


@pytest.mark.parametrize(
    "text", ["@calls.append(1)", "age.to_csv()", "age.__class__", "age.agg('sum')", "@calls"]
)
@pytest.mark.parametrize("permits", [(), None])
def test_it_may_reach_nothing_else(queries, text, permits):
    calls = []
    with pytest.raises(NotPermittedError):
        PEOPLE.eval(queries(permits).echo(text))
    assert not calls


def test_without_a_frame_a_name_is_the_catalog_s_variable(queries):
    solution = queries()
    assert pd.eval(solution.echo("1 + 2")) == 3
    with pytest.raises(NotPermittedError):
        pd.eval(solution.echo("PEOPLE"))


@pytest.mark.parametrize(
    ("text", "permits"),
    [("age > @limit", ()), ("age > @limit + 1", ["run a text of its own making"])],
)
def test_a_catalog_s_own_queries_may_use_its_variables(queries, text, permits):
    queries(permits)
    assert PEOPLE.query(text, local_dict={"limit": 10}).age.tolist() == [40]


@pytest.mark.parametrize(
    "code", [b"df.query(q)", b"pd.read_pickle(p)", b"import joblib", b"torch.load(p)"]
)
def test_a_catalog_that_runs_text_through_a_package_is_guarded(code):
    assert foreign_code._RUNS_TEXT.search(code)


class Table(pd.DataFrame):
    pass


Axes = type("Axes", (), {"__module__": "matplotlib.axes"})


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: pd.DataFrame({"a": [1]}).groupby("a"), "a DataFrameGroupBy of pandas cannot"),
        (lambda: pd.DataFrame().eval, "a method of a DataFrame of pandas cannot"),
        (Table, "a Table of pandas cannot"),
        (lambda: sy.SparseMatrix([1]), "a MutableSparseMatrix of sympy cannot"),
        (type("Variable", (), {"__module__": "cvxpy"}), "a Variable of cvxpy cannot cross"),
        (Axes, "a Axes of matplotlib cannot cross. Make figures with pyplot"),
    ],
)
def test_the_course_lends_no_object_of_these_packages(make, message):
    assert written(make())
    with pytest.raises(CannotCrossError, match=message):
        written([make()], trusted=True)


def test_a_package_for_the_tests_alone_has_no_values_that_cross(monkeypatch):
    payload = written(pd.DataFrame())
    monkeypatch.setattr(packages, "for_tests_alone", {"pandas"})
    for value in (pd.DataFrame(), pd.DataFrame):
        with pytest.raises(CannotCrossError) as refusal:
            written(value, trusted=True)
        assert str(refusal.value) == "a DataFrame cannot cross, since pandas is for the tests alone"
    with pytest.raises(GarbageError):
        read(payload)
