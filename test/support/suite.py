"""Runs the lint and every test of a finished build, and prints the counts last.

Usage: suite.py BUILD

The lint counts as one test.
"""

from __future__ import annotations

import json
import subprocess
import sys
from pathlib import Path

from lint import lint


def run_lit(build: Path) -> list[str]:
    """Returns lit's result code for each test, and says why any was skipped."""
    report = build / "test" / "results.json"
    report.unlink(missing_ok=True)
    command = [sys.executable, str(build / "lit"), "-sv", "-o", str(report)]
    subprocess.run([*command, str(build / "test")], check=False)
    if not report.exists():
        return ["FAIL"]
    tests = json.loads(report.read_text())["tests"]
    for test in tests:
        if test["code"] == "UNSUPPORTED":
            print(f"skipped {test['name'].split(' :: ')[-1]}: {test['output']}")
    return [test["code"] for test in tests]


def main() -> int:
    build = Path(sys.argv[1]).resolve()
    codes = ["PASS" if all(lint(build, [])) else "FAIL"]
    print(f"lint: {codes[0]}", flush=True)
    codes += run_lit(build)
    passed, skipped = codes.count("PASS"), codes.count("UNSUPPORTED")
    failed = len(codes) - passed - skipped
    print(f"{passed} passed, {failed} failed, {skipped} skipped")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
