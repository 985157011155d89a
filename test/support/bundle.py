"""Packs the tests' programs into BUILD/gpu-bundle, for a machine that has a GPU but no LLVM.

lit runs the tests that have such programs, in a mode in which program.py packs each one.
"""

from __future__ import annotations

import argparse
import re
import shutil
import subprocess
import sys
from pathlib import Path

SUPPORT = Path(__file__).resolve().parent
JOINS = re.compile(r"RUN:.*%(same|ok|gpu-case)\b")


def joining_tests() -> list[Path]:
    """Relative to the folder of tests."""
    return [
        path.relative_to(SUPPORT.parent)
        for path in sorted(SUPPORT.parent.rglob("*"))
        if path.suffix in (".c", ".test") and JOINS.search(path.read_text(errors="replace"))
    ]


def copy_libraries(build: Path, bundle: Path) -> None:
    """The runtime, the witness, and GCC's OpenMP library, which a machine may lack."""
    query = ["cc", "-print-file-name=libgomp.so.1"]
    openmp = Path(subprocess.run(query, capture_output=True, text=True, check=True).stdout.strip())
    witness = build / "test" / "support" / "witness.so"
    for library in [*(build / "lib").glob("libkpar.so*"), witness, openmp]:
        if library.is_absolute():
            shutil.copy(library, bundle)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lit", required=True)
    parser.add_argument("--build", required=True, type=Path)
    parser.add_argument("--arch", required=True)
    options = parser.parse_args()

    build = options.build.resolve()
    bundle = build / "gpu-bundle"
    shutil.rmtree(bundle, ignore_errors=True)
    (bundle / "tests").mkdir(parents=True)
    shutil.copy(SUPPORT / "runner.py", bundle / "run")
    shutil.copy(SUPPORT / "case.py", bundle)
    copy_libraries(build, bundle)

    parameters = [f"-Dbundle={bundle / 'tests'}", f"-Darch={options.arch}"]
    tests = [str(build / "test" / test) for test in joining_tests()]
    lit = subprocess.run([sys.executable, options.lit, "-sv", *parameters, *tests], check=False)
    programs = len(list(bundle.glob("tests/*/program")))
    size = sum(path.stat().st_size for path in bundle.rglob("*") if path.is_file())
    print(f"{bundle}: {programs} programs, {size / 2**20:.1f} MiB")
    return lit.returncode


if __name__ == "__main__":
    sys.exit(main())
