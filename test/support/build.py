"""Where the build under test keeps its programs. lit.cfg.py names the build."""

from __future__ import annotations

import os
from pathlib import Path

BUILD = Path(os.environ["KPAR_TEST_BUILD"])
KPARCC = os.environ.get("KPAR_TEST_KPARCC", str(BUILD / "bin" / "kparcc"))
STANDIN = BUILD / "test" / "standin"
WITNESS = BUILD / "test" / "support" / "witness.so"
WITH_STANDIN_NVCC = {"KPAR_NVCC": str(STANDIN / "nvcc")}
