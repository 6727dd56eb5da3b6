"""Checks the direction of the product's includes, and that no two of its structs share a name."""
import re
import sys
from collections import defaultdict
from pathlib import Path

# From the lowest up. A folder includes only from itself and from lower layers.
LAYERS = [["base"], ["schema"], ["client", "sim"], ["validate"], ["hip", "server", "worker"], ["cli"]]
RANK = {folder: rank for rank, layer in enumerate(LAYERS) for folder in layer}

CORE = {"exec", "isa", "sampling", "timing", "values"}
ABOVE_CORE = {"analysis", "run", "mfmasim.h", "session.h"}

complaints = []
includes = defaultdict(set)
structs = defaultdict(list)
for file in sorted(path for top in RANK for path in Path(top).rglob("*") if path.suffix in (".c", ".h", ".def")):
    text = file.read_text()
    for name in re.findall(r"\bstruct (\w+) \{", text):
        structs[name].append(str(file))
    for header in filter(Path.exists, map(Path, re.findall(r'^#include "(.+/.+)"', text, re.MULTILINE))):
        includes[file.parent].add(header.parent)
        own, other = file.parts[0], header.parts[0]
        if own != other and RANK[other] >= RANK[own]:
            complaints.append(f"{file} includes {header}, which is in no lower layer")
        if own != other == "sim" and header.parent != Path("sim"):
            complaints.append(f"{file} includes {header}, but the headers at the top of sim/ are the only way in")
        if file.parts[1] in CORE and own == other == "sim" and header.parts[1] in ABOVE_CORE:
            complaints.append(f"{file} includes {header}, which is built on it")


def reaches(start, goal):
    """Through includes among the goal's and the start's own subfolders."""
    seen, left = set(), [start]
    while left:
        fresh = {folder for folder in includes[left.pop()] if folder.is_relative_to(min(start, goal))} - seen
        seen |= fresh
        left += fresh
    return goal in seen


complaints += [f"{parent}/ forms a cycle with its subfolder {child}/"
               for child in list(includes) for parent in child.parents
               if reaches(parent, child) and reaches(child, parent)]
complaints += [f"struct {name} is in {' and '.join(files)}" for name, files in structs.items() if len(files) > 1]
sys.exit("\n".join(complaints) or None)
