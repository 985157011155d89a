"""Builds random loops, of which some have a dependence, and judges what kpar says of each.

A serial run here, in Python, notes which iteration uses which element. kpar must refuse each loop in
which one iteration changes what another reads, or run it in order. It must say nothing of a loop in
which no two iterations meet. Every loop that builds must give the result of plain cc. On the host,
one thread runs a `simd` loop or a team, so there only the result counts.
"""

from __future__ import annotations

import argparse
import os
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from random import Random

SIZE = 4096
MIDDLE = SIZE // 2
KEYS = 64

PREAMBLE = f"""\
#include <stdio.h>
#define min(a, b) ((a) < (b) ? (a) : (b))
#define max(a, b) ((a) < (b) ? (b) : (a))
static unsigned block[2 * {SIZE}];
static void reset(void) {{
  for (unsigned k = 0; k < 2 * {SIZE}; k++) block[k] = k * 2654435761u;
}}
static void report(int number) {{
  unsigned hash = 0;
  for (int k = 0; k < 2 * {SIZE}; k++) hash = hash * 31 + block[k];
  printf("%d %u\\n", number, hash);
}}
static unsigned get(const unsigned *p, int at) {{ return p[at]; }}
"""


@dataclass
class Access:
    pointer: str
    subscript: str  # means the same in C and in Python, with / for //

    def text(self) -> str:
        return f"{self.pointer}[{self.subscript}]"


@dataclass
class Loop:
    number: int
    rank: int  # parallel loops; with one, j may still be an inner loop's index
    inner: tuple[str, str, str] | None  # the first j, its bound and its step
    guard: str | None
    updates: bool
    store: Access
    loads: list[Access]
    values: dict[str, int]  # n, m, s, and where a and b point
    keys: list[int]
    starts: list[int]
    rows: list[int]  # where each points
    form: str  # parallel_for, parallel_scan, team or simd


def subscript(random: Random, has_j: bool) -> str:
    forms = ["i", "i", "i", "2 * i", "i + s", "n - i", "i / 2", "key[i]", "i % 5", "(i ^ 1)", "s * i"]
    if has_j:
        forms = ["i * m + j"] * 4 + ["j * n + i", "i * 8 + j", "i + j", "key[i] * m + j", "i * s + j"]
        forms += ["j", "j", "key[j]", "i * m + j / 2", "start[i] + j", "i * n + j", "j * n + i"]
    return f"{random.choice(forms)} + {random.choice([0, 0, 0, 1, -1, 8, 100])}"


def make_access(random: Random, has_j: bool, pointers: str) -> Access:
    if random.random() < 0.75:
        return Access(random.choice(pointers), subscript(random, has_j))
    row = random.choice(["i", "i", "i + 1", "key[i]", "i / 2"])
    return Access(f"rows[{row}]", random.choice(["j", "j", "j + 1"] if has_j else ["0", "3", "s", "i % 2"]))


def make_loop(random: Random, number: int) -> Loop:
    has_j = random.random() < 0.5
    store = make_access(random, has_j, "a")
    pointer = store.pointer if store.pointer != "a" else random.choice("abb")
    near = Access(pointer, store.subscript + random.choice(["", "", "", " + 1", " - m"]))
    if has_j and store.pointer == "a" and "[" not in store.subscript and random.random() < 0.3:
        near = Access("a", store.subscript.translate(str.maketrans("ij", "ji")))
    loads = [random.choice([near, make_access(random, has_j, "abb")]) for _ in range(random.randint(1, 2))]
    guards = ["i > 0", "i % 2 == 0", "key[i] < 20", "i < s", "(i + s) % 3", "(i & 1) != 0"]
    guard = random.choice(guards + ["(i + j) % 2 == s % 2"] * 3 * has_j) if random.random() < 0.55 else None
    values = {"n": random.randint(9, 20), "m": random.randint(5, 8), "s": random.choice([0, 1, 2, 9, 40])}
    values |= {"a": MIDDLE, "b": MIDDLE + random.choice([0, 0, 1, -3, 150, SIZE, SIZE, SIZE])}
    keys = random.sample(range(KEYS), KEYS) if random.random() < 0.6 else random.choices(range(KEYS), k=KEYS)
    starts = sorted(random.choices(range(KEYS), k=values["n"] + 1))
    if random.random() < 0.3:
        starts[random.randrange(len(starts))] = random.randrange(KEYS)
    width = values["m"] + random.choice([0, 0, 1, 20, -1])
    rows = [MIDDLE + width * k for k in random.choice([keys, range(KEYS + 1), range(KEYS, -1, -1)])]
    rank = random.choice([1, 2]) if has_j else 1
    form = random.choice(["parallel_for"] * 3 + (["team"] * 3 if rank == 2 else ["parallel_scan", "simd"]))
    by_ones = [("0", "i + 1"), ("0", "i"), ("i", "n"), ("i + 1", "n"), ("0", "key[i] % 8"), *[("start[i]", "start[i + 1]")] * 3]
    by_ones += [("i * m", "min(i * m + m, 3 * n)"), ("0", "min(m, i)"), ("i", "min(n, i + s)"), ("0", "max(s % 10, i)")]
    ragged = [(first, bound, "1") for first, bound in by_ones]
    ragged += [("(i + s) % 2", "m", "2"), ("0", "m", "s + 1"), ("0", "n", "m"), ("i", "2 * n", "n"), ("0", "m", "i + 1")]
    inner = random.choice([("0", "m", "1")] * 6 + ragged * (rank == 1 or form == "team")) if has_j else None
    return Loop(number, rank, inner, guard, random.random() < 0.4, store, loads, values, keys, starts, rows, form)


