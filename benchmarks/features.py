#!/usr/bin/env python3
"""Races OpenFOAM v2412 on one duct with each feature in turn, on 2 ranks, so that none is slow unnoticed."""
import argparse
import statistics
import tempfile
from collections.abc import Callable
from pathlib import Path

from harness import Case, Cost, cavity, compare

Edit = Callable[[Case], None]

SCHEMES = """ddtSchemes { default Euler; } gradSchemes { default Gauss linear; }
    divSchemes { default Gauss limitedLinear 1; div(phi,U) Gauss linearUpwind grad(U);
                 div((nuEff*dev2(T(grad(U))))) Gauss linear; }
    laplacianSchemes { default Gauss linear corrected; } interpolationSchemes { default linear; }
    snGradSchemes { default corrected; } wallDist { method meshWave; }"""
SOLUTION = """solvers { p { solver GAMG; smoother GaussSeidel; tolerance 1e-6; relTol 0.05; } pFinal { $p; relTol 0; }
        "(U|k|epsilon|nuTilda)(|Final)" { solver smoothSolver; smoother symGaussSeidel; tolerance 1e-6; } }
    PIMPLE { nCorrectors 2; maxCo 0.8; pRefCell 0; pRefValue 0; } cache { grad(U); }"""
# Dimensions, the value inside and at the inlet, and the condition at the walls.
FIELDS = {"U": ("0 1 -1 0 0", "(1 0 0)", "noSlip"), "p": ("0 2 -2 0 0", "0", "zeroGradient"),
          "k": ("0 2 -2 0 0", "0.004", "kqRWallFunction"), "epsilon": ("0 2 -3 0 0", "0.0005", "epsilonWallFunction"),
          "nut": ("0 2 -1 0 0", "0", "nutUSpaldingWallFunction"), "nuTilda": ("0 2 -1 0 0", "0.001", "fixedValue")}
ZONE = "selectionMode cellZone; cellZone core;"


def blocks(inlet: str = "patch", outlet: str = "patch") -> Edit:
    """A duct of 48,000 cells that bulges in the middle, so that its faces are not orthogonal."""
    return lambda case: case.write("system/blockMeshDict", f"""
        vertices ((0 0 0) (4 0 0) (4 1 0) (0 1 0) (0 0 1) (4 0 1) (4 1 1) (0 1 1));
        blocks (hex (0 1 2 3 4 5 6 7) (80 25 24) simpleGrading (1 2 1));
        edges (arc 3 2 (2 1.2 0) arc 7 6 (2 1.1 1));
        boundary (inlet {{ type {inlet}; faces ((0 4 7 3)); }} outlet {{ type {outlet}; faces ((1 2 6 5)); }}
                  walls {{ type wall; faces ((0 1 5 4) (3 7 6 2) (0 3 2 1) (4 5 6 7)); }});""")


def wedge(case: Case) -> None:
    case.write("system/blockMeshDict", """
        vertices ((0 0 0) (4 0 0) (4 1 -0.04) (0 1 -0.04) (4 1 0.04) (0 1 0.04));
        blocks (hex (0 1 2 3 0 1 4 5) (300 100 1) simpleGrading (1 0.5 1));
        boundary (inlet { type patch; faces ((0 0 5 3)); } outlet { type patch; faces ((1 2 4 1)); }
                  walls { type wall; faces ((3 5 4 2)); }
                  back { type wedge; faces ((0 3 2 1)); } front { type wedge; faces ((0 1 4 5)); });""")
    case.set("controlDict", "deltaT 0.005;")


def fields(joined: str = "", **conditions: str) -> Edit:
    """`joined` is the type of both ends, if they are a pair. A condition is given as `field_patch`."""
    def write(case: Case) -> None:
        for name, (dimensions, value, wall) in FIELDS.items():
            ends = {"p": ("zeroGradient", "fixedValue"), "nut": ("calculated", "calculated")}
            inlet, outlet = (joined, joined) if joined else ends.get(name, ("fixedValue", "zeroGradient"))
            entries = " ".join(f"{patch} {{ value uniform {value}; type {conditions.get(f'{name}_{patch}', usual)}; }}"
                               for patch, usual in (("inlet", inlet), ("outlet", outlet), ("walls", wall)))
            case.write(f"0/{name}", f"dimensions [{dimensions} 0 0]; internalField uniform {value}; "
                                    f'boundaryField {{ {entries} "(front|back)" {{ type wedge; }} }}',
                       "volVectorField" if name == "U" else "volScalarField")
    return write


