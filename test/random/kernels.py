"""Random kernels: flat loops, reductions, scans and team nests. Each is the body of a function that
leaves its results in `out` and `total`."""

from __future__ import annotations

from math import prod
from typing import NamedTuple

from ctype import (
    COUNTING, DOUBLE, DOUBLE_COMPLEX, FLOAT, INT, INTEGERS, LONG, UCHAR, UINT, ULONG, USHORT,
    Expression, Type, any_value,
)  # fmt: skip
from expressions import Scope, mixed
from loops import Loop, random_loop

MAX_TRIPS = 20000  # of a flat kernel, and the length of `out`


class Reduction(NamedTuple):
    clause: str  # "op: list"
    setup: list[str]
    update: str
    results: list[Expression]


def fold(into: str, value: Expression) -> str:
    return f"{into} = {mixed(into, value)};"


def scalar_forms(scope: Scope, name: str) -> list[tuple[str, list[Type], str]]:
    """(operator, types, update) whose result does not depend on the order. {} is the type."""
    wide, small = scope.expression(2, INTEGERS).text, scope.natural(100).text
    rare = f"{scope.natural(997).text} == 500"
    term = f"({{}}){wide}"
    return [
        ("+", [UINT, ULONG], f"{name} += {wide};"),
        ("+", [UCHAR, USHORT], f"{name} -= {small};"),
        ("+", [INT, LONG, FLOAT, DOUBLE], f"{name} = {name} + {small} - 50;"),
        ("+", [DOUBLE_COMPLEX], f"{name} += 1 + {small} * I;"),
        ("+", [INT, LONG], f"if ({wide}) {name}++;"),
        ("*", [UINT, ULONG], f"{name} *= {wide} | 1;"),
        ("*", [FLOAT, DOUBLE], f"{name} = ({wide} ? -1 : 1) * {name};"),
        ("^", COUNTING, f"{name} ^= {wide};"),
        ("|", COUNTING, f"{name} |= ({rare}) << {small} % 7;"),
        ("&", COUNTING, f"{name} = {name} & ~(({rare}) << {small} % 7);"),
        ("&&", [INT], f"{name} = {name} && !({rare});"),
        ("||", [INT], f"{name} = {name} || {rare};"),
        ("max", [*COUNTING, FLOAT, DOUBLE], f"if ({term} > {name}) {name} = {term};"),
        ("min", [*COUNTING, FLOAT], f"{name} = {term} < {name} ? {term} : {name};"),
        ("max", [DOUBLE], f"{name} = fmax({name}, {wide});"),
    ]


def scalar_reduction(scope: Scope) -> Reduction:
    name = scope.name("r")
    operator, types, update = scope.random.choice(scalar_forms(scope, name))
    ctype = scope.random.choice(types)
    setup = [f"{ctype.name} {name} = {scope.random.choice([0, 1, 3, 127]) | (operator == '*')};"]
    update = update.replace("{}", ctype.name)
    return Reduction(f"{operator}: {name}", setup, update, [any_value(name, ctype)])


def located_reduction(scope: Scope, ordinal: str) -> Reduction:
    best, where, value = scope.name("r"), scope.name("at"), scope.natural(50).text
    operator, sign = scope.random.choice([("minloc", "<"), ("maxloc", ">")])
    ctype = scope.random.choice([INT, LONG, FLOAT, DOUBLE])
    setup = [f"{ctype.name} {best} = 25;", f"int {where} = -1;"]
    update = f"if ({value} {sign} {best}) {{ {best} = {value}; {where} = {ordinal}; }}"
    results = [any_value(best, ctype), any_value(where, INT)]
    return Reduction(f"{operator}: {best}, {where}", setup, update, results)


