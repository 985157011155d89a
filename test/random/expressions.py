"""Random expressions and serial statements without undefined behaviour.

Integers carry bounds, and an operand is narrowed wherever a signed result could overflow. Floating
operations are the correctly rounded ones, and nothing depends on the sign of a zero.
"""

from __future__ import annotations

from random import Random

from ctype import (
    ARITHMETIC, BOOL, CHAR, DOUBLE, FLOAT, INT, INTEGERS, LONG, REALS, ULONG,
    Expression, Type, any_value, bounded, common, literal, promoted,
)  # fmt: skip

TABLE_SIZE = 16


def convertible(value: Expression, ctype: Type) -> str:
    """`value`, changed if its implicit conversion to `ctype` could be undefined."""
    if value.type.is_integer or not ctype.is_integer or ctype == BOOL:
        return value.text
    low, high = (0, 127) if ctype == CHAR else (ctype.low, ctype.high)
    return f"within({value.text}, {low - 1}.0, {high}.0)"


def exact_bounds(operator: str, a: Expression, b: Expression) -> tuple[int, int]:
    if operator == "+":
        return a.low + b.low, a.high + b.high
    if operator == "-":
        return a.low - b.high, a.high - b.low
    corners = [x * y for x in (a.low, a.high) for y in (b.low, b.high)]
    return min(corners), max(corners)


def may_overflow(operator: str, a: Expression, b: Expression) -> bool:
    ctype = common(a.type, b.type)
    return ctype.low < 0 and not ctype.holds(*exact_bounds(operator, a, b))


def remainder(value: Expression, divisor: int) -> Expression:
    low = 1 - divisor if value.low < 0 else 0
    return Expression(f"({value.text} % {divisor})", promoted(value.type), low, divisor - 1)


def mixed(digest: str, value: Expression) -> str:
    return f"{'mix' if value.type.is_integer else 'mix_floating'}({digest}, {value.text})"


