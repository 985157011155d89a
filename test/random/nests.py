"""Prints a program of random loop nests, for the loop optimiser.

Usage: nests.py SEED [KERNELS]

Each outer iteration has memory of its own, and does anything with it: its inner loops may carry
dependences, sums and extremes. Every kernel runs at several awkward sizes, at last with its input
inside its output. The program prints a hash of the bits of each result.
"""

from __future__ import annotations

import random
import sys

PRELUDE = r"""#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ROOM = 5600, MOST = 40 };
struct job { int n, m, l, stride; };
typedef void kernel(struct job, const double *, const double *, double *, double **, const int *);
int zeros[MOST];

static double dot(int count, const double *x, const double *y) {
  double sum = 0;
  for (int e = 0; e < count; e++) sum += x[e] * y[e];
  return sum;
}
static void blend(int count, double by, const double *x, double *y) {
  int e;
  for (e = 0; e < count; e++) y[e] = 0.5 * y[e] + by * x[e];
}
static double larger(double x, double y) { return x > y ? x : y; }
static double at(const double *x, int row, int width, int column) { return x[row * width + column]; }
"""

DRIVER = r"""
static uint64_t hash(uint64_t so_far, const double *x, int count) {
  for (int e = 0; e < count; e++) {
    uint64_t bits = 1;
    if (x[e] == x[e]) memcpy(&bits, &x[e], sizeof bits);
    so_far = (so_far ^ bits ^ bits >> 32) * 0x100000001b3U;
  }
  return so_far;
}

static double *filled(int count, unsigned seed) {
  double *x = malloc(count * sizeof *x);
  for (int e = 0; e < count; e++) {
    seed = seed * 1664525 + 1013904223;
    x[e] = (seed >> 12) % 7 == 0 ? (seed >> 20 & 1 ? 0.0 : -0.0) : (seed >> 8) * 0x1p-23 - 1.5;
  }
  return x;
}

int main(void) {
  static const struct job jobs[] = {JOBS};
  const size_t count = sizeof jobs / sizeof *jobs;
  for (size_t k = 0; k < sizeof kernels / sizeof *kernels; k++)
    for (const struct job *job = jobs; job < jobs + count; job++) {
      double *a = filled(ROOM, 1), *b = filled(ROOM, 2), *out = filled((job->n + 1) * ROOM, 3);
      double **rows = malloc(MOST * sizeof *rows);
      int *length = malloc(MOST * sizeof *length);
      for (int i = 0; i < MOST; i++) length[i] = i * 37 % (job->m + 1);
      for (int i = 0; i < job->n; i++) rows[i] = filled(ROOM, 4 + i);
      if (job == jobs + 1) a[17] = NAN;
      for (int again = 0; again < 2; again++)
        kernels[k](*job, job + 1 < jobs + count ? a : out + 3, b, out, rows, length);
      uint64_t sum = hash(0, out, (job->n + 1) * ROOM);
      for (int i = 0; i < job->n; i++) sum = hash(sum, rows[i], ROOM), free(rows[i]);
      printf("kernel %zu, sizes %d %d %d: %016llx\n", k, job->n, job->m, job->l, (unsigned long long)sum);
      free(a), free(b), free(out), free(rows), free(length);
    }
}
"""


