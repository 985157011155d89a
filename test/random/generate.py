"""Prints a random C program of kernels, whose output is exact if built with -ffp-contract=off.

The same arguments give the same program. It prints a line for each kernel, and --only keeps one
kernel of the program, to narrow a difference down.
"""

from __future__ import annotations

import argparse
from random import Random

from ctype import ARITHMETIC, INT, LONG, Expression, any_value
from expressions import TABLE_SIZE, Scope, convertible
from kernels import KINDS, MAX_TRIPS
from loops import ROOM

PREAMBLE = f"""\
#include <complex.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

static unsigned long out[{MAX_TRIPS}];
int room[{ROOM}];
enum level {{ LOW = -2, HIGH = 5 }} level = LOW;
static struct {{ signed small : 5; unsigned flag : 1, medium : 19; long whole; }} fields =
    {{-9, 1, 400000, -5000000000}};

static unsigned long mix(unsigned long hash, unsigned long value) {{
  hash = (hash ^ value) * 0x9e3779b97f4a7c15;
  return hash ^ hash >> 29;
}}

/* All NaNs are alike, and so are both zeros. */
static unsigned long mix_part(unsigned long hash, double x) {{
  union {{ double real; unsigned long bits; }} both = {{x}};
  return mix(hash, x != x ? 1 : x == 0 ? 0 : both.bits);
}}

static unsigned long mix_floating(unsigned long hash, double _Complex z) {{
  return mix_part(mix_part(hash, creal(z)), cimag(z));
}}

static inline double within(double x, double low, double high) {{
  return x > low && x < high ? x : 7.5;
}}

static void report(const char *name, unsigned long total) {{
  unsigned long hash = 0;
  for (int i = 0; i < {MAX_TRIPS}; i++) hash = mix(hash, out[i]);
  printf("%s: %lx %lx\\n", name, hash, total);
  memset(out, 0, sizeof out);
}}
"""

FROM_PREAMBLE = [
    Expression("level", INT, -2, 5),
    Expression("HIGH", INT, 5, 5),
    Expression("fields.small", INT, -16, 15),
    Expression("fields.flag", INT, 0, 1),
    Expression("fields.medium", INT, 0, 2**19 - 1),
    any_value("fields.whole", LONG),
]


def define_globals(scope: Scope) -> list[str]:
    lines = []
    for ctype in ARITHMETIC:
        storage = scope.random.choice(["", "static", "static const"])
        values = ", ".join(scope.constant(ctype).text for _ in range(TABLE_SIZE))
        lines.append(f"{storage} {ctype.name} table_{ctype.tag}[] = {{{values}}};")
        lines.append(f"{storage} {ctype.name} one_{ctype.tag} = {scope.constant(ctype).text};")
        scope.readable.append(any_value(f"one_{ctype.tag}", ctype))
    return lines


def define_function(scope: Scope) -> list[str]:
    name, (result, *types) = scope.name("f"), scope.random.choices(ARITHMETIC, k=3)
    parameters = [any_value(scope.name("p"), ctype) for ctype in types]
    inner = scope.inner(*parameters)
    listed = ", ".join(f"{parameter.type.name} {parameter.text}" for parameter in parameters)
    inner.functions = []  # calls within calls would multiply the time
    body = [*inner.statements(), f"return {convertible(inner.expression(2), result)};"]
    scope.functions.append((name, result, types))
    return [f"static inline {result.name} {name}({listed})", "{", *body, "}"]


def define_kernel(scope: Scope, kind: str, name: str) -> list[str]:
    inner = scope.inner()
    body = ["unsigned long total = 0;", inner.declaration(), inner.declaration()]
    body += [*KINDS[kind](inner), f'report("{name}", total);']
    return [f"static void {name}(void)", "{", *body, "}"]


def indented(lines: list[str]) -> str:
    text, depth = "", 0
    for line in lines:
        depth -= line == "}"
        text += "  " * depth + line.lstrip() + "\n"
        depth += line == "{"
    return text


def program(seed: int, count: int, only: int | None) -> str:
    scope = Scope(Random(seed))
    scope.readable += FROM_PREAMBLE
    lines = define_globals(scope)
    for _ in range(3):
        lines += define_function(scope)
    calls = []
    for number in range(count):
        kind = list(KINDS)[number % len(KINDS)]
        definition = define_kernel(scope, kind, f"{kind}_{number}")
        if only in (None, number):
            lines += definition
            calls.append(f"{kind}_{number}();")
    return PREAMBLE + indented([*lines, "int main(void)", "{", *calls, "return 0;", "}"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seed", type=int)
    parser.add_argument("--kernels", type=int, default=8, help="how many (default: %(default)s)")
    parser.add_argument("--only", type=int, metavar="NUMBER")
    options = parser.parse_args()
    print(program(options.seed, options.kernels, options.only), end="")


if __name__ == "__main__":
    main()
