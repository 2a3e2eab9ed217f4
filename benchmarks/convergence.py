#!/usr/bin/env python3
"""Runs steady tutorials to their residualControl on several partitions, and counts iterations beside OpenFOAM's."""
import argparse
import re
import sys
import tempfile
from pathlib import Path

from harness import Case, RunFailed
from preparation import prepared, solver_of

TUTORIALS = {
    "pitzDaily": "incompressible/simpleFoam/pitzDaily",
    "pitzDailyExptInlet": "incompressible/simpleFoam/pitzDailyExptInlet",
    "T3A": "incompressible/simpleFoam/T3A",
    "simpleCar": "incompressible/simpleFoam/simpleCar",
    "turbineSiting": "incompressible/simpleFoam/turbineSiting",
}
MOST_EXTRA = 0.1


def counts(case: Case) -> tuple[int, int]:
    """The iterations of the last run, and how often it bounded a field."""
    log = case.log()
    return len(re.findall("^Time = ", log, re.MULTILINE)), len(re.findall("^bounding ", log, re.MULTILINE))


def converges(name: str, scratch: Path, rank_counts: list[int]) -> bool:
    """Prints the tutorial's row."""
    template = Case(scratch / "template", prepared(TUTORIALS[name]))
    template.set("controlDict", "writeControl timeStep; writeInterval 100000;")
    template.set("fvSolution", "cache { grad(U); }")
    template.write("system/decomposeParDict", "numberOfSubdomains 2; method scotch;")
    template.theirs("renumberMesh", "-overwrite")
    solver = solver_of(template.folder)

    theirs = Case(scratch / "theirs", template.folder)
    theirs.theirs("decomposePar")
    theirs.theirs(solver, "-noFunctionObjects", ranks=2)
    found = []
    for ranks in rank_counts:
        ours = Case(scratch / str(ranks), template.folder)
        ours.decompose(ranks)
        try:
            ours.ours(solver, "-noFunctionObjects", ranks=ranks)
        except RunFailed as failure:
            print(f"{name} on {ranks} ranks: {failure}")
            return False
        found.append(counts(ours))
    cells = (f"{iterations} ({bounded})" for iterations, bounded in [counts(theirs), *found])
    print(f"| {name} | {' | '.join(cells)} |", flush=True)
    return max(found)[0] <= (1 + MOST_EXTRA) * counts(theirs)[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=TUTORIALS, default=list(TUTORIALS))
    parser.add_argument("--ranks", nargs="+", type=int, default=[1, 2, 3, 5])
    options = parser.parse_args()
    passed = True
    for name in options.only:
        with tempfile.TemporaryDirectory(prefix="halocline-") as scratch:
            passed &= converges(name, Path(scratch), options.ranks)
    sys.exit(not passed)


if __name__ == "__main__":
    main()
