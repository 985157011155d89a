#!/usr/bin/env python3
"""Runs the programs of a GPU bundle, in which this file is called `run`."""

from __future__ import annotations

import argparse
import os
import re
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from case import Case, library_path, load

ROOT = Path(__file__).resolve().parent
TOOLS = ("memcheck", "racecheck", "synccheck")
SANITIZER_STATUS = 86
SKIP_STATUS = 77  # the machine lacks something, which the program names on stderr


class Result(NamedTuple):
    verdict: str
    lines: list[str]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description="Runs kpar's tests on this machine's GPU.")
    parser.add_argument("patterns", nargs="*", help="run only the tests whose names match one")
    parser.add_argument("-j", "--jobs", type=int, default=min(os.cpu_count() or 1, 8))
    parser.add_argument("--timeout", type=float, default=60, help="seconds for each run")
    parser.add_argument("--list", action="store_true", help="print the names and stop")
    for tool in TOOLS:
        parser.add_argument(
            f"--{tool}",
            dest="tools",
            action="append_const",
            const=tool,
            help=f"run under compute-sanitizer's {tool}",
        )
    return parser.parse_args()


def find_sanitizer() -> str:
    folders = [os.environ["PATH"], os.environ.get("CUDA_HOME", "/usr/local/cuda") + "/bin"]
    found = shutil.which("compute-sanitizer", path=os.pathsep.join(folders))
    return found or sys.exit("compute-sanitizer is not on PATH or in $CUDA_HOME/bin")


def run_case(case: Case, folder: Path, tool: str, timeout: float) -> Result:
    excuse = case.no_sanitizer or (case.no_racecheck if tool == "racecheck" else "")
    if tool and excuse:
        return Result("skipped", [excuse])
    command = [str(folder / "program")]
    log = folder / f"{tool}.log"
    if tool:
        # The runtime probes pointers with driver calls that may fail, and checks every call itself.
        options = ["--report-api-errors", "no", "--require-cuda-init", "no"]
        options += ["--log-file", log.name, "--error-exitcode", str(SANITIZER_STATUS)]
        command = [find_sanitizer(), "--tool", tool, *options, *command]
    environment = {**case.on_gpu(), **library_path(ROOT)}
    outcome = case.run(command, environment, folder, timeout)
    if outcome.status == SKIP_STATUS != case.status:
        return Result("skipped", outcome.stderr.splitlines()[-1:])
    faults = case.faults(outcome, on_gpu=True)
    if not tool:
        faults += case.launch_faults(command[0], environment, folder, ROOT / "witness.so")
    report = log.read_text(errors="replace") if tool and log.exists() else ""
    if re.search(r"SUMMARY: [1-9]", report):  # warnings too, which leave the status alone
        faults.append(f"{tool} found something")
    if faults:
        return Result("failed", faults + report.splitlines()[1:13])
    return Result("passed", [])


def run_one(folder: Path, tool: str, timeout: float) -> Result:
    """The result of the program's first case that does not pass, or else of its last."""
    result = Result("failed", ["did not build"])
    for case in load(folder):
        result = run_case(case, folder, tool, timeout)
        if result.verdict != "passed":
            break
    return result


def main() -> int:
    options = parse_arguments()
    folders = [
        folder
        for folder in sorted((ROOT / "tests").iterdir())
        if any(re.search(pattern, folder.name) for pattern in options.patterns or [""])
    ]
    if options.list:
        print(*(folder.name for folder in folders), sep="\n")
        return 0
    counts = {"passed": 0, "failed": 0, "skipped": 0}
    for tool in options.tools or [""]:
        with ThreadPoolExecutor(options.jobs) as pool:
            runs = [pool.submit(run_one, folder, tool, options.timeout) for folder in folders]
            for folder, run in zip(folders, runs):
                verdict, lines = run.result()
                counts[verdict] += 1
                if lines:
                    title = f"{verdict.upper()} {folder.name} {tool}".rstrip()
                    print(title, *(line[:200] for line in lines), sep="\n  ", flush=True)
    print(", ".join(f"{count} {verdict}" for verdict, count in counts.items()))
    return 0 if counts["passed"] and not counts["failed"] else 1


if __name__ == "__main__":
    sys.exit(main())
