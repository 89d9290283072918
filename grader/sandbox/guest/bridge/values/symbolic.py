"""SymPy's expressions and matrices.

They are put together as they were, since SymPy's constructors evaluate and parse what they get.
"""

import math
import re
from collections.abc import Sequence
from typing import Any

from ..refusals import CannotCrossError
from .flat import require
from .kinds import Kind, whole
from .lazy import lazy
from .names import loaded

sympy, _assumptions = lazy("sympy"), lazy("sympy.core.assumptions")

UNDEFINED = "sympy.core.function:UndefinedFunction"
APPLIED = "sympy.core.function:AppliedUndef"
_MOST_BITS = 2**18
_MOST_ENTRIES = 2**16
_GREEK = """
    alpha beta gamma delta epsilon zeta eta theta iota kappa lamda mu nu xi omicron pi rho sigma tau
    upsilon phi chi psi omega
""".split()
# `lambdify` writes names into code, where a function called `exec` or `load` would be just that.
SYMBOL_NAME = r"(?!.*__)[\w\\{}^]{1,100}"
FUNCTION_NAME = rf"([^\W\d_]{{1,2}}|(?i:{'|'.join(_GREEK)}))\d{{0,9}}(_[^\W_]{{1,20}})?"

_COMPOUNDS = """
    Add Mul Pow Mod Tuple Lambda UnevaluatedExpr Derivative Integral Sum Product Order
    Equality Unequality StrictLessThan LessThan StrictGreaterThan GreaterThan And Or Not Xor Implies
    ITE Contains Interval FiniteSet Union Intersection Complement ProductSet ImageSet
    ConditionSet Range Piecewise Min Max Abs sign re im arg conjugate floor
    ceiling frac exp exp_polar log LambertW sin cos tan cot sec csc sinc asin acos atan acot asec
    acsc atan2 sinh cosh tanh coth sech csch asinh acosh atanh acoth asech acsch factorial
    factorial2 subfactorial binomial RisingFactorial FallingFactorial fibonacci lucas harmonic
    bernoulli catalan bell gamma lowergamma uppergamma loggamma polygamma beta zeta dirichlet_eta
    polylog lerchphi erf erfc erfi erfinv erfcinv Ei expint li Li Si Ci Shi Chi fresnels fresnelc
    besselj bessely besseli besselk hankel1 hankel2 jn yn airyai airybi airyaiprime airybiprime
    elliptic_k elliptic_e elliptic_f elliptic_pi legendre assoc_legendre chebyshevt chebyshevu
    hermite laguerre assoc_laguerre jacobi gegenbauer Ynm DiracDelta Heaviside KroneckerDelta
    LeviCivita SingularityFunction
""".split()
_SINGLETONS = {
    "core.numbers": """
        Zero One NegativeOne Half Infinity NegativeInfinity ComplexInfinity NaN ImaginaryUnit Pi
        Exp1 EulerGamma Catalan GoldenRatio TribonacciConstant
    """,
    "logic.boolalg": "BooleanTrue BooleanFalse",
    "sets.sets": "EmptySet UniversalSet",
    "sets.fancysets": "Naturals Naturals0 Integers Rationals Reals Complexes",
}
_DIRECTIONS = ("+", "-", "+-")
"""A limit keeps its direction as a symbol."""
_DOMAINS = ("ZZ", "QQ", "RR")


def is_expression(value: object) -> bool:
    """`isinstance` would take a proxy's word."""
    return issubclass(type(value), loaded("sympy:Basic") or ())


def _expressions(values: Sequence[Any]) -> None:
    require(all(map(is_expression, values)))


def _compound(kind: Any, *args: Any) -> Any:
    _expressions(args)
    made = sympy.Basic.__new__(kind, *args)
    # What the classes' own constructors keep beside the arguments.
    if issubclass(kind, sympy.Function):
        require(len(args) in kind.nargs)
    if issubclass(kind, sympy.core.function.Application):
        made.nargs = kind.nargs
    if kind in (sympy.Add, sympy.Mul, sympy.Pow):
        made.is_commutative = sympy.core.logic.fuzzy_and(each.is_commutative for each in args)
    elif kind in (sympy.Integral, sympy.Sum, sympy.Product):
        made.is_commutative = args[0].is_commutative
    elif kind is sympy.FiniteSet:
        made._args_set = set(args)
    elif kind.__name__ in "And Or Xor Min Max Union Intersection".split():
        made._argset = frozenset(args)
    return made


def _limit(kind: Any, expression: Any, variable: Any, point: Any, direction: str) -> Any:
    require(direction in _DIRECTIONS)
    return _compound(kind, expression, variable, point, sympy.Symbol(direction))


def _named(name: str, pattern: str, what: str) -> str:
    if not re.fullmatch(pattern, name):
        raise CannotCrossError(f"a SymPy {what} named {name[:50]!r} cannot cross")
    return name


def _facts(pairs: Any) -> dict[str, Any]:
    facts = dict(pairs)
    require(facts.keys() <= _assumptions._assume_defined)
    require(all(fact is None or type(fact) is bool for fact in facts.values()))
    return facts


def _symbol_parts(symbol: Any) -> Sequence[Any]:
    return _named(symbol.name, SYMBOL_NAME, "symbol"), tuple(symbol._assumptions_orig.items())


