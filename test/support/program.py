"""The substitutions %same, %ok and %gpu-case: build one program and run it on every backend.

Usage: program.py same|ok|gpu-case TEMPORARY [options] SOURCES... [flags]
"""

from __future__ import annotations

import os
import shlex
import shutil
import sys
import zlib
from pathlib import Path
from typing import Iterator

from build import BUILD, KPARCC, STANDIN, WITH_STANDIN_NVCC, WITNESS
from case import Case, execute, library_path, save

ARCHITECTURE = os.environ.get("KPAR_TEST_ARCH")  # unset without a CUDA toolkit
BUNDLE = os.environ.get("KPAR_TEST_BUNDLE")
PLAIN = ["cc", f"-I{BUILD}/include", f"-L{BUILD}/lib", "-Wno-unknown-pragmas"]

OPTIONS = (
    "--arg",
    "--each",
    "--env",
    "--falls-back",
    "--host-only",
    "--library",
    "--no-kernel",
    "--no-racecheck",
    "--no-sanitizer",
    "--no-standin",
    "--prints",
    "--status",
)
HOST_RUNS = (
    {"KPAR_BACKEND": "serial"},
    {"KPAR_BACKEND": "openmp", "OMP_NUM_THREADS": "1"},
    {"KPAR_BACKEND": "openmp", "OMP_NUM_THREADS": "2"},
    {"KPAR_BACKEND": "openmp", "OMP_NUM_THREADS": "5"},
    {"KPAR_BACKEND": "openmp", "OMP_NUM_THREADS": "8"},
    {"KPAR_BACKEND": "openmp", "OMP_NUM_THREADS": "2", "KPAR_CHECK": "1"},
)


def show(command: list[str], environment: dict[str, str]) -> str:
    return shlex.join([*(f"{name}={value}" for name, value in environment.items()), *command])


def compile_or_exit(command: list[str], environment: dict[str, str]) -> None:
    outcome = execute(command, environment, timeout=600)
    if outcome.status != 0:
        sys.exit(f"{show(command, environment)}\n{outcome.stderr}did not compile")


def report(faults: list[str], case: Case, program: str, environment: dict[str, str]) -> bool:
    """Prints the faults under the command that shows them. Returns whether there are none."""
    if faults:
        command = show([program, *case.arguments], {**environment, **case.environment})
        print(command, *faults, sep="\n  ", file=sys.stderr)
    return not faults


class Program:
    """The sources and flags of one use of a substitution, and a folder of its own."""

    def __init__(self, temporary: str, words: list[str]) -> None:
        self.options: dict[str, list[str]] = {name: [] for name in OPTIONS}
        self.words = ["-O2"]
        for word in words:
            name, _, value = word.partition("=")
            if name in self.options:
                self.options[name].append(value)
            else:
                self.words.append(word)
        test = Path(temporary)  # AREA/Output/NAME.tmp
        name = f"{test.parents[1].name}-{test.stem}-{zlib.crc32(ascii(words).encode()):08x}"
        self.folder = Path(BUNDLE or test.parent) / name
        shutil.rmtree(self.folder, ignore_errors=True)
        self.folder.mkdir(parents=True)
        for source in self.options["--library"]:
            library = self.folder / f"{Path(source).stem}.so"
            compile_or_exit([*PLAIN, "-shared", "-fPIC", "-s", source, "-o", str(library)], {})

    def backends_with_kernels(self, mode: str) -> list[str]:
        if mode == "gpu-case" or self.options["--no-kernel"]:
            return []
        return ["serial", "openmp", *([] if self.options["--host-only"] else ["cuda"])]

    def environments(self) -> list[dict[str, str]]:
        """The settings of --env, with every combination of the values of --each."""
        found = [dict(setting.split("=", 1) for setting in self.options["--env"])]
        for setting in self.options["--each"]:
            name, values = setting.split("=", 1)
            found = [{**others, name: value} for others in found for value in values.split(",")]
        return found

    def case(self, mode: str, environment: dict[str, str]) -> Case:
        return Case(
            arguments=self.options["--arg"],
            environment=environment,
            status=int(self.options["--status"][-1]) if self.options["--status"] else 0,
            stdout="ok\n" if mode == "ok" else None,
            texts=self.options["--prints"],
            no_sanitizer=" ".join(self.options["--no-sanitizer"]),
            no_racecheck=" ".join(self.options["--no-racecheck"]),
            falls_back=" ".join(self.options["--falls-back"]),
            launches=self.backends_with_kernels(mode),
        )

    def build_plain(self) -> str:
        """The reference. With libc first, libkpar is linked only for calls of its interface."""
        output = str(self.folder / "plain")
        words = [word for word in self.words if not word.startswith("--kpar-")]
        libraries = ["-Wl,--as-needed", "-lm", "-lc", "-lkpar", f"-Wl,-rpath,{BUILD}/lib"]
        compile_or_exit([*PLAIN, *words, *libraries, "-o", output], {})
        return output

    def build(self, name: str, flags: list[str], environment: dict[str, str]) -> str:
        output = str(self.folder / name)
        compile_or_exit([KPARCC, *flags, *self.words, "-lm", "-o", output], environment)
        return output

    def passes(
        self, case: Case, program: str, environment: dict[str, str], on_gpu: bool = False
    ) -> bool:
        faults = case.faults(case.run([program], environment, self.folder), on_gpu)
        return report(faults, case, program, environment)

    def launches(self, case: Case, program: str, environment: dict[str, str]) -> bool:
        faults = case.launch_faults(program, environment, self.folder, WITNESS)
        return report(faults, case, program, environment)


