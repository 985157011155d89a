"""moves.py STANDIN MIB COMMAND...: runs a program on the stand-in GPU.

Fails if the program does, if it prints a line of kpar's, if it launches no kernel, or if it copies
more than that many MiB between the host and the device.
"""
import os
import re
import subprocess
import sys
import tempfile


def main() -> str | None:
    standin, most, *command = sys.argv[1:]
    with tempfile.NamedTemporaryFile("r") as file:
        settings = {"LD_LIBRARY_PATH": standin, "KPAR_BACKEND": "cuda", "KPAR_STANDIN_LOG": file.name}
        run = subprocess.run(command, env={**os.environ, **settings}, stderr=subprocess.PIPE,
                             text=True, check=False, close_fds=False)
        log = file.read()
    if run.returncode or "kpar:" in run.stderr:
        return f"status {run.returncode}: {run.stderr}"
    moved = sum(map(int, re.findall(r"(?m)^cuMemcpy\w* to-(?:device|host) (\d+)", log))) / 2**20
    launches = log.count("cuLaunchKernel")
    return None if launches and moved <= float(most) else f"{launches} launches moved {moved:.1f} MiB"


if __name__ == "__main__":
    sys.exit(main())
