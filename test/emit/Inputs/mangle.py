"""Usage: mangle.py KPARCC SEED ROUNDS SOURCE...

Damages a few words of each program, on its directives and in its C. kparcc may refuse, but not crash.
"""

import random
import re
import subprocess
import sys
from pathlib import Path


def mangled(text: str, chance: random.Random) -> str:
    start = text.index("#pragma kpar")
    pieces = re.findall(r"\w+|\s+|.", text[start:])
    words = [i for i, piece in enumerate(pieces) if not piece.isspace()]
    for _ in range(chance.randint(1, 3)):
        at = chance.choice(words)
        alike = [i for i in words if pieces[i][:1].isalpha() == pieces[at][:1].isalpha()]
        pieces[at] = chance.choice(["", pieces[chance.choice(alike)], pieces[chance.choice(alike)]])
    return text[:start] + "".join(pieces)


def main() -> int:
    kparcc, seed, rounds, *sources = sys.argv[1:]
    chance = random.Random(seed)
    crashes = 0
    for number in range(int(rounds)):
        path = Path(f"mangled{number}.c")
        path.write_text(mangled(Path(chance.choice(sources)).read_text(), chance))
        command = [kparcc, "--kpar-emit=cuda", str(path)]
        run = subprocess.run(command, capture_output=True, timeout=60, check=False)
        if run.returncode not in (0, 1) or b"signal" in run.stderr:
            crashes += 1
            print(path, run.stderr[-300:])
        else:
            path.unlink()
    return crashes != 0


if __name__ == "__main__":
    sys.exit(main())
