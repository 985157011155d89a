"""The features and substitutions of the test suite; docs/testing.md describes them."""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

import lit.formats  # type: ignore

config: Any  # lit defines these two
lit_config: Any

source = Path(config.kpar_source)
build = Path(config.kpar_build)
standin = build / "test" / "standin"


def command(*words: object) -> str:
    return shlex.join(map(str, words))


def script(name: str) -> str:
    return command(sys.executable, "-S", source / "test" / "support" / name)


def gpu_architecture() -> str:
    """That of the machine's first GPU, or nothing."""
    if not shutil.which("nvidia-smi"):
        return ""
    query = ["nvidia-smi", "--query-gpu=compute_cap", "--format=csv,noheader"]
    answer = subprocess.run(query, capture_output=True, text=True, check=False)
    words = answer.stdout.split()
    return "sm_" + words[0].replace(".", "") if answer.returncode == 0 and words else ""


config.name = "kpar"
config.test_format = lit.formats.ShTest(execute_external=True)
config.suffixes = [".c", ".test"]
config.excludes = ["Inputs", "bench", "standin", "support"]
config.test_source_root = str(source / "test")
config.test_exec_root = str(build / "test" / "output")

environment = config.environment
llvm_tools = str(Path(config.kpar_filecheck).resolve().parent)
cmake_tools = str(Path(config.kpar_cmake).parent)
environment["PATH"] = os.pathsep.join([llvm_tools, environment["PATH"], cmake_tools])
environment["LC_ALL"] = "C"
environment["OMP_WAIT_POLICY"] = "passive"  # tests run side by side, with more threads than cores
environment["PYTHONPYCACHEPREFIX"] = str(build / "test" / "pycache")
environment["KPAR_TEST_BUILD"] = str(build)
environment["KPAR_VERIFY"] = "1"  # the translator checks its IR between passes
if "GCC_EXEC_PREFIX" in os.environ:  # where bootstrap has unpacked g++
    environment["GCC_EXEC_PREFIX"] = os.environ["GCC_EXEC_PREFIX"]

# Open MPI is kept to shared memory and loopback, and allowed to run as root and on few cores.
environment.update(
    OMPI_MCA_pml="ob1",
    OMPI_MCA_btl="self,vader",
    OMPI_MCA_oob_tcp_if_include="lo",
    OMPI_MCA_rmaps_base_oversubscribe="1",
    OMPI_MCA_mpi_yield_when_idle="1",
    OMPI_ALLOW_RUN_AS_ROOT="1",
    OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1",
)

toolkits = [environment["PATH"], os.environ.get("CUDA_HOME", "") + "/bin", "/usr/local/cuda/bin"]
nvcc = shutil.which("nvcc", path=os.pathsep.join(toolkits))
if nvcc:
    config.available_features.add("cuda-toolkit")
    environment["PATH"] += os.pathsep + os.path.dirname(nvcc)
    gpu = gpu_architecture()
    environment["KPAR_TEST_ARCH"] = lit_config.params.get("arch", gpu or "sm_90")
    if gpu:
        config.available_features.add("gpu")
        environment["KPAR_TEST_GPU"] = "1"
else:
    lit_config.note("there is no CUDA toolkit, so device code is compiled only for the stand-in GPU")
if "bundle" in lit_config.params:
    if not nvcc:
        lit_config.fatal("the GPU bundle needs the CUDA toolkit")
    config.available_features.add("bundle")
    environment["KPAR_TEST_BUNDLE"] = lit_config.params["bundle"]

for feature, program in {
    "apt": "apt-get",
    "bear": "bear",
    "ccache": "ccache",
    "clang": "clang-19",
    "clangd": "clangd",
    "dpkg": "dpkg-shlibdeps",
    "gdb": "gdb",
    "make": "make",
    "mpi": "mpicc",
    "mpich": "mpicc.mpich",
    "ninja": "ninja",
    "pkg-config": "pkg-config",
}.items():
    if shutil.which(program):
        config.available_features.add(feature)

# The system's packages may not reach the Python that runs lit.
for python in (sys.executable, "/usr/bin/python3"):
    if shutil.which(python) and not subprocess.call([python, "-c", "import numpy"], stderr=subprocess.DEVNULL):
        config.available_features.add("numpy")
        config.substitutions.append(("%numpy-python", command(python)))
        break

kparcc = build / "bin" / "kparcc"
library = build / "lib"
plain = ["-I", source / "include", "-L", library, f"-Wl,-rpath,{library}"]
on_gpu = os.pathsep.join(filter(None, [str(standin), environment.get("LD_LIBRARY_PATH")]))
config.substitutions += [
    ("%kparcc", command(kparcc)),
    ("%cc", command("cc", *plain)),
    ("%clang", "clang-19"),
    ("%same", script("program.py") + " same %t"),
    ("%ok", script("program.py") + " ok %t"),
    ("%gpu-case", script("program.py") + " gpu-case %t"),
    ("%refused", script("refused.py") + " %t"),
    ("%manual", script("manual.py")),
    ("%gpu-kparcc", command("env", f"KPAR_NVCC={standin}/nvcc", kparcc, "--kpar-cuda=sm_90")),
    ("%on-gpu", command("env", "KPAR_BACKEND=cuda", f"LD_LIBRARY_PATH={on_gpu}")),
    ("%moves-at-most", script("moves.py") + " " + command(standin)),
    ("%fresh", "rm -rf %t && mkdir -p %t && split-file --leading-lines %s %t && cd %t"),
    ("%python", command(sys.executable)),
    ("%{source}", command(source)),
    ("%{build}", command(build)),
]
