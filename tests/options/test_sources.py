"""Every source, constraint and rotating frame, and every way to select their cells."""
from support.flows import cyclic, write_field
from support.options import Table, append, patch, replace, scheme

TABLE = Table(__file__)

# The duct has 8 x 6 x 5 cells. This block of them touches the bottom and the back.
BLOCK = [i + 8 * j + 48 * k for k in range(4) for j in range(4) for i in range(2, 6)]
SMALL = [i + 8 * j + 48 * k for k in (1, 2) for j in (2, 3) for i in (1, 2)]


def labels(cells):
    return f"{len(cells)}({' '.join(map(str, cells))})"


def with_zones(case):
    zones = " ".join(f"{name} {{ type cellZone; cellLabels List<label> {labels(cells)}; }}"
                     for name, cells in (("block", BLOCK), ("small", SMALL)))
    case.write("constant/polyMesh/cellZones", f"2({zones})", "regIOobject")
    case.write("constant/polyMesh/sets/chosen", labels(BLOCK), "cellSet")
    return case


def write(name, text):
    return lambda case: case.write(name, text)


def source(text, file="constant/fvOptions"):
    return write(file, f"one {{ type {text} }}")


def change(text, file="constant/fvOptions"):
    return append(file, f"one {{ {text} }}")


def remove(name):
    return lambda case: (case / name).unlink()


def org(text, file="constant/fvModels"):
    return remove("constant/fvOptions"), source(text, file)


ZONE = "selectionMode cellZone; cellZone block;"
flow = TABLE.case("flow", lambda test: with_zones(test.duct(steps=3)), "pimpleFoam", ("U", "p", "phi"))
steady = TABLE.case("steady", lambda test: with_zones(test.turbulent_duct("kEpsilon", steps=3)), "simpleFoam",
                    ("U", "p", "k", "epsilon", "nut"))
transport = TABLE.case("transport", flow.settings["make"], "scalarTransportFoam", ("T",))

# Selections


def heater(selection):
    return source(f"scalarSemiImplicitSource; volumeMode absolute; sources {{ T (2 0); }} {selection}")


def shapes(*entries):
    numbered = " ".join(f"s{i} {{ action {entry} }}" for i, entry in enumerate(entries))
    return heater(f"selectionMode geometric; selection {{ {numbered} }}")


BOX, BALL = "source box; box (0.5 0.2 0.1) (1.5 0.9 0.8);", "source sphere; origin (1.3 0.6 0.5); radius 0.45;"
ROD = "source cylinder; point1 (0.4 0.5 0.5); point2 (1.6 0.7 0.5); radius 0.3;"
heated = transport.option("zone", heater(ZONE))
heated.option("all", heater("selectionMode all;"))
heated.option("zone_pattern", heater('selectionMode cellZone; cellZone "(block|small)";'))
heated.formula("set", heater("selectionMode cellSet; cellSet chosen;"), parallel=True,
               check=lambda test, case: test.assert_fields_agree(case, heated.result, ["T"], 0))
heated.option("points", heater("selectionMode points; points ((0.7 0.5 0.5) (1.7 0.8 0.3));"))
box = heated.option("box", shapes(f"use; {BOX}"))
heated.option("sphere", shapes(f"use; {BALL}"))
rod = heated.option("cylinder", shapes(f"use; {ROD}"))
rod.option("hollow_cylinder", shapes(f"use; {ROD} innerRadius 0.15;"))
rod.same("straight_cone", shapes("use; source truncatedConeToCell; point1 (0.4 0.5 0.5); point2 (1.6 0.7 0.5);"
                                 "radius1 0.3; radius2 0.3;"))
box.option("rotated_box", shapes("use; source rotatedBoxToCell; origin (0.8 0.1 0.1); i (0.8 0.4 0); j (-0.3 0.6 0);"
                                 "k (0 0 0.7);"))