def expectation(mode: str, program: Program, plain: str, case: Case) -> Case:
    """Completes a case with what the plain build does."""
    if mode == "ok":
        if not program.passes(case, plain, {}):
            sys.exit(1)
        return case
    outcome = case.run([plain], {}, program.folder)
    if outcome.status is None or outcome.status < 0 or not outcome.stdout:
        sys.exit(f"the plain build must print something and exit: {outcome}")
    return case._replace(status=outcome.status, stdout=outcome.stdout)


def expectations(mode: str, program: Program) -> list[Case]:
    cases = [program.case(mode, environment) for environment in program.environments()]
    if mode == "gpu-case":
        if not program.options["--prints"]:
            sys.exit("%gpu-case needs a --prints=TEXT")
        return cases
    plain = program.build_plain()
    return [expectation(mode, program, plain, case) for case in cases]


def pack(program: Program, cases: list[Case]) -> None:
    program.build("program", [f"--kpar-cuda={ARCHITECTURE}", "-s"], {})
    (program.folder / "plain").unlink(missing_ok=True)
    save(cases, program.folder)


def check_host(program: Program, cases: list[Case], built: str) -> Iterator[bool]:
    for case in cases:
        for environment in HOST_RUNS:
            yield program.passes(case, built, environment)
        for backend in ("serial", "openmp"):
            yield program.launches(case, built, {"KPAR_BACKEND": backend})


def check_gpu(
    program: Program, cases: list[Case], built: str, driver: dict[str, str]
) -> Iterator[bool]:
    for case in cases:
        environment = {**case.on_gpu(), **driver}
        yield program.passes(case, built, environment, on_gpu=True)
        yield program.launches(case, built, environment)


def check(mode: str, program: Program, cases: list[Case]) -> bool:
    passed: list[bool] = []
    if mode != "gpu-case":
        passed += check_host(program, cases, program.build("host", [], {}))
    standin = program.build("standin", ["--kpar-cuda=sm_90"], WITH_STANDIN_NVCC)
    if not program.options["--no-standin"]:
        passed += check_gpu(program, cases, standin, library_path(STANDIN))
    if ARCHITECTURE:
        device = program.build("device", [f"--kpar-cuda={ARCHITECTURE}"], {})
        if "KPAR_TEST_GPU" in os.environ:
            passed += check_gpu(program, cases, device, {})
    return all(passed)


def main() -> int:
    mode, temporary, *words = sys.argv[1:]
    program = Program(temporary, words)
    cases = expectations(mode, program)
    if BUNDLE:
        pack(program, cases)
        return 0
    return 0 if check(mode, program, cases) else 1


if __name__ == "__main__":
    sys.exit(main())
