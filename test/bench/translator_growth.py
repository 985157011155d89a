"""The wall time and peak memory of kpar-translate alone, on kernels that grow in one direction."""

from __future__ import annotations

import argparse
import os
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path
from typing import Callable, Iterable

STORES, DEPTH, POINTERS = 5000, 500, 2**15
COLUMN = 24


def lines(parts: Iterable[str]) -> str:
    return "".join(f"{part}\n" for part in parts)


def kernel(parameters: str, body: Iterable[str]) -> str:
    head = [f"void run(long n, {parameters}) {{", "#pragma kpar parallel_for"]
    return lines([*head, "for (long i = 0; i < n; i++) {", *body, "}", "}"])


def stores_at_offsets(count: int) -> str:
    return kernel("double *a", (f"a[{count} * i + {k}] = i + {k};" for k in range(count)))


def stores_in_planes(count: int) -> str:
    """The distance between two stores is not a constant."""
    return kernel("double *a", (f"a[{k} * n + i] = i + {k};" for k in range(count)))


def stores_after_loads(count: int) -> str:
    cells = [f"a[{count} * i + {k}]" for k in range(count)]
    return kernel("double *a", (f"{cells[k]} = {cells[k - 1]} + 1;" for k in range(count)))


def stores_to_members(count: int) -> str:
    record = lines(["struct record {", *(f"double m{k};" for k in range(count)), "};"])
    return record + kernel("struct record *r", (f"r[i].m{k} = i + {k};" for k in range(count)))


def stores_to_arrays(count: int) -> str:
    """The arrays lie in a struct, since a GPU kernel takes at most 4 KiB of arguments."""
    fields = lines(["struct fields {", *(f"double a{k}[1024];" for k in range(count)), "};"])
    return fields + kernel("struct fields *f", (f"f->a{k}[i] = i + {k};" for k in range(count)))


def stores_via_pointers(count: int) -> str:
    """Any two of them may overlap."""
    block = lines(["struct block {", *(f"double *a{k};" for k in range(count)), "};"])
    stores = (f"b[i / 64].a{k}[i % 64] = i + {k};" for k in range(count))
    return block + kernel("struct block *b", stores)


NODE = "struct node { struct node *next; double value; };\n"


def chain_in_expression(depth: int) -> str:
    return NODE + kernel("struct node *p, double *out", [f"out[i] = p{'->next' * depth}->value;"])


def chain_of_locals(depth: int) -> str:
    steps = (f"struct node *p{k + 1} = p{k}->next;" for k in range(depth))
    return NODE + kernel("struct node *p0, double *out", [*steps, f"out[i] = p{depth}->value;"])


def chain_of_types(depth: int) -> str:
    """Each link has a type of its own, so the chain cannot be summed up as a cycle."""
    links = (f"struct link{k + 1} {{ struct link{k} *next; }};" for k in range(depth))
    types = lines(["struct link0 { double value; };", *links])
    body = [f"out[i] = p{'->next' * depth}->value;"]
    return types + kernel(f"struct link{depth} *p, double *out", body)


def tree(pointers: int) -> tuple[str, str]:
    """Defines `struct tree`, of doubly nested structs. Also gives the path to one of its pointers.

    A number that is no power of two is made of one such struct for each of its bits.
    """
    top = pointers.bit_length() - 1
    levels = (f"struct level{k + 1} {{ struct level{k} left, right; }};" for k in range(top))
    parts = " ".join(f"struct level{k} part{k};" for k in range(top + 1) if pointers >> k & 1)
    types = lines(["struct level0 { double *p; };", *levels, f"struct tree {{ {parts} }};"])
    return types, f"part{top}{'.right' * top}.p"


def struct_copied(pointers: int) -> str:
    types, _ = tree(pointers)
    return types + kernel("struct tree *to, const struct tree *from", ["to[i] = from[i];"])


def struct_in_local(pointers: int) -> str:
    types, leaf = tree(pointers)
    return types + kernel("const struct tree *t", ["struct tree own = *t;", f"own.{leaf}[i] = i;"])


def struct_by_value(pointers: int) -> str:
    types, leaf = tree(pointers)
    helper = f"static void set(struct tree t, long i) {{ t.{leaf}[i] = i; }}\n"
    return types + helper + kernel("const struct tree *t", ["set(*t, i);"])


def struct_by_pointer(pointers: int) -> str:
    types, leaf = tree(pointers)
    helper = f"static void set(const struct tree *t, long i) {{ t->{leaf}[i] = i; }}\n"
    return types + helper + kernel("const struct tree *t", ["set(t, i);"])


