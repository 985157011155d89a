"""C's arithmetic types and their conversions, and expressions whose values have known bounds."""

from __future__ import annotations

from typing import NamedTuple


class Type(NamedTuple):
    name: str
    rank: int  # orders the integers, then the floating types
    low: int = 0  # integers only
    high: int = 0
    is_complex: bool = False

    @property
    def is_integer(self) -> bool:
        return self.high > 0

    @property
    def tag(self) -> str:
        """For use in identifiers."""
        return self.name.replace("_", "").replace(" ", "_").lower()

    def holds(self, low: int, high: int) -> bool:
        return self.low <= low and high <= self.high


def integer_pair(name: str, rank: int, bits: int) -> tuple[Type, Type]:
    half = 1 << (bits - 1)
    unsigned = "unsigned " + name.removeprefix("signed ")
    return Type(name, rank, -half, half - 1), Type(unsigned, rank, 0, 2 * half - 1)


BOOL = Type("_Bool", 0, 0, 1)
SCHAR, UCHAR = integer_pair("signed char", 1, 8)
SHORT, USHORT = integer_pair("short", 2, 16)
INT, UINT = integer_pair("int", 3, 32)
LONG, ULONG = integer_pair("long", 4, 64)
LLONG, ULLONG = integer_pair("long long", 5, 64)
CHAR = Type("char", 1, -128, 255)  # it may have either sign
FLOAT, DOUBLE = Type("float", 6), Type("double", 7)
FLOAT_COMPLEX = Type("float _Complex", 6, is_complex=True)
DOUBLE_COMPLEX = Type("double _Complex", 7, is_complex=True)

COUNTING = [SCHAR, UCHAR, SHORT, USHORT, INT, UINT, LONG, ULONG, LLONG, ULLONG]
INTEGERS = [BOOL, CHAR, *COUNTING]
REALS = [*INTEGERS, FLOAT, DOUBLE]
FLOATING = [FLOAT, DOUBLE, FLOAT_COMPLEX, DOUBLE_COMPLEX]
ARITHMETIC = [*INTEGERS, *FLOATING]


def promoted(ctype: Type) -> Type:
    return INT if ctype.rank < INT.rank else ctype


def common(a: Type, b: Type) -> Type:
    """The usual arithmetic conversions (C17 6.3.1.8)."""
    a, b = promoted(a), promoted(b)
    rank = max(a.rank, b.rank)
    if not (a.is_integer and b.is_integer):
        is_complex = a.is_complex or b.is_complex
        return next(t for t in FLOATING if t.rank == rank and t.is_complex == is_complex)
    signed, unsigned = (t for t in COUNTING if t.rank == rank)
    return signed if max(a.high, b.high) <= signed.high else unsigned


class Expression(NamedTuple):
    text: str  # safe to use as an operand
    type: Type
    low: int  # integers only
    high: int

    @property
    def magnitude(self) -> int:
        return max(-self.low, self.high)


def any_value(text: str, ctype: Type) -> Expression:
    return Expression(text, ctype, ctype.low, ctype.high)


def bounded(text: str, ctype: Type, low: int, high: int) -> Expression:
    """The result of converting a number between `low` and `high`, which may wrap."""
    fits = ctype.holds(low, high) and ctype != CHAR
    return Expression(text, ctype, low, high) if fits else any_value(text, ctype)


def literal(value: int, ctype: Type) -> Expression:
    """An integer constant of the promoted type."""
    ctype = promoted(ctype)
    suffix = "U" * (ctype.low == 0) + "L" * (ctype.rank - INT.rank)
    text = f"({value + 1}{suffix} - 1)" if value < 0 else f"{value}{suffix}"
    return Expression(text, ctype, value, value)
