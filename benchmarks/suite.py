#!/usr/bin/env python3
"""Races OpenFOAM v2412 on its own tutorials, with their settings, on 2 ranks. Prints the table of the manual."""
import argparse
import math
import re
import statistics
import tempfile
from collections.abc import Callable
from pathlib import Path

from chart import write_chart
from harness import Case, Cost, compare
from preparation import prepared, solver_of
from support.fields import time_names

# The least steps of each. All but FIXED_STEPS take more if OpenFOAM is done with these in under PEER_SECONDS.
TUTORIALS = {
    "motorBike": ("incompressible/simpleFoam/motorBike", 50),
    "windAroundBuildings": ("incompressible/simpleFoam/windAroundBuildings", 50),
    "squareBend": ("incompressible/simpleFoam/squareBend", 90),
    "turbulentFlatPlate": ("incompressible/simpleFoam/turbulentFlatPlate", 70),
    "backwardFacingStep2D": ("incompressible/simpleFoam/backwardFacingStep2D", 600),
    "airFoil2D": ("incompressible/simpleFoam/airFoil2D", 1300),
    "pitzDaily": ("incompressible/simpleFoam/pitzDaily", 1000),
    "transient pitzDaily": ("incompressible/pimpleFoam/RAS/pitzDaily", 270),
    "TJunction": ("incompressible/pimpleFoam/RAS/TJunction", 1100),
    "scalar pitzDaily": ("basic/scalarTransportFoam/pitzDaily", 7000),
    "movingSource": ("basic/scalarTransportFoam/movingSource", 4000),
    "flange": ("basic/laplacianFoam/flange", 6500),
    "T3A": ("incompressible/simpleFoam/T3A", 240),
    "mixerVessel2D": ("incompressible/simpleFoam/mixerVessel2D", 1500),
    "turbineSiting": ("incompressible/simpleFoam/turbineSiting", 70),
    "periodicPlaneChannel": ("incompressible/pimpleFoam/LES/periodicPlaneChannel", 110),
    "pitzDailyMapped": ("incompressible/pisoFoam/LES/pitzDailyMapped", 430),
    "waterChannel": ("multiphase/interFoam/RAS/waterChannel", 200),
    "angledDuct": ("multiphase/interFoam/RAS/angledDuct", 80),
    "weirOverflow": ("multiphase/interFoam/RAS/weirOverflow", 1000),
    "BenardCells": ("heatTransfer/buoyantBoussinesqPimpleFoam/BenardCells", 3000),
}
PEER_SECONDS = 10
FIXED_STEPS = ("motorBike", "windAroundBuildings")


def shortened(folder: Path, tutorial: str, steps: int) -> Case:
    """Renumbered and decomposed by OpenFOAM, and written once."""
    case = Case(folder, prepared(tutorial))
    case.set("controlDict", f"startFrom startTime; startTime {time_names(folder)[-1]}; stopAt nextWrite; "
                            f"writeControl timeStep; writeInterval {steps}; writeFormat binary; "
                            "writeCompression off; purgeWrite 0;")
    # conda-forge's OpenFOAM transposes a gradient wrongly unless it is cached. The cache also makes it faster.
    case.set("fvSolution", "cache { grad(U); }")
    case.write("system/decomposeParDict", "numberOfSubdomains 2; method scotch;")
    case.theirs("renumberMesh", "-overwrite")
    case.theirs("decomposePar")
    return case


def race(name: str, scratch: Path, repeats: int) -> tuple[Cost, Cost, str]:
    """Returns our medians, OpenFOAM's, and the case's row."""
    ours = shortened(scratch / "ours", *TUTORIALS[name])
    theirs = Case(scratch / "theirs", ours.folder)
    solver = solver_of(ours.folder)
    start = time_names(ours.folder / "processor0")

    def run(case: Case, launch: Callable[..., Cost]) -> Cost:
        case.remove(*(f"processor*/{time}" for time in time_names(case.folder / "processor0") if time not in start))
        return launch(solver, "-noFunctionObjects", ranks=2)

    if name not in FIXED_STEPS and (seconds := run(theirs, theirs.theirs).seconds) < PEER_SECONDS:
        for case in (ours, theirs):
            case.set("controlDict", f"writeInterval {math.ceil(TUTORIALS[name][1] * PEER_SECONDS / seconds)};")
    own, peer = compare(name, {"Halocline": lambda: run(ours, ours.ours),
                               "OpenFOAM": lambda: run(theirs, theirs.theirs)},
                        lambda: None, repeats)
    steps = " / ".join(dict.fromkeys(str(len(re.findall("^Time = ", case.log(), re.MULTILINE)))
                                     for case in (ours, theirs)))
    cells = re.findall(rb"nCells:\s*(\d+)", next(ours.folder.glob("constant/polyMesh/owner")).read_bytes()[:2000])[0]
    return own, peer, (f"| {name} | {solver} | {int(cells):,} | {steps} | {own.seconds:.1f} s, {own.megabytes:.0f} MB "
                       f"| {peer.seconds:.1f} s, {peer.megabytes:.0f} MB | {peer.seconds / own.seconds:.1f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=TUTORIALS, default=list(TUTORIALS))
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--chart", type=Path, help="draw the times in this SVG file")
    options = parser.parse_args()
    results = {}
    for name in options.only:
        with tempfile.TemporaryDirectory(prefix="halocline-") as scratch:
            results[name] = race(name, Path(scratch), options.repeats)
    ratios = [peer.seconds / own.seconds for own, peer, _ in results.values()]
    print(*(row for _, _, row in results.values()), sep="\n")
    print(f"Worst {min(ratios):.1f}, geometric mean {statistics.geometric_mean(ratios):.1f}, best {max(ratios):.1f}")
    if options.chart:
        write_chart(options.chart, {name: (own, peer) for name, (own, peer, _) in results.items()})


if __name__ == "__main__":
    main()