def definition(loop: Loop) -> str:
    """On lines of their own, so that a message's line number tells the loop."""
    operands = [loop.loads[0].text(), *(f"get({a.pointer}, {a.subscript})" for a in loop.loads[1:])]
    body = f"{loop.store.text()} {'+=' if loop.updates else '='} {' + '.join(operands)} + i;"
    guard = f"if ({loop.guard}) " if loop.guard else ""
    inner = "for (int j = {}; j < {}; j += {}) ".format(*loop.inner) if loop.inner else ""
    if loop.rank == 1 and loop.number % 2:
        inner = re.sub(r"min\((.*), (.*)\);", r"\1 && j < \2;", inner)
    directive = {"parallel_for": f"parallel_for collapse({loop.rank})", "parallel_scan": "parallel_scan(+ : t)"}
    skips = loop.guard and loop.number % 3 == 0 and loop.form != "parallel_scan"
    statement = f"{inner}{{ if (!({loop.guard})) continue; {body} }}" if skips else f"{inner}{guard}{body}"
    if loop.form == "team":
        statement = f'{{ _Pragma("kpar parallel_for") {statement} }}'
    if loop.form == "parallel_scan":
        statement = f'{{ t += i; _Pragma("kpar final") {statement.replace("+ i;", "+ t;")} }}'
    return (
        f"void loop{loop.number}(unsigned *a, const unsigned *b, const long *key, const int *start, "
        f"unsigned **rows, int n, int m, int s) {{ int t = 0;\n"
        f"#pragma kpar {directive.get(loop.form, loop.form)}\n"
        f"  for (int i = 0; i < n; i++) {statement} }}\n"
    )


def call(loop: Loop) -> str:
    v = loop.values
    keys, starts = (", ".join(map(str, numbers)) for numbers in (loop.keys, loop.starts))
    rows = ", ".join(f"block + {at}" for at in loop.rows)
    tables = f"static const long key[] = {{{keys}}}; static int start[] = {{{starts}}}; static unsigned *rows[] = {{{rows}}};"
    arguments = f"block + {v['a']}, block + {v['b']}, key, start, rows, {v['n']}, {v['m']}, {v['s']}"
    return f"{{ {tables} reset(); loop{loop.number}({arguments}); report({loop.number}); }}\n"


def program(loops: list[Loop]) -> str:
    return PREAMBLE + "".join(map(definition, loops)) + "int main(void) {\n" + "".join(map(call, loops)) + "}\n"


Users = dict[int, set[tuple[int, int]]]