def struct_walked(pointers: int) -> str:
    """A function for each level calls the one below twice, so the kernel follows every pointer."""
    types, _ = tree(pointers)
    levels = range(pointers.bit_length())
    values = ["*t->p", *(f"sum{k}(&t->left) + sum{k}(&t->right)" for k in levels)]
    sums = (f"double sum{k}(const struct level{k} *t) {{ return {values[k]}; }}" for k in levels)
    total = " + ".join(f"sum{k}(&t[i].part{k})" for k in levels if pointers >> k & 1)
    return types + lines(sums) + kernel("const struct tree *t, double *out", [f"out[i] = {total};"])


GENERATORS: dict[Callable[[int], str], int] = {
    stores_at_offsets: STORES,
    stores_in_planes: STORES,
    stores_after_loads: STORES,
    stores_to_members: STORES,
    stores_to_arrays: STORES,
    stores_via_pointers: STORES,
    chain_in_expression: DEPTH,
    chain_of_locals: DEPTH,
    chain_of_types: DEPTH,
    struct_copied: POINTERS,
    struct_in_local: POINTERS,
    struct_by_value: POINTERS,
    struct_by_pointer: POINTERS,
    struct_walked: POINTERS,
}


def preprocess(source: Path) -> Path:
    """As kparcc does, with the macros from which the translator learns the dialect."""
    flat = source.with_suffix(".i")
    subprocess.run(["gcc", "-O2", "-E", "-dD", source, "-o", flat], check=True)
    return flat


def translator_command(build: Path, flat: Path) -> list[str]:
    program = build / "libexec" / "kpar" / "kpar-translate"
    outputs = [f"--host-out={flat.with_suffix('.host.i')}", f"--device-out={flat.with_suffix('.cu')}"]
    return [str(program), "--host=gcc", "--cuda", *outputs, str(flat)]


def measure(command: list[str], timeout: float) -> tuple[str, bool]:
    """A cell of the table, and whether the translator succeeded in time."""
    start = time.monotonic()
    with subprocess.Popen(command) as process:
        timer = threading.Timer(timeout, process.kill)
        timer.daemon = True
        timer.start()
        _, status, usage = os.wait4(process.pid, 0)
        timer.cancel()
    seconds, mebibytes = time.monotonic() - start, usage.ru_maxrss / 1024
    if status and seconds < timeout:
        return "failed", False
    return f"{'>' if status else ''}{seconds:.2f} s {mebibytes:5.0f} MiB", not status


def print_row(name: str, size: object, cells: Iterable[object]) -> None:
    print(f"{name:20}{size:>6}", *(f"{cell!s:>{COLUMN}}" for cell in cells), flush=True)


def run_sizes(generate: Callable[[int], str], options: argparse.Namespace, folder: Path) -> bool:
    """A build that fails at one size is spared the larger ones. Returns whether none failed."""
    full = GENERATORS[generate] // options.shrink
    going = [True] * len(options.builds)
    for size in (max(full // part, 1) for part in (10, 2, 1)):
        source = folder / f"{generate.__name__}_{size}.c"
        source.write_text(generate(size))
        flat = preprocess(source)
        cells = ["-"] * len(going)
        for k, build in enumerate(options.builds):
            if going[k]:
                cells[k], going[k] = measure(translator_command(build, flat), options.timeout)
        print_row(generate.__name__, size, cells)
    return all(going)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("builds", nargs="+", type=Path, metavar="BUILD", help="a column for each")
    parser.add_argument("--only", default="", metavar="WORD", help="kernels whose name holds it")
    parser.add_argument("--timeout", type=float, default=30, help="seconds for each run")
    parser.add_argument("--shrink", type=int, default=1, metavar="N", help="divide the sizes by N")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep sources and outputs there")
    options = parser.parse_args()
    if options.timeout <= 0 or options.shrink < 1:
        parser.error("--timeout and --shrink must be positive")
    if not any(options.only in generate.__name__ for generate in GENERATORS):
        parser.error(f"the kernels are {', '.join(generate.__name__ for generate in GENERATORS)}")
    return options


def main() -> int:
    options = parse_arguments()
    chosen = [generate for generate in GENERATORS if options.only in generate.__name__]
    print_row("kernel", "size", options.builds)
    with tempfile.TemporaryDirectory() as temporary:
        folder = options.keep or Path(temporary)
        folder.mkdir(parents=True, exist_ok=True)
        results = [run_sizes(generate, options, folder) for generate in chosen]
    return 0 if all(results) else 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"translator_growth.py: {error}")