def _symbol(kind: Any, name: str, facts: Any, *index: int) -> Any:
    return kind(_named(name, SYMBOL_NAME, "symbol"), *index, **_facts(facts))


def _function_parts(function: Any) -> Sequence[Any]:
    is_plain = function._kwargs.keys() <= _assumptions._assume_defined
    if not is_plain or hasattr(function, "_imp_"):
        raise CannotCrossError(f"the SymPy function {function} has more than a name to cross")
    return _named(function.name, FUNCTION_NAME, "function"), tuple(function._kwargs.items())


def _function(kind: Any, name: str, facts: Any) -> Any:
    return sympy.Function(_named(name, FUNCTION_NAME, "function"), **_facts(facts))


def _applied(kind: Any, name: str, facts: Any, args: Any) -> Any:
    return _compound(_function(kind, name, facts), *args)


def _rational(kind: Any, top: int, bottom: int) -> Any:
    require(min(top.bit_length(), bottom.bit_length()) <= _MOST_BITS and bottom > 0)
    return sympy.Rational(top, bottom)


def _float_parts(number: Any) -> Sequence[Any]:
    sign, digits, exponent, _ = number._mpf_
    if max(abs(exponent), number._prec) > _MOST_BITS:
        raise CannotCrossError(f"a SymPy Float of more than {_MOST_BITS:,} bits cannot cross")
    return int(-digits if sign else digits), int(exponent), number._prec


def _float(kind: Any, digits: int, exponent: int, precision: int) -> Any:
    require(max(digits.bit_length(), 1) <= precision <= _MOST_BITS and abs(exponent) <= _MOST_BITS)
    return kind._new(lazy("mpmath.libmp").from_man_exp(digits, exponent), precision, zero=False)


def _entries(matrix: Any) -> list[Any]:
    """A matrix makes its rational entries anew each time, which must not look like a change."""
    entries = (b"%x %x" % (e.p, e.q) if e.is_Rational else e for e in matrix.flat())
    return [b"%d %d" % matrix.shape, *entries]


def _matrix(kind: Any, shape: bytes, *written: Any) -> Any:
    rows, columns = map(int, bytes.split(shape))
    require(rows * columns == len(written) and max(rows, columns) <= _MOST_ENTRIES)
    entries = [
        _rational(None, *(int(n, 16) for n in each.split())) if type(each) is bytes else each
        for each in written
    ]
    _expressions(entries)
    return kind(rows, columns, entries)


def _poly_parts(poly: Any) -> Sequence[Any]:
    domain = next((name for name in _DOMAINS if poly.domain == getattr(sympy, name)), None)
    if domain is None:
        raise CannotCrossError(f"a SymPy Poly over {poly.domain} cannot cross")
    return domain, poly.gens, tuple(poly.terms())


def _poly(kind: Any, domain: str, variables: Any, terms: Any) -> Any:
    coefficients = dict(terms)
    _expressions([*variables, *coefficients.values()])
    require(domain in _DOMAINS and all(each.is_Number for each in coefficients.values()))
    powers = list(zip(*coefficients, strict=True))
    require(len(powers) == len(variables))
    require(all(type(power) is int and power >= 0 for each in powers for power in each))
    require(math.prod(max(each) + 1 for each in powers) <= _MOST_ENTRIES)
    return kind.from_dict(coefficients, *variables, domain=getattr(sympy, domain))


_COMPOUND = Kind(lambda value: value.args, None, _compound, has_subclasses=False)
TABLE: dict[str, Kind] = {
    **{f"sympy:{name}": _COMPOUND for name in _COMPOUNDS},
    "sympy.functions.elementary.piecewise:ExprCondPair": _COMPOUND,
    "sympy.calculus.accumulationbounds:AccumulationBounds": _COMPOUND,
    **{
        f"sympy.{module}:{name}": whole(lambda _: ())
        for module, names in _SINGLETONS.items()
        for name in names.split()
    },
    "sympy:Limit": whole(
        lambda limit: [*limit.args[:3], limit.args[3].name], *[object] * 3, str, build=_limit
    ),
    "sympy:Symbol": whole(_symbol_parts, str, tuple, build=_symbol),
    "sympy:Dummy": whole(
        lambda dummy: [*_symbol_parts(dummy), dummy.dummy_index], str, tuple, int, build=_symbol
    ),
    UNDEFINED: whole(_function_parts, str, tuple, build=_function),
    APPLIED: whole(
        lambda call: [*_function_parts(call.func), call.args], str, tuple, tuple, build=_applied
    ),
    "sympy:Integer": whole(lambda number: [int(number.p)], int),
    "sympy:Rational": whole(lambda ratio: [int(ratio.p), int(ratio.q)], int, int, build=_rational),
    "sympy:Float": whole(_float_parts, int, int, int, build=_float),
    "sympy:Poly": whole(_poly_parts, str, tuple, tuple, build=_poly),
    "sympy:ImmutableDenseMatrix": Kind(_entries, None, _matrix, has_subclasses=False),
    "sympy:MutableDenseMatrix": Kind(
        build=lambda kind: kind(),
        contents=_entries,
        fill=lambda matrix, new: vars(matrix).update(vars(_matrix(type(matrix), *new))),
        has_subclasses=False,
    ),
}