for action in ("add", "subtract", "subset"):
    box.option(f"shape_{action}", shapes(f"use; {BOX}", f"{action}; {BALL}"))
box.option("shape_invert", shapes(f"use; {BOX}", "invert;"))
for motion, entries in (("oscillatingLinearMotion", "amplitude (0.3 0.3 0); omega 20;"),
                        ("linearMotion", "velocity (5 3 0);"),
                        ("rotatingMotion", "origin (0.5 0.5 0.5); axis (0 0 1); omega 8;")):
    rod.option(motion, shapes(f"use; {ROD} solidBodyMotionFunction {motion}; {motion}Coeffs {{ {entries} }}"))
heated.option("time_window", change("timeStart 0.03; duration 0.02;"))
heated.same("inactive", change("active no;"), like=transport)
heated.same("in_system", *org(f"scalarSemiImplicitSource; scalarSemiImplicitSourceCoeffs {{ {ZONE}"
                              "volumeMode absolute; injectionRateSuSp { T (2 0); } }", "system/fvOptions"))
heated.same("org_source", *org("semiImplicitSource; cellZone block; volumeMode absolute;"
                               "sources { T { explicit 2; implicit 0; } }"))
box.same("org_shape", *org("semiImplicitSource; cellZone { type box; box (0.5 0.2 0.1) (1.5 0.9 0.8); }"
                           "volumeMode absolute; sources { T { explicit 2; implicit 0; } }"))
heated.same("idle_source", replace("constant/fvOptions", "T (2", "S (2"), like=transport, warns="does nothing to S")
heated.same("misspelt_key", change("timeStrat 1;"), warns="timeStrat")
heated.refused("unknown_type", change("type heater;"), saying="'heater'")
heated.refused("unknown_zone", change("cellZone blok;"), saying="valid choices: block, small")
heated.refused("unknown_set", heater("selectionMode cellSet; cellSet none;"), saying="there is no cell set")
heated.refused("both_families", source("semiImplicitSource;", "constant/fvModels"), saying="remove one")
heated.refused("unhandled", command="icoFoam", saying="fvOptions is not supported by this solver")
heated.refused("wrong_rank", source("meanVelocityForce; selectionMode all; fields (T); Ubar (1 0 0);"),
               saying="cannot act on T")

# Given sources and values
heated.option("specific", change("volumeMode specific;"))
heated.option("positive_rate", change("sources { T (2 3); }"))
heated.option("negative_rate", change("sources { T (2 -3); }"))
heated.option("source_in_time", change("sources { T { explicit table ((0 0) (0.1 9)); implicit none; } }"))
heated.option("laplacian_source", append("system/fvSolution", "solvers { T { solver PCG; preconditioner DIC; "
                                         "tolerance 1e-13; } }"), command="laplacianFoam")
flow.option("vector_source", source(f"vectorSemiImplicitSource; {ZONE} volumeMode specific;"
                                    "sources { U ((3 -2 1) -4); }"))
held = transport.option("fixed_scalar", source(f"scalarFixedValueConstraint; {ZONE} fieldValues {{ T 2; }}"))
held.same("org_fixed", *org("fixedValueConstraint; select cellZone; cellZone block; fieldValues { T 2; }",
                            "system/fvConstraints"))
flow.option("fixed_vector", source(f"vectorFixedValueConstraint; {ZONE} fieldValues {{ U (0.5 0.1 0); }}"))
steady.option("turbulence_sources", source(f"scalarSemiImplicitSource; {ZONE} volumeMode specific;"
                                           "sources { k (0.01 -0.5); epsilon (0.003 0.2); }"))
steady.option("turbulence_fixed", source(f"scalarFixedValueConstraint; {ZONE} fieldValues {{ k 0.03; epsilon 0.01; }}"),
              parallel=True)
