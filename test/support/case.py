"""One test program with what it must print, and how to run and judge it."""

from __future__ import annotations

import json
import os
import subprocess
from pathlib import Path
from typing import Mapping, NamedTuple, Sequence

TIMEOUT = 120.0


class Outcome(NamedTuple):
    status: int | None  # None: it ran out of time
    stdout: str
    stderr: str


def execute(
    command: Sequence[str],
    environment: Mapping[str, str],
    folder: Path | None = None,
    timeout: float = TIMEOUT,
) -> Outcome:
    """Runs a command with additions to the environment."""
    try:
        done = subprocess.run(
            command,
            env={**os.environ, **environment},
            cwd=folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            errors="surrogateescape",
            timeout=timeout,
            check=False,
        )
    except subprocess.TimeoutExpired:
        return Outcome(None, "", "")
    return Outcome(done.returncode, done.stdout, done.stderr)


def library_path(folder: Path) -> dict[str, str]:
    """The addition to the environment that makes a program look there first for its libraries."""
    folders = filter(None, [str(folder), os.environ.get("LD_LIBRARY_PATH")])
    return {"LD_LIBRARY_PATH": os.pathsep.join(folders)}


def first_difference(expected: str, actual: str) -> str:
    wanted, got = expected.split("\n"), actual.split("\n")
    same = 0
    while same < min(len(wanted), len(got)) and wanted[same] == got[same]:
        same += 1
    return f"line {same + 1}: expected {wanted[same:same + 1]}, got {got[same:same + 1]}"


class Case(NamedTuple):
    arguments: list[str]
    environment: dict[str, str]
    status: int
    stdout: str | None  # None: anything
    texts: list[str]  # each is somewhere in stdout or stderr
    no_sanitizer: str  # why compute-sanitizer must leave it out
    no_racecheck: str  # or that one of its tools

    def save(self, folder: Path) -> None:
        (folder / "case.json").write_text(json.dumps(self._asdict()))

    @staticmethod
    def load(folder: Path) -> Case:
        return Case(**json.loads((folder / "case.json").read_text()))

    def run(
        self,
        command: Sequence[str],
        environment: Mapping[str, str],
        folder: Path,
        timeout: float = TIMEOUT,
    ) -> Outcome:
        settings = {**environment, **self.environment}
        return execute([*command, *self.arguments], settings, folder, timeout)

    def faults(self, outcome: Outcome) -> list[str]:
        """What is wrong with a run; empty if nothing is."""
        if outcome.status is None:
            return ["ran out of time"]
        found = []
        if outcome.status != self.status:
            found.append(f"exit status {outcome.status}, expected {self.status}")
        if self.stdout is not None and outcome.stdout != self.stdout:
            found.append(first_difference(self.stdout, outcome.stdout))
        printed = outcome.stdout + outcome.stderr
        found += [f"did not print {text!r}" for text in self.texts if text not in printed]
        return found + outcome.stderr.splitlines()[:12] if found else []
