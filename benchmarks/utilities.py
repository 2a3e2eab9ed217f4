#!/usr/bin/env python3
"""Times the utilities beside OpenFOAM's, and a run on the whole case beside the decomposed workflow.

The contenders run in turns on cavity3D, and each figure is a median.
"""
import argparse
import re
import statistics
import tempfile
from itertools import pairwise
from pathlib import Path

from harness import Case, Cost, cavity, compare, openfoam_tutorial
from preparation import prepared

BLOCKS = {
    "channel": """vertices ((0 0 0) (100 0 0) (100 1 0) (0 1 0) (0 0 1) (100 0 1) (100 1 1) (0 1 1));
        blocks (hex (0 1 2 3 4 5 6 7) (48 48 48) simpleGrading (1 1 1)); defaultPatch { type wall; }""",
    "O-grid": """vertices ((1 0 0) (40 0 0) (0 1 0) (0 40 0) (-1 0 0) (-40 0 0) (0 -1 0) (0 -40 0)
                           (1 0 1) (40 0 1) (0 1 1) (0 40 1) (-1 0 1) (-40 0 1) (0 -1 1) (0 -40 1));
        quarter (160 100 1) simpleGrading (2000 1 1);
        blocks (hex (0 1 3 2 8 9 11 10) $quarter hex (2 3 5 4 10 11 13 12) $quarter
                hex (4 5 7 6 12 13 15 14) $quarter hex (6 7 1 0 14 15 9 8) $quarter);
        defaultPatch { type wall; }"""}


def against_openfoam(case: Case, title: str, command: list[str], stale: str, repeats: int) -> None:
    compare(title, {"Halocline": lambda: case.ours(*command), "OpenFOAM": lambda: case.theirs(*command)},
            lambda: case.remove(stale), repeats)


def solved(folder: Path, options: argparse.Namespace, method: str) -> Case:
    """An ASCII case with U, p and phi of one step, set to be cut into 64 parts."""
    case = cavity(folder, options.cells, "ascii")
    case.set("controlDict", "endTime 0.005; writeInterval 1;")
    case.set("decomposeParDict", f"numberOfSubdomains 64; method {method}; coeffs {{ n (4 4 4); }}")
    case.ours("blockMesh")
    case.ours("icoFoam")
    return case


def block_mesh(folder: Path, options: argparse.Namespace) -> None:
    for write_format in "ascii", "binary":
        case = cavity(folder / write_format, options.cells, write_format)
        against_openfoam(case, f"blockMesh, {write_format}", ["blockMesh"], "constant/polyMesh",
                         options.repeats)


def decompose(folder: Path, options: argparse.Namespace) -> None:
    for method in options.methods:
        against_openfoam(solved(folder / method, options, method), f"decomposePar, 64 parts, ASCII, {method}",
                         ["decomposePar", "-latestTime"], "processor*", options.repeats)


def reconstruct(folder: Path, options: argparse.Namespace) -> None:
    case = solved(folder, options, "hierarchical")
    case.ours("decomposePar", "-latestTime")
    against_openfoam(case, "reconstructPar, 64 parts, ASCII", ["reconstructPar"], "0.005", options.repeats)


def race_layouts(title: str, case: Case, solver: str, result: str, options: argparse.Namespace) -> None:
    def solve() -> Cost:
        return case.ours(solver, "-noFunctionObjects", ranks=2)

    # The solve is most of both times, and its spread would hide their difference in a few runs.
    compare(f"{title} on 2 ranks, from whole-case files to whole-case files",
            {"whole case": solve,
             "three steps": lambda: case.ours("decomposePar") + solve() + case.ours("reconstructPar")},
            lambda: case.remove("processor*", result), 5 * options.repeats)


def whole_case(folder: Path, options: argparse.Namespace) -> None:
    case = cavity(folder, options.cells, "binary")
    case.ours("blockMesh")
    race_layouts("cavity3D", case, "icoFoam", "0.1", options)


def whole_motor_bike(folder: Path, options: argparse.Namespace) -> None:
    case = Case(folder, prepared("incompressible/simpleFoam/motorBike"))
    case.write("system/decomposeParDict", "numberOfSubdomains 2; method scotch;")
    for steps in 5, 50:
        case.set("controlDict", f"startFrom startTime; endTime {steps}; writeInterval {steps}; writeFormat binary;")
        race_layouts(f"{steps} iterations of motorBike", case, "simpleFoam", str(steps), options)


SETS = """actions (
    { name box; type cellSet; action new; source boxToCell; box (0 0 0) (0.05 0.05 0.05); }
    { name box; type cellSet; action add; source sphereToCell; origin (0.05 0.05 0.05); radius 0.02; }
    { name zone; type cellZoneSet; action new; source setToCellZone; set box; });"""
REGIONS = """defaultFieldValues (volScalarFieldValue p 1);
    regions (boxToCell { box (0 0 0) (0.05 0.05 0.05); fieldValues (volVectorFieldValue U (1 0 0)); });"""