def periodic(kind: str = "cyclic", jump: str = "") -> list[Edit]:
    ends = (f"{kind}; neighbourPatch {other}; transform translational; separationVector ({shift} 0 0)"
            for other, shift in (("outlet", 4), ("inlet", -4)))
    jumps = {f"p_{end}": f"{jump}; patchType cyclic; jump uniform 0" for end in ("inlet", "outlet") if jump}
    return [blocks(*ends), fields(kind, **jumps)]


def constant(name: str, entries: str) -> Edit:
    return lambda case: case.write(f"constant/{name}", entries)


def scheme(section: str, entries: str) -> Edit:
    return lambda case: case.set("fvSchemes", f"{section} {{ {entries}; }}")


def source(entries: str) -> Edit:
    return constant("fvOptions", f"one {{ type {entries} }}")


def les(model: str, delta: str) -> Edit:
    return constant("turbulenceProperties", f"""simulationType LES; LES {{ LESModel {model}; delta {delta};
        {delta}Coeffs {{ delta cubeRootVol; maxDeltaRatio 1.1; cubeRootVolCoeffs {{}} }} }}""")


def fluid(model: str, entries: str) -> list[Edit]:
    return [constant("turbulenceProperties", "simulationType laminar;"),
            constant("transportProperties", f"transportModel {model}; {model}Coeffs {{ {entries}; }}")]


def inlet_table(case: Case) -> None:
    folder = case.folder / "constant/boundaryData/inlet"
    points = [(y / 10, z / 10) for y in range(11) for z in range(11)]
    for time in 0, 100:
        (folder / str(time)).mkdir(parents=True)
        (folder / f"{time}/U").write_text(f"({' '.join(f'({1 + y * time / 100} 0 0)' for y, _ in points)})")
    (folder / "points").write_text(f"({' '.join(f'(0 {y} {z})' for y, z in points)})")


AIR = "flowDir (1 0 0); zDir (0 0 1); Uref 1; Zref 0.5; z0 uniform 0.001; d uniform 0"
FEATURES: dict[str, list[Edit]] = {
    "plain": [],
    "meanVelocityForce": [*periodic(), source("meanVelocityForce; selectionMode all; fields (U); Ubar (1 0 0);")],
    "semiImplicitSource": [source(f"vectorSemiImplicitSource; {ZONE} volumeMode specific; "
                                  "sources { U ((0.2 0 0) -0.1); }")],
    "DarcyForchheimer": [source(f"""explicitPorositySource; explicitPorositySourceCoeffs {{ {ZONE}
        type DarcyForchheimer; d (1e4 2e4 3e4); f (1 2 3);
        coordinateSystem {{ origin (0 0 0); e1 (1 0 0); e2 (0 1 0); }} }}""")],
    "actuationDiskSource": [source(f"actuationDiskSource; {ZONE} diskDir (1 0 0); Cp 0.38; Ct 0.58; diskArea 0.2; "
                                   "upstreamPoint (0.51 0.51 0.51);")],
    "limitVelocity": [source("limitVelocity; selectionMode all; max 1.05;")],
    "fixedValueConstraint": [source(f"scalarFixedValueConstraint; {ZONE} fieldValues {{ k 0.01; }}")],
    "MRF": [constant("MRFProperties", "one { cellZone core; origin (0 0.5 0.5); axis (1 0 0); omega 1; }")],
    "wedge": [wedge],
    "cyclicAMI": periodic("cyclicAMI"),
    "fan": periodic(jump="fan; jumpTable polynomial ((0.2 0) (-0.1 1))"),
    "fixedJump": periodic(jump="fixedJump"),
    "fixedShearStress": [fields(U_walls="fixedShearStress; tau (0.001 0 0)")],
    "porousBafflePressure": periodic(jump="porousBafflePressure; D 100; I 1; length 0.1"),
    "mapped": [blocks(inlet="mappedPatch; sampleMode nearestCell; offset (0.51 0 0)"),
               fields(U_inlet="mapped; interpolationScheme cell; setAverage true; average (1 0 0)")],
    "timeVaryingMappedFixedValue": [inlet_table, fields(U_inlet="timeVaryingMappedFixedValue")],
    "uniformNormalFixedValue": [fields(U_inlet="uniformNormalFixedValue; uniformValue constant -1",
                                       U_outlet="advective")],
    "fixedNormalInletOutletVelocity": [fields(U_inlet="fixedNormalInletOutletVelocity; fixTangentialInflow true; "
                                                      "normalVelocity { type fixedValue; value uniform (1 0 0); }")],
    "fanPressure": [fields(U_inlet="pressureInletOutletVelocity",
                           p_inlet="fanPressure; direction in; p0 uniform 0; fanCurve table ((0 1) (2 0))")],
    "turbulentInlet": [fields(U_inlet="turbulentInlet; referenceField uniform (1 0 0); "
                                      "fluctuationScale (0.02 0.01 0.01)")],
    "exprFixedValue": [fields(U_inlet='exprFixedValue; valueExpr "vector(1 + 0.1*sin(time()*pos().y()), 0, 0)"')],
    "atmosphere": [fields(U_inlet=f"atmBoundaryLayerInletVelocity; {AIR}", k_inlet=f"atmBoundaryLayerInletK; {AIR}",
                          epsilon_inlet=f"atmBoundaryLayerInletEpsilon; {AIR}",
                          nut_walls="atmNutkWallFunction; z0 uniform 0.001")],
    "Smagorinsky": [les("Smagorinsky", "vanDriest")],
    "WALE": [les("WALE", "cubeRootVol")],
    "kEqn": [les("kEqn", "smooth")],
    "SpalartAllmarasDDES": [les("SpalartAllmarasDDES", "cubeRootVol")],
    "powerLaw": fluid("powerLaw", "k 0.001; n 0.6; nuMin 1e-5; nuMax 0.01"),
    "CrossPowerLaw": fluid("CrossPowerLaw", "nu0 0.01; nuInf 1e-4; m 1; n 0.7"),
    "BirdCarreau": fluid("BirdCarreau", "nu0 0.01; nuInf 1e-4; k 1; n 0.5"),
    "HerschelBulkley": fluid("HerschelBulkley", "nu0 0.01; tau0 0.001; k 0.001; n 0.6"),
    "CrankNicolson": [scheme("ddtSchemes", "default CrankNicolson 0.9")],
    "localEuler": [scheme("ddtSchemes", "default localEuler")],
    **{name: [scheme("gradSchemes", f"default {name} Gauss linear 1")] for name in ("cellMDLimited", "faceLimited")},
    "leastSquares": [scheme("gradSchemes", "default leastSquares")],
    **{name: [scheme("divSchemes", f"default Gauss {name}; div(phi,U) Gauss {name}")]
       for name in ("Minmod", "MUSCL", "QUICK")},
    "cubic": [scheme("divSchemes", "div(phi,U) Gauss cubic")],
    "limitedLinear01": [scheme("divSchemes", "default Gauss limitedLinear01 1")],
}


