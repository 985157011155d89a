"""Random loop headers: every index type, comparison and step, often at the edge of the type."""

from __future__ import annotations

from typing import NamedTuple

from ctype import COUNTING, INT, LONG, Expression, Type, literal
from expressions import Scope

ROOM = 1 << 16  # the elements of `room`, over which pointer indices run


class Loop(NamedTuple):
    setup: list[str]  # declarations that go before the directive
    header: str
    trips: int
    ordinal: Expression  # of the iteration, from 0
    number: Expression  # the index, or a pointer's offset
    outlives: bool  # the index is declared in `setup`


def place(scope: Scope, ctype: Type, span: int) -> int:
    """The lowest of `span` + 1 consecutive values of the type."""
    highest = ctype.high - span
    return scope.random.choice([ctype.low, highest, min(0, highest), min(7, highest)])


def condition(scope: Scope, step: int, trips: int) -> tuple[str, int]:
    """An operator, and how far the bound is from the first value."""
    stride = abs(step)
    operator = scope.random.choice(["<", "<", "<=", "!="])
    distance = trips * stride
    if operator != "!=" and trips:
        distance -= scope.random.randrange(stride) + (operator == "<=")
    elif operator == "<=":
        operator = "<"
    return (operator, distance) if step > 0 else (operator.replace("<", ">"), -distance)


def advance(scope: Scope, index: str, step: int) -> str:
    sign, stride = "+" if step > 0 else "-", abs(step)
    forms = [f"{index} {sign}= {stride}", f"{index} = {index} {sign} {stride}"]
    if stride == 1:
        forms += [f"{index}{sign * 2}", f"{sign * 2}{index}"] * 2
    return scope.random.choice(forms)


def random_loop(scope: Scope, trips: int, may_outlive: bool = False) -> Loop:
    random = scope.random
    step = random.choice([1, 1, 1, -1, 2, -3, 7])
    span = trips * abs(step)
    is_pointer = span < ROOM and random.random() < 0.1
    types = [t for t in [*COUNTING, INT, INT] if t.high - max(t.low, 0) >= span]
    ctype = Type("int *", LONG.rank, 0, ROOM - 1) if is_pointer else random.choice(types)
    low = place(scope, ctype, span)
    first = low if step > 0 else low + span
    operator, distance = condition(scope, step, trips)

    setup = []

    def operand(value: int) -> str:
        text = f"(room + {value})" if is_pointer else literal(value, ctype).text
        if random.random() < 0.3:
            return text
        name = scope.name("b")
        setup.append(f"{ctype.name} {name} = {text};")
        return name

    index, start, bound = scope.name("i"), operand(first), operand(first + distance)
    outlives = may_outlive and random.random() < 0.3
    if outlives:
        setup.append(f"{ctype.name} {index} = {start};")
    mirrored = operator.translate(str.maketrans("<>", "><"))
    test = random.choice([f"{index} {operator} {bound}", f"{bound} {mirrored} {index}"])
    declared = index if outlives else f"{ctype.name} {index}"
    header = f"for ({declared} = {start}; {test}; {advance(scope, index, step)})"

    moved = f"{index} - {start}" if step > 0 else f"{start} - {index}"
    ordinal = Expression(f"(int)(({moved}) / {abs(step)})", INT, 0, max(trips - 1, 0))
    number = (f"({index} - room)", LONG) if is_pointer else (index, ctype)
    return Loop(setup, header, trips, ordinal, Expression(*number, low, low + span), outlives)
