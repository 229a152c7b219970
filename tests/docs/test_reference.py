"""docs/c-api.md is what the headers give today, and has every function that the libraries export."""

import re
import subprocess
import sys

from manual import ROOT, Page, finish

page = Page(ROOT / "docs/c-api.md")
made = subprocess.run([sys.executable, ROOT / "scripts/c_api.py"], check=True, stdout=subprocess.PIPE)
faults = []
if made.stdout.decode() != page.text:
    faults.append(f"{page.place} is stale: run ./dev record reference")

code = re.sub("//.*", "", "".join(block.text for block in page.blocks))
listed = set(re.findall(r"(\w+)\(", code))
exported = (ROOT / "tests/install/symbols.txt").read_text().split()[1::2]
faults += [f"{page.place} lacks {name}" for name in exported if name not in listed]

finish(faults, len(exported), "functions")
