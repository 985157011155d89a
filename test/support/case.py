"""One test program with what it must print, and how to run and judge it."""

from __future__ import annotations

import json
import os
import re
import subprocess
from pathlib import Path
from typing import Mapping, NamedTuple, Sequence

TIMEOUT = 120.0
NOTICE = re.compile(r"^kpar: (?!error)", re.M)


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
    falls_back: str  # why the runtime must decline the GPU, and say so
    launches: list[str]  # the backends on which it must launch a kernel

    def run(
        self,
        command: Sequence[str],
        environment: Mapping[str, str],
        folder: Path,
        timeout: float = TIMEOUT,
    ) -> Outcome:
        settings = {**environment, **self.environment}
        return execute([*command, *self.arguments], settings, folder, timeout)

    def on_gpu(self) -> dict[str, str]:
        """Falling back is an error under KPAR_BACKEND=cuda. An empty setting counts as unset."""
        return {"KPAR_BACKEND": "" if self.falls_back else "cuda"}

    def launch_faults(
        self, program: str, environment: Mapping[str, str], folder: Path, witness: Path
    ) -> list[str]:
        """Runs the program until witness.c sees a kernel on the environment's backend.

        This is a run of its own, since the judged runs must take the paths of a run without tools.
        """
        backend = environment["KPAR_BACKEND"]
        if backend not in self.launches:
            return []
        proof = folder / f"launched-on-{backend}"
        proof.unlink(missing_ok=True)
        tool = {"KPAR_TOOLS_LIBS": witness, "KPAR_WITNESS": backend, "KPAR_WITNESS_FILE": proof}
        settings = {**environment, **self.environment, **{k: str(v) for k, v in tool.items()}}
        execute([program, *self.arguments], settings, folder)
        return [] if proof.exists() else [f"launched no kernel on the {backend} backend"]

    def faults(self, outcome: Outcome, on_gpu: bool) -> list[str]:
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
        if on_gpu and self.falls_back and not NOTICE.search(outcome.stderr):
            found.append("did not say on stderr that it fell back to the host")
        return found + outcome.stderr.splitlines()[:12] if found else []


def save(cases: list[Case], folder: Path) -> None:
    (folder / "cases.json").write_text(json.dumps([case._asdict() for case in cases]))


def load(folder: Path) -> list[Case]:
    """Empty if the program did not build."""
    path = folder / "cases.json"
    return [Case(**fields) for fields in json.loads(path.read_text())] if path.exists() else []