def run_serially(loop: Loop, rank: int) -> tuple[Users, Users, Users]:
    """For each element, the iterations that read it, that store to it, and that change it."""
    readers: Users = {}
    writers: Users = {}
    changers: Users = {}
    memory: dict[int, int] = {}
    accesses = [loop.store, *loop.loads, *[loop.store] * loop.updates]
    codes = [compile(f"{a.pointer} + ({a.subscript})".replace("/", "//"), "", "eval") for a in accesses]
    for i in range(loop.values["n"]):
        names = {**loop.values, "key": loop.keys, "start": loop.starts, "rows": loop.rows, "i": i}
        first, bound, step = loop.inner or ("0", "1", "1")
        for j in range(eval(first, names), eval(bound, names), eval(step, names)):
            names["j"] = j
            if loop.guard and not eval(loop.guard, names):
                continue
            stored, *loaded = places = [eval(code, names) for code in codes]
            old, *operands = (memory.get(at, at * 2654435761 % 2**32) for at in places)
            memory[stored] = (sum(operands) + (i * (i + 1) // 2 if loop.form == "parallel_scan" else i)) % 2**32
            uses = [(writers, stored), *[(changers, stored)] * (memory[stored] != old), *((readers, at) for at in loaded)]
            for users, at in uses:
                users.setdefault(at, set()).add((i, j if rank == 2 else 0))
    return readers, writers, changers


def verdict(loop: Loop, rank: int) -> str:
    """'dependent', 'independent', or 'shares' if iterations meet in a way whose order may not show."""
    readers, writers, changers = run_serially(loop, rank)
    if any(at in readers and len(who | readers[at]) > 1 for at, who in changers.items()):
        return "dependent"
    return "shares" if any(len(who | readers.get(at, set())) > 1 for at, who in writers.items()) else "independent"


def named_in(messages: str, pattern: str, loops: list[Loop]) -> set[int]:
    places = (int(line) - PREAMBLE.count("\n") - 1 for line in re.findall(pattern, messages, re.M))
    return {loops[place // 3].number for place in places}


def run(command: list[str], folder: str) -> subprocess.CompletedProcess[str]:
    settings = {**os.environ, "OMP_NUM_THREADS": "8", "OMP_WAIT_POLICY": "passive"}
    return subprocess.run(command, cwd=folder, env=settings, text=True, capture_output=True, check=False)


def try_loops(kparcc: list[str], loops: list[Loop], folder: str) -> tuple[set[int], set[int], set[int]]:
    """The numbers of those that are refused, that run in order, and that give another result."""
    source = Path(folder, "loops.c")
    source.write_text(program(loops))
    checked = run([*kparcc, "-w", "--kpar-emit=host", "loops.c"], folder)
    refused = named_in(checked.stderr, r"^loops\.c:(\d+):\d+: error", loops)
    loops = [loop for loop in loops if loop.number not in refused]
    source.write_text(program(loops))
    subprocess.run(["cc", "-w", "loops.c", "-o", "plain"], cwd=folder, check=True)
    subprocess.run([*kparcc, "-w", "loops.c", "-o", "kpar"], cwd=folder, check=True)
    wanted, got = run(["./plain"], folder), run(["./kpar"], folder)
    wrong = {int(line.split()[0]) for line in set(wanted.stdout.splitlines()) - set(got.stdout.splitlines())}
    if got.returncode:
        sys.exit(got.stderr[-1000:])
    return refused, named_in(got.stderr, r"^kpar: loops\.c:(\d+):.* in order", loops), wrong


def judge(loop: Loop, caught: bool, on_gpu: bool) -> str:
    if verdict(loop, loop.rank) == "independent":
        return "false alarms" if caught else "independent"
    if caught:
        return "caught"
    rank = 1 if loop.form == "team" and not on_gpu else loop.rank
    return "missed" if loop.form != "simd" and verdict(loop, rank) == "dependent" else "right anyway"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seed", type=int)
    parser.add_argument("count", type=int)
    parser.add_argument("kparcc", nargs=argparse.REMAINDER, help="the compiler and its options")
    options = parser.parse_args()
    random = Random(options.seed)
    loops = [make_loop(random, number) for number in range(options.count)]
    with tempfile.TemporaryDirectory() as folder:
        refused, in_order, wrong = try_loops(options.kparcc, loops, folder)
    counts = dict.fromkeys(["independent", "caught", "right anyway", "missed", "false alarms", "wrong"], 0)
    on_gpu = any(option.startswith("--kpar-cuda") for option in options.kparcc)
    for loop in loops:
        outcome = "wrong" if loop.number in wrong else judge(loop, loop.number in refused | in_order, on_gpu)
        counts[outcome] += 1
        if outcome in ("missed", "false alarms", "wrong"):
            print(f"{outcome}: {definition(loop)}  {loop.values}")
    print(", ".join(f"{count} {outcome}" for outcome, count in counts.items()))
    return int(counts["missed"] + counts["false alarms"] + counts["wrong"] > 0)


if __name__ == "__main__":
    sys.exit(main())
