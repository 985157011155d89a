"""Lists the entries of the fat binary inside a file, as `sm_80` for machine code and `compute_80`
for PTX."""

import struct
import sys
from pathlib import Path

data = Path(sys.argv[1]).read_bytes()
start = data.index(struct.pack("<I", 0xBA55ED50))
header_size, size = struct.unpack_from("<HQ", data, start + 6)
at = start + header_size
names = []
while at < start + header_size + size:
    kind, _, entry_header_size, payload_size = struct.unpack_from("<HHIQ", data, at)
    (architecture,) = struct.unpack_from("<I", data, at + 28)
    names.append(f"{'compute' if kind == 1 else 'sm'}_{architecture}")
    at += entry_header_size + payload_size
print(*sorted(names))
