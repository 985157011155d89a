"""link_graph.py SOURCES OBJECTS LAYER...: checks that the runtime's files use only lower layers.

The layers are folders, listed from the top; a comma joins those that lie side by side, and so may
not use each other. A use is an #include, or a symbol that another object defines. Prints each
upward use, and then the size of the largest circle of objects.
"""

import re
import subprocess
import sys
from pathlib import Path

Graph = dict[str, set[str]]


def symbols(path: Path, option: str) -> set[str]:
    """kpar's own: the allocator's functions are reached through the loader, like any library's."""
    listing = subprocess.run(["nm", "-gP", option, path], capture_output=True, text=True, check=True)
    return set(re.findall(r"(?m)^kpar_\w+", listing.stdout))


def links(sources: Path, objects: Path) -> Graph:
    files = [str(path.relative_to(sources)) for path in sorted(sources.rglob("*.c"))]
    home = {name: file for file in files for name in symbols(objects / f"{file}.o", "--defined-only")}
    return {
        file: {home[name] for name in symbols(objects / f"{file}.o", "-u") if name in home}
        for file in files
    }


def includes(sources: Path) -> Graph:
    return {
        str(path.relative_to(sources)): set(re.findall(r'#include "(.*)"', path.read_text()))
        for path in sorted(sources.glob("*/*.[ch]"))
    }


def reachable(graph: Graph, start: str) -> set[str]:
    found, pending = {start}, [start]
    while pending:
        new = graph[pending.pop()] - found
        found |= new
        pending += new
    return found


def main() -> None:
    sources, objects = Path(sys.argv[1]), Path(sys.argv[2])
    depth = {folder: i for i, layer in enumerate(sys.argv[3:]) for folder in layer.split(",")}
    graph = links(sources, objects)
    for uses in graph, includes(sources):
        for file, others in uses.items():
            for other in sorted(others):
                own, used = file.split("/")[0], other.split("/")[0]
                if own != used and depth[used] <= depth[own]:
                    print(f"upward: {file} uses {other}")
    reach = {file: reachable(graph, file) for file in graph}
    circle = max(([b for b in graph if b in reach[a] and a in reach[b]] for a in graph), key=len)
    print(f"largest circle, of {len(circle)}: {' '.join(circle)}")


main()
