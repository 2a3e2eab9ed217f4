#!/usr/bin/env python3
"""Runs OpenFOAM v2412's tutorials on 1, 2 and 4 ranks, and compares with its own serial run in the L2 norm."""
import argparse
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from harness import Case, openfoam_tutorial

COEFFICIENTS = """functions { wing { type forceCoeffs; libs (forces); patches (walls); rho rhoInf; rhoInf 1;
    CofR (0 0 0); dragDir (25.75 3.62 0); liftDir (-3.62 25.75 0); magUInf 26; lRef 35; Aref 1.75; } }"""


@dataclass
class Validation:
    tutorial: str
    fields: tuple[str, ...]
    limit: float
    controls: str = ""
    exact_solver: str = ""
    options: tuple[str, ...] = ()


VALIDATIONS = {
    "flange": Validation("basic/laplacianFoam/flange", ("T",), 1e-5, exact_solver="T"),
    "transport": Validation("basic/scalarTransportFoam/pitzDaily", ("T",), 1e-5, exact_solver="T"),
    "potential": Validation("basic/potentialFoam/pitzDaily", ("U", "Phi"), 1e-5, exact_solver="Phi",
                            options=("-writePhi",)),
    "pitzDaily": Validation("incompressible/simpleFoam/pitzDaily", ("U", "p", "k"), 0.02),
    "airFoil2D": Validation("incompressible/simpleFoam/airFoil2D", ("U", "p"), 0.02, COEFFICIENTS),
    "transient": Validation("incompressible/pimpleFoam/RAS/pitzDaily", ("U", "p", "k"), 0.02, "endTime 0.03;"),
    "step": Validation("incompressible/simpleFoam/backwardFacingStep2D", ("U", "p", "k"), 0.05),
}


def drag_and_lift(case: Case) -> dict[str, float]:
    table = case.folder / "postProcessing/wing/0/coefficient.dat"
    if not table.exists():
        return {}
    row = table.read_text().splitlines()[-1].split()
    return {"drag": float(row[1]), "lift": float(row[4])}


def validate(name: str, scratch: Path, rank_counts: list[int]) -> bool:
    validation = VALIDATIONS[name]
    solver = next(part for part in validation.tutorial.split("/") if part.endswith("Foam"))
    template = openfoam_tutorial(scratch / "template", validation.tutorial)
    template.set("controlDict", f"writePrecision 12; {validation.controls}")
    if validation.exact_solver:
        template.set("fvSolution", f"solvers {{ {validation.exact_solver} {{ tolerance 1e-12; relTol 0; }} }}")
    theirs = Case(scratch / "theirs", template.folder)
    theirs.theirs(solver, *validation.options)

    passed = True
    for ranks in rank_counts:
        ours = Case(scratch / str(ranks), template.folder)
        ours.decompose(ranks)
        ours.ours(solver, *validation.options, ranks=ranks)
        ours.ours("reconstructPar", "-latestTime", "-withZero")
        found = {field: (ours.differs_from(theirs, field, "l2"), validation.limit) for field in validation.fields}
        for force, value in drag_and_lift(theirs).items():
            found[force] = (abs(drag_and_lift(ours)[force] / value - 1), 0.01)
        within = all(difference <= limit for difference, limit in found.values())
        figures = "  ".join(f"{key} {difference:.1e}" for key, (difference, _) in found.items())
        print(f"{name:<10} on {ranks}: {figures}  {'ok' if within else 'FAILED'}", flush=True)
        passed &= within
    return passed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=VALIDATIONS, default=list(VALIDATIONS))
    parser.add_argument("--ranks", nargs="+", type=int, default=[1, 2, 4])
    options = parser.parse_args()
    failures = 0
    for name in options.only:
        with tempfile.TemporaryDirectory(prefix="halocline-") as scratch:
            failures += not validate(name, Path(scratch), options.ranks)
    return failures


if __name__ == "__main__":
    sys.exit(main())