def duct(folder: Path, edits: list[Edit], steps: int) -> Case:
    case = cavity(folder)
    case.set("controlDict", "application pimpleFoam; deltaT 0.02; endTime 1000; stopAt nextWrite; "
                            f"writeControl timeStep; writeInterval {steps}; libs (atmosphericModels);")
    case.write("system/fvSchemes", SCHEMES)
    case.write("system/fvSolution", SOLUTION)
    case.write("system/topoSetDict", "actions ({ name core; type cellZoneSet; action new; source cylinderToCell; "
                                     "point1 (1 0.5 0.5); point2 (2 0.5 0.5); radius 0.3; });")
    case.write("constant/transportProperties", "transportModel Newtonian; nu 1e-5;")
    case.write("constant/turbulenceProperties", "simulationType RAS; RAS { RASModel kEpsilon; }")
    for edit in blocks(), fields(), *edits:
        edit(case)
    case.ours("blockMesh")
    case.ours("topoSet")
    case.decompose(2)
    return case


def race(name: str, scratch: Path, options: argparse.Namespace) -> float:
    case = duct(scratch / "case", FEATURES[name], options.steps)
    contenders: dict[str, Callable[[], Cost]] = {"Halocline": lambda: case.ours("pimpleFoam", ranks=2),
                                                 "OpenFOAM": lambda: case.theirs("pimpleFoam", ranks=2)}
    own, peer = compare(name, contenders, lambda: case.remove("processor*/[1-9]*", "processor*/0.*"), options.repeats)
    return peer.seconds / own.seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=FEATURES, default=list(FEATURES))
    parser.add_argument("--steps", type=int, default=50)
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    ratios = {}
    for name in options.only:
        with tempfile.TemporaryDirectory(prefix="halocline-") as scratch:
            ratios[name] = race(name, Path(scratch), options)
    print(", ".join(f"{name} {ratios[name]:.1f}" for name in sorted(ratios, key=ratios.__getitem__)))
    print(f"Geometric mean {statistics.geometric_mean(ratios.values()):.1f}")


if __name__ == "__main__":
    main()
