"""The stand-in nvcc: compiles CUDA with the host's C++ compiler, for the stand-in driver.

Usage: nvcc -fatbin [-rdc=true] [nvcc's options] SOURCE.cu -o IMAGE
       nvcc -dlink OBJECT.o... -o IMAGE

An image is a header (struct image in protocol.h) and a shared object, or with -rdc=true an object
file. The second form serves cuLinkComplete.
"""

from __future__ import annotations

import os
import re
import struct
import subprocess
import sys

HERE = os.path.dirname(os.path.abspath(__file__))
MAGIC = b"kpar-gpu"

# Options that mean nothing to a host compiler; those of the first set take a value.
IGNORED_WITH_VALUE = set(
    "-arch -gencode --generate-code -code -ccbin -x -Xptxas -Xcompiler -Xfatbin -Xcudafe "
    "-diag-suppress --diag-suppress -t --threads -maxrregcount -std --std -fmad --fmad "
    "-ftz -prec-div -prec-sqrt".split()
)
IGNORED = set(
    "-fatbin --fatbin -lineinfo -G -Wno-deprecated-gpu-targets -allow-unsupported-compiler "
    "--expt-relaxed-constexpr -use_fast_math --use_fast_math -O0 -O1 -O2 -O3 -w -dlink".split()
)

# A misaligned access traps, as on a GPU. Warnings are the real nvcc's business.
COMPILE = (
    "-std=c++17 -O1 -fPIC -w -pipe -fno-builtin -fno-exceptions -fno-rtti -fno-threadsafe-statics "
    "-fno-stack-protector -ffp-contract=off -fsanitize=alignment "
    "-fsanitize-undefined-trap-on-error -DKPAR_STANDIN -D__CUDACC__"
).split()
LINK = ["-shared", "-nodefaultlibs", "-Wl,-Bsymbolic,--no-undefined"]
LIBRARIES = ["-lstandin-machine", "-lm", "-lc", "-lgcc"]

KERNEL = re.compile(r'extern\s+"C"\s+__global__\b([^;{]*)\{')


class Request:
    """A command line."""

    def __init__(self, words: list[str]) -> None:
        self.inputs: list[str] = []
        self.flags: list[str] = []
        self.output = ""
        self.relocatable = False
        rest = iter(words)
        for word in rest:
            name, equals, value = word.partition("=")
            if word == "-o":
                self.output = next(rest, "")
            elif name in ("-rdc", "--relocatable-device-code"):
                self.relocatable = (value if equals else next(rest, "")) == "true"
            elif word == "-include":  # kparcc names its source so, ahead of an empty input
                self.inputs.append(next(rest, ""))
            elif word in ("-I", "-D", "-U", "-isystem"):
                self.flags += [word, next(rest, "")]
            elif word[:2] in ("-I", "-D", "-U") or word == "-g":
                self.flags.append(word)
            elif name in IGNORED_WITH_VALUE:
                if not equals:
                    next(rest, "")
            elif not word.startswith("-"):
                self.inputs.append(word)
            elif word not in IGNORED:
                sys.exit(f"nvcc fatal   : Unknown option '{word}'")
        if not self.inputs or not self.output:
            sys.exit("nvcc fatal   : the stand-in needs an input file and -o")


def split_bounds(head: str) -> tuple[str, str]:
    """The arguments of __launch_bounds__ in a kernel's head, and the head without them."""
    found = re.search(r"__launch_bounds__\s*\(", head)
    if not found:
        return "", head
    end, depth = found.end(), 1
    while depth:
        depth += {"(": 1, ")": -1}.get(head[end], 0)
        end += 1
    return head[found.end() : end - 1], head[: found.start()] + head[end:]


def descriptions(source: str) -> str:
    """For each kernel, the function through which the device learns how to call it."""
    text = ""
    for kernel in KERNEL.finditer(re.sub(r"^\s*(//|#).*", "", source, flags=re.MULTILINE)):
        bounds, head = split_bounds(kernel.group(1))
        name = head.partition("(")[0].split()[-1]
        text += (
            f'extern "C" void standin_describe_{name}(standin_kernel *kernel) {{\n'
            f"  standin::describe<::{name}>(kernel, ::{name}, standin::thread_limit({bounds}));\n"
            "}\n"
        )
    return text


def run(command: list[str], text: str = "") -> None:
    if subprocess.run(command, input=os.fsencode(text), check=False).returncode != 0:
        sys.exit(1)


def add_header(path: str, relocatable: bool) -> None:
    with open(path, "rb") as file:
        body = file.read()
    os.remove(path)
    with open(path, "wb") as file:
        file.write(struct.pack("=8sQQ", MAGIC, len(body), relocatable) + body)


def main(compiler: str, vendor: str, build: str, *words: str) -> None:
    if "--list-gpu-arch" in words:
        print("compute_75\ncompute_90")
        return
    request = Request(list(words))
    output = ["-o", request.output]
    link = [f"-L{build}", *LINK, *LIBRARIES]
    if "-dlink" in words:
        run([compiler, *request.inputs, *link, *output])
    else:
        with open(request.inputs[0], "rb") as file:
            source = os.fsdecode(file.read())
        # Each loaded module has inline variables of its own.
        flags = [*COMPILE, *request.flags, *(["-fno-gnu-unique"] if vendor == "GNU" else [])]
        flags += ["-include", f"{HERE}/prelude.cuh", "-include", request.inputs[0]]
        flags += ["-x", "c++", "-", *(["-c"] if request.relocatable else link)]
        run([compiler, *flags, *output], descriptions(source))
    add_header(request.output, request.relocatable)


if __name__ == "__main__":
    main(*sys.argv[1:])