def array_reduction(scope: Scope) -> Reduction:
    name, size = scope.name("h"), scope.random.choice([1, 3, 70])
    ctype = scope.random.choice([INT, ULONG, DOUBLE])
    update = f"{name}[{scope.natural(size).text}] += {scope.natural(9).text};"
    results = [any_value(f"{name}[{i}]", ctype) for i in sorted({0, size // 2, size - 1})]
    return Reduction(f"+: {name}", [f"{ctype.name} {name}[{size}] = {{4}};"], update, results)


class Nest:
    """Collapsed loops, and the scope of their body."""

    def __init__(self, scope: Scope, trips: list[int], may_outlive: bool = False) -> None:
        self.loops: list[Loop] = [random_loop(scope, count, may_outlive) for count in trips]
        self.ordinal = self.loops[0].ordinal.text
        for loop in self.loops[1:]:
            self.ordinal = f"({self.ordinal} * {loop.trips} + {loop.ordinal.text})"
        self.scope = scope.inner(*(loop.number for loop in self.loops))

    def around(self, directive: str, body: list[str]) -> list[str]:
        collapse = f" collapse({len(self.loops)})" if len(self.loops) > 1 else ""
        setup = [line for loop in self.loops for line in loop.setup]
        headers = [loop.header for loop in self.loops]
        after = [fold("total", loop.number) for loop in self.loops if loop.outlives]
        return [*setup, f"#pragma kpar {directive}{collapse}", *headers, "{", *body, "}", *after]


def flat_nest(scope: Scope, most_loops: int) -> Nest:
    while True:
        sizes = [0, 1, 2, 3, 5, 17, 31, 33, 64, 100, 257, 1025, 4099, MAX_TRIPS]
        trips = scope.random.choices(sizes, k=scope.random.randint(1, most_loops))
        if prod(trips) <= MAX_TRIPS and (prod(trips) > 5 or scope.random.random() < 0.3):
            return Nest(scope, trips, may_outlive=True)


def schedule(scope: Scope) -> str:
    return scope.random.choice(["", "", " schedule(static)", " schedule(dynamic, 3)"])


def reduced(nest: Nest, directive: str, body: list[str], into: str) -> list[str]:
    """The nest with up to three reductions at the end of its body, folded into `into` after it."""
    scope = nest.scope
    parts = [scalar_reduction(scope) for _ in range(scope.random.randint(1, 2))]
    parts += scope.random.choice(
        [[], [], [located_reduction(scope, nest.ordinal)], [array_reduction(scope)]]
    )
    clauses = "".join(f" reduce({part.clause})" for part in parts)
    lines = [line for part in parts for line in part.setup]
    lines += nest.around(directive + clauses, body + [part.update for part in parts])
    return lines + [fold(into, result) for part in parts for result in part.results]


def scanned(nest: Nest, body: list[str], element: str, into: str) -> list[str]:
    """An inclusive or exclusive scan into `element`, whose total is folded into `into`."""
    part = scalar_reduction(nest.scope)
    steps = [[part.update], ["#pragma kpar final", fold(element, part.results[0])]]
    nest.scope.random.shuffle(steps)
    loop = nest.around(f"parallel_scan({part.clause})", body + steps[0] + steps[1])
    return [*part.setup, *loop, fold(into, part.results[0])]


def for_kernel(scope: Scope) -> list[str]:
    nest = flat_nest(scope, 4)
    body = nest.scope.statements()
    body += [f"if ({nest.scope.natural(5).text} == 3) continue;", *nest.scope.statements()]
    body.append(f"out[{nest.ordinal}] += {nest.scope.digest()};")
    return nest.around("parallel_for" + schedule(scope), body)


def reduce_kernel(scope: Scope) -> list[str]:
    nest = flat_nest(scope, 3)
    return reduced(nest, "parallel_for" + schedule(scope), nest.scope.statements(), "total")


def scan_kernel(scope: Scope) -> list[str]:
    nest = flat_nest(scope, 1)
    return scanned(nest, nest.scope.statements(), f"out[{nest.ordinal}]", "total")


class Team:
    """The body of a team. Its steps hand values on through two scratch arrays and `state`."""

    def __init__(self, scope: Scope, ordinal: str, width: int) -> None:
        self.scope = scope.inner(any_value("state", ULONG))
        self.random, self.ordinal, self.width = scope.random, ordinal, width

    def inner_nest(self, source: str) -> Nest:
        """Its iterations read what other threads wrote to `source`."""
        nest = Nest(self.scope, [self.width])
        shifted = f"({nest.ordinal} + {self.random.randrange(self.width)}) % {self.width}"
        nest.scope.readable.append(any_value(f"{source}[{shifted}]", ULONG))
        return nest

    def lanes(self, outer: Nest) -> list[str]:
        """Perhaps a third level, which leaves a value in `part`."""
        lines = [f"unsigned long part = {outer.scope.readable[-1].text};"]
        nest = Nest(outer.scope, [self.random.choice([0, 1, 5, 37])])
        if self.random.random() < 0.4:
            lines += reduced(nest, "parallel_for", [], "part")
        return lines

    def step(self, depth: int) -> list[str]:
        source, target = self.random.sample(["left", "right"], 2)
        nest = self.inner_nest(source)
        element = f"{target}[{nest.ordinal}]"
        kind = self.random.choice(["for", "for", "reduce", "scan", "once", "control"][: 5 + depth])
        if kind == "for":
            body = self.lanes(nest) + nest.scope.statements()
            body.append(f"{element} += mix(part, {nest.scope.digest()});")
            return nest.around("parallel_for", body)
        if kind == "reduce":
            return reduced(nest, "parallel_for", self.lanes(nest) + ["(void)part;"], "state")
        if kind == "scan":
            return scanned(nest, [], element, "state")
        if kind == "once":
            cell = any_value(f"{source}[{self.scope.natural(self.width).text}]", ULONG)
            return [fold("state", cell), f"{target}[0] += state;", f"out[{self.ordinal}] += state;"]
        counter = self.scope.name("k")
        control = self.random.choice([
            f"if ({self.scope.natural(3).text})",
            f"for (int {counter} = 0; {counter} < {self.ordinal} % 3; {counter}++)",
        ])  # fmt: skip
        return [control, "{", *self.step(depth - 1), *self.step(depth - 1), "}"]

    def body(self) -> list[str]:
        size = self.random.choice([str(self.width), "width"])
        lines = [f"unsigned long left[{size}], right[{size}], state = {self.ordinal};"]
        lines += ["#pragma kpar parallel_for", "for (int j = 0; j < width; j++)"]
        lines.append("{ left[j] = mix(state, j); right[j] = j; }")
        for _ in range(self.random.randint(2, 4)):
            lines += self.step(depth=1)
        lines.append("for (int j = 0; j < width; j++) state = mix(mix(state, left[j]), right[j]);")
        return [*lines, f"out[{self.ordinal}] += state;"]


def team_kernel(scope: Scope) -> list[str]:
    random = scope.random
    nest = Nest(scope, random.choice([[1], [4], [19], [3, 2]]), may_outlive=True)
    width = random.choice([1, 3, 31, 33, 70, 300])
    body = Team(nest.scope, nest.ordinal, width).body()
    directive = "team"
    if random.random() < 0.8:
        directive += f" team_size({random.choice([1, 3, 5, 7, 13, 31, 33, 47, 97, 129, 1000])})"
    if random.random() < 0.4:
        directive += f" vector_length({random.choice([1, 2, 3, 4, 8, 32])})"
    if random.random() < 0.3:
        return [f"int width = {width};", *reduced(nest, directive, body, "total")]
    return [f"int width = {width};", *nest.around(directive, body)]


KINDS = {"for": for_kernel, "reduce": reduce_kernel, "scan": scan_kernel, "team": team_kernel}
