"""The lint: clang-format, clang-tidy, shellcheck and mypy over the project's files.

Usage: lint.py BUILD [--fix] [PATH...]
"""

from __future__ import annotations

import argparse
import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
FOLDERS = ("translator", "runtime", "include", "test", "docs", ".bootstrap")
C_FAMILY = (".c", ".h", ".cpp", ".hpp", ".cu", ".cuh")

# A file that is wrong on purpose, or whose layout is what it tests, says so with its reason.
EXEMPT = re.compile(rb"RUN:.*%refused|lint: exempt, \w")
# Formatting would move the lines that such a test names, or break up its directives.
LAYOUT_MATTERS = re.compile(rb"__LINE__|@LINE|\.c:\d|%s:\d|# *pragma kpar(.{85}|.*\\$)", re.M)
# A twentieth of the analyzer's default: with that, it alone takes minutes.
ANALYZER_BUDGET = ("-Xclang", "-analyzer-config", "-Xclang", "max-nodes=11000")
# Clang's headers make every check cost seconds a file, and the analyzer minutes.
CXX_CHECKS = (
    "-*,bugprone-dangling-handle,bugprone-string-constructor,bugprone-use-after-move,"
    "misc-redundant-expression,performance-for-range-copy,performance-move-const-arg,"
    "readability-misleading-indentation"
)
PROGRAM_FLAGS = ("-std=gnu2x", f"-I{ROOT / 'include'}", f"-I{ROOT / 'runtime'}")
MPI_FLAGS = [f"-isystem{folder}" for folder in Path("/usr/include").glob("*/mpi")]


def project_files(within: list[Path]) -> list[Path]:
    files = [ROOT / "bootstrap", ROOT / ".ci" / "run"]
    files += [path for folder in FOLDERS for path in sorted((ROOT / folder).rglob("*"))]
    return [
        path
        for path in files
        if path.is_file()
        and any(path.is_relative_to(folder.resolve()) for folder in within or [ROOT])
        and not path.is_relative_to(ROOT / "test" / "refused")
        and not (path.suffix in C_FAMILY and EXEMPT.search(path.read_bytes()))
    ]


def is_formatted(path: Path) -> bool:
    if path.suffix not in C_FAMILY:
        return False
    return not (path.is_relative_to(ROOT / "test") and LAYOUT_MATTERS.search(path.read_bytes()))


def interpreter(path: Path) -> str:
    line = path.read_bytes().split(b"\n", 1)[0].decode(errors="replace")
    return os.path.basename(line.split()[-1]) if line.startswith("#!") else ""


def tidy_commands(files: list[Path], build: Path) -> list[list[str]]:
    """Slowest first, so that the last ones fill the cores evenly."""
    entries = json.loads((build / "compile_commands.json").read_text())
    built = {Path(entry["file"]).resolve() for entry in entries}
    tidy = ["clang-tidy-19", "--quiet", "--extra-arg=-w"]
    listed = [*tidy, "-p", str(build)]
    front_end = ROOT / "translator" / "clang"
    cxx = [path for path in files if path.is_relative_to(front_end) and path.suffix == ".cpp"]
    c = [path for path in files if path in built and path.suffix == ".c"]
    commands = []
    if cxx:  # Clang's headers take ten seconds a unit, so the front end is checked as one.
        last = front_end / "parse.cpp"
        included = [f"--extra-arg=-include{path}" for path in cxx if path != last]
        commands.append([*listed, f"--checks={CXX_CHECKS}", *included, str(last)])
    budget = [f"--extra-arg={word}" for word in ANALYZER_BUDGET]
    commands += [[*listed, *budget, str(path)] for path in c]

    # Programs that lit compiles.
    programs = [str(path) for path in files if path.suffix == ".c" and path not in built]
    for first in range(0, len(programs), 20):
        commands.append([*tidy, *programs[first : first + 20], "--", *PROGRAM_FLAGS, *MPI_FLAGS])
    return commands


def checks_test_programs(command: list[str]) -> bool:
    return set(PROGRAM_FLAGS) <= set(command)


def commands_for(files: list[Path], build: Path) -> list[list[str]]:
    python = [str(path) for path in files if path.suffix == ".py" or "python" in interpreter(path)]
    shell = [str(p) for p in files if p.suffix == ".sh" or interpreter(p) in ("sh", "bash")]
    commands = tidy_commands(files, build)
    # Scripts import their neighbours, and those of different folders may share a name.
    for folder in sorted({os.path.dirname(path) for path in python}):
        scripts = [path for path in python if os.path.dirname(path) == folder]
        commands += [["mypy", "--strict", f"--cache-dir={build / 'mypy'}", *scripts]]
    return commands + ([["shellcheck", "--external-sources", *shell]] if shell else [])


def passes(command: list[str]) -> bool:
    done = subprocess.run(
        command, cwd=ROOT, capture_output=True, errors="replace", text=True, check=False
    )
    failed = done.returncode != 0
    # A test program may need flags of its own to compile, so there only the checks' findings count.
    if done.returncode == 1 and checks_test_programs(command):
        failed = "-warnings-as-errors]" in done.stdout
    if failed:
        print(f"lint: {command[0]} failed\n{done.stdout}{done.stderr}", end="", flush=True)
    return not failed


def lint(build: Path, within: list[Path], fix: bool = False) -> list[bool]:
    """Returns whether each check passed."""
    files = project_files(within)
    sources = [str(path) for path in files if is_formatted(path)]
    formatter = ["clang-format-19", *(["-i"] if fix else ["--dry-run", "-Werror"]), *sources]
    results = [passes(formatter)] if sources else []
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return results + list(pool.map(passes, commands_for(files, build.resolve())))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("paths", type=Path, nargs="*")
    parser.add_argument("--fix", action="store_true", help="let clang-format rewrite the files")
    options = parser.parse_intermixed_args()
    return 0 if all(lint(options.build, options.paths, options.fix)) else 1


if __name__ == "__main__":
    sys.exit(main())