EVERY_STEP = """functions {
    #includeFunc yPlus
    #includeFunc wallShearStress
    #includeFunc vorticity
    #includeFunc Q
    #includeFunc CourantNo
    #includeFunc residuals(p, U)
    #includeFunc minMaxMagnitude(U, p)
    #includeFunc volAverage(U)
    #includeFunc patchAverage(name=".*", p, funcName=walls)
    balance { type continuityError; }
    mean { type fieldAverage; writeControl writeTime;
           fields (U { mean on; prime2Mean on; base time; } p { mean on; prime2Mean on; base time; }); }
    at { type probes; fields (U p); probeLocations ((0.031 0.052 0.043)); interpolationScheme cellPoint; } }"""


def mesh_utilities(folder: Path, options: argparse.Namespace) -> None:
    for write_format in "binary", "ascii":
        source = cavity(folder / f"{write_format}Source", options.cells * 9 // 10, write_format)
        source.set("controlDict", "endTime 0.005; writeInterval 1;")
        source.ours("blockMesh")
        source.ours("icoFoam")
        case = cavity(folder / write_format, options.cells, write_format)
        case.ours("blockMesh")
        case.write("system/topoSetDict", SETS)
        case.write("system/setFieldsDict", REGIONS)
        mapping = ["mapFields", str(source.folder), "-consistent", "-sourceTime", "latestTime"]
        for command in ["checkMesh"], ["setFields"], ["topoSet"], mapping:
            against_openfoam(case, f"{command[0]}, {write_format}", command, "constant/polyMesh/sets", options.repeats)


def function_objects(folder: Path, options: argparse.Namespace) -> None:
    case = cavity(folder, options.cells, "binary")
    case.set("controlDict", f"writeInterval 1000; {EVERY_STEP}")
    case.ours("blockMesh")

    def later_steps(*flags: str) -> Cost:
        """Twenty times the median step, by the log's clock; the first steps set things up."""
        megabytes = case.ours("icoFoam", *flags).megabytes
        clock = [float(seconds) for seconds in re.findall(r"ExecutionTime = (\S+)", case.log())]
        return Cost(20 * statistics.median(end - start for start, end in pairwise(clock)), megabytes)

    compare("20 steps of icoFoam in serial, without function objects and with twelve",
            {"without": lambda: later_steps("-noFunctionObjects"), "with": later_steps},
            lambda: case.remove("postProcessing", "0.1"), options.repeats)


def mesh_to_partition(folder: Path, name: str) -> Case:
    """One of the meshes that mislead a geometric method, or the case in a folder."""
    if name == "airfoil":
        return openfoam_tutorial(folder, "incompressible/simpleFoam/airFoil2D")
    if name not in BLOCKS:
        return Case(folder, Path(name))
    case = cavity(folder)
    case.write("system/blockMeshDict", BLOCKS[name])
    case.ours("blockMesh")
    return case


def cut_faces(folder: Path, options: argparse.Namespace) -> None:
    print(f"Faces cut on {options.ranks} ranks, as a multiple of serial Scotch's; the largest part's excess")
    for number, name in enumerate(options.meshes):
        case = mesh_to_partition(folder / str(number), name)
        case.remove("0")
        for parts in options.parts:
            case.write("system/decomposeParDict", f"numberOfSubdomains {parts}; method scotch;")
            cuts = []
            for ranks in 0, options.ranks:
                case.ours("redistributePar", "-decompose", "-overwrite", ranks=ranks)
                cuts.append(int(re.findall(r"processor faces = (\d+)", case.log())[0]))
            cells, method, most = re.findall(r"Partitioned (\d+) cells by (\w+) .* to (\d+) cells", case.log())[0]
            print(f"  {name[-24:]:<24} {parts:4} parts {cuts[1]:7} faces {cuts[1] / cuts[0]:5.2f}"
                  f" {int(most) * parts / int(cells) - 1:6.1%} {method}", flush=True)


def memory(folder: Path, options: argparse.Namespace) -> None:
    case = cavity(folder, options.cells, "binary")
    case.set("controlDict", "endTime 0.01; writeInterval 2;")
    case.ours("blockMesh")
    compare("icoFoam on the whole case, two steps: the largest rank's memory",
            {"8 ranks": lambda: case.ours("icoFoam", ranks=8), "serial": lambda: case.ours("icoFoam")},
            lambda: case.remove("0.01"), 1)


def main() -> None:
    benchmarks = {"blockMesh": block_mesh, "decomposePar": decompose, "reconstructPar": reconstruct,
                  "wholeCase": whole_case, "wholeMotorBike": whole_motor_bike, "memory": memory, "cuts": cut_faces,
                  "meshUtilities": mesh_utilities, "functionObjects": function_objects}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=benchmarks, default=list(benchmarks))
    parser.add_argument("--cells", type=int, default=100, help="along each edge")
    parser.add_argument("--methods", nargs="+", default=["hierarchical", "scotch"], help="of decomposePar")
    parser.add_argument("--meshes", nargs="+", default=["airfoil", *BLOCKS], help="to cut; or folders of meshed cases")
    parser.add_argument("--parts", nargs="+", type=int, default=[8, 32, 256], help="to cut them into")
    parser.add_argument("--ranks", type=int, default=4, help="that cut them")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    for name in options.only:
        with tempfile.TemporaryDirectory(prefix="halocline-") as scratch:
            benchmarks[name](Path(scratch) / "case", options)


if __name__ == "__main__":
    main()
