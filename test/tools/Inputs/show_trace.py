"""Checks a Chrome trace, and prints its events one a line: phase, category, name, arguments."""

import json
import sys
from collections import defaultdict
from decimal import Decimal
from typing import Any

Event = dict[str, Any]


def check_nesting(events: list[Event]) -> None:
    """Viewers drop a span that overlaps another of its track without lying inside it."""
    open_ends: dict[int, list[Decimal]] = defaultdict(list)
    for span in sorted((e for e in events if e["ph"] == "X"), key=lambda e: (e["ts"], -e["dur"])):
        ends = open_ends[span["tid"]]
        while ends and ends[-1] <= span["ts"]:
            ends.pop()
        end = span["ts"] + span["dur"]
        assert span["dur"] >= 0 and (not ends or end <= ends[-1]), span
        ends.append(end)


def main() -> None:
    with open(sys.argv[1], encoding="utf-8") as file:
        events: list[Event] = json.load(file, parse_float=Decimal)["traceEvents"]
    check_nesting(events)
    gpus = {event["tid"] for event in events if (event["ph"], event["name"]) == ("M", "thread_name")}
    for event in events:
        assert event["pid"] > 0 and event["tid"] > 0, "Perfetto takes 0 for the main thread"
        assert event["ph"] == "M" or event["ts"] >= 0
        words = [event["ph"], event.get("cat", "-"), json.dumps(event["name"])]
        track = "gpu" if event["tid"] in gpus else "host"
        print(*words, json.dumps(event.get("args", {})), "on", track)


if __name__ == "__main__":
    main()
