"""Ask each question of docs/limits.md for its digits:  python benchmarks/reach.py [TEXT]

With TEXT, only the questions that contain it. The exit status is 1 if any falls short.
"""

import re
import resource
import shlex
import subprocess
import sys
from pathlib import Path

PAGE = Path(__file__).parents[1] / "docs" / "limits.md"
ROW = re.compile(r"^\|.*\| ([\d,]+) \| `(.*)` \|$", re.MULTILINE)


def processor_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def main(text: str = "") -> int:
    short = 0
    for digits, question in ROW.findall(PAGE.read_text(encoding="utf-8")):
        if text in question:
            command = [sys.executable, "-m", "keener", *shlex.split(question), "--digits", digits]
            before = processor_seconds()
            done = subprocess.run(command, capture_output=True, text=True)
            seconds = processor_seconds() - before
            print(f"{seconds:5.1f} s {digits:>7}  {question}  {done.stderr.strip()}", flush=True)
            short += done.returncode != 0
    return int(short > 0)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
