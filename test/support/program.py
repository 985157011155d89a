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

from build import BUILD, KPARCC, STANDIN, WITH_STANDIN_NVCC
from case import Case, execute, library_path

ARCHITECTURE = os.environ.get("KPAR_TEST_ARCH")  # unset without a CUDA toolkit
BUNDLE = os.environ.get("KPAR_TEST_BUNDLE")
PLAIN = ["cc", f"-I{BUILD}/include", f"-L{BUILD}/lib", "-Wno-unknown-pragmas"]

OPTIONS = (
    "--arg",
    "--env",
    "--library",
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
    {"KPAR_BACKEND": "openmp", "OMP_NUM_THREADS": "2", "KPAR_CHECK": "1"},
)


def show(command: list[str], environment: dict[str, str]) -> str:
    return shlex.join([*(f"{name}={value}" for name, value in environment.items()), *command])


def compile_or_exit(command: list[str], environment: dict[str, str]) -> None:
    outcome = execute(command, environment, timeout=600)
    if outcome.status != 0:
        sys.exit(f"{show(command, environment)}\n{outcome.stderr}did not compile")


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

    def case(self, stdout: str | None) -> Case:
        return Case(
            arguments=self.options["--arg"],
            environment=dict(setting.split("=", 1) for setting in self.options["--env"]),
            status=int(self.options["--status"][-1]) if self.options["--status"] else 0,
            stdout=stdout,
            texts=self.options["--prints"],
            no_sanitizer=" ".join(self.options["--no-sanitizer"]),
            no_racecheck=" ".join(self.options["--no-racecheck"]),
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

    def passes(self, case: Case, program: str, environment: dict[str, str]) -> bool:
        faults = case.faults(case.run([program], environment, self.folder))
        if faults:
            command = show([program, *case.arguments], {**environment, **case.environment})
            print(command, *faults, sep="\n  ", file=sys.stderr)
        return not faults


def expectation(mode: str, program: Program) -> Case:
    case = program.case("ok\n" if mode == "ok" else None)
    if mode == "gpu-case":
        if not case.texts:
            sys.exit("%gpu-case needs a --prints=TEXT")
        return case
    plain = program.build_plain()
    if mode == "ok":
        if not program.passes(case, plain, {}):
            sys.exit(1)
        return case
    outcome = case.run([plain], {}, program.folder)
    if outcome.status is None or outcome.status < 0 or not outcome.stdout:
        sys.exit(f"the plain build must print something and exit: {outcome}")
    return case._replace(status=outcome.status, stdout=outcome.stdout)


def pack(program: Program, case: Case) -> None:
    program.build("program", [f"--kpar-cuda={ARCHITECTURE}", "-s"], {})
    (program.folder / "plain").unlink(missing_ok=True)
    case.save(program.folder)


def check(mode: str, program: Program, case: Case) -> bool:
    passed = []
    if mode != "gpu-case":
        host = program.build("host", [], {})
        passed += [program.passes(case, host, environment) for environment in HOST_RUNS]
    standin = program.build("standin", ["--kpar-cuda=sm_90"], WITH_STANDIN_NVCC)
    on_gpu = {"KPAR_BACKEND": "cuda"}
    if not program.options["--no-standin"]:
        passed.append(program.passes(case, standin, {**on_gpu, **library_path(STANDIN)}))
    if ARCHITECTURE:
        device = program.build("device", [f"--kpar-cuda={ARCHITECTURE}"], {})
        if "KPAR_TEST_GPU" in os.environ:
            passed.append(program.passes(case, device, on_gpu))
    return all(passed)


def main() -> int:
    mode, temporary, *words = sys.argv[1:]
    program = Program(temporary, words)
    case = expectation(mode, program)
    if BUNDLE:
        pack(program, case)
        return 0
    return 0 if check(mode, program, case) else 1


if __name__ == "__main__":
    sys.exit(main())
