"""Reads the manual for the tests in test/docs: its programs, its code blocks and its links."""

from __future__ import annotations

import argparse
import re
import shutil
import sys
from pathlib import Path
from typing import Iterator

FENCE = re.compile(r"^( *)```(\w*)\n(.*?)^\1```$", re.M | re.S)
MAIN = re.compile(r"\bmain\s*\(")
LINK = re.compile(r"\]\(([^)\s]+)\)")
HEADING = re.compile(r"^#+ (.*)$", re.M)


def pages(root: Path) -> list[Path]:
    return sorted([*root.glob("*.md"), *(root / "docs").rglob("*.md")])


def blocks(page: Path, *languages: str) -> list[str]:
    return [code for _, language, code in FENCE.findall(page.read_text()) if language in languages]


def programs(root: Path) -> Iterator[tuple[str, str]]:
    """The name and text of each example and each C block that has a main."""
    for path in sorted((root / "docs").rglob("*.c")):
        if MAIN.search(path.read_text()):
            yield path.name, path.read_text()
    for page in pages(root):
        complete = filter(MAIN.search, blocks(page, "c", "C", ""))
        for number, code in enumerate(complete, 1):
            yield f"{page.stem}-{number}.c", code


def write_programs(root: Path, folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    (folder / "mpi").mkdir(parents=True)
    for name, code in programs(root):
        (folder / ("mpi" if "<mpi.h>" in code else "") / name).write_text(code)


def prose(page: Path) -> str:
    return FENCE.sub("", page.read_text())


def anchors(page: Path) -> set[str]:
    """As GitHub makes them from headings."""
    headings = HEADING.findall(prose(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def link_faults(root: Path) -> Iterator[str]:
    linked = {root / "README.md"}
    for page in pages(root):
        for link in LINK.findall(re.sub(r"`[^`\n]*`", "", prose(page))):
            if "://" in link:
                continue
            path, _, anchor = link.partition("#")
            target = (page.parent / path).resolve() if path else page
            if not target.exists():
                yield f"{page.name}: {link}: no such file"
            elif anchor and anchor not in anchors(target):
                yield f"{page.name}: {link}: no such heading"
            if target != page:
                linked.add(target)
    for page in pages(root):
        if page not in linked and page.parent != root:
            yield f"{page.name}: no page links to it"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=lambda path: Path(path).resolve(), help="holds README.md")
    action = parser.add_mutually_exclusive_group(required=True)
    action.add_argument("--programs", type=Path, help="write them here; MPI programs in mpi/")
    action.add_argument("--blocks", nargs=2, metavar=("PAGE", "REGEX"), help="print those that match")
    action.add_argument("--links", action="store_true", help="report broken links and lost pages")
    options = parser.parse_args()
    if options.programs:
        write_programs(options.root, options.programs)
    elif options.blocks:
        page, pattern = options.blocks
        found = blocks(options.root / page, "c", "cpp", "sh", "text", "yaml")
        print(*(code for code in found if re.search(pattern, code)), sep="", end="")
    elif faults := list(link_faults(options.root)):
        print(*faults, sep="\n", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