class Scope:
    """What can be named at one point of the program."""

    def __init__(self, random: Random) -> None:
        self.random = random
        self.readable: list[Expression] = []
        self.writable: list[Expression] = []
        self.functions: list[tuple[str, Type, list[Type]]] = []
        self.names = iter(range(10**9))

    def inner(self, *more: Expression) -> Scope:
        """A scope that can read this one's variables, but not write them."""
        scope = Scope(self.random)
        scope.readable = [*self.readable, *more]
        scope.functions = self.functions
        scope.names = self.names
        return scope

    def name(self, stem: str) -> str:
        return f"{stem}{next(self.names)}"

    def constant(self, ctype: Type) -> Expression:
        if ctype.is_integer:
            edges = [ctype.low, ctype.high, self.random.randint(ctype.low, ctype.high)]
            small = max(ctype.low, self.random.randint(-9, 9))
            return literal(self.random.choice([*edges, small, small]), ctype)
        suffix = "F" if ctype.rank == FLOAT.rank else ""
        re, im = (f"{self.random.randint(-999, 999) / 10}{suffix}" for _ in range(2))
        return any_value(f"({re} + {im} * I)" if ctype.is_complex else f"({re})", ctype)

    def expression(self, depth: int = 3, types: list[Type] = ARITHMETIC) -> Expression:
        """Its type is one of `types`."""
        forms = [self.arithmetic] * 3 + [self.division, self.bitwise, self.shift, self.comparison]
        forms += [self.unary, self.conditional, self.call, self.element]
        value = self.random.choice(forms)(depth - 1) if depth > 0 else self.leaf()
        if value.type in types and self.random.random() < 0.9:
            return value
        ctype = self.random.choice(types)
        text = f"(({ctype.name}){convertible(value, ctype)})"
        if value.type.is_integer and ctype.is_integer:
            return bounded(text, ctype, value.low, value.high)
        return any_value(text, ctype)

    def natural(self, limit: int, depth: int = 2) -> Expression:
        """An int from 0 to `limit` - 1."""
        text = self.expression(depth, INTEGERS).text
        return Expression(f"(int)((unsigned){text} % {limit})", INT, 0, limit - 1)

    def leaf(self) -> Expression:
        if self.random.random() < 0.15:
            return self.constant(self.random.choice(ARITHMETIC))
        nearest = self.readable[-self.random.choice([2, 6, len(self.readable)]) :]
        return self.random.choice(nearest)

    def element(self, depth: int) -> Expression:
        ctype = self.random.choice(ARITHMETIC)
        return any_value(f"table_{ctype.tag}[{self.natural(TABLE_SIZE, depth).text}]", ctype)

    def arithmetic(self, depth: int) -> Expression:
        operator = self.random.choice("+-*")
        a, b = self.expression(depth), self.expression(depth)
        while may_overflow(operator, a, b):
            a, b = sorted([a, b], key=lambda operand: operand.magnitude)
            b = remainder(b, self.random.choice([2, 1009, 46337]))
        text = f"({a.text} {operator} {b.text})"
        return bounded(text, common(a.type, b.type), *exact_bounds(operator, a, b))

    def divisor(self, depth: int, types: list[Type]) -> Expression:
        """Neither 0 nor -1."""
        value = self.expression(depth, types)
        if not value.type.is_integer:
            return any_value(f"({value.text} * {value.text} + 1)", value.type)
        form = self.random.choice(["(({} & 63) + 1)", "(-2 - ({} & 7))"])
        return any_value(form.format(value.text), promoted(value.type))

    def division(self, depth: int) -> Expression:
        a, b = self.expression(depth), self.divisor(depth, REALS)
        ctype = common(a.type, b.type)
        operator = self.random.choice("/%") if ctype.is_integer else "/"
        return any_value(f"({a.text} {operator} {b.text})", ctype)

    def bitwise(self, depth: int) -> Expression:
        a, b = self.expression(depth, INTEGERS), self.expression(depth, INTEGERS)
        return any_value(f"({a.text} {self.random.choice('&|^')} {b.text})", common(a.type, b.type))

    def shift(self, depth: int) -> Expression:
        value, count = self.expression(depth, INTEGERS), self.expression(depth, INTEGERS)
        ctype = promoted(value.type)
        mask = 31 if ctype.rank == INT.rank else 63
        if self.random.random() < 0.5:
            return any_value(f"({value.text} >> ({count.text} & {mask}))", ctype)
        if ctype.low == 0:
            return any_value(f"({value.text} << ({count.text} & {mask}))", ctype)
        return any_value(f"(({value.text} & 0x7fff) << ({count.text} & 15))", ctype)

    def comparison(self, depth: int) -> Expression:
        operator = self.random.choice(["<", "<=", ">", ">=", "==", "!=", "&&", "||"])
        types = REALS if operator[0] in "<>" else ARITHMETIC
        a, b = self.expression(depth, types), self.expression(depth, types)
        return Expression(f"({a.text} {operator} {b.text})", INT, 0, 1)

    def unary(self, depth: int) -> Expression:
        value = self.expression(depth)
        text, ctype = value.text, promoted(value.type)
        forms = [Expression(f"(!{text})", INT, 0, 1), any_value(f"(+{text})", ctype)]
        forms.append(Expression(f"(sizeof(+{text}))", ULONG, 4, 16))
        if ctype.low == 0 or value.low > ctype.low:
            forms.append(bounded(f"(-{text})", ctype, -value.high, -value.low))
        if ctype.is_integer or ctype.is_complex:
            forms.append(any_value(f"(~{text})", ctype))
        forms.append(any_value(f"cimag({text})", DOUBLE))
        forms.append(any_value(f"sqrtf(fabs({text}))", FLOAT))
        forms.append(any_value(f"{self.random.choice(['floor', 'rint'])}({text})", DOUBLE))
        return self.random.choice(forms)

    def conditional(self, depth: int) -> Expression:
        test, a, b = (self.expression(depth) for _ in range(3))
        text = f"({test.text} ? {a.text} : {b.text})"
        return bounded(text, common(a.type, b.type), min(a.low, b.low), max(a.high, b.high))

    def call(self, depth: int) -> Expression:
        if not self.functions:
            return self.leaf()
        name, result, parameters = self.random.choice(self.functions)
        arguments = (convertible(self.expression(depth), ctype) for ctype in parameters)
        return any_value(f"{name}({', '.join(arguments)})", result)

    def declaration(self) -> str:
        ctype = self.random.choice(ARITHMETIC)
        variable = any_value(self.name("v"), ctype)
        line = f"{ctype.name} {variable.text} = {convertible(self.expression(), ctype)};"
        self.readable.append(variable)
        self.writable.append(variable)
        return line

    def assignment(self) -> str:
        target = self.random.choice(self.writable)
        ctype, value = target.type, self.expression(2)
        forms = [f"= {convertible(value, ctype)}"]
        if ctype.is_integer:
            value = self.expression(2, INTEGERS)
            forms += [f"{operator}= {value.text}" for operator in "&|^"]
            forms += [f">>= {self.natural(8).text}", f"%= {self.divisor(1, INTEGERS).text}"]
            if ctype.rank < LONG.rank:
                forms.append("*= 0.375")
        forms += [f"{op}= {value.text}" for op in "+-*" if not may_overflow(op, target, value)]
        forms.append(f"/= {self.divisor(1, INTEGERS).text}")
        if not ctype.is_complex and not may_overflow("+", target, literal(1, INT)):
            forms += ["++", "--"]
        return f"{target.text} {self.random.choice(forms)};"

    def statement(self) -> str:
        first, second, test = self.assignment(), self.assignment(), self.expression(2).text
        counter = self.name("k")
        return self.random.choice([
            first,
            first,
            f"if ({test}) {first} else {second}",
            f"for (unsigned {counter} = 0; {counter} < 3; {counter}++) "
            f"{{ {first} if ({test}) break; }}",
            f"switch ({self.natural(4).text}) "
            f"{{ case 0: {first} case 1: break; default: {second} }}",
        ])  # fmt: skip

    def statements(self) -> list[str]:
        """Declares a few variables, and changes them."""
        lines = [self.declaration() for _ in range(self.random.randint(1, 3))]
        return lines + [self.statement() for _ in range(self.random.randint(0, 2))]

    def digest(self) -> str:
        """An unsigned long that depends on every variable declared here."""
        text = "1"
        for variable in self.writable:
            text = mixed(text, variable)
        return text