carried = flow.option("carried_scalar", append("system/controlDict", "functions { s { type scalarTransport;"
                                               "libs (solverFunctionObjects); field T; D 0.01; } }"),
                      source(f"vectorSemiImplicitSource; {ZONE} volumeMode specific; sources {{ U ((1 0 0) 0); }}"),
                      fields=("U", "T"))
HEATER = f"{ZONE} volumeMode specific; sources {{ T (5 0); }}"
own = carried.option("carried_source", append(
    "system/controlDict", f"functions {{ s {{ fvOptions {{ h {{ type scalarSemiImplicitSource; {HEATER} }} }} }} }}"))
carried.same("org_carried_source", *org(f"semiImplicitSource; {HEATER} sources {{ U ((1 0 0) 0); }}"), like=own)

# A mean velocity


def periodic(test):
    case = test.block((8, 6, 5), grading=(2, 0.5, 1), steps=4, left=cyclic("right"), right=cyclic("left"))
    write_field(case, "U", [(0.5 + (37 * cell % 101) / 500, 0, 0) for cell in range(240)], "noSlip")
    write_field(case, "p", 0)
    return with_zones(case)


channel = TABLE.case("channel", periodic, "pimpleFoam", ("U", "p"))
DRIVE = "selectionMode all; fields (U); Ubar (1 0 0);"
driven = channel.option("meanVelocityForce", source(f"meanVelocityForce; {DRIVE}"), parallel=True)
driven.option("mean_relaxed", change("relaxation 0.5;"))
driven.option("mean_in_zone", change(ZONE))
driven.option("mean_on_patch", change("type patchMeanVelocityForce; patch left;"), parallel=True)
driven.option("mean_outer_correctors", append("system/fvSolution", "PIMPLE { nOuterCorrectors 2; }"))
driven.option("mean_steady", scheme("ddt", "default", "steadyState"), command="simpleFoam", *[
    append("system/fvSolution", "relaxationFactors { fields { p 0.3; } equations { U 0.7; } }")])
driven.same("mean_2x", source("pressureGradientExplicitSource; active on; selectionMode all;"
                              "pressureGradientExplicitSourceCoeffs { fieldNames (U); Ubar (1 0 0); }"))
driven.same("org_mean", *org("meanVelocityForce; select all; Ubar (1 0 0);", "system/fvConstraints"))

# Porosity


def porous(model, axes="e1 (1 0 0); e2 (0 1 0);", kind="explicitPorositySource"):
    return source(f"{kind}; {kind}Coeffs {{ {ZONE} type {model} coordinateSystem {{ origin (1 0.5 0.5); {axes} }} }}")


DARCY = "DarcyForchheimer; d (100 -3 20); f (4 1 -2);"
darcy = flow.option("Darcy_Forchheimer", porous(DARCY))
turned = darcy.option("porous_axes", porous(DARCY, "e1 (1 1 0); e2 (0 1 1);"))
turned.same("porous_old_axes", porous(DARCY, "type cartesian; coordinateRotation { type axesRotation; e1 (1 1 0);"
                                             "e2 (0 1 1); }"))
darcy.option("porous_e3_e1", porous(DARCY, "rotation { type axes; e3 (1 1 0); e1 (0 1 1); }"))
darcy.option("porous_e2_e3", porous(DARCY, "e2 (1 1 0); e3 (0 1 1);"))
darcy.option("porous_axis_angle", porous(DARCY, "rotation { type axisAngle; axis (1 2 3); angle 40; }"))
darcy.option("porous_euler", porous(DARCY, "rotation { type euler; angles (20 30 50); }"))
darcy.option("porous_cylindrical", porous(DARCY, "type cylindrical; e3 (0 0.2 1); e1 (1 0 0);"))
darcy.same("org_porous", porous(DARCY, kind="porosityForce"))
darcy.option("porous_power_law", porous("powerLaw; C0 5; C1 1.6;"))
darcy.option("porous_fixed", porous("fixedCoeff; alpha (5 -2 1); beta (1 2 3);"))
steady.option("porous_steady", porous(DARCY), parallel=True)