class Nest:
    """One kernel. No index is negative, or above 72."""

    def __init__(self, chance: random.Random) -> None:
        self.chance = chance
        self.layout = self.pick("flat", "flat", "pointer", "columns", "rows", "work")
        self.at_top = self.flip(0.3)
        self.indices: list[str] = []
        self.scalars: list[str] = []
        self.declared: list[str] = []
        self.names = 0
        self.is_tame = self.flip(0.6)

    def pick(self, *choices: str) -> str:
        return self.chance.choice(choices)

    def flip(self, odds: float) -> bool:
        return self.chance.random() < odds

    def declare(self, kind: str, stem: str) -> tuple[str, str]:
        """A variable, and what goes before its first assignment."""
        self.names += 1
        name = f"{stem}{self.names}"
        if not self.at_top:
            return name, f"{kind} "
        self.declared.append(f"{kind} {name};")
        return name, ""

    def index(self) -> str:
        return self.chance.choice(self.indices or ["0", "m"])

    def subscript(self) -> str:
        v, w = self.index(), self.index()
        if self.is_tame and self.flip(0.9):
            return " * 73 + ".join(self.indices[-2:]) or "5500"
        if self.flip(0.15):
            return f"{self.pick('3', '4', '5')} * {v} + {self.pick('0', '1', '3', '4', w)}"
        return self.pick(
            v, v, f"{v} + 1", f"{v} + 9", f"2 * {v}", f"2 * {v} + 1", f"{v} * m + {w}",
            f"{v} * l + {w} + 1", f"{v} + {w}", f"{v} + 80", "0", "m", f"{v} / 2", f"72 - {v}",
        )  # fmt: skip

    def own(self, subscript: str = "") -> str:
        where = subscript or self.subscript()
        return {
            "flat": f"out[i * stride + {where}]",
            "pointer": f"mine[{where}]",
            "columns": f"out[({where}) * n + i]",
            "rows": f"rows[i][{where}]",
            "work": f"work[{where}]",
        }[self.layout]

    def load(self) -> str:
        v, w = self.index(), self.index()
        return self.pick(
            f"a[i * l + {v}]", f"a[{v} * n + i]", f"b[{v} * m + {w}]", f"b[{v}]", "a[i]",
            f"at(a, i, l, {v})", f"b[length[{v} % MOST]]",
        )  # fmt: skip

    def value(self) -> str:
        others = [self.load(), self.own(), self.index(), *self.scalars[-2:]]
        first = self.load()
        return self.pick(first, f"{first} * {self.pick(*others)}", f"{first} - {self.pick(*others)}")

    def header(self, plain: bool = False) -> str:
        v, kind = self.declare(self.pick("int", "int", "int", "long", "size_t", "unsigned"), "j")
        bound = self.pick("m", "m", "l")
        if not plain and self.flip(0.3):
            bound = self.pick("i + 1", "length[i]", "20", "3", "m < l ? m : l", self.index())
        first = "0" if self.flip(0.7) else self.pick("1", "2", "i", "i % 2")
        self.indices.append(v)
        if self.flip(0.1):
            return f"for ({kind}{v} = {bound}; {v} > {first}; {v}--)"
        if not plain and kind.strip() == "int" and self.flip(0.2):
            self.indices[-1] = f"{v}b"
            return f"for (int {v}b = 71, {v} = {first}; {v} < ({bound}); {v}b--, {v}++)"
        step = f"{v}++" if self.flip(0.85) else f"{v} += 2"
        return f"for ({kind}{v} = {first}; {v} {self.pick('<', '<', '<=')} ({bound}); {step})"

    def condition(self) -> str:
        return self.pick(f"{self.load()} > -0.7", f"{self.index()} % 3 != 1", "i != 2", "m > 20")

    def update(self, target: str) -> str:
        e = self.value()
        return self.pick(
            f"{target} += {e};", f"{target} += {e};", f"{target} -= {e};",
            f"{target} = {target} + ({e}) + {self.load()};", f"{target} *= 1 + ({e}) / 64;",
            f"if ({e} > {target}) {target} = {e};", f"if ({e} <= {target}) {target} = {e};",
            f"{target} = larger({target}, {e});", f"{target} = {target} < {e} ? {target} : {e};",
            f"if ({self.condition()}) {target} += {e};", f"{target} = 0.5 * {target} + {e};",
            f"if ({e} > {target}) {target} = {self.index()} - {target};",
        )  # fmt: skip

    def loop(self, depth: int, *extra: str) -> str:
        header = self.header()
        skip = f"if (!({self.condition()})) {self.pick('continue', 'continue', 'break')};"
        lines = [skip] if self.flip(0.12) else []
        lines += [self.update(target) for target in extra]
        if not extra or self.flip(0.3):
            lines.append(self.block(depth + 1))
        self.indices.pop()
        return header + " {\n" + "\n".join(lines) + "\n}"

    def reduction(self, depth: int) -> str:
        if self.flip(0.25):
            place = self.own()
            return f"{place} = {self.pick('0', self.load())};\n{self.loop(depth, place)}"
        kind = self.pick("double", "double", "float", "long")
        name, before = self.declare(kind, "s")
        if kind == "long":
            header = self.header()
            body = f"{name} {self.pick('+=', '^=', '|=')} length[{self.indices.pop()} % MOST] + i;"
            text = f"{before}{name} = i;\n{header} {body}"
        else:
            text = f"{before}{name} = {self.pick('0', '-0.0', '-1', self.load())};\n"
            text += self.loop(depth, name)
        self.scalars.append(name)
        return f"{text}\n{self.own()} = {name};"

    def statement(self, depth: int) -> str:
        roll = self.chance.random() + (0.25 * depth if depth < 2 else 1)
        if roll < 0.45:
            return self.loop(depth)
        if roll < 0.75:
            return self.reduction(depth)
        if self.flip(0.15):
            return f"if ({self.condition()}) {{\n{self.block(depth)}\n}}"
        if depth < 2 and self.layout != "columns" and self.flip(0.2):
            return f"blend(m, {self.load()}, b, &{self.own()});"
        if self.flip(0.2):
            name, before = self.declare("double", "t")
            text = f"{before}{name} = {self.value()};"
            self.scalars.append(name)
            return text
        value = f"dot(l, a + i, b + {self.index()})" if depth < 2 and self.flip(0.15) else ""
        return f"{self.own()} {self.pick('=', '=', '+=')} {value or self.value()};"

    def block(self, depth: int) -> str:
        known = len(self.scalars)
        text = "\n".join(self.statement(depth) for _ in range(self.chance.choice((1, 1, 2, 3))))
        del self.scalars[known:]
        return text

    def contraction(self) -> str:
        """Rows and columns that share operands, in one of the orders that people write."""
        columns, depths = self.header(self.flip(0.7)), [self.header(True)]
        j, k = self.indices
        if self.flip(0.2):
            inner, before = self.declare("int", "q")
            depths.append(f"for ({before}{inner} = 0; {inner} < 3; {inner}++)")
            k = f"({k} + {inner})"
        left = self.pick(f"a[i * l + {k}]", f"a[{k} * n + i]", f"at(a, i, l, {k})")
        right = self.pick(f"b[{k} * m + {j}]", f"b[{j} * l + {k}]", f"a[{j} * l + {k}] * b[{k}]")
        term = self.pick(f"{left} * {right}", f"fabs({left} - {right})", f"{left} * {right} + {k}")
        place, deep = self.own(j), " ".join(depths)
        if self.flip(0.3):
            other = self.own(self.pick(f"{k} * 73 + {j} + 9", f"{k} * m + {j} + m", f"{j} + 1", f"{k} + 80"))
            both = f"{place} += w * {self.pick(right, other)}; {other} += w;"
            if self.flip(0.5):
                return f"{deep} {{\ndouble w = {left};\n{columns} {{ {both} }}\n}}"
            aside = self.own(self.pick("80", "m", "1"))
            return f"{deep} {{\n{aside} += {left};\n{columns} {place} += {term};\n}}"
        if self.flip(0.3):
            return f"{columns} {place} = a[i];\n{deep} {columns} {place} += {term};"
        skip = f"if ((i + {j}) % 5 == 0) continue;" if self.flip(0.2) else ""
        if self.flip(0.3):
            return f"{columns} {{\n{skip}\n{deep} {place} += {term};\n{place} /= 3;\n}}"
        return (
            f"{columns} {{\n{skip}\ndouble old = {place}, sum = {self.pick('0', 'old')};\n"
            f"{deep} sum += {term};\n{place} = sum - old * b[{j}];\n}}"
        )

    def function(self, name: str) -> str:
        body = self.contraction() if self.flip(0.3) else self.block(0)
        self.indices.clear()
        if self.flip(0.2):  # rounds that only lanes can share, since each needs the one before
            body = f"for (int round = 0; round < 2; round++) {{\n{self.own('0')} += {self.own('7')};\n{body}\n}}"
        mine = "double *mine = out + i * stride;\n" if self.layout == "pointer" else ""
        if self.layout == "work":
            mine = "double work[ROOM];\nfor (int e = 0; e < ROOM; e++) work[e] = a[e];\n"
            body += "\nfor (int e = 0; e < ROOM; e++) out[i * stride + e] = work[e];"
        directive, total = "parallel_for", ""
        if self.flip(0.2):
            directive = "parallel_reduce(+ : total)"
            total = f"total += 1;\n{self.header()} total += i ^ {self.indices.pop()};\n"
        outer = "for (int i = 0; i < n; i++) {"
        if self.flip(0.3):  # nothing can prove this one independent, so it is watched
            outer = "for (int row = 0; row < n; row++) {\nconst int i = row ^ zeros[row];"
        return (
            f"static void {name}(struct job job, const double *a, const double *b, double *out,\n"
            "double **rows, const int *length) {\n"
            "int n = job.n, m = job.m, l = job.l, stride = job.stride;\nlong total = 0;\n"
            f"{' '.join(self.declared)}\n#pragma kpar {directive}\n"
            f"{outer}\n{mine}{total}{body}\n}}\nout[n * ROOM] = total;\n}}\n"
        )


def main(seed: str, count: str = "12") -> None:
    chance = random.Random(int(seed))
    names = [f"kernel{number}" for number in range(int(count))]
    print(PRELUDE)
    for name in names:
        print(Nest(chance).function(name))
    print(f"static kernel *const kernels[] = {{{', '.join(names)}}};")
    sizes = [(chance.randint(17, 39), chance.randint(33, 70), chance.randint(17, 70))]
    sizes += [(chance.randint(2, 20), chance.randint(9, 32), chance.randint(9, 32))]
    sizes += [(3, chance.randint(0, 2), chance.randint(0, 40)), (1, 35, 19), (1, 21, 33)]
    print(DRIVER.replace("JOBS", ", ".join(f"{{{n}, {m}, {deep}, ROOM}}" for n, m, deep in sizes)))


if __name__ == "__main__":
    main(*sys.argv[1:])
