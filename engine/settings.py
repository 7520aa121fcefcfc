"""Settings are declared once. Validation, panels, flags and saved projects derive from that."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from numbers import Real
from typing import Any

import numpy as np

from gridlens.engine.language import tr
from gridlens.engine.messages import GridLensError


@dataclass(frozen=True)
class Kind:
    """What a setting is called and which values it takes."""

    label: str
    help: str
    symbol: str = field(default="", kw_only=True)  # as in the method's paper
    many: bool = field(default=False, kw_only=True)  # a sequence of values is accepted too

    def expected(self) -> str:
        raise NotImplementedError

    def accept(self, value: Any) -> Any:
        """Return one value as a plain Python object, or None if it is not allowed."""
        raise NotImplementedError

    def parse(self, text: str) -> Any:
        """Read one typed value. Text that cannot be read is left for `check` to refuse."""
        return text

    def check(self, name: str, value: Any) -> Any:
        several = self.many and isinstance(value, Iterable) and not isinstance(value, str)
        accepted = tuple(self.accept(one) for one in (value if several else [value]))
        if not accepted or None in accepted:
            raise GridLensError(
                "{name} must be {expected}, not {value}.",
                name=name,
                expected=self.expected(),
                value=repr(value),
            )
        return accepted if several else accepted[0]


@dataclass(frozen=True)
class Number(Kind):
    low: float = -math.inf
    high: float = math.inf
    whole: bool = False
    exclusive: bool = False  # the limits themselves are not allowed
    usual: tuple[float, float] | None = None  # the span of a slider, where one helps
    counts_points: bool = False  # so that it shrinks in proportion on a subsample

    def expected(self) -> str:
        what = tr("a whole number") if self.whole else tr("a number")
        limits = {"what": what, "low": f"{self.low:,.12g}", "high": f"{self.high:,.12g}"}
        if self.exclusive and math.isinf(self.high):
            return tr("{what} above {low}", **limits)
        if self.exclusive:
            return tr("{what} above {low} and below {high}", **limits)
        if math.isinf(self.high):
            return tr("{what} of at least {low}", **limits)
        return tr("{what} from {low} to {high}", **limits)

    def accept(self, value: Any) -> float | None:
        if isinstance(value, bool) or not isinstance(value, Real):
            return None
        try:
            number = float(value)
        except OverflowError:
            return None
        if not (math.isfinite(number) and self.low <= number <= self.high):
            return None
        if self.exclusive and number in (self.low, self.high):
            return None
        if self.whole:
            return int(number) if number.is_integer() else None
        return number

    def parse(self, text: str) -> float | str:
        try:
            number = float(text)
        except ValueError:
            return text
        return int(number) if number.is_integer() else number


@dataclass(frozen=True)
class Choice(Kind):
    options: tuple[str, ...] = ()

    def expected(self) -> str:
        return tr("one of {options}", options=", ".join(map(repr, self.options)))

    def accept(self, value: Any) -> str | None:
        return str(value) if isinstance(value, str) and value in self.options else None


@dataclass(frozen=True)
class Text(Kind):
    def expected(self) -> str:
        return tr("text")

    def accept(self, value: Any) -> str | None:
        return str(value) if isinstance(value, str) else None


@dataclass(frozen=True)
class Switch(Kind):
    def expected(self) -> str:
        return tr("True or False")

    def accept(self, value: Any) -> bool | None:
        return bool(value) if isinstance(value, bool | np.bool_) else None


def setting[T](default: T, kind: Kind) -> T:
    return field(default=default, metadata={"kind": kind})


@dataclass(frozen=True, kw_only=True)
class Settings:
    """A checked, immutable group of settings. None means "choose it from the data"."""

    def __post_init__(self) -> None:
        for declared in fields(self):
            value = getattr(self, declared.name)
            if value is not None:
                value = declared.metadata["kind"].check(declared.name, value)
            object.__setattr__(self, declared.name, declared.default if value is None else value)

    @classmethod
    def kinds(cls) -> dict[str, Kind]:
        return {declared.name: declared.metadata["kind"] for declared in fields(cls)}

    def given(self) -> dict[str, Any]:
        """The settings that have a value."""
        values = {name: getattr(self, name) for name in self.kinds()}
        return {name: value for name, value in values.items() if value is not None}