# Disks
disk = steady.option("Froude_disk", source(f"actuationDiskSource; {ZONE} diskArea 0.4; diskDir (1 0.2 0);"
                                           "Cp 0.38; Ct 0.58; upstreamPoint (0.2 0.5 0.5);"), parallel=True)
disk.option("scaled_disk", change("variant variableScaling;"))
disk.same("disk_not_sink", change("sink false; Cp -0.38; Ct -0.58;"))
disk.option("disk_tables", change("Cp table ((0 0.2) (2 0.4)); Ct table ((0 0.9) (2 0.5));"))
disk.option("disk_points", change("monitorMethod points; monitorCoeffs { points ((0.3 0.3 0.2) (1.9 0.8 0.8)); }"))
disk.option("disk_set", change("selectionMode cellSet; cellSet chosen; monitorMethod cellSet;"
                               "monitorCoeffs { cellSet chosen; }"))

# Limits, and the planet's rotation
limited = flow.option("limitVelocity", source("limitVelocity; selectionMode all; max 0.95;"), parallel=True)
limited.option("limit_in_zone", change(ZONE))
limited.same("org_limitMag", *org("limitMag; select all; field U; max 0.95;", "system/fvConstraints"))
flow.option("velocity_damping", source("velocityDampingConstraint; selectionMode all; UMax 0.8; C 3;"))
steady.option("limit_nut", source("limitTurbulenceViscosity; selectionMode all; c 15;"))
spinning = flow.option("Coriolis", source("atmCoriolisUSource; selectionMode all; Omega (0 1 2);"))
spinning.option("Coriolis_latitude", source("atmCoriolisUSource; selectionMode all; latitude 40;"
                                            "planetaryRotationPeriod 0.001;"))

# Rotating frames
FRAMES = "constant/MRFProperties"
FRAME = write(FRAMES, "one { cellZone block; origin (1 0.5 0.5); axis (0.1 0.2 1); omega 1.5; }")
rotor = steady.option("MRF", FRAME, parallel=True)
OLD_FRAME = source(f"MRFSource; {ZONE} MRFSourceCoeffs {{ origin (1 0.5 0.5); axis (0.1 0.2 1); omega constant 1.5; }}",
                   "system/fvOptions")
old_rotor = steady.same("MRFSource", OLD_FRAME, like=rotor)
old_rotor.same("MRFSource_inactive", change("active no;", "system/fvOptions"), like=steady)
transport.refused("MRFSource_without_flow", OLD_FRAME, saying="a rotating frame is not supported by this solver")
rotor.refused("frames_in_both_files", OLD_FRAME, saying="keep one of the two")
rotor.same("header_repeated", append(FRAMES, "FoamFile { format ascii; class dictionary; }"))
stator = rotor.option("MRF_still_patch", change("nonRotatingPatches (bottom);", FRAMES))
rotor.same("MRF_inactive", change("active no;", FRAMES), like=steady)
stator.same("MRFnoSlip", append("system/controlDict", "solver incompressibleFluid;"), patch("U", "back", "MRFnoSlip"),
            change("nonRotatingPatches ();", FRAMES), fields=("U", "p"), tolerance=1e-8)
turning = flow.option("MRF_transient", FRAME)
turning.option("MRF_piso", command="pisoFoam", *[change("omega table ((0 0) (0.1 3));", FRAMES)])
turning.option("MRF_fixed_flux", patch("p", "bottom", "fixedFluxPressure; value uniform 0"),
               patch("p", "back", "fixedFluxPressure; value uniform 0"),
               change("nonRotatingPatches (bottom);", FRAMES))
turning.option("MRF_potential",
               command="potentialFoam", fields=("U",))

Options = TABLE.tests()

if __name__ == "__main__":
    TABLE.main()
