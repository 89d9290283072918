"""Time zones, and pandas' moments, periods and offsets."""

import datetime as dt
from typing import Any

import numpy as np

from ....protocol.frames import GarbageError
from ..refusals import CannotCrossError
from .flat import require
from .kinds import Kind, whole
from .lazy import lazy

pd, pytz, zoneinfo = lazy("pandas"), lazy("pytz"), lazy("zoneinfo")

DTYPES = [f"<{kind}8[{unit}]" for kind in "Mm" for unit in ("s", "ms", "us", "ns")]
_MOST_STEPS = 10_000
_OFFSETS = """
    DateOffset Nano Micro Milli Second Minute Hour Day Week BusinessDay BusinessHour MonthBegin
    MonthEnd BusinessMonthBegin BusinessMonthEnd SemiMonthBegin SemiMonthEnd QuarterBegin QuarterEnd
    BQuarterBegin BQuarterEnd YearBegin YearEnd BYearBegin BYearEnd WeekOfMonth LastWeekOfMonth
""".split()


def _key(zone: Any) -> str:
    if zone.key is None:
        raise CannotCrossError("a ZoneInfo that was read from a file cannot cross")
    return str(zone.key)


def describe_zone(zone: Any) -> Any:
    package = type(zone).__module__.partition(".")[0]
    if zone is None:
        return None
    if type(zone) is dt.timezone:
        offset, *name = zone.__getinitargs__()  # type: ignore[attr-defined]
        return "fixed", offset // dt.timedelta.resolution, *name
    if package == "zoneinfo":
        return package, _key(zone)
    if package == "pytz" and zone.zone:
        return package, zone.zone
    raise CannotCrossError(f"a time zone of the class {type(zone).__name__} cannot cross")


def zone_from(described: Any) -> Any:
    """Both libraries keep a key from leaving their own folders."""
    match described:
        case None:
            return None
        case ["fixed", int(microseconds), *name]:
            return dt.timezone(dt.timedelta(microseconds=microseconds), *name)
        case ["zoneinfo", str(key)]:
            return zoneinfo.ZoneInfo(key)
        case ["pytz", str(key)]:
            return pytz.timezone(key)
    raise GarbageError("a time zone is of no known kind")


def describe_offset(offset: Any) -> Any:
    if offset is None:
        return None
    is_relative = type(offset) is pd.DateOffset
    described = (
        (offset.n, offset.normalize, *offset.kwds.items()) if is_relative else offset.freqstr
    )
    try:
        require(offset_from(described) == offset)
    except (GarbageError, ValueError):
        raise CannotCrossError(f"the offset {offset!r} cannot cross") from None
    return described


def offset_from(described: Any) -> Any:
    match described:
        case None:
            return None
        case str(text) if len(text) < 40:
            offset = pd.tseries.frequencies.to_offset(text)
        case [int(n), bool(normalize), *pairs] if all(type(v) in (int, float) for _, v in pairs):
            offset = pd.DateOffset(n, normalize, **dict(pairs))
        case _:
            raise GarbageError("an offset is of no known kind")
    # Some offsets are added a step at a time.
    require(isinstance(offset, pd.offsets.Tick | pd.offsets.Day) or abs(offset.n) <= _MOST_STEPS)
    return offset


def in_zone(moments: Any, described: Any) -> Any:
    zone = zone_from(described)
    return moments if zone is None else moments.tz_localize("UTC").tz_convert(zone)


def _scalar(kind: Any, value: Any, zone: Any = None) -> Any:
    require(value.dtype.str in DTYPES)
    return in_zone(kind(value), zone)


def _period(kind: Any, ordinal: int, dtype: str) -> Any:
    return kind(ordinal=ordinal, freq=pd.PeriodDtype(dtype).freq)


TABLE: dict[str, Kind] = {
    "pandas:Timestamp": whole(
        lambda moment: [moment.asm8, describe_zone(moment.tz)], np.datetime64, object, build=_scalar
    ),
    "pandas:Timedelta": whole(lambda span: [span.asm8], np.timedelta64, build=_scalar),
    "pandas:Period": whole(
        lambda period: [period.ordinal, pd.PeriodDtype(period.freq).name], int, str, build=_period
    ),
    "pandas.api.typing:NaTType": whole(lambda _: (), build=lambda _: pd.NaT),
    **{
        f"pandas:offsets.{name}": whole(
            lambda offset: [describe_offset(offset)], object, build=lambda _, of: offset_from(of)
        )
        for name in _OFFSETS
    },
}
ZONE_INFO = whole(lambda zone: [_key(zone)], str)
