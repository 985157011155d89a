"""The CPU time of compiling three kernels with kparcc and with Kokkos."""

import argparse
import resource
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

SOURCE = Path(__file__).resolve().parent / "compile" / "three_kernels"
TARGET = 6


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def seconds(command: list[str]) -> float:
    with tempfile.TemporaryDirectory() as folder:
        before = children_seconds()
        subprocess.run([*command, "-O3", "-c", "-o", f"{folder}/kernels.o"], check=True)
        return children_seconds() - before


def compare(name: str, kpar: list[str], kokkos: list[str], prefix: Path, rounds: int) -> None:
    kpar = [*kpar, f"{SOURCE}.c"]
    kokkos = [*kokkos, "-std=c++17", "-DNDEBUG", f"-I{prefix}/include", f"{SOURCE}.cpp"]
    samples = [(seconds(kpar), seconds(kokkos)) for _ in range(rounds)]
    ours, theirs = (statistics.median(column) for column in zip(*samples))
    verdict = "<<" if theirs < TARGET * ours else ">="
    print(f"{name:6} kpar {ours:.2f} s | kokkos {theirs:.2f} s {theirs / ours:5.2f} {verdict}{TARGET}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kparcc")
    parser.add_argument("--openmp", type=Path, metavar="PREFIX", help="a Kokkos for OpenMP")
    parser.add_argument("--cuda", type=Path, metavar="PREFIX", help="a Kokkos for CUDA")
    parser.add_argument("--arch", default="sm_90", help="the one that Kokkos was built for")
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    if not (options.openmp or options.cuda) or options.rounds < 1:
        parser.error("give --openmp or --cuda, and at least one round")
    if options.openmp:
        compare("OpenMP", [options.kparcc], ["c++", "-fopenmp"], options.openmp, options.rounds)
    if options.cuda:
        kpar = [options.kparcc, f"--kpar-cuda={options.arch}"]
        kokkos = [f"{options.cuda}/bin/nvcc_wrapper", "-extended-lambda", f"-arch={options.arch}"]
        compare("CUDA", kpar, kokkos, options.cuda, options.rounds)


if __name__ == "__main__":
    try:
        main()
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"compile_time.py: {error}")
