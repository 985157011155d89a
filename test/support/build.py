"""Where the build under test keeps its programs. lit.cfg.py names the build."""

from __future__ import annotations

import os
from pathlib import Path

BUILD = Path(os.environ["KPAR_TEST_BUILD"])
KPARCC = str(BUILD / "bin" / "kparcc")
STANDIN = BUILD / "test" / "standin"
WITH_STANDIN_NVCC = {"KPAR_NVCC": str(STANDIN / "nvcc")}
