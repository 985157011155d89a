"""Parses a Chrome trace strictly, and prints its events one a line: phase, category, name, arguments."""

import json
import sys


def main() -> None:
    with open(sys.argv[1], encoding="utf-8") as file:
        events = json.load(file)["traceEvents"]
    for event in events:
        assert isinstance(event["pid"], int) and isinstance(event["tid"], int)
        assert event["ph"] == "M" or event["ts"] >= 0
        assert event["ph"] != "X" or event["dur"] >= 0
        words = [event["ph"], event.get("cat", "-"), json.dumps(event["name"])]
        print(*words, json.dumps(event.get("args", {})), "on", event["tid"] and "host" or "gpu")


if __name__ == "__main__":
    main()
