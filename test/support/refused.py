"""The substitution %refused: a file must fail with exactly the errors that its comments name.

Usage: refused.py TEMPORARY SOURCE [flags]

`// error: TEXT` expects an error that holds TEXT on the comment's line, and `// error@+2: TEXT`
one two lines below. `// note: TEXT` expects a note, but notes that no comment names are allowed.
"""

from __future__ import annotations

import re
import sys
from pathlib import Path
from typing import NamedTuple

from build import KPARCC, WITH_STANDIN_NVCC
from case import execute

COMMENT = re.compile(r"// (error|note)(?:@([+-]\d+))?: (.*?)(?= +// (?:error|note)[@:]|\s*$)")
DIAGNOSTIC = re.compile(r"^(\S.*?):(?:(\d+):(?:\d+:)?)? (?:fatal )?(error|note): (.*)$", re.M)


class Message(NamedTuple):
    file: str
    line: int
    kind: str
    text: str

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {self.kind}: {self.text}"

    def matches(self, other: Message) -> bool:
        return self[:3] == other[:3] and self.text in other.text


def expected_in(source: str) -> list[Message]:
    lines = Path(source).read_text(errors="replace").split("\n")
    return [
        Message(source, number + int(offset or 0), kind, text)
        for number, line in enumerate(lines, 1)
        for kind, offset, text in COMMENT.findall(line)
    ]


def main() -> int:
    temporary, source, *flags = sys.argv[1:]
    outcome = execute([KPARCC, "-c", source, *flags, "-o", temporary + ".o"], WITH_STANDIN_NVCC)
    expected = expected_in(source)
    actual = [
        Message(file, int(line or 0), kind, text)
        for file, line, kind, text in DIAGNOSTIC.findall(outcome.stderr)
    ]
    faults = [f"missing {e}" for e in expected if not any(e.matches(a) for a in actual)]
    faults += [
        f"unexpected {a}"
        for a in actual
        if a.kind == "error" and not any(e.matches(a) for e in expected)
    ]
    if not any(e.kind == "error" for e in expected):
        faults.append("the file expects no error")
    if outcome.status != 1:
        faults.append(f"exit status {outcome.status}, expected 1")
    if faults:
        print(outcome.stderr, *faults, sep="\n", file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
