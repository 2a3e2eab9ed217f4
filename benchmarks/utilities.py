#!/usr/bin/env python3
"""Times the utilities beside OpenFOAM's, and a run on the whole case beside the decomposed workflow.

The contenders run in turns on cavity3D, and each figure is a median.
"""
import argparse
import tempfile
from pathlib import Path

from harness import Case, cavity, compare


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


def whole_case(folder: Path, options: argparse.Namespace) -> None:
    case = cavity(folder, options.cells, "binary")
    case.ours("blockMesh")
    # The solve is most of both times, and its spread would hide their difference in a few runs.
    repeats = 5 * options.repeats
    compare("icoFoam on 2 ranks, from whole-case files to whole-case files",
            {"whole case": lambda: case.ours("icoFoam", ranks=2),
             "three steps": lambda: (case.ours("decomposePar") + case.ours("icoFoam", ranks=2)
                                     + case.ours("reconstructPar"))},
            lambda: case.remove("processor*", "0.1"), repeats)


def memory(folder: Path, options: argparse.Namespace) -> None:
    case = cavity(folder, options.cells, "binary")
    case.set("controlDict", "endTime 0.01; writeInterval 2;")
    case.ours("blockMesh")
    compare("icoFoam on the whole case, two steps: the largest rank's memory",
            {"8 ranks": lambda: case.ours("icoFoam", ranks=8), "serial": lambda: case.ours("icoFoam")},
            lambda: case.remove("0.01"), 1)


def main() -> None:
    benchmarks = {"blockMesh": block_mesh, "decomposePar": decompose, "reconstructPar": reconstruct,
                  "wholeCase": whole_case, "memory": memory}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=benchmarks, default=list(benchmarks))
    parser.add_argument("--cells", type=int, default=100, help="along each edge")
    parser.add_argument("--methods", nargs="+", default=["hierarchical", "scotch"], help="of decomposePar")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    for name in options.only:
        with tempfile.TemporaryDirectory(prefix="halocline-") as scratch:
            benchmarks[name](Path(scratch) / "case", options)


if __name__ == "__main__":
    main()
