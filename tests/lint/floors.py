#!/usr/bin/env python3
"""Checks that each folder includes only folders on lower floors, as docs/architecture.md lists them."""
import fnmatch
import os
import pathlib
import re
import sys

ROOT = pathlib.Path(__file__).resolve().parents[2]


def read_floors():
    """From the lowest up, each floor as a list of folder patterns."""
    section = (ROOT / "docs/architecture.md").read_text().split("## Floors")[1].split("\n## ")[0]
    return [re.findall(r"`([^`]+)/`", line.split("|")[1]) for line in section.splitlines() if line.startswith("| `")]


def floor_of(folder, floors):
    found = [level for level, patterns in enumerate(floors) if any(fnmatch.fnmatch(folder, pattern) for pattern in patterns)]
    return found[0] if found else None


def faults_in(path, floors):
    own = os.path.dirname(path)
    if floor_of(own, floors) is None:
        yield "%s: its folder is on no floor" % path
        return
    for header in re.findall(r'^#include "(.+/.+)"', (ROOT / path).read_text(), re.MULTILINE):
        other = os.path.dirname(header)
        level = floor_of(other, floors)
        across_parts = {own.split("/")[0], other.split("/")[0]} == {"gpu", "ui"}
        if other != own and (level is None or level >= floor_of(own, floors) or across_parts):
            yield "%s: includes %s, which is not below it" % (path, header)


def main():
    floors = read_floors()
    sources = [path.relative_to(ROOT).as_posix() for part in ("core", "gpu", "ui", "app") for path in (ROOT / part).rglob("*")
               if path.suffix in (".h", ".cpp", ".cu", ".cuh")]
    faults = [fault for path in sorted(sources) for fault in faults_in(path, floors)]
    print("\n".join(faults), end="\n" if faults else "")
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
